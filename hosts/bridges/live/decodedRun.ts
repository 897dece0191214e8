import type { Approval, ApprovalRequest } from '../../../lib/agent.js';
import { type DecodeOptions, Decoding } from '../../../lib/codec/decode/decoding.js';
import type { RunWriter } from '../../../lib/codec/decode/runWriter.js';
import { type Dialect, isWritable } from '../../../lib/codec/dialect.js';
import type { Ending } from '../../../lib/events/ending.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import type { RunState } from '../../../lib/events/state.js';
import { compact } from '../../../lib/json.js';
import { askApprover, type EditCheck } from './askApprover.js';
import { LiveRun, type RunSetting } from './liveRun.js';

export interface Question extends Omit<ApprovalRequest, 'signal'> {
  /** Without it, an edit of the arguments is a denial. */
  readonly checkEdit?: EditCheck;
}

interface DecoderSetting extends DecodeOptions {
  readonly dialect: Dialect;
  /** For a dialect whose events do not name their session. */
  readonly session?: string;
}

/** A run whose source speaks a dialect. It also puts the source's questions to the approver. */
export class DecodedRun extends LiveRun {
  private readonly decoding: Decoding;
  private readonly session: string | undefined;
  private readonly hearsPrompts: boolean;
  /** By request, what aborts once its answer is no longer wanted. */
  private readonly questions = new Map<string, AbortController>();
  /** By call, whether its approval was denied, from the request to the result. */
  private readonly denied = new Map<string, boolean>();
  private requests = 0;

  constructor(setting: RunSetting, { dialect, session, ...options }: DecoderSetting) {
    super(setting);
    this.decoding = new Decoding(dialect, { ...options, idPrefix: setting.name }, (event) => this.accept(event));
    this.session = session;
    this.hearsPrompts = isWritable(dialect) && dialect.capabilities.includes('prompts');
    const withdrawAll = () => {
      for (const question of this.questions.values()) question.abort();
    };
    this.signal.addEventListener('abort', withdrawAll);
    this.over.subscribe(withdrawAll);
  }

  /** The runs that are open, a sub-agent's after its parent. */
  get open(): Iterable<RunState> {
    return this.decoding.lifecycle.runs.values();
  }

  /** Takes one event of the dialect. It never throws: one that cannot be read fails the run. */
  push(record: unknown): void {
    if (this.finished) return;
    try {
      this.decoding.push(record);
    } catch (error) {
      return this.fail(error);
    }
    if (!this.hearsPrompts) this.frame.statePrompt();
    this.outlet.flush();
  }

  /** Asks the approver, for a source whose own events report the request and the decision. It never rejects. */
  async ask(question: Question): Promise<Approval> {
    const { answer } = await this.put(question);
    return this.obey(answer);
  }

  /**
   * Asks the approver, for a source that has no events for it: they are emitted here, and a denied call's result is
   * marked as such. `call` is the source's id. Requests made in one tick are all emitted before any is put.
   */
  async request(details: Omit<Question, 'id'>): Promise<Approval> {
    const [run] = this.finished ? [] : this.decoding.topLevel;
    const call = run && this.unasked(run, details.call);
    const id = `${run?.id ?? 'run'}.approval.${++this.requests}`;
    // A call that one tool makes of another is in no event, and so neither is its approval.
    if (!call) return this.ask({ ...details, id });
    this.denied.set(call, false);
    run.endResponse();
    run.emit({ type: 'approval.request', id, call, description: details.description });
    this.outlet.flush();
    const { answer, withdrawn } = await this.put({ ...details, id, call });
    if (!this.finished && run.state.approvals.has(id)) {
      const given = answer.verdict === 'allow' ? { args: answer.args } : { reason: answer.reason };
      this.denied.set(call, !withdrawn && answer.verdict === 'deny');
      run.emit({ type: 'approval.decision', id, call, verdict: withdrawn ? 'cancelled' : answer.verdict, ...given });
      this.outlet.flush();
    }
    return this.obey(answer);
  }

  protected override close(ending: Ending | undefined): void {
    try {
      this.decoding.close(ending);
    } catch {
      // A limit, or a throwing `onDiagnostic`, must not keep the run from its ending.
    }
  }

  private accept(event: RunEvent): void {
    if (event.type === 'approval.decision') this.questions.get(event.id)?.abort();
    if (event.type === 'run.start' && !event.parent) {
      return this.frame.accept(compact({ ...event, session: event.session ?? this.session }));
    }
    if (event.type !== 'tool.result') return this.frame.accept(event);
    const isDenial = this.denied.get(event.id) && event.status !== 'succeeded';
    this.denied.delete(event.id);
    this.frame.accept(isDenial ? { ...event, status: 'denied' } : event);
  }

  /** Two calls of one step can share their source's id. */
  private unasked(run: RunWriter, sourceId: string): string | undefined {
    const isUnasked = (id: string) => run.state.calls.has(id) && !this.denied.has(id);
    return run.calls.named(sourceId).find(isUnasked) ?? run.calls.find(sourceId)?.id;
  }

  private async put({ checkEdit, ...request }: Question) {
    const question = new AbortController();
    const { signal } = question;
    if (this.finished || this.signal.aborted) question.abort();
    this.questions.set(request.id, question);
    // The subscriber hears of a request before the approver does.
    await this.ready();
    const answer = await askApprover(this.options.approve, { ...request, signal }, checkEdit);
    this.questions.delete(request.id);
    return { answer, withdrawn: signal.aborted };
  }

  private obey(answer: Approval): Approval {
    if (answer.verdict === 'deny' && answer.abort) this.abort();
    return answer;
  }
}

import { concat, defer, EMPTY, finalize, ignoreElements, map, type Observable, of, repeat, takeWhile } from 'rxjs';
import type { StrategyEvent } from '../../lib/dialects/inbrowser/schema.js';
import { reportAbort } from '../../lib/layers/cancellation.js';
import type { ModelMessage } from '../../lib/layers/contracts.js';
import { type DispatchSetting, dispatch } from './dispatch.js';
import { stepMessages } from './history.js';
import { Job } from './job.js';
import { critiqueMessages, judge } from './reflexion.js';
import { Reply } from './reply.js';
import type { Setup } from './setup.js';

export interface LoopSetting extends DispatchSetting {
  /** The conversation, up to and including the prompt. The loop adds to it, however it ends. */
  readonly messages: ModelMessage[];
}

/** One run of the ReAct loop: steps, until the model answers without calling a tool. */
export class Loop {
  private readonly setup: Setup;
  private readonly setting: LoopSetting;
  private steps = 0;
  private retries = 0;
  private answered = false;
  /** The step that is not yet in `messages`. */
  private open: { readonly reply: Reply; jobs?: readonly Job[] } | undefined;

  constructor(setup: Setup, setting: LoopSetting) {
    this.setup = setup;
    this.setting = setting;
  }

  /** To be subscribed to once. It never errors, and an abort ends it in the same tick. */
  events(): Observable<StrategyEvent> {
    return defer(() => this.step()).pipe(
      repeat({ delay: () => (this.answered ? EMPTY : of(0)) }),
      takeWhile((event) => event.kind !== 'error', true),
      reportAbort(this.setting.signal),
      finalize(() => this.record()),
    );
  }

  private step(): Observable<StrategyEvent> {
    const { setup, setting } = this;
    if (this.steps++ >= setup.maxSteps) {
      const message = `The model was still calling tools when it reached the limit of ${setup.maxSteps} ("maxSteps").`;
      return of({ kind: 'error', message, code: 'step-limit' });
    }
    const reply = new Reply();
    this.open = { reply };
    return concat(
      reply.listen(setup.client, setup.request(setting.messages), setting),
      defer(() => (reply.failure ? EMPTY : reply.calls.size > 0 ? this.act(reply) : this.review(reply))),
      defer(() => {
        this.record();
        return [reply.completion, reply.failure].filter((event) => event !== undefined);
      }),
    );
  }

  private act(reply: Reply): Observable<StrategyEvent> {
    const jobs = [...reply.calls.values()].map((call) => new Job(call, this.setup.tools.get(call.name)));
    this.open = { reply, jobs };
    return dispatch(jobs, this.setting).pipe(
      map(({ call, outcome: result }) => {
        this.setting.state.patch(result);
        return { kind: 'tool_result', id: call.id, result };
      }),
    );
  }

  private review(answer: Reply): Observable<StrategyEvent> {
    const { setup, setting } = this;
    const { reflexion } = setup;
    this.answered = true;
    if (!reflexion) return EMPTY;
    this.record();
    const critique = new Reply();
    const request = setup.hiddenRequest(critiqueMessages(setting.messages, reflexion));
    const conclude = () => {
      answer.charge(critique);
      if (setting.signal.aborted) return EMPTY;
      const { event, retry } = judge(critique, this.retries++ < reflexion.maxRetries && this.steps < setup.maxSteps);
      if (retry) setting.messages.push(retry);
      this.answered = !retry;
      return of(event);
    };
    return concat(critique.listen(setup.client, request, setting).pipe(ignoreElements()), defer(conclude));
  }

  /** Adds the open step to the conversation, as far as it has come. */
  private record(): void {
    if (!this.open) return;
    const { reply, jobs } = this.open;
    this.open = undefined;
    const exchanges =
      jobs?.map(({ call, outcome, edited }) => ({ call, result: outcome, editedArgs: edited })) ??
      [...reply.calls.values()].map((call) => ({ call }));
    for (const message of stepMessages(reply.text, exchanges)) this.setting.messages.push(message);
  }
}

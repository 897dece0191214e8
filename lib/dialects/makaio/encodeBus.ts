import {
  compact,
  type Ending,
  failureMessage,
  fieldsOf,
  formOf,
  type Json,
  type JsonObject,
  type Output,
  Recent,
  type RunEvent,
  type RunEventOf,
  unknownName,
} from '../../kit.js';
import {
  errorCategory,
  type Identity,
  identity,
  type MakaioEvent,
  outcome,
  type Payload,
  type Subject,
} from './schema.js';
import { writePrompt } from './values.js';

export interface MakaioOptions {
  /** The agent of a run whose source names none. The default is `'agent'`. */
  readonly agentId?: string;
  /** The default for both is `'agent-rx'`. */
  readonly adapterId?: string;
  readonly adapterName?: string;
  /** The session of a run whose source names none. The default is `'unknown'`. */
  readonly sessionId?: string;
  /** The provider and model of usage whose source names none. The default for both is `'unknown'`. */
  readonly provider?: string;
  readonly model?: string;
  /** The working directory in `agent.started`. The default is `null`. */
  readonly cwd?: string;
}

export type Body<Name extends Subject> = Omit<Payload<Name>, keyof Identity | 'occurredAt'>;
export type Source = Partial<Pick<RunEvent, 'at' | 'extra'>>;

const closingSubjects = ['agent.turn.completed', 'agent.user_message.completed', 'agent.complete'] as const;
type ClosingSubject = (typeof closingSubjects)[number];

/** How a turn ended, and what it said. */
interface Conclusion extends Ending {
  readonly ids: Identity;
  readonly last: string;
  readonly all: string;
}

const agentsKept = 10_000;
const foreignMessagesKept = 10_000;

/** What outlives a turn on the bus: the messages that wait for one, and the reports that trail one. */
export class BusWriter {
  /** The queued inputs that have been sent and not closed, by agent and message. */
  readonly queue = new Map<string, { ids: Identity; input: RunEventOf<'input'> }>();
  private readonly concluded = new Recent<string, Conclusion>(agentsKept);
  /** The same for those of another dialect, by their id. They name no agent, and were sent to the default one. */
  private readonly foreign = new Map<string, RunEventOf<'input'>>();
  private readonly defaults: Identity;
  private readonly out: Output<MakaioEvent>;

  constructor(out: Output<MakaioEvent>, options: MakaioOptions) {
    this.out = out;
    this.defaults = idsFrom(options);
  }

  /** Emits a payload of `ids`, `body`, and whatever its source event kept. */
  send<Name extends Subject>(
    subject: Name,
    ids: Identity,
    body: Body<Name>,
    source?: Source,
    response?: JsonObject,
  ): void {
    const payload = compact({ ...ids, ...body, occurredAt: source?.at, ...fieldsOf(source, 'payload') });
    // The signature ties the body to its subject, which the union cannot do for a generic one.
    this.out.emit(compact({ subject, payload, response }) as MakaioEvent);
  }

  native({ event }: RunEventOf<'native'>): void {
    if (event.subject === 'agent.idle') this.concluded.delete(readIds(event.payload)?.agentId ?? '');
    // It was on the bus when it came, under a known subject or a newer one.
    this.out.emit(event as MakaioEvent);
  }

  enqueue(ids: Identity, input: RunEventOf<'input'> | undefined): void {
    this.send('agent.user_message.sent', ids, { content: writePrompt(input), deliveryMode: 'enqueue' }, input);
  }

  /** A message between runs. Only one that came from a bus says which agent it waits for. */
  queued(input: RunEventOf<'input'>): void {
    const ids = readIds(formOf(input).ids);
    if (!ids) return this.queueForeign(input);
    this.queue.set(keyOf(ids), { ids, input });
    this.enqueue(ids, input);
  }

  /**
   * Hands a run of another dialect the queued messages that it takes. It answers the last, and the others are merged
   * into that. A run of some other agent gets them as one message that has not been sent to it yet.
   */
  take({ run, takes = [] }: RunEventOf<'run.start'>, agentId: string) {
    const inputs = takes.flatMap((id) => this.foreign.get(id) ?? []);
    const last = inputs.at(-1);
    if (last?.id === undefined) return undefined;
    const sent = agentId === this.defaults.agentId;
    const messageId = sent ? last.id : run;
    if (sent) this.foreign.delete(messageId);
    for (const id of takes) this.dismiss(id, 'merged', messageId);
    return { messageId, sent, input: sent ? last : { ...last, content: inputs.flatMap(({ content }) => content) } };
  }

  /** Reports an ending: in the one event that its source did, whose echoes follow, or else in all three. */
  conclude(conclusion: Conclusion, event: Source): void {
    const own = closingSubjects.find((subject) => subject === formOf(event).subject);
    const { ids, error } = conclusion;
    if (error?.code !== undefined && !categoryOf(error.code)) {
      this.out.lose('error-codes', 'makaio has a place only for its own four categories of error.');
    }
    if (own) {
      this.concluded.set(ids.agentId, conclusion);
      this.close(own, { ...(readIds(formOf(event).ids) ?? ids), messageId: ids.messageId }, conclusion, event);
      return;
    }
    for (const subject of closingSubjects) {
      const states = subject !== 'agent.user_message.completed';
      const form = { outcome: 'cancelled', repeats: states && 'last', repeatsError: states };
      this.close(subject, ids, conclusion, { at: event.at, extra: { dialect: 'makaio', form } });
    }
    this.send('agent.idle', { ...ids, messageId: undefined, turnId: undefined }, {}, { at: event.at });
  }

  /** Writes a closing event that ends no run. Returns whether the echo was one. */
  echo(event: RunEventOf<'echo'>): boolean {
    const form = formOf(event);
    const subject = closingSubjects.find((closing) => closing === form.subject);
    const ids = readIds(form.ids);
    if (!subject || !ids) return false;
    const conclusion = this.concluded.get(ids.agentId);
    this.queue.delete(keyOf(ids));
    this.close(subject, ids, conclusion?.ids.messageId === ids.messageId ? conclusion : undefined, event);
    return true;
  }

  /** Every message that is sent must be closed, and one that no run took was cut off. */
  flush(): void {
    for (const { ids } of this.queue.values()) {
      const error = failureMessage({ outcome: 'truncated' });
      this.send('agent.user_message.completed', ids, { outcome: 'error', error });
      this.send('agent.complete', ids, { outcome: 'error', error });
    }
    this.queue.clear();
    for (const id of this.foreign.keys()) this.dismiss(id, 'rejected');
  }

  private queueForeign(input: RunEventOf<'input'>): void {
    const { id: messageId } = input;
    if (messageId === undefined) return this.out.lose('queued-inputs', 'A message between runs has no id.');
    this.dismiss(messageId, 'superseded');
    const [oldest = ''] = this.foreign.keys();
    if (this.foreign.size >= foreignMessagesKept) this.dismiss(oldest, 'superseded');
    this.foreign.set(messageId, input);
    this.enqueue({ ...this.defaults, messageId }, input);
  }

  /** Closes a message of another dialect that gets no turn of its own. */
  private dismiss(messageId: string, outcome: 'merged' | 'superseded' | 'rejected', mergedInto?: string): void {
    if (!this.foreign.delete(messageId)) return;
    this.send('agent.user_message.completed', { ...this.defaults, messageId }, { outcome, mergedInto });
    this.send('agent.complete', { ...this.defaults, messageId }, { outcome });
  }

  private close(subject: ClosingSubject, ids: Identity, conclusion: Conclusion | undefined, event: Source): void {
    const { outcome: given, repeats, repeatsError } = formOf(event);
    const stated = outcome.safeParse(given).data;
    const result = conclusion ? outcomeOf(conclusion, stated) : stated;
    const failure = conclusion && result === 'error' ? conclusion : undefined;
    const said = result === 'completed' && repeats ? conclusion?.[repeats === 'all' ? 'all' : 'last'] : undefined;
    const body = {
      outcome: result ?? 'completed',
      message: said || undefined,
      error: failure && (repeatsError || failure.outcome === 'truncated') ? failureMessage(failure) : undefined,
      errorCategory: subject === 'agent.complete' ? categoryOf(failure?.error?.code) : undefined,
    };
    this.send(subject, ids, body, event);
  }
}

/** Four of the six outcomes are `aborted` in the hub; the source's own word for it is kept. */
function outcomeOf(ending: Ending, stated: Payload<'agent.complete'>['outcome']) {
  if (ending.outcome !== 'aborted') return ending.outcome === 'completed' ? 'completed' : 'error';
  return stated === undefined || stated === 'completed' || stated === 'error' ? 'cancelled' : stated;
}

function categoryOf(code: string | undefined) {
  return code === 'rateLimit' ? 'rate_limit' : errorCategory.safeParse(code).data;
}

/** The ids of an agent whose source gave none of its own. */
export function idsFrom(options: MakaioOptions): Identity & { sessionId: string } {
  const { agentId = 'agent', adapterId = 'agent-rx', adapterName = 'agent-rx', sessionId = unknownName } = options;
  return { agentId, adapterId, adapterName, adapterSessionId: sessionId, sessionId };
}

export function readIds(ids: Json | undefined): Identity | undefined {
  return ids === undefined ? undefined : identity.safeParse(ids).data;
}

export function keyOf({ agentId, messageId }: Identity): string {
  return JSON.stringify([agentId, messageId]);
}

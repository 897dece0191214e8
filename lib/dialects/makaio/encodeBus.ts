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
export interface Conclusion extends Ending {
  readonly ids: Identity;
  readonly last: string;
  readonly all: string;
}

const agentsKept = 10_000;

/** What outlives a turn on the bus: the messages that wait for one, and the reports that trail one. */
export class BusWriter {
  /** The queued inputs that have been sent and not closed, by agent and message. */
  readonly queue = new Map<string, { ids: Identity; input: RunEventOf<'input'> }>();
  private readonly concluded = new Recent<string, Conclusion>(agentsKept);
  private readonly out: Output<MakaioEvent>;

  constructor(out: Output<MakaioEvent>) {
    this.out = out;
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
    if (!ids) return this.out.lose('queued-inputs', 'A queued message does not say which agent it is for.');
    this.queue.set(keyOf(ids), { ids, input });
    this.enqueue(ids, input);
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

export function readIds(ids: Json | undefined): Identity | undefined {
  return ids === undefined ? undefined : identity.safeParse(ids).data;
}

export function keyOf({ agentId, messageId }: Identity): string {
  return JSON.stringify([agentId, messageId]);
}

import type { Agent } from '../../../lib/agent.js';
import { contain } from '../../../lib/contain.js';
import type { Content } from '../../../lib/events/schema.js';
import type { Transcript } from '../../../lib/events/transcript.js';
import { checkAmounts } from '../../../operators/support/checkAmounts.js';
import { memoryRunLog } from './memoryRunLog.js';
import type { RunLog } from './runLog.js';

/** A thread is one caller's. The same id from another caller is another thread. */
export interface ThreadName {
  readonly owner: string;
  readonly threadId: string;
}

/** A user's message, with its client's id for it. */
export interface Prompt {
  readonly id: string;
  readonly content: Content[];
}

/** The conversation before a prompt, as its client has it. */
export interface Past {
  history(): Transcript;
  /** Whether the client has taken messages back, to regenerate or edit one. */
  readonly isRewound?: boolean;
}

export interface ThreadsOptions {
  /** Makes the agent of a new thread. `history` is what the client says came before, without system messages. */
  agent(thread: ThreadName & { readonly history: Transcript }): Agent | Promise<Agent>;
  /** The default is a new `memoryRunLog()`. */
  readonly log?: RunLog;
  /** How long a run goes on with nobody watching. The default is 30 seconds. */
  readonly graceMs?: number;
  /** How long a run waits for approval before that is denied and it ends. The default is ten minutes. */
  readonly approvalMs?: number;
  /** How long a thread's agent is kept after its last run. The default is 30 minutes. */
  readonly idleMs?: number;
  /** How long a run's log may be silent before its process is taken for dead. The default is 30 seconds. */
  readonly stallMs?: number;
  /** Past this, the thread that has been idle longest makes room. The default is 10,000. */
  readonly maxThreads?: number;
  /** How many responses of one thread may be open at once. The default is 100. */
  readonly maxViewers?: number;
  /** Whether browsers get the text of errors, warnings and failed tools, less any stack. The default is not. */
  readonly exposeErrors?: boolean;
  /** Receives each failure whole, which browsers do not. */
  readonly onError?: (error: unknown) => void;
  /** Called when a thread's agent is let go, to release what it holds. */
  readonly onRelease?: (thread: ThreadName & { readonly agent: Agent }) => unknown;
}

export type Settings = Required<ThreadsOptions>;

export function resolveSettings(options: ThreadsOptions): Settings {
  if (typeof options?.agent !== 'function')
    throw new TypeError('createThreads needs "agent", a function that makes one.');
  const { graceMs = 30_000, approvalMs = 600_000, idleMs = 1_800_000, stallMs = 30_000 } = options;
  const { maxThreads = 10_000, maxViewers = 100, log = memoryRunLog(), exposeErrors = false } = options;
  const amounts = { graceMs, approvalMs, idleMs, stallMs, maxThreads, maxViewers };
  checkAmounts('createThreads', amounts);
  const onError = (error: unknown) => contain(() => options.onError?.(error));
  return {
    ...amounts,
    log,
    exposeErrors,
    onError,
    agent: (thread) => options.agent(thread),
    onRelease: (thread) => contain(() => options.onRelease?.(thread), onError),
  };
}

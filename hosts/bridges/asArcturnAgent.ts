import type { Agent, Approval, ApprovalRequest, Approver } from '../../lib/agent.js';
import { contain } from '../../lib/contain.js';
import { type ArcturnEvent, type ArcturnOptions, arcturn } from '../../lib/dialects/arcturn/index.js';
import type { PermissionRequest } from '../../lib/dialects/arcturn/schema.js';
import { encode } from '../../operators/encode.js';
import type { PermissionRequester } from './fromArcturnAgent.js';
import type { IsolationOptions } from './live/hostedAgent.js';
import { type HostOptions, hostedAgent } from './live/hostedAgent.js';
import type { BlockOf } from './live/prompts.js';

type EventOf<Type> = Extract<ArcturnEvent, { type: Type }>;

/** An `Agent` with arcturn's interface. */
export interface ArcturnHost {
  /** Returns the function that removes the listener. */
  subscribe(listener: (event: ArcturnEvent) => unknown): () => void;
  /** `subscribe` for one type. It does not look inside `subagentEvent`. */
  on<Type extends ArcturnEvent['type']>(type: Type, listener: (event: EventOf<Type>) => unknown): () => void;
  /** Resolves after the run's one `runEnd`, whatever its reason. It rejects only when no run starts, as during another. */
  prompt(input: string | BlockOf<'text' | 'image'>[]): Promise<void>;
  abort(): void;
  readonly isRunning: boolean;
  /** arcturn's own way to answer requests. Set before a prompt, a requester takes the place of the `approve` option. */
  readonly permissions: { setRequester(requester: PermissionRequester | undefined): void };
}

export interface AsArcturnOptions extends HostOptions, ArcturnOptions, IsolationOptions {
  /** Aborting it aborts the current run, and every later one. */
  readonly signal?: AbortSignal;
}

/** Presents any `Agent` as an arcturn agent. Listeners are called in order and not awaited, and none can break a run. */
export function asArcturnAgent(agent: Agent, options: AsArcturnOptions = {}): ArcturnHost {
  const hosted = hostedAgent(agent, options);
  /** Replaced on each change, so that an event goes to those who were listening when it came. */
  let listeners: readonly ((event: ArcturnEvent) => unknown)[] = [];
  let requester: PermissionRequester | undefined;

  const subscribe: ArcturnHost['subscribe'] = (listener) => {
    if (!listeners.includes(listener)) listeners = [...listeners, listener];
    return () => {
      listeners = listeners.filter((other) => other !== listener);
    };
  };

  const prompt: ArcturnHost['prompt'] = (input) =>
    new Promise((resolve, reject) => {
      const announced = new Map<string, PermissionRequest>();
      let ended = false;
      const ask: Approver = (request) => {
        if (requester) return askRequester(requester, request, announced.get(request.id));
        return options.approve?.(request) ?? { verdict: 'deny', reason: 'Nobody answered the permission request.' };
      };
      // With nobody to ask here, the agent's own approver stays in charge.
      const approve = requester || options.approve ? ask : undefined;
      const next = (event: ArcturnEvent) => {
        ended ||= event.type === 'runEnd';
        const request = requestIn(event);
        if (request) announced.set(request.id, request);
        for (const listener of listeners) contain(() => listener(event), options.onListenerError);
      };
      hosted
        .run(input, { approve, signal: options.signal })
        .pipe(encode(arcturn, options))
        .subscribe({ next, complete: resolve, error: (error: unknown) => (ended ? resolve() : reject(error)) });
    });

  return {
    subscribe,
    on: (type, listener) => subscribe((event) => (isOfType(event, type) ? listener(event) : undefined)),
    prompt,
    abort: () => hosted.latest?.abort(),
    get isRunning() {
      return hosted.latest?.isRunning ?? false;
    },
    permissions: {
      setRequester(given) {
        requester = given;
      },
    },
  };
}

function isOfType<Type extends ArcturnEvent['type']>(event: ArcturnEvent, type: Type): event is EventOf<Type> {
  return event.type === type;
}

function requestIn(event: ArcturnEvent): PermissionRequest | undefined {
  if (event.type === 'subagentEvent') return requestIn(event.event);
  return event.type === 'permissionRequest' ? event.request : undefined;
}

async function askRequester(
  requester: PermissionRequester,
  { id, call: toolCallId, name: toolName, description = toolName }: ApprovalRequest,
  announced: PermissionRequest | undefined,
): Promise<Approval> {
  const { behavior, message } = await requester(announced ?? { id, toolCallId, toolName, subject: '', description });
  return behavior === 'allow' ? { verdict: 'allow' } : { verdict: 'deny', reason: message };
}

import type { Observable } from 'rxjs';
import { contain } from '../contain.js';
import { HandlerError, NoHandlerError } from './errors.js';
import { type BusFilter, compileFilter } from './filter.js';
import { inProcessTransport } from './inProcessTransport.js';
import { IsolatedObservable } from './isolatedObservable.js';
import { type Namespaces, Subjects } from './subjects.js';
import type { BusMessage, BusReply } from './transport.js';
import type { Bus, BusOptions, HandleOptions, NoNamespaces, RequestHandler, RequestOptions } from './types.js';
import { checkTimeout, withDeadline } from './withDeadline.js';

const defaultTimeout = 60_000;

/**
 * Makes a bus for the `agent.*` subjects and any `namespaces` of your own. Every payload and response is checked
 * against its schema, and then passed on as it is: unknown fields stay, and nothing is copied or filled in.
 *
 * @example
 * const bus = createBus();
 * bus.on('agent.tool.*', { filter: { agentId: 'coder' } }).subscribe(({ subject, payload }) => log(subject, payload));
 * bus.handle('agent.toolApprove', ({ payload }) => (payload.toolName === 'read' ? { action: 'allow' } : undefined));
 */
export function createBus<Added extends Namespaces = NoNamespaces>(options?: BusOptions<Added>): Bus<Added>;
export function createBus(options: BusOptions<Namespaces> = {}): Record<keyof Bus, unknown> {
  const { transport = inProcessTransport(), onError } = options;
  const usualTimeout = checkTimeout(options.timeout ?? defaultTimeout);
  const subjects = new Subjects(options.namespaces);
  /** The foreign event that last passed its check. Its listeners come one after another, and need not repeat that. */
  let checked: BusMessage | undefined;

  function report(error: unknown, pattern: string): void {
    contain(() => onError?.(error, { pattern }));
  }

  /** A transport can bring an event from another process, whose subjects and schemas may not be ours. */
  function admits(message: BusMessage, pattern: string): boolean {
    const check = subjects.events.get(message.subject);
    if (!check) return false;
    try {
      check(message.payload);
      checked = message;
    } catch (error) {
      report(error, pattern);
    }
    return checked === message;
  }

  function on(pattern: string, { filter }: { filter?: BusFilter } = {}): Observable<BusMessage> {
    subjects.checkPattern(pattern);
    const matches = filter && compileFilter(filter);
    return new IsolatedObservable<BusMessage>(
      (observer) =>
        transport.listen({
          pattern,
          filter,
          receive(message, sender) {
            try {
              if (observer.closed || (matches && !matches(message.payload))) return;
              if (sender === subjects || message === checked || admits(message, pattern)) observer.next(message);
            } catch (error) {
              // An operator catches for itself, except what its teardown throws.
              report(error, pattern);
            }
          },
        }),
      (error) => report(error, pattern),
    );
  }

  function emit(subject: string, payload: unknown): void {
    subjects.event(subject)(payload);
    transport.publish({ subject, payload }, subjects);
  }

  async function request(subject: string, payload: unknown, given: RequestOptions = {}): Promise<unknown> {
    const check = subjects.request(subject);
    check.payload(payload);
    const limits = { timeout: checkTimeout(given.timeout ?? usualTimeout), signal: given.signal };
    const reply = await withDeadline(subject, limits, (signal) => transport.request({ subject, payload }, signal));
    if (!reply && check.fallback) return { ...check.fallback };
    if (!reply) throw new NoHandlerError(subject);
    if ('error' in reply) throw new HandlerError(subject, reply.error);
    check.response(reply.response);
    return reply.response;
  }

  function handle(subject: string, handler: RequestHandler, { priority = 0, filter }: HandleOptions = {}): () => void {
    const check = subjects.request(subject);
    if (!Number.isFinite(priority)) throw new RangeError(`A priority is a finite number, and ${priority} is not.`);
    const matches = compileFilter(filter);

    async function answer({ payload }: BusMessage, signal: AbortSignal): Promise<BusReply | undefined> {
      if (!matches(payload)) return undefined;
      try {
        check.payload(payload);
        const response = await handler({ payload, signal });
        return response === undefined ? undefined : { response };
      } catch (error) {
        return { error };
      }
    }
    return transport.respond({ subject, priority, filter, answer });
  }

  return { on, emit, request, handle };
}

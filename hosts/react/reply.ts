import { catchError, EMPTY, filter, map, type Observable } from 'rxjs';
import type { ModelUsage, StrategyEvent } from '../../lib/dialects/inbrowser/schema.js';
import { TextBuffer } from '../../lib/events/textBuffer.js';
import type { ModelClient, ModelRequest } from '../../lib/layers/contracts.js';
import type { Flow } from '../../lib/layers/flow.js';
import { observeModel } from '../../lib/layers/observe.js';
import { modelToStrategy } from '../../operators/modelToStrategy.js';
import type { Call } from './job.js';

type EventOf<Kind> = Extract<StrategyEvent, { kind: Kind }>;

const figures = ['promptTokens', 'outputTokens', 'cachedTokens', 'reasoningTokens', 'costUsd'] as const;

/** What one model call has said so far. */
export class Reply {
  /** By id, in the order in which they were made. */
  readonly calls = new Map<string, Call & { readonly signature?: string }>();
  completion: EventOf<'turn_complete'> | undefined;
  failure: EventOf<'error'> | undefined;
  private readonly buffer = new TextBuffer();

  get text(): string {
    return this.buffer.toString();
  }

  /** Calls the model. Its usage and its error are kept and not emitted, since a step's tools come before them. */
  listen(client: ModelClient, request: ModelRequest, flow: Flow): Observable<StrategyEvent> {
    return observeModel(client, request, flow).pipe(
      modelToStrategy({ model: client.id }),
      // A client that throws has just been reported in an `error` event.
      catchError(() => EMPTY),
      map((event) => this.take(event)),
      filter(({ kind }) => kind !== 'turn_complete' && kind !== 'error'),
    );
  }

  /** Counts another call's tokens with this one's. */
  charge({ completion: other }: Reply): void {
    if (!this.completion || !other) return;
    const usage: ModelUsage = { ...this.completion.usage };
    for (const figure of figures) {
      const added = other.usage[figure];
      if (added !== undefined) usage[figure] = (usage[figure] ?? 0) + added;
    }
    this.completion = { ...this.completion, usage };
  }

  private take(event: StrategyEvent): StrategyEvent {
    if (event.kind === 'text') this.buffer.add(event.chunk);
    else if (event.kind === 'turn_complete') this.completion = event;
    else if (event.kind === 'error') this.failure = event;
    else if (event.kind === 'tool_call') return this.request(event);
    return event;
  }

  /** A result names only its call's id, so a missing one, or one repeated within a step, is replaced. */
  private request(event: EventOf<'tool_call'>): StrategyEvent {
    const { name, args = {}, signature } = event;
    let { id } = event;
    for (let count = this.calls.size + 1; id === '' || this.calls.has(id); count++)
      id = `${event.id || 'call'}_${count}`;
    this.calls.set(id, { id, name, args, signature });
    return { ...event, id, args };
  }
}

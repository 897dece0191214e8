import { type OperatorFunction, pipe, takeWhile } from 'rxjs';
import { unknownName } from '../lib/codec/content.js';
import { errorOf } from '../lib/dialects/inbrowser/encode.js';
import {
  type InbrowserOptions,
  inbrowserModel,
  type ModelEvent,
  type StrategyEvent,
} from '../lib/dialects/inbrowser/index.js';
import { failedWith, truncated } from '../lib/events/ending.js';
import { type CheckOptions, checkEvents } from '../lib/layers/checkEvents.js';
import type { Live } from '../lib/layers/contracts.js';
import { stateful } from './support/stateful.js';

interface ModelToStrategyOptions extends InbrowserOptions, CheckOptions {}

/**
 * Gives each model event as the strategy event that it becomes. `usage` becomes `turn_complete`, with `model` (the
 * client's id) as its `requestedModel`. An `error` ends the stream.
 *
 * A call that stops with neither `usage` nor `error` was cut short, and gets an `error`. When the source fails, or an
 * event is malformed, an `error` event comes first and the Observable then errors.
 *
 * @example
 * observeModel(client, request).pipe(modelToStrategy({ model: client.id }));
 * // in:  -thinking-text-tool_call-usage---------|
 * // out: -thinking-text-tool_call-turn_complete-|
 */
export function modelToStrategy(
  options: ModelToStrategyOptions = {},
): OperatorFunction<Live<ModelEvent>, StrategyEvent> {
  const { model = unknownName } = options;
  return pipe(
    takeWhile((event) => event?.kind !== 'error', true),
    stateful((emit) => {
      const check = checkEvents<ModelEvent>(inbrowserModel, options);
      let ended = false;
      return {
        push(record) {
          const event = check(record);
          if (!event) return;
          ended = event.kind === 'usage' || event.kind === 'error';
          emit(asStrategyEvent(event, model));
        },
        complete: () => ended || emit(errorOf(truncated)),
        fail: (error) => emit(errorOf(failedWith(error))),
      };
    }),
  );
}

function asStrategyEvent(event: ModelEvent, requestedModel: string): StrategyEvent {
  switch (event.kind) {
    case 'text':
    case 'thinking':
      return { kind: event.kind, chunk: event.text };
    case 'usage':
      return { kind: 'turn_complete', usage: event.usage, details: { requestedModel } };
    case 'tool_call':
    case 'error':
      return event;
  }
}

import type { OperatorFunction } from 'rxjs';
import { Follower } from '../lib/events/follower.js';
import type { RunEvent } from '../lib/events/schema.js';
import { Call } from '../lib/events/state.js';
import type { Json } from '../lib/json.js';
import { JsonPreview } from '../lib/text/jsonPreview.js';
import { stateful } from './support/stateful.js';

/** A call's arguments, as far as they have come. */
export interface PartialArgs {
  readonly run: string;
  readonly id: string;
  readonly name: string;
  /** A guess, for display: a string or a number in it may be unfinished. Run a tool only with its `tool.call`'s `args`. */
  readonly partial: Json;
}

/**
 * Emits a preview of a call's arguments after each of their deltas, from the moment that a value has begun. A preview
 * never changes. To keep the cost linear, one with an open array of about 1,000 items or more, or an object of about
 * 150 members, may repeat for a few deltas; it catches up when the arguments end. Text that is not JSON leaves the
 * last good preview in place.
 *
 * @example
 * events.pipe(partialArgs());
 * // in:  -{"path":"/t----mp"}-------------tool.call-|
 * // out: -{ path: '/t' }-{ path: '/tmp' }-----------|
 */
export function partialArgs(): OperatorFunction<RunEvent, PartialArgs> {
  return stateful((emit) => {
    const previews = new WeakMap<Call, JsonPreview>();
    const show = ({ id, name, start }: Call, { value }: JsonPreview) => {
      if (value !== undefined) emit({ run: start.run, id, name, partial: value });
    };
    return new Follower(() => (event, call) => {
      if (!(call instanceof Call)) return;
      if (event.type === 'tool.input.start') return void previews.set(call, new JsonPreview());
      const preview = previews.get(call);
      if (!preview) return;
      if (event.type === 'tool.input.delta') {
        preview.add(event.text);
        show(call, preview);
      } else if (!call.streaming) {
        previews.delete(call);
        if (!preview.lags) return;
        preview.catchUp();
        show(call, preview);
      }
    });
  });
}

import {
  catchError,
  concatWith,
  defer,
  EMPTY,
  type MonoTypeOperatorFunction,
  map,
  Observable,
  type OperatorFunction,
  of,
  throwError,
} from 'rxjs';
import { abortedMessage } from '../dialects/inbrowser/conventions.js';
import { compact } from '../json.js';
import { whenAborted } from './flow.js';

/** How each of the three layers says that it was cancelled. Only a session's has a `turnId`. */
export interface Cancelled {
  kind: 'error';
  turnId?: string;
  message: string;
}

/**
 * Once the signal has aborted, the stream's ending is the cancellation, whatever its source makes of it: inbrowser's
 * clients go silent or throw, and its session then says `completed`. A run that had ended stays as it ended.
 */
export function reportAbort<Event extends { readonly kind: string; readonly turnId?: string }>(
  signal: AbortSignal | undefined,
): OperatorFunction<Event, Event | Cancelled> {
  if (!signal) return (source) => source;
  return (source) =>
    defer(() => {
      let turnId: string | undefined;
      let ended = false;
      const cancelled = (): Cancelled => compact({ kind: 'error', turnId, message: abortedMessage });
      return source.pipe(
        map((event) => {
          const { kind } = event;
          if (kind === 'turn_started') turnId = event.turnId;
          const isEnding = kind === 'completed' || kind === 'error';
          ended = isEnding || kind === 'usage';
          return isEnding && signal.aborted ? cancelled() : event;
        }),
        catchError((error: unknown) => (signal.aborted ? EMPTY : throwError(() => error))),
        concatWith(defer(() => (signal.aborted && !ended ? of(cancelled()) : EMPTY))),
      );
    });
}

/** Completes on an abort. Unlike `takeUntil` it listens after the source does, so the source can close first. */
export function stopOnAbort<Event>(signal: AbortSignal | undefined): MonoTypeOperatorFunction<Event> {
  return (source) =>
    new Observable((subscriber) => {
      source.subscribe(subscriber);
      return whenAborted(signal).subscribe(() => subscriber.complete());
    });
}

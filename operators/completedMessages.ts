import type { OperatorFunction } from 'rxjs';
import type { Message } from '../lib/events/message.js';
import { MessageWriter } from '../lib/events/messageWriter.js';
import type { RunEvent } from '../lib/events/schema.js';
import { stateful } from './support/stateful.js';

const isWhole = (message: Message | undefined) =>
  message && (message.role !== 'assistant' || message.status === 'done');

/**
 * Emits each message of the transcript once: an input as it comes, and an assistant's when its step ends, with its
 * tools' results. One that was broken off has a `stop` that says so. Nothing is kept of a message afterwards, so
 * what comes later (the run's outcome, or a result in the next run) is not on it.
 *
 * @example
 * events.pipe(completedMessages());
 * // in:  -input-step.start-Hel-lo-step.end-|
 * // out: -user--------------------Hello----|
 */
export function completedMessages(): OperatorFunction<RunEvent, Message> {
  return stateful(
    (emit) =>
      new MessageWriter((message, _position, earlier) => {
        if (isWhole(message) && !isWhole(earlier)) emit(message);
      }).follower,
  );
}

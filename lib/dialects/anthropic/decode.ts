import { MessageReader } from '../../formats/anthropic/messageReader.js';
import type { Message, Usage as WireUsage } from '../../formats/anthropic/schema.js';
import { readUsage } from '../../formats/anthropic/values.js';
import { failedAt, failedBy } from '../../formats/providerError.js';
import { completed, type Decoder, type Decoding, type Lane, type Table } from '../../kit.js';
import type { AnthropicEvent } from './schema.js';

/** Each message is a run of one step. */
export function anthropicDecoder(lane: Lane, stream: Decoding): Decoder<Table<AnthropicEvent, 'type'>> {
  const reader = new MessageReader(lane, stream);

  function start(message: Message): void {
    if (lane.open && message.id && message.id === reader.id) {
      return lane.report.repair('stray-event', 'A message was started twice; the second start was dropped.');
    }
    reader.flush();
    lane.start();
    reader.start(message);
    spend(message.usage);
  }

  function spend(wire: WireUsage | null | undefined): void {
    if (!wire) return;
    const { run } = lane;
    run.respond();
    // Compaction, an advisor and a model that declined are billed apart, and are not in the message's own counters.
    const iterations = wire.iterations?.some(({ type }) => type !== 'message') ? wire.iterations : undefined;
    run.usageSoFar({ usage: readUsage(wire, run.state.step?.usage), fields: { iterations } });
  }

  function end(): void {
    reader.end();
    const { stop, rawStop = '' } = reader.stopping ?? {};
    lane.end(stop === 'error' ? failedAt(rawStop) : completed);
  }

  return {
    on: {
      ...reader.on,
      message_start: ({ message }) => start(message),
      message_delta: (event) => {
        reader.on.message_delta(event);
        spend(event.usage);
      },
      message_stop: end,
      message: (message) => {
        start(message);
        end();
      },
      error: ({ error }) => {
        reader.flush();
        lane.end(failedBy(error));
      },
    },
    flush: () => reader.flush(),
  };
}

import { stopResponse } from '../../formats/response.js';
import { completed, type Decoder, failed, type Lane, type Table, type Usage, usageSince } from '../../kit.js';
import { ItemReader } from './decodeItems.js';
import type { CodexEvent, Item, Usage as WireUsage } from './schema.js';

/** Each turn is a run. */
export function codexDecoder(lane: Lane): Decoder<Table<CodexEvent, 'type'>> {
  let session: string | undefined;
  /** Whether `thread.started` has opened the run that the next `turn.started` is for. */
  let opened = false;
  let items: ItemReader | undefined;
  let threadTotal: Usage | undefined;

  function read(item: Item, completes: boolean): void {
    // A warning alone is no reason to open a run.
    if (item.type === 'error' && !lane.open) return lane.emit({ type: 'notice', level: 'warn', text: item.message });
    const { run } = lane;
    if (items?.run !== run) items = new ItemReader(run);
    items.read(item, completes);
  }

  /** The counts are running totals for the thread. Lower ones than the last show that the count began again. */
  function spend(wire: WireUsage): void {
    const total = {
      input: wire.input_tokens,
      output: wire.output_tokens,
      cacheRead: wire.cached_input_tokens ?? undefined,
      cacheWrite: wire.cache_write_input_tokens ?? undefined,
      reasoning: wire.reasoning_output_tokens ?? undefined,
    };
    const increment = usageSince(threadTotal, total);
    threadTotal = total;
    lane.run.emit({
      type: 'usage',
      usage: Object.values(increment).some((figure) => (figure ?? 0) < 0) ? total : increment,
    });
  }

  return {
    on: {
      'thread.started': ({ thread_id }) => {
        if (thread_id !== session) threadTotal = undefined;
        session = thread_id;
        opened = true;
        lane.start({ session });
      },
      'turn.started': () => {
        if (!opened || !lane.open) lane.start({ session });
        opened = false;
      },
      'item.started': ({ item }) => read(item, false),
      'item.updated': ({ item }) => read(item, false),
      'item.completed': ({ item }) => read(item, true),
      'turn.completed': ({ usage }) => {
        if (usage && (lane.open || !threadTotal)) spend(usage);
        if (lane.open) stopResponse(lane.open);
        items = undefined;
        lane.end(completed);
      },
      'turn.failed': ({ error }) => {
        items = undefined;
        lane.end(failed(error.message));
      },
      // Only `turn.failed` fails a turn: this also announces a reconnection that may succeed.
      error: ({ message }) => lane.emit({ type: 'notice', level: 'error', text: message }),
    },
  };
}

import { nestedWriters } from '../../formats/nestedWriters.js';
import { dispatch, type Encoder, ignore, type Output, type RunEventOf, typesOf } from '../../kit.js';
import { AgentWriter, type Loose } from './encodeAgent.js';
import { RunScope } from './encodeRun.js';
import { type AgUiOptions, Thread } from './encodeThread.js';
import { type AgUiEvent, anyAgUiEvent } from './schema.js';

const lossCodes = { state: 'states', notice: 'notices', custom: 'custom-events', native: 'native' } as const;

const knownTypes = typesOf(anyAgUiEvent);

/** How many events can wait for the next run. Past that, the oldest is reported and left out. */
const mostWaiting = 1_000;

export function agUiEncoder(out: Output<AgUiEvent>, options: AgUiOptions): Encoder {
  const thread = new Thread(out, options);
  /** AG-UI allows nothing between runs, so what falls there opens the next. */
  const waiting = new Map<number, Loose>();
  let waited = 0;

  function discard(position: number): void {
    const event = waiting.get(position);
    waiting.delete(position);
    if (event) out.lose(lossCodes[event.type], 'ag-ui has no place for an event between runs, and no run took it.');
  }

  function wait(event: Loose): void {
    waiting.set(waited, event);
    discard(waited++ - mostWaiting);
  }

  function native(event: RunEventOf<'native'>): void {
    if (thread.expect(event)) return;
    // The order rules say nothing of an event of a newer type, which goes back where it came.
    if (knownTypes.has(event.event.type)) wait(event);
    else out.emit(event.event as AgUiEvent);
  }

  const writerOf = nestedWriters<AgentWriter>((run, parent) => {
    const writeWaiting = () => {
      for (const event of waiting.values()) dispatch(writer.looseRows, event.type, event);
      waiting.clear();
    };
    const writer = new AgentWriter(parent?.scope ?? new RunScope(thread, run, writeWaiting), run, parent);
    return writer;
  });

  return {
    between: { state: wait, notice: wait, custom: wait, native, echo: (event) => thread.expect(event), input: ignore },
    run: (run) => writerOf(run).rows,
    flush() {
      for (const position of waiting.keys()) discard(position);
    },
  };
}

import {
  type Encoder,
  type EncoderContext,
  ignore,
  type Output,
  type RunEventOf,
  type RunState,
  typesOf,
  unknownName,
} from '../../kit.js';
import type { PiOptions } from './encodeDraft.js';
import { PiRunWriter, type Shape } from './encodeRun.js';
import { fiveEventTypes, type PiEvent, type PiFiveEvent, type PiJsonEvent, piEvent } from './schema.js';

export interface PiJsonOptions extends PiOptions {
  /** The id in the `session` header, when the source names no session. The default is `'unknown'`. */
  readonly sessionId?: string;
  /** The working directory in the `session` header. The default is `'.'`. */
  readonly cwd?: string;
}

export function piEncoder(out: Output<PiEvent>, options: PiOptions): Encoder {
  // A native event was one of pi's when it came, of a known type or a newer one.
  const native: Shape['native'] = ({ event }) => out.emit(event as PiEvent);
  return encoderOf(out, options, { five: false, settles: false, write: out.emit, update: withSnapshots(out), native });
}

export function piFiveEncoder(out: Output<PiFiveEvent>, options: PiOptions): Encoder {
  const write: Shape['write'] = (event) => isOneOfFive(event) && out.emit(event);
  const native: Shape['native'] = (event) => {
    if (fitsFive(event)) out.emit(event.event as PiFiveEvent);
    else out.lose('native', 'An event outside the five was left out.');
  };
  return encoderOf(out, options, { five: true, settles: false, write, update: withSnapshots(out), native });
}

export function piJsonEncoder(out: Output<PiJsonEvent>, options: PiJsonOptions): Encoder {
  /** The session that the output is in; unset until something has been written. */
  let session: string | undefined;
  const encoder = encoderOf(out, options, {
    five: false,
    settles: true,
    write: out.emit,
    update(event, draft, block) {
      const starts = event.type === 'toolcall_start' && block.kind === 'call' ? draft.writeCall(block) : undefined;
      const assistantMessageEvent = starts ? { ...event, id: starts.id, toolName: starts.name } : event;
      out.emit({ type: 'message_update', usage: draft.snapshot.usage, assistantMessageEvent });
    },
    native({ event }) {
      session = event.type === 'session' ? String(event.id) : (session ?? unknownName);
      out.emit(event as PiJsonEvent);
    },
  });
  const writeHeader = ({ start }: RunState) => {
    const id = start.session ?? session ?? options.sessionId ?? unknownName;
    if (id === session) return;
    session = id;
    const timestamp = new Date(new Date(out.timeOf(start)).getTime() || 0).toISOString();
    out.emit({ type: 'session', version: 3, id, timestamp, cwd: options.cwd ?? '.' });
  };
  return {
    ...encoder,
    run(run) {
      writeHeader(run);
      return encoder.run(run);
    },
  };
}

function encoderOf(out: EncoderContext, options: PiOptions, shape: Shape): Encoder {
  return {
    run: (run) => new PiRunWriter(run, out, shape, options).rows,
    between: { native: shape.native, input: ignore, notice: ignore, state: ignore, custom: ignore, echo: ignore },
  };
}

function withSnapshots(out: { emit(event: Extract<PiEvent, { type: 'message_update' }>): void }): Shape['update'] {
  return (event, draft, block) => {
    // A call's snapshot holds no arguments until they are whole, so a fragment changes nothing in it.
    const { type, contentIndex } = event;
    const message = type === 'toolcall_delta' ? draft.snapshot : draft.update(block);
    const assistantMessageEvent =
      type === 'text_delta' || type === 'thinking_delta' || type === 'toolcall_delta'
        ? { type, contentIndex, delta: event.delta, partial: message }
        : { ...event, partial: message };
    out.emit({ type: 'message_update', message, assistantMessageEvent });
  };
}

function isOneOfFive<Event extends { type: unknown }>(
  event: Event,
): event is Extract<Event, { type: PiFiveEvent['type'] }> {
  return fiveEventTypes.some((type) => type === event.type);
}

/** A five-event stream keeps what its own session added: `agent_settled`, and types that we do not know. */
function fitsFive({ dialect, event: { type } }: RunEventOf<'native'>): boolean {
  if (isOneOfFive({ type })) return true;
  const isOfFullShape = type !== 'agent_settled' && typesOf(piEvent).has(type);
  return dialect === 'pi-five' && !isOfFullShape;
}

// A protocol with no event for something carries the run event itself, in its extension slot.
import {
  type Call,
  compact,
  type Draft,
  isInterruption,
  isJsonObject,
  type Json,
  type JsonObject,
  type RunEvent,
  type RunEventOf,
  type RunState,
  type RunTable,
  type RunWriter,
  runEventSchema,
  type Step,
  safeArgs,
  sameRow,
} from '../kit.js';

/** Our key in a protocol's extension slots, and the prefix of the events that we add to it. */
export const ownKey = 'agent-rx';

/** A run event as it was read out of an extension slot. */
export type Carried = Draft;

/** A run event's own fields, without those that its place in the stream gives. */
export function bodyOf({ type, run, at, extra, ...body }: RunEvent): JsonObject {
  return compact(body);
}

/** The run event that a value holds the fields of, if it is a valid one. */
export function readCarried(type: Json | undefined, body: Json | undefined): Carried | undefined {
  const event = isJsonObject(body) ? runEventSchema.safeParse({ ...body, type, run: '' }).data : undefined;
  if (!event) return undefined;
  const { run, at, extra, ...draft } = event;
  return draft;
}

/** The end of a response with its step's model, unless it says no more than a reader would take for granted. */
export function tellingEnd(event: RunEventOf<'response.end'>, step: Step): RunEventOf<'response.end'> | undefined {
  const { stop, rawStop } = event;
  const { model, provider } = step;
  const plain = stop === undefined || stop === 'end' || stop === 'tool-use' || isInterruption(stop);
  return plain && (rawStop ?? model ?? provider) === undefined ? undefined : { ...event, model, provider };
}

/** The rows of a sub-agent that is carried whole. `idOf` gives the id that a top-level call has on the wire. */
export function subagentRows(
  run: RunState,
  idOf: (call: Call) => string,
  write: (value: JsonObject) => void,
): RunTable {
  const row = (event: RunEvent) => {
    const isLeftOut = event.type === 'native' || event.type === 'echo' || ('role' in event && event.role === 'system');
    if (!isLeftOut) write({ type: event.type, run: run.id, ...bodyOf(event) });
  };
  return {
    ...sameRow(runEventSchema, row),
    'tool.call': (event, call) => row({ ...event, args: safeArgs(call), malformed: undefined }),
    'run.start': (event) => {
      const call = run.parent?.parent ? undefined : run.parent?.calls.get(event.parent?.call ?? '');
      row(call && event.parent ? { ...event, parent: { ...event.parent, call: idOf(call) } } : event);
    },
  };
}

/** Writes a carried event in a run. Its parts and calls go by the ids that they have on the wire. */
export function replay(run: RunWriter, event: Carried): void {
  const { parts, calls } = run;
  const stray = () => run.report.repair('stray-event', `A ${event.type} event has nothing open; it was dropped.`);
  switch (event.type) {
    case 'step.start':
      return run.startStep(event);
    case 'response.end':
      return run.endResponse(event);
    case 'step.end':
      return run.endStep(event);
    case 'text.start':
    case 'reasoning.start':
      return void parts.open(event.id, event.type === 'text.start' ? 'text' : 'reasoning');
    case 'text.delta':
    case 'reasoning.delta':
      return parts.append(event.id, event.type === 'text.delta' ? 'text' : 'reasoning', event.text);
    case 'tool.input.start':
      return calls.open(event.id, { id: event.id, name: event.name, server: event.server });
    case 'tool.input.delta':
      return calls.append(event.id, event.text);
    case 'tool.input.cut':
      return calls.cut(event.id);
    case 'tool.call':
      return void calls.request({ ...event, ...{ sourceId: undefined } }, event.id);
    case 'text.end':
    case 'reasoning.end':
    case 'signature':
    case 'tool.start':
    case 'tool.progress':
    case 'tool.result': {
      const isOfCall = event.type === 'signature' ? event.of === 'call' : event.type.startsWith('tool.');
      const block = isOfCall ? calls.find(event.id) : parts.at(event.id);
      return block ? run.emit({ ...event, id: block.id }) : stray();
    }
    case 'approval.request':
    case 'approval.decision': {
      const call = calls.find(event.call);
      return call ? run.emit({ ...event, call: call.id }) : stray();
    }
    // A run's bounds are the protocol's own to mark, and the other two are never carried.
    case 'run.start':
    case 'run.end':
    case 'native':
    case 'echo':
      return stray();
    default:
      run.emit(event);
  }
}

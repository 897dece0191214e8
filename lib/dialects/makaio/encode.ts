import {
  addUsage,
  type Encoder,
  formOf,
  ignore,
  type Output,
  type RunEventOf,
  type RunState,
  type RunTable,
  type Usage,
  unknownName,
} from '../../kit.js';
import { BusWriter, type MakaioOptions } from './encodeBus.js';
import { Frame } from './encodeFrame.js';
import { TextWriter } from './encodeText.js';
import { ToolWriter } from './encodeTools.js';
import type { MakaioEvent } from './schema.js';
import { writeUsage } from './values.js';

export function makaioEncoder(out: Output<MakaioEvent>, options: MakaioOptions): Encoder {
  const bus = new BusWriter(out, options);
  return {
    run: (run) => turnRows(run, bus, out, options),
    between: {
      input: (event) => bus.queued(event),
      echo: (event) => bus.echo(event),
      native: (event) => bus.native(event),
      notice: ignore,
      state: ignore,
      custom: ignore,
    },
    flush: () => bus.flush(),
  };
}

function turnRows(run: RunState, bus: BusWriter, out: Output<MakaioEvent>, options: MakaioOptions): RunTable {
  const frame = new Frame(run, bus, options);
  const text = new TextWriter('text', frame, out);
  const reasoning = new TextWriter('reasoning', frame, out);
  const tools = new ToolWriter(run, frame, out);
  let unwritten: Usage | undefined;

  function spend(event?: RunEventOf<'usage'>): void {
    if (!unwritten) return;
    const { provider = options.provider ?? unknownName, model = options.model ?? unknownName } = run.step ?? {};
    const own = event?.extra && event;
    frame.send('agent.usage', writeUsage(unwritten, { provider, model }, own), own);
    unwritten = undefined;
  }

  function echo(event: RunEventOf<'echo'>): void {
    const { subject, stepType, kind = stepType } = formOf(event);
    if (subject === 'agent.user_message.acknowledged' || subject === 'agent.turn.started')
      frame.announce(event, subject);
    else if (kind === 'text') text.echo(event);
    else if (kind === 'reasoning') reasoning.echo(event);
    else if (!bus.echo(event)) tools.echo(event);
  }

  return {
    'run.start': ignore, // The opening waits for the prompt and the model's name.
    input: (event) => frame.input(event),
    echo,
    'step.start': () => {
      frame.open();
      tools.results.clear();
    },
    'text.start': (event) => text.start(event, run.steps),
    'text.delta': (event) => text.delta(event),
    'text.end': (event) => text.end(event),
    'reasoning.start': (event) => reasoning.start(event, run.steps),
    'reasoning.delta': (event) => reasoning.delta(event),
    'reasoning.end': (event) => reasoning.end(event),
    'tool.input.start': ignore, // Arguments do not stream on the bus.
    'tool.input.delta': ignore,
    'tool.input.cut': (event, call) => tools.stated(event, call),
    'tool.call': (event, call) => tools.stated(event, call),
    // One event covers one model call, so the increments of a response are added up.
    usage: (event) => {
      unwritten = addUsage(unwritten, event.usage);
      if (event.extra || run.step?.response) spend(event);
    },
    'response.end': () => spend(),
    'approval.request': (event, call) => tools.approve(event, call, reasoning.text),
    'approval.decision': (event, call) => tools.approve(event, call, reasoning.text),
    'tool.start': (event, call) => tools.start(event, call),
    'tool.progress': (event, call) => tools.progress(event, call),
    'tool.result': (event, call) => tools.result(event, call),
    'run.end': (event) => {
      const { outcome, error } = event;
      // A message can be closed without ever having had a turn.
      if (formOf(event).subject === 'agent.turn.completed' || !event.extra) frame.open();
      bus.conclude({ outcome, error, ids: frame.ids, last: text.text, all: text.earlier + text.text }, event);
    },
    native: (event) => bus.native(event),
    'step.end': ignore,
    signature: ignore,
    plan: ignore,
    source: ignore,
    file: ignore,
    state: ignore,
    notice: ignore,
    custom: ignore,
  };
}

import { Follower } from '../../../lib/events/follower.js';
import type { OpenRun, RunSink } from '../../../lib/events/openRun.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import { Call, Part } from '../../../lib/events/state.js';
import type { Bar, Lane, Tone } from '../../viewer/data.js';

const order: readonly Tone[] = ['input', 'step', 'reasoning', 'text', 'tool', 'subagent'];

interface Placed {
  readonly bar: Bar;
  /** Lets a later bar have the lane. */
  release(): void;
}

/** Lays run events out for the timeline. Things of one name share a lane, unless they overlap. */
export class Lanes {
  private readonly follower = new Follower((run) => this.sinkFor(run));
  private readonly lanes: (Lane & { readonly tone: Tone })[] = [];
  private readonly free = new Map<string, Lane[]>();
  private row = 0;

  push(event: RunEvent, row: number): void {
    this.row = row;
    this.follower.push(event);
  }

  result(): Lane[] {
    return order.flatMap((tone) => this.lanes.filter((lane) => lane.tone === tone));
  }

  private sinkFor(run: OpenRun | undefined): RunSink {
    if (run?.parent) return this.subagentSink(run);
    const open = new Map<unknown, Placed>();
    const touch = (key: unknown, tone: Tone, name: string) => {
      const placed = open.get(key) ?? this.place(tone, name);
      open.set(key, placed);
      this.touch(placed);
      return placed;
    };
    const close = (key: unknown, tone?: Tone) => {
      const placed = open.get(key);
      if (placed && tone) placed.bar.tone = tone;
      placed?.release();
      open.delete(key);
    };

    return (event, subject) => {
      const { type } = event;
      if (subject instanceof Part) touch(subject, subject.kind, subject.kind);
      else if (subject instanceof Call) touch(subject, 'tool', subject.name);
      else if (type === 'input') touch(type, 'input', 'input');
      else if (type === 'step.start' || type === 'response.end' || type === 'step.end') touch('step', 'step', 'steps');

      if (type === 'input') close(type);
      else if (type === 'step.end') close('step', event.abandoned ? 'bad' : undefined);
      else if (type === 'text.end' || type === 'reasoning.end') close(subject, event.cut ? 'bad' : undefined);
      else if (type === 'tool.input.cut') close(subject, 'bad');
      else if (type === 'signature' && subject instanceof Part && open.get(subject)?.bar.rows.length === 1)
        close(subject);
      else if (type === 'tool.result')
        close(subject, event.status === 'succeeded' ? undefined : event.status === 'failed' ? 'bad' : 'held');
      else if (type === 'run.end') for (const key of open.keys()) close(key, 'held');
    };
  }

  private subagentSink({ start, depth }: OpenRun): RunSink {
    const placed = this.place('subagent', `${'↳'.repeat(Math.min(depth, 3))} ${start.agent ?? 'sub-agent'}`);
    return (event) => {
      this.touch(placed);
      if (event.type !== 'run.end') return;
      if (event.outcome !== 'completed') placed.bar.tone = 'bad';
      placed.release();
    };
  }

  private touch({ bar }: Placed): void {
    if (bar.rows.at(-1) !== this.row) bar.rows.push(this.row);
  }

  private place(tone: Tone, name: string): Placed {
    const key = `${tone} ${name}`;
    const free = this.free.get(key) ?? [];
    const lane = free.pop() ?? this.add(tone, name);
    const bar: Bar = { tone, rows: [] };
    this.free.set(key, free);
    lane.bars.push(bar);
    return { bar, release: () => void free.push(lane) };
  }

  private add(tone: Tone, name: string): Lane {
    const lane = { tone, name, bars: [] };
    this.lanes.push(lane);
    return lane;
  }
}

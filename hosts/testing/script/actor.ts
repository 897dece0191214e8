import { completed, type Ending } from '../../../lib/events/ending.js';
import type { Lifecycle } from '../../../lib/events/lifecycle.js';
import type { OpenRun } from '../../../lib/events/openRun.js';
import type { RunEvent, RunEventOf } from '../../../lib/events/schema.js';
import { type Call, isCall, type PartKind } from '../../../lib/events/state.js';
import { copyJson } from '../../../lib/json.js';
import type { Ids } from './performance.js';

type Without<Event, Key extends PropertyKey> = Event extends unknown ? Omit<Event, Key> : never;

/** A run event without its `run`, which the script fills in. */
export type ScriptEvent = Without<RunEvent, 'run'>;

type Start = Pick<RunEventOf<'run.start'>, 'agent' | 'task' | 'parent'>;

/** One agent of a script. It makes the choices that the lifecycle leaves open: ids, part boundaries and stop reasons. */
export class Actor {
  readonly ids: Ids;
  private readonly lifecycle: Lifecycle;
  private readonly start: Start;
  private readonly subagents = new Map<string, Actor>();
  private current: OpenRun | undefined;
  private flowing: { readonly kind: PartKind; readonly id: string } | undefined;

  constructor(lifecycle: Lifecycle, ids: Ids, start: Start = {}) {
    this.lifecycle = lifecycle;
    this.ids = ids;
    this.start = start;
  }

  /** The run in progress. The first move after an ending starts another. */
  get run(): OpenRun {
    return this.current ?? this.open({ type: 'run.start' });
  }

  emit(event: ScriptEvent): void {
    if (event.type === 'run.start') this.open(event);
    else if (event.type === 'run.end') this.end(event);
    else this.run.accept(this.inRun(event, this.run.id));
  }

  write(kind: PartKind, text: string): void {
    if (this.flowing?.kind !== kind || !this.run.parts.get(this.flowing.id)?.open) {
      this.pause();
      this.flowing = { kind, id: this.ids('part') };
      this.emit({ type: `${kind}.start`, id: this.flowing.id });
    }
    this.emit({ type: `${kind}.delta`, id: this.flowing.id, text });
  }

  /** Ends the part that is being written. */
  pause(): void {
    const { flowing } = this;
    this.flowing = undefined;
    if (flowing && this.run.parts.get(flowing.id)?.open) this.emit({ type: `${flowing.kind}.end`, id: flowing.id });
  }

  endResponse(): void {
    const blocks = this.run.responding?.blocks;
    if (!blocks) return;
    this.pause();
    const asks = blocks.some((block) => isCall(block) && !block.start.server);
    this.emit({ type: 'response.end', stop: asks ? 'tool-use' : 'end' });
  }

  /** The call that a move is about: the earliest with no result, among those with this name or id if one is given. */
  pending(move: string, of: string | undefined, suits: (call: Call) => boolean = () => true): Call {
    const named = (call: Call) => of === undefined || call.name === of || call.id === of;
    const call = [...this.run.calls.values()].find((candidate) => named(candidate) && suits(candidate));
    if (!call) throw new Error(`The script has ${move}() with no call ${of ? `to "${of}" ` : ''}waiting for it.`);
    if (!call.start.server) this.endResponse();
    return call;
  }

  startTool({ id, started }: Call): void {
    if (!started) this.emit({ type: 'tool.start', id });
  }

  /** The sub-agent of this name. A new one belongs to the earliest waiting call that has none, if there is such a call. */
  subagent(name: string): Actor {
    const known = this.subagents.get(name);
    if (known) return known;
    const taken = [...this.subagents.values()].map(({ start }) => start.parent?.call);
    const call = [...this.run.calls.values()].find(({ id }) => !taken.includes(id));
    if (call) this.startTool(this.pending('subagent', call.id));
    const actor = new Actor(this.lifecycle, this.ids, {
      agent: name,
      task: name,
      parent: { run: this.run.id, call: call?.id },
    });
    this.subagents.set(name, actor);
    return actor;
  }

  /** Ends the sub-agents of one call, or all of them. */
  dismiss(ending: Ending, call?: string): void {
    for (const [name, actor] of this.subagents) {
      if (call !== undefined && actor.start.parent?.call !== call) continue;
      actor.leave(ending);
      this.subagents.delete(name);
    }
  }

  end(ending: Ending): void {
    this.dismiss(ending);
    if (ending.outcome === 'completed') this.endResponse();
    this.run.accept(this.inRun({ type: 'run.end', ...ending }, this.run.id));
    this.current = undefined;
    this.flowing = undefined;
  }

  /** Ends the run in progress, if there is one. */
  leave(ending = completed): void {
    if (this.current) this.end(ending);
  }

  private open(start: Omit<RunEventOf<'run.start'>, 'run'>): OpenRun {
    this.leave();
    this.current = this.lifecycle.open(this.inRun({ ...this.start, ...start }, this.ids('run')));
    return this.current;
  }

  private inRun<Event extends ScriptEvent>(event: Event, run: string): Event & { run: string } {
    return copyJson(Object.assign({ type: event.type, run }, event), this.lifecycle.limits);
  }
}

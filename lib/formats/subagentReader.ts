import { type Decoding, isJsonObject, type Json, type RunWriter } from '../kit.js';
import { readCarried, replay } from './carried.js';

/** Reads back the sub-agents that `subagentRows` carried. */
export class SubagentReader {
  private readonly runs = new Map<unknown, RunWriter>();
  private readonly stream: Decoding;

  constructor(stream: Decoding) {
    this.stream = stream;
  }

  /** Returns whether the value was an event of a sub-agent. */
  read(value: Json | undefined, top: RunWriter): boolean {
    const event = isJsonObject(value) && readCarried(value.type, value);
    if (!event) return false;
    const known = this.open(value.run);
    if (event.type === 'run.start' && !known) {
      const { agent, task, session, parent: link } = event;
      const parent = this.open(link?.run) ?? top;
      const call = link?.call === undefined ? undefined : parent.calls.find(link.call)?.id;
      this.runs.set(value.run, this.stream.lane({ parent, call, agent, task }).start({ session }));
    } else if (!known) top.report.repair('stray-event', 'An event of a sub-agent that is not open was dropped.');
    else if (event.type !== 'run.end') replay(known, event);
    else if (this.runs.delete(value.run)) known.end(event);
    return true;
  }

  /** Called when the top-level run has ended, and its sub-agents with it. */
  forget(): void {
    this.runs.clear();
  }

  private open(id: unknown): RunWriter | undefined {
    const run = this.runs.get(id);
    return run?.isOpen ? run : undefined;
  }
}

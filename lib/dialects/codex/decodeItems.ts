import { stopResponse } from '../../formats/response.js';
import type { Call, Part, PartKind, RunWriter } from '../../kit.js';
import type { Item, ItemOf, ToolItem } from './schema.js';
import { callOf, resultOf } from './tools.js';

/** Reads the items of one turn. Each event holds its whole item, so only what is new in it is written. */
export class ItemReader {
  readonly run: RunWriter;
  private readonly parts = new Map<string, Part>();
  private readonly calls = new Map<string, Call | undefined>();
  private readonly completed = new Set<string>();
  /** How many searches have started, and will give their query only when they complete. */
  private searching = 0;

  constructor(run: RunWriter) {
    this.run = run;
  }

  read(item: Item, completes: boolean): void {
    const { run } = this;
    if (this.completed.has(item.id)) {
      return run.report.repair('stray-event', 'An item came again after it had completed, and was dropped.');
    }
    if (completes) this.completed.add(item.id);
    switch (item.type) {
      case 'agent_message':
        return this.say('text', item, completes);
      case 'reasoning':
        return this.say('reasoning', item, completes);
      case 'todo_list': {
        const items = item.items.map(
          ({ text, completed }) => ({ text, status: completed ? 'done' : 'pending' }) as const,
        );
        return run.emit({ type: 'plan', items });
      }
      case 'error':
        return run.emit({ type: 'notice', level: 'warn', text: item.message });
      default:
        this.use(item, completes);
    }
  }

  private say(kind: PartKind, { id, text }: ItemOf<'agent_message' | 'reasoning'>, completes: boolean): void {
    if (text === '' && !this.parts.has(id)) return;
    const part = this.parts.get(id) ?? this.run.parts.whole(kind, '');
    this.run.parts.confirm(part, text);
    if (!completes) return void this.parts.set(id, part);
    this.parts.delete(id);
    this.run.parts.end(part);
  }

  private use(item: ToolItem, completes: boolean): void {
    const { run } = this;
    const call = this.calls.has(item.id) ? this.calls.get(item.id) : this.begin(item, completes);
    if (!call) return;
    if (!completes) {
      const output =
        item.type === 'command_execution' && run.parts.missingFrom(call.output, item.aggregated_output ?? '');
      if (output) run.emit({ type: 'tool.progress', id: call.id, text: output });
      return;
    }
    if (call.streaming) {
      this.searching--;
      run.calls.complete(call, { id: item.id, ...callOf(item) });
    }
    this.calls.delete(item.id);
    run.emit({ type: 'tool.result', id: call.id, ...resultOf(item) });
  }

  private begin(item: ToolItem, completes: boolean): Call | undefined {
    const { run } = this;
    const { id } = item;
    const { args, ...named } = callOf(item);
    const pending = item.type === 'web_search' && !completes;
    if (pending) {
      this.searching++;
      run.calls.open(id, { id, ...named });
    }
    const call = pending ? run.calls.identify(id) : run.calls.request({ id, args, ...named });
    this.calls.set(id, call);
    if (!call || named.server) return call;
    // A tool runs once the model has answered, and nothing else shows where its response ends.
    if (this.searching === 0 && this.parts.size === 0) stopResponse(run);
    run.emit({ type: 'tool.start', id: call.id });
    return call;
  }
}

import type { Json } from '../json.js';
import type { Outcome, RunEvent } from './schema.js';
import { TextBuffer } from './textBuffer.js';

export interface ToolSummary {
  id: string;
  name: string;
  args: Json;
  /** `null` when the call has no result. */
  isError: boolean | null;
  /** Present when the provider ran the tool. */
  server?: true;
}

/** What the top-level agent said and did over a whole stream. Sub-agents are left out. */
export interface Summary {
  /** All text, in order, with no separator. Unfinished and abandoned text counts. */
  text: string;
  reasoning: string;
  /** Each requested call, in order. */
  tools: ToolSummary[];
  /** Of the run that ended last; `truncated` when one is still open, or there was none. */
  outcome: Outcome;
  /** `input` includes the cache and `output` includes reasoning. `null` when none was reported. */
  usage: { input: number; output: number } | null;
}

/** Folds run events into a {@link Summary}. */
export class Summarizer {
  private readonly text = new TextBuffer();
  private readonly reasoning = new TextBuffer();
  private readonly summary: Omit<Summary, 'text' | 'reasoning'> = { tools: [], outcome: 'truncated', usage: null };
  /** The calls of each open top-level run. */
  private readonly runs = new Map<string, Map<string, ToolSummary>>();
  private readonly subagents = new Set<string>();
  /** A result can come one run after its call, or after a run that left it pending again. */
  private previousCalls: Map<string, ToolSummary> | undefined;

  push(event: RunEvent): void {
    const { run } = event;
    if (run === undefined) return;
    if (event.type === 'run.start' && event.parent) this.subagents.add(run);
    if (!this.subagents.has(run)) this.fold(event, run);
    else if (event.type === 'run.end') this.subagents.delete(run);
  }

  result(): Summary {
    const outcome = this.runs.size > 0 ? 'truncated' : this.summary.outcome;
    return { text: this.text.toString(), reasoning: this.reasoning.toString(), ...this.summary, outcome };
  }

  private fold(event: RunEvent, run: string): void {
    const { summary } = this;
    switch (event.type) {
      case 'text.delta':
        this.text.add(event.text);
        break;
      case 'reasoning.delta':
        this.reasoning.add(event.text);
        break;
      case 'tool.input.start':
      case 'tool.call': {
        const tool = this.toolOf(run, event.id);
        tool.name = event.name;
        if (event.type === 'tool.call') tool.args = event.args;
        if (event.server) tool.server = true;
        break;
      }
      case 'tool.result': {
        const tool = this.callsOf(run).get(event.id) ?? this.previousCalls?.get(event.id);
        if (tool) tool.isError = event.status !== 'succeeded';
        this.callsOf(run).delete(event.id);
        break;
      }
      case 'usage': {
        const { input = 0, output = 0 } = summary.usage ?? {};
        summary.usage = { input: input + event.usage.input, output: output + event.usage.output };
        break;
      }
      case 'run.start':
        this.callsOf(run);
        break;
      case 'run.end':
        summary.outcome = event.outcome;
        for (const id of event.pending?.calls ?? []) {
          const inherited = this.previousCalls?.get(id);
          if (inherited && !this.callsOf(run).has(id)) this.callsOf(run).set(id, inherited);
        }
        this.previousCalls = this.runs.get(run);
        this.runs.delete(run);
        break;
    }
  }

  private callsOf(run: string): Map<string, ToolSummary> {
    const calls = this.runs.get(run) ?? new Map();
    this.runs.set(run, calls);
    return calls;
  }

  private toolOf(run: string, id: string): ToolSummary {
    const known = this.callsOf(run).get(id);
    if (known) return known;
    const tool = { id, name: '', args: {}, isError: null };
    this.callsOf(run).set(id, tool);
    this.summary.tools.push(tool);
    return tool;
  }
}

import { readUsage } from '../../formats/anthropic/values.js';
import { readContent } from '../../formats/content.js';
import {
  aborted,
  completed,
  type Decoder,
  type Decoding,
  type Ending,
  failed,
  ignore,
  type Lane,
  type Rows,
  textOf,
} from '../../kit.js';
import { Agents } from './agents.js';
import { ToolReader } from './decodeTools.js';
import type { claudeCodeEvent, Line } from './schema.js';

/** Each turn is a run, and each sub-agent a run under it. */
export function claudeCodeDecoder(lane: Lane, stream: Decoding): Decoder<Rows<typeof claudeCodeEvent>> {
  const agents = new Agents(lane, stream);
  const tools = new ToolReader(lane, agents);
  /** The kind of the turn's latest API failure, which its result does not repeat. */
  let errorCode: string | undefined;
  let sessionCost = 0;

  const notify = (level: 'info' | 'warn', text: string) => lane.emit({ type: 'notice', level, text });

  function stamp({ timestamp }: { timestamp?: string | null }): void {
    stream.at = (timestamp && Date.parse(timestamp)) || undefined;
  }

  function init({ session_id }: Line<'system/init'>): void {
    // It can come again within a turn, after compaction.
    if (!agents.turn || (session_id && agents.session && session_id !== agents.session)) agents.startTurn(session_id);
  }

  function assistant(line: Line<'assistant'>): void {
    stamp(line);
    const agent = agents.of(line);
    if (!line.error) return agent.readLine(line);
    // The command line makes this message up to describe a failure. The model never said it.
    if (agent === agents.main) errorCode = line.error;
    agent.lane.emit({ type: 'notice', level: 'error', text: textOf(readContent(line.message.content, 'claude-code')) });
  }

  function user(line: Line<'user'>): void {
    stamp(line);
    const { content: wire } = line.message;
    const results = typeof wire === 'string' ? [] : wire.filter(({ type }) => type === 'tool_result');
    const said = typeof wire === 'string' ? wire : wire.filter(({ type }) => type !== 'tool_result');
    const details = (results.length === 1 && line.tool_use_result) || undefined;
    for (const result of results) tools.result(agents.of(line), result, details);

    const content = readContent(said, 'claude-code');
    if (content.length === 0) return;
    if (agents.turn || line.parent_tool_use_id)
      return agents.of(line).lane.emit({ type: 'input', role: 'user', content });
    const id = line.uuid ?? `input-${stream.index}`;
    agents.queue(id);
    stream.between({ type: 'input', role: 'user', content, id });
  }

  function result(line: Line<'result'>): void {
    const agent = agents.of(line);
    const { run } = lane;
    const ending = endingOf(line, errorCode);
    if (ending === completed) {
      if (!agent.spoke) run.parts.say('text', line.result ?? '');
      agent.noteStop(line);
      agent.settle();
    }
    const data = line.structured_output ?? undefined;
    if (data !== undefined) run.emit({ type: 'custom', name: 'structured_output', data });
    // The lines' own usage is an early snapshot, repeated for each block. This is the turn's.
    if (line.usage) run.measured({ usage: { ...readUsage(line.usage), costUsd: costOf(line) } });
    errorCode = undefined;
    lane.end(ending);
    agents.forget();
  }

  /** The cost is a running total, which starts again when the conversation is cleared. */
  function costOf({ total_cost_usd: total }: Line<'result'>): number | undefined {
    if (!total) return undefined;
    const cost = total >= sessionCost ? total - sessionCost : total;
    sessionCost = total;
    return cost;
  }

  function startTask(line: Line<'system/task_started'>): void {
    const { tool_use_id: call, task_id: task, subagent_type, prompt, description } = line;
    // A shell command in the background is a task too.
    if (!call || !(subagent_type || line.task_type === 'local_agent') || agents.running(call)) return lane.native(line);
    const subagent = agents.start(call, {
      task,
      agent: subagent_type ?? undefined,
      prompt: prompt ?? description ?? undefined,
    });
    subagent.background ||= !!line.is_backgrounded;
  }

  function endTask(line: Line<'system/task_notification'>): void {
    const call = line.tool_use_id ?? agents.callOfTask(line.task_id);
    if (!call || !agents.running(call)) return lane.native(line);
    const unfinished = line.status === 'stopped' ? aborted : failed(line.summary ?? undefined);
    agents.end(call, line.status === 'completed' ? completed : unfinished);
  }

  return {
    on: {
      assistant,
      user,
      result,
      stream_event: (line) => line.event.type !== 'ping' && agents.of(line).readEvent(line.event),
      keep_alive: ignore, // It has no content to lose.
      tool_progress: (line) => tools.progress(line),
      'control_request/can_use_tool': (line) => tools.ask(line),
      control_response: (line) => tools.answer(line),
      control_cancel_request: (line) => tools.cancel(line),
      'system/permission_denied': (line) => tools.deny(line),
      'system/init': init,
      'system/task_started': startTask,
      'system/task_notification': endTask,
      'system/api_retry': ({ attempt, error }) => {
        agents.main.abandon();
        notify(
          'warn',
          `The request failed${typeof error === 'string' ? ` (${error})` : ''}; this is retry ${attempt}.`,
        );
      },
      'system/informational': ({ level, content }) => notify(level === 'warning' ? 'warn' : 'info', content),
      'system/notification': ({ text }) => notify('info', text),
      'system/local_command_output': ({ content }) => notify('info', content),
      'system/model_refusal_fallback': ({ content }) => notify('warn', content),
      'system/model_refusal_no_fallback': ({ content }) => notify('warn', content),
    },
  };
}

/** An interrupt has the subtype of an error, and a failure of the API has the subtype `success`. */
function endingOf(line: Line<'result'>, errorCode: string | undefined): Ending {
  const { subtype, is_error, terminal_reason, errors, result } = line;
  if (terminal_reason === 'aborted_streaming' || terminal_reason === 'aborted_tools') return aborted;
  if (subtype === 'success' && !is_error) return completed;
  const code = subtype === 'success' ? errorCode : subtype;
  return failed(errors?.join('\n') || result || `The turn ended with ${code ?? 'an error'}.`, code);
}

import { SubagentReader } from '../../formats/subagentReader.js';
import {
  aborted,
  completed,
  type Decoder,
  type Decoding,
  type Ending,
  failed,
  type Lane,
  type PartKind,
  Recent,
  type Rows,
  unlessEmpty,
} from '../../kit.js';
import { errorCodes, marksOf } from './conventions.js';
import { SessionReader } from './decodeSession.js';
import { ToolReader } from './decodeTools.js';
import type { acpEvent, Message, Notification, RequestId } from './schema.js';
import { readContent } from './values.js';

const remembered = 10_000;
const planStatuses = { pending: 'pending', in_progress: 'active', completed: 'done' } as const;

/** Each prompt turn is a run. A log may hold the agent's side alone, or both. */
export function acpDecoder(lane: Lane, stream: Decoding): Decoder<Rows<typeof acpEvent>> {
  const tools = new ToolReader(stream);
  const subagents = new SubagentReader(stream);
  const main = new SessionReader(lane, stream, tools);
  /** Child sessions, and those that were busy at the same time as the main one. */
  const others = new Recent<string, SessionReader>(remembered);
  /** How each child session is described. An update names only what changes. */
  const children = new WeakMap<SessionReader, { readonly agent?: string; readonly task?: string }>();
  /** Where the client's side is in the log: the session of each prompt that awaits its response. */
  let prompts: Map<RequestId, SessionReader> | undefined;
  const permissions = new Recent<RequestId, Message<'session/request_permission'>['params']>(remembered);
  let latest = main;

  function sessionOf(id: string): SessionReader {
    if (id === latest.id) return latest;
    const isFree = main.id === id || !main.lane.open;
    const session = others.get(id) ?? (isFree ? main : new SessionReader(stream.lane({ agent: id }), stream, tools));
    session.id = id;
    if (session !== main) others.set(id, session);
    if (!children.has(session)) latest = session;
    return session;
  }

  /** The session of an update. What it has beside its own fields is sent ahead of it. */
  function open({ params }: Notification, ofUpdate?: object | null): SessionReader {
    const session = sessionOf(params.sessionId);
    if (params._meta || ofUpdate) {
      const fields = { params: params._meta ?? undefined, update: ofUpdate ? params.update._meta : undefined };
      session.lane.emit({ type: 'echo', fields, form: { ahead: true } });
    }
    return session;
  }

  function native(message: Notification): void {
    const session = sessionOf(message.params.sessionId);
    session.flush();
    session.lane.native(message);
  }

  const chunk = (kind: PartKind) => (message: Message<'agent_message_chunk' | 'agent_thought_chunk'>) => {
    const { update } = message.params;
    if (!open(message, update._meta).say(kind, update)) native(message);
  };

  function patch(message: Message<'tool_call' | 'tool_call_update'>): void {
    const { sessionUpdate, ...fields } = message.params.update;
    const session = open(message);
    tools.read(sessionUpdate === 'tool_call' ? session.turn : session.turnOrTrail, fields, sessionUpdate);
  }

  function delegate(message: Message<'subagent_update'>): void {
    const { sessionId: id, title, description, state } = message.params.update;
    const known = others.get(id);
    const owner = sessionOf(message.params.sessionId);
    // A child that is known may be renamed, or be said to rest, without any work being done.
    const works = state ? state.state !== 'idle' && state.state !== 'unknown' : !known;
    const parent = works ? owner.turn : owner.lane.open;
    native(message);
    if (id === message.params.sessionId) return;
    const before = known && children.get(known);
    const about = {
      agent: title === undefined ? before?.agent : (title ?? undefined),
      task: description === undefined ? before?.task : (description ?? undefined),
    };
    if (known?.lane.open) {
      if (before) children.set(known, about);
      if (state?.state === 'idle') known.end(endingOf(state));
    } else if (parent) {
      const child = new SessionReader(stream.lane({ parent, ...about }), stream, tools, true);
      child.id = id;
      children.set(child, about);
      others.set(id, child);
      if (works) child.start();
    } else if (known && before) children.set(known, about);
  }

  /** The session whose prompt a response answers. With the agent's side alone, that is the latest to be busy. */
  function answered(id: RequestId): SessionReader | undefined {
    const asked = prompts?.get(id);
    prompts?.delete(id);
    if (asked || prompts) return asked;
    const busy = [latest, main, ...others.values()].find((one) => one.lane.open && !children.has(one));
    return busy ?? latest;
  }

  function fail(message: Message<'error response'>): void {
    const { id, error } = message;
    const session = error.code === errorCodes.methodNotFound && !prompts ? undefined : answered(id);
    if (!session) return latest.lane.native(message);
    const own = marksOf(error.data).code;
    const code = own ?? (error.code === errorCodes.internal ? undefined : String(error.code));
    const notes = { fields: { data: own === undefined ? error.data : undefined }, form: { id, code: error.code } };
    session.end(error.code === errorCodes.cancelled ? aborted : failed(error.message, code), notes);
  }

  function decide(message: Message<'permission response'>): void {
    const { id, result } = message;
    const { outcome, optionId } = result.outcome;
    const asked = permissions.get(id);
    const run = asked && sessionOf(asked.sessionId).lane.open;
    const request = run?.state.approvals.get(String(id));
    permissions.delete(id);
    if (!run || !request) return latest.lane.native(message);
    const allows = asked?.options.find((option) => option.optionId === optionId)?.kind.startsWith('allow');
    const verdict = outcome === 'cancelled' ? outcome : allows ? 'allow' : 'deny';
    const call = run.state.calls.get(request.call);
    if (call && verdict === 'deny') tools.denied.add(call);
    run.emit({ type: 'approval.decision', id: request.id, call: request.call, verdict, form: { id, optionId } });
  }

  return {
    on: {
      user_message_chunk: (message) => open(message).hear(message.params.update),
      agent_message_chunk: chunk('text'),
      agent_thought_chunk: chunk('reasoning'),
      tool_call: patch,
      tool_call_update: patch,
      plan: (message) => {
        const { entries, _meta } = message.params.update;
        const items = entries.map(({ content, status }) => ({
          text: content,
          status: planStatuses[status] ?? 'pending',
        }));
        const priorities = entries.some(({ priority }) => priority !== 'medium')
          ? entries.map(({ priority }) => priority)
          : undefined;
        open(message, _meta).turn.emit({ type: 'plan', items, fields: { priorities } });
      },
      notice: (message) => {
        const { severity, title, description, _meta } = message.params.update;
        const level = severity === 'error' ? severity : severity === 'warning' ? 'warn' : 'info';
        const text = description ? `${title}\n${description}` : title;
        open(message, _meta).lane.emit({ type: 'notice', level, text, form: { severity } });
      },
      session_info_update: (message) => {
        const { event, subagent } = marksOf(message.params.update._meta);
        const session = sessionOf(message.params.sessionId);
        if (subagent ? !subagents.read(subagent, session.turn) : !(event && session.carried(event))) native(message);
      },
      subagent_update: delegate,
      'session/request_permission': ({ id, params }) => {
        const { sessionId, toolCall, options, _meta } = params;
        const notes = { fields: { options, _meta: _meta ?? undefined }, form: { id } };
        const description = marksOf(_meta).description;
        permissions.set(id, stream.copy({ ...params, toolCall: { toolCallId: '' } }));
        tools.read(sessionOf(sessionId).turn, toolCall, 'permission', (call) => ({
          type: 'approval.request',
          id: String(id),
          call: call.id,
          description,
          ...(marksOf(_meta).ours ? { form: notes.form } : notes),
        }));
      },
      'prompt response': (message) => {
        (answered(message.id) ?? latest).respond(message);
        if (!main.lane.open) subagents.forget();
      },
      'error response': fail,
      'session/prompt': ({ id, params: { sessionId, prompt, _meta } }) => {
        const session = sessionOf(sessionId);
        const { content, blocks } = readContent(prompt);
        prompts ??= new Recent(remembered);
        prompts.set(id, session);
        const fields = { blocks, _meta: unlessEmpty({ ..._meta }) };
        session.start().emit({ type: 'input', role: 'user', content, fields, form: { id } });
      },
      'permission response': decide,
    },
    flush() {
      for (const session of [main, ...others.values()]) session.leave();
    },
  };
}

function endingOf({ stopReason, error }: NonNullable<Message<'subagent_update'>['params']['update']['state']>): Ending {
  if (stopReason !== 'error') return stopReason === 'cancelled' ? aborted : completed;
  return failed(error?.message, error && error.code !== errorCodes.internal ? String(error.code) : undefined);
}

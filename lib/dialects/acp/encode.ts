import { subagentRows, tellingEnd } from '../../formats/carried.js';
import {
  addUsage,
  compact,
  type Encoder,
  failureMessage,
  fieldsOf,
  formOf,
  ignore,
  noted,
  type Output,
  type Part,
  type RunEventOf,
  type RunState,
  type StopReason as RunStop,
  type RunTable,
  type Usage,
  unknownName,
} from '../../kit.js';
import { errorCodes, marked } from './conventions.js';
import { SessionWriter } from './encodeSession.js';
import { ToolWriter } from './encodeTools.js';
import type { AcpEvent, ContentBlock, PlanEntry, RequestId, StopReason } from './schema.js';
import { writeContent, writeUsage } from './values.js';

export interface AcpOptions {
  /** The session of every update. The default is the source's, or else `'unknown'`. */
  readonly sessionId?: string;
  /** The id of the `session/prompt` request that a run answers, from the run's position. By default they count from 1. */
  readonly requestId?: (index: number) => string | number;
}

const jsonrpc = '2.0';
const stopReasons: Partial<Record<RunStop, StopReason>> = { length: 'max_tokens', refusal: 'refusal' };
const planStatuses = { pending: 'pending', active: 'in_progress', done: 'completed' } as const;

export function acpEncoder(out: Output<AcpEvent>, options: AcpOptions): Encoder {
  const tools = new ToolWriter();
  let latest = new SessionWriter(out, options.sessionId ?? unknownName);
  let turns = 0;

  const looseRows = (session: () => SessionWriter) => ({
    state: (event: RunEventOf<'state'>) => session().carry(event),
    custom: (event: RunEventOf<'custom'>) => session().carry(event),
    // A client gets ACP's own notices only if it asked for them.
    notice: (event: RunEventOf<'notice'>) => {
      const severity = noted(formOf(event).severity);
      const [title = '', ...rest] = event.text.split('\n');
      const description = rest.length > 0 ? rest.join('\n') : undefined;
      if (severity === undefined) session().carry(event);
      else session().update(compact({ sessionUpdate: 'notice', severity, title, description }));
    },
    // It was a message of this dialect when it came.
    native: ({ event }: RunEventOf<'native'>) => out.emit(event as AcpEvent),
  });

  function rows(run: RunState): RunTable {
    const session = new SessionWriter(
      out,
      (run.parent ? undefined : options.sessionId) ?? run.start.session ?? unknownName,
    );
    const messageIds: (string | undefined)[] = [];
    let stop: RunStop | undefined;
    let usage: Usage | undefined;
    if (!run.parent) latest = session;

    const name = (_: unknown, part: Part) => {
      const { messageId = part.id } = formOf(part.start);
      messageIds[part.index] = noted(messageId);
    };
    const say = (sessionUpdate: 'agent_message_chunk' | 'agent_thought_chunk', text: string, part: Part) => {
      const messageId = messageIds[part.index];
      const content = { type: 'text', text } as const;
      session.update(messageId === undefined ? { sessionUpdate, content } : { sessionUpdate, content, messageId });
    };
    const attach = (content: ContentBlock) => session.update({ sessionUpdate: 'agent_message_chunk', content });

    function input(event: RunEventOf<'input'>): void {
      const form = formOf(event);
      if (event.role === 'system') return;
      if (form.id !== undefined) {
        const params = compact({
          sessionId: session.sessionId,
          prompt: writeContent(event),
          _meta: fieldsOf(event, '_meta'),
        });
        return out.emit({ jsonrpc, id: idIn(form), method: 'session/prompt', params });
      }
      // The client that sent the prompt has it already, and would show it twice.
      if (!form.chunked && run.steps === 0) return session.carry(event);
      const messageId = form.chunked ? noted(form.messageId) : `${run.id}:input-${run.steps}`;
      for (const content of writeContent(event)) {
        session.update(compact({ sessionUpdate: 'user_message_chunk', content, messageId }));
      }
    }

    function end(event: RunEventOf<'run.end'>): void {
      const { outcome, error } = event;
      const form = formOf(event);
      // A child session has no prompt, and what trails a turn of this dialect had no response of its own.
      if (
        run.parent ||
        (out.isOwn(run) &&
          run.start.continues !== undefined &&
          form.id === undefined &&
          outcome !== 'truncated' &&
          outcome !== 'error')
      )
        return;
      const id = options.requestId?.(turns) ?? (form.id === undefined ? turns + 1 : idIn(form));
      turns++;
      if (outcome === 'error' || outcome === 'truncated') {
        const code = typeof form.code === 'number' ? form.code : errorCodes.internal;
        const data =
          event.extra?.fields?.data ?? marked({ code: error?.code === String(code) ? undefined : error?.code });
        return out.emit({ jsonrpc, id, error: compact({ code, message: failureMessage(event), data }) });
      }
      // The source's own reason was valid when it came.
      const given = noted(form.stopReason) as StopReason | undefined;
      const stopReason = outcome === 'aborted' ? 'cancelled' : (given ?? (stop && stopReasons[stop]) ?? 'end_turn');
      const result = compact({ stopReason, usage: usage && writeUsage(usage), _meta: fieldsOf(event, '_meta') });
      out.emit({ jsonrpc, id, result });
    }

    return {
      'run.start': ignore, // The client's request starts a turn.
      'run.end': end,
      input,
      'step.start': ignore, // ACP has no steps.
      'response.end': (event, step) => {
        const telling = formOf(event).listed ? undefined : tellingEnd(event, step);
        stop = event.stop;
        if (telling) session.carry(telling);
      },
      'step.end': (event) => event.abandoned && session.carry(event),
      usage: (event) => {
        usage = addUsage(usage, event.usage);
        // An error response has no usage, and no response has the cost.
        if (!formOf(event).listed) session.carry(event);
      },
      echo: (event) => {
        const { ahead, call: id } = formOf(event);
        const call = run.calls.get(noted(id) ?? '');
        if (ahead) session.expect(event);
        else if (call) tools.write(event, call, {}, session);
      },

      'text.start': name,
      'text.delta': (event, part) => say('agent_message_chunk', event.text, part),
      'text.end': ignore, // The next message's id shows it.
      'reasoning.start': name,
      'reasoning.delta': (event, part) => say('agent_thought_chunk', event.text, part),
      'reasoning.end': ignore,
      signature: (event, block) => {
        if (block.kind !== 'call') session.carry({ ...event, id: messageIds[block.index] ?? block.id });
        // The signature of a call that is still streaming goes out with the call.
        else if (!block.streaming) session.carry({ ...event, id: tools.ids.of(block) });
      },

      'tool.input.start': (_, call) => tools.start(call, session),
      'tool.input.delta': ignore, // The arguments follow whole.
      'tool.input.cut': (event, call) => tools.cut(event, call, session),
      'tool.call': (event, call) => tools.request(event, call, session),
      'approval.request': (event, call) => tools.ask(event, call, session),
      'approval.decision': (event, call) => {
        const form = formOf(event);
        const optionId = noted(form.optionId);
        const outcome =
          optionId === undefined ? ({ outcome: 'cancelled' } as const) : ({ outcome: 'selected', optionId } as const);
        // The answer is the client's to write, so only a log of both sides has one.
        if (form.id !== undefined) out.emit({ jsonrpc, id: idIn(form), result: { outcome } });
        else if (!event.implied) session.carry({ ...event, call: tools.ids.of(call) });
      },
      'tool.start': (event, call) => tools.run(event, call, session),
      'tool.progress': (event, call) => tools.progress(event, call, session),
      'tool.result': (event, call) => tools.result(event, call, session),

      plan: (event) => {
        if (!event.items || event.text !== undefined) return session.carry(event);
        // They were valid when they came.
        const priorities = event.extra?.fields?.priorities as PlanEntry['priority'][] | undefined;
        const entries = event.items.map(({ text, status }, position): PlanEntry => {
          return { content: text, priority: priorities?.[position] ?? 'medium', status: planStatuses[status] };
        });
        session.update({ sessionUpdate: 'plan', entries });
      },
      source: (event) => {
        const { url: uri, title } = event;
        if (uri === undefined) session.carry(event);
        else attach({ type: 'resource_link', uri, name: title ?? uri });
      },
      file: ({ url: uri, mimeType, name = uri }) => {
        const inline = `data:${mimeType};base64,`;
        const isImage = mimeType.startsWith('image/') && uri.startsWith(inline) && name === uri;
        attach(
          isImage
            ? { type: 'image', data: uri.slice(inline.length), mimeType }
            : { type: 'resource_link', uri, name, mimeType },
        );
      },
      ...looseRows(() => session),
    };
  }

  return {
    between: {
      ...looseRows(() => latest),
      input: ignore,
      echo: (event) => formOf(event).ahead && latest.expect(event),
    },
    run(run) {
      // Child sessions are for clients that ask for them, so only those that came as such are written so.
      if (!run.parent || formOf(run.start).child) return rows(run);
      return subagentRows(
        run,
        (call) => tools.ids.of(call),
        (subagent) => latest.mark({ subagent }),
      );
    },
  };
}

function idIn({ id }: { readonly id?: unknown }): RequestId {
  return typeof id === 'string' || typeof id === 'number' ? id : null;
}

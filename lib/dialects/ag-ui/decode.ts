import { ownKey, readCarried } from '../../formats/carried.js';
import {
  aborted,
  completed,
  type Decoder,
  type Decoding,
  dispatcher,
  type Lane,
  type RunWriter,
  type Table,
  unlessEmpty,
  unlessUnknown,
} from '../../kit.js';
import { addressOf, carriedTypes, marksOf } from './conventions.js';
import { failureOf, RunReader } from './decodeRun.js';
import { StateReader } from './decodeState.js';
import { readStep } from './decodeSteps.js';
import { expanding, type PlainEvent } from './expand.js';
import type { AgUiEventOf, AnyAgUiEvent } from './schema.js';

/** An empty delta is never written, so what came beside it goes on the end of its message or call. */
const endTypes: Partial<Record<PlainEvent['type'], PlainEvent['type']>> = {
  TEXT_MESSAGE_CONTENT: 'TEXT_MESSAGE_END',
  REASONING_MESSAGE_CONTENT: 'REASONING_MESSAGE_END',
  TOOL_CALL_ARGS: 'TOOL_CALL_END',
};

export function agUiDecoder(lane: Lane, stream: Decoding): Decoder<Table<AnyAgUiEvent, 'type'>> {
  const state = new StateReader(stream);
  let latest: RunReader | undefined;

  function reader(): RunReader {
    const { run } = lane;
    if (latest?.top !== run) latest = new RunReader(run, stream, latest);
    return latest;
  }
  const open = () => lane.open && reader();

  /** The run of an event that may also fall between runs. */
  const runOf = ({ subagentRunId }: { subagentRunId?: string }) => open()?.runOf(subagentRunId);

  function native(event: PlainEvent, run: RunWriter | undefined): void {
    (run ?? lane).emit({ type: 'native', dialect: 'ag-ui', event });
  }
  const pass = (event: PlainEvent & { subagentRunId?: string }) => native(event, runOf(event));
  const stray = () => lane.report.repair('stray-event', 'An end came with nothing open to belong to, and was dropped.');

  function step(event: AgUiEventOf<'STEP_STARTED' | 'STEP_FINISHED'>): void {
    const { subagentRunId: tag } = event;
    const ownerIsOver = tag === undefined ? !lane.open : !open()?.subagent(tag);
    if (event.type === 'STEP_FINISHED' && ownerIsOver) return stray();
    if (!readStep(event, () => reader().runOf(tag))) pass(event);
  }

  function sign(event: AgUiEventOf<'REASONING_ENCRYPTED_VALUE'>): boolean {
    const { subtype, entityId, encryptedValue } = event;
    const { text, calls, spans } = reader();
    if (subtype === 'tool-call') return calls.sign(entityId, encryptedValue);
    const span = spans.get(entityId);
    const id = text.said.reasoning.has(entityId) ? entityId : (span?.latest ?? entityId);
    // A span with no message in it is reasoning that its provider has redacted.
    if (span && !text.said.reasoning.has(id)) {
      text.start('reasoning', id, span.tag);
      text.end('reasoning', id);
    }
    return text.sign(text.said.reasoning.get(id) ?? text.said.text.get(id), encryptedValue, marksOf(event).redacted);
  }

  function custom(event: AgUiEventOf<'CUSTOM'>): void {
    const { name, value, subagentRunId } = event;
    const type = carriedTypes.find((carried) => name === `${ownKey}.${carried}`);
    const carried = type && readCarried(type, value);
    if (carried && lane.open) reader().carried(carried, subagentRunId);
    else (runOf(event) ?? lane).emit({ type: 'custom', name, data: value ?? undefined });
  }

  const rows: Table<PlainEvent, 'type'> = {
    RUN_STARTED: (event) => {
      const { threadId, runId, protocolVersion, parentRunId, input } = event;
      open()?.settle();
      const form = { threadId, runId, protocolVersion, parentRunId, hasInput: input && true };
      lane.start({ session: unlessUnknown(threadId), agent: marksOf(event).agent, form });
      if (input?.state !== undefined && input.state !== null) state.reset(input.state);
      if (input) reader().request(input);
      else reader();
    },
    RUN_FINISHED: (event) => lane.end(event.outcome?.type === 'cancelled' ? aborted : completed, open()?.finish(event)),
    RUN_ERROR: (event) => {
      // An error may come first, with no run started: that is how a server refuses a request.
      if (!latest && !lane.open) lane.start();
      open()?.settle(event.usage);
      lane.end(failureOf(event));
    },
    STEP_STARTED: step,
    STEP_FINISHED: step,

    TEXT_MESSAGE_START: ({ messageId, subagentRunId, role = 'assistant', name }) => {
      if (role === 'assistant') reader().text.start('text', messageId, subagentRunId, name);
      else reader().text.startInput(messageId, subagentRunId, role, name);
    },
    TEXT_MESSAGE_CONTENT: (event) => reader().text.append('text', event.messageId, event.subagentRunId, event.delta),
    TEXT_MESSAGE_END: (event) => open()?.text.end('text', event.messageId, marksOf(event).cut) || stray(),

    REASONING_START: ({ type, messageId, subagentRunId: tag }) => {
      if (!reader().spans.has(messageId)) reader().spans.set(messageId, { tag });
      reader()
        .runOf(tag)
        .emit({ type: 'echo', form: { span: type, messageId } });
    },
    REASONING_END: ({ type, messageId }) => {
      const span = open()?.spans.get(messageId);
      if (!span) return stray();
      reader().spans.delete(messageId);
      (reader().subagent(span.tag) ?? lane).emit({ type: 'echo', form: { span: type, messageId } });
    },
    REASONING_MESSAGE_START: ({ messageId, subagentRunId }) => {
      for (const span of reader().spans.values()) if (span.tag === subagentRunId) span.latest = messageId;
      reader().text.start('reasoning', messageId, subagentRunId);
    },
    REASONING_MESSAGE_CONTENT: (event) =>
      reader().text.append('reasoning', event.messageId, event.subagentRunId, event.delta),
    REASONING_MESSAGE_END: (event) => open()?.text.end('reasoning', event.messageId, marksOf(event).cut) || stray(),
    REASONING_ENCRYPTED_VALUE: (event) => (lane.open && sign(event)) || pass(event),

    TOOL_CALL_START: (event) => {
      const { calls, text } = reader();
      // A call with no owner of its own belongs to the agent whose message holds it.
      const subagentRunId = event.subagentRunId ?? text.said.text.get(event.parentMessageId ?? '')?.tag;
      calls.start({ ...event, subagentRunId });
    },
    TOOL_CALL_ARGS: (event) => reader().calls.append(event.toolCallId, event.subagentRunId, event.delta),
    TOOL_CALL_END: (event) => (lane.open ? reader().calls.end(event.toolCallId, marksOf(event)) : stray()),
    TOOL_CALL_RESULT: (event) => reader().calls.result(event, { messageId: event.messageId, role: event.role }),

    STATE_SNAPSHOT: (event) => state.snapshot(event, runOf(event)),
    STATE_DELTA: (event) => state.patch(event, runOf(event)) || pass(event),
    MESSAGES_SNAPSHOT: ({ messages }) => lane.run.emit({ type: 'echo', ...reader().messages.snapshot(messages) }),
    ACTIVITY_SNAPSHOT: pass,
    ACTIVITY_DELTA: pass,

    SUBAGENT_STARTED: (event) => reader().startSubagent(event),
    SUBAGENT_FINISHED: (event) => (lane.open ? reader().endSubagent(event) : stray()),
    SUBAGENT_ERROR: (event) => (lane.open ? reader().endSubagent(event) : stray()),

    RAW: pass,
    CUSTOM: custom,
  };

  /**
   * Sends ahead what any event may have beside its own fields. `rawEvent` is a provider's copy of the content, so
   * it travels as a `native` event, which operators that must not let content through know to drop.
   */
  function sendAhead(event: PlainEvent): void {
    const { rawEvent, metadata: { [ownKey]: _, ...others } = {} } = event;
    const delta = 'delta' in event && typeof event.delta === 'string' ? event.delta : undefined;
    const form = { beside: addressOf(event, delta === '' ? endTypes[event.type] : undefined) };
    const metadata = unlessEmpty(others);
    if (metadata) lane.emit({ type: 'echo', fields: { metadata }, form });
    if (rawEvent === undefined || rawEvent === null) return;
    lane.emit({ type: 'native', dialect: 'ag-ui', event: delta ? { rawEvent, delta } : { rawEvent }, form });
  }

  const runRow = dispatcher(rows);

  function read(event: PlainEvent): void {
    stream.at = event.timestamp;
    if (event.metadata !== undefined || event.rawEvent !== undefined) sendAhead(event);
    runRow(event);
  }

  return {
    on: expanding(read, (rule) =>
      lane.report.repair('missing-start', `A chunk was read although it breaks a rule: ${rule}.`),
    ),
    flush: () => open()?.settle(),
  };
}

import {
  asObject,
  type Call,
  compact,
  type EncoderContext,
  fieldsOf,
  markStatus,
  type RunTable,
  writeBlocks,
} from '../../kit.js';
import type { Speaker } from './encodeResponse.js';

/** The rows for what follows a response: permissions, and tools that run. */
export function toolRows({ write, idOf, timeOf }: Speaker, out: EncoderContext) {
  const start = (call: Call) =>
    write({
      type: 'toolStart',
      toolCallId: idOf(call),
      toolName: call.name,
      input: asObject(call.edited ?? call.args),
    });

  return {
    'approval.request': (event, call) => {
      const { id, description = call.name } = event;
      const request = { id, toolName: call.name, toolCallId: idOf(call), subject: '', description };
      write({ type: 'permissionRequest', request: { ...request, ...fieldsOf(event, 'request') } });
    },
    'approval.decision': (event) => {
      const behavior = event.verdict === 'allow' ? 'allow' : 'deny';
      const message = event.reason ?? (event.verdict === 'cancelled' ? 'The request was never answered.' : undefined);
      const decision = compact({ requestId: event.id, behavior, message, ...fieldsOf(event, 'decision') } as const);
      write({ type: 'permissionDecision', decision });
    },
    'tool.start': (_, call) => start(call),
    'tool.progress': (event, call) => {
      const { text, replace, details } = event;
      if (replace) out.repair('progress-repeated', 'Progress that replaces earlier output was appended to it.');
      const update = compact({ text, details: details === undefined ? undefined : asObject(details) });
      write({ type: 'toolUpdate', toolCallId: idOf(call), update: { ...update, ...fieldsOf(event, 'update') } });
    },
    'tool.result': (event, call) => {
      if (!call.started) start(call);
      const toolCallId = idOf(call);
      const details = markStatus(event.status, event.details);
      const result = compact({
        role: 'toolResult',
        toolCallId,
        toolName: call.name,
        content: writeBlocks(event),
        isError: event.status !== 'succeeded',
        details: details === undefined ? undefined : asObject(details),
        structuredContent: event.data,
        timestamp: timeOf(event),
        ...fieldsOf(event, 'message'),
      } as const);
      write({ type: 'toolEnd', toolCallId, result });
    },
  } satisfies Partial<RunTable>;
}

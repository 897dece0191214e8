import { compact } from '../json.js';
import type { TextPart, ToolPart } from './message.js';
import type { RunEvent } from './schema.js';
import type { Call, Part } from './state.js';

/** A text or reasoning part after one of its events. */
export function textPartAfter(earlier: TextPart | undefined, event: RunEvent, part: Part): TextPart {
  const { kind: type, id, text, signature, redacted } = part;
  const status = part.open ? 'streaming' : earlier?.status === 'cut' || ('cut' in event && event.cut) ? 'cut' : 'done';
  return signature === undefined
    ? { type, id, text, status }
    : compact({ type, id, text, status, signature, redacted });
}

/** A tool part after one of its events. */
export function toolPartAfter(earlier: ToolPart | undefined, event: RunEvent, call: Call): ToolPart {
  const { id, name, input, signature, malformed, edited: editedArgs } = call;
  const part =
    earlier ?? compact<ToolPart>({ type: 'tool', id, name, status: 'streaming', input, server: call.start.server });
  switch (event.type) {
    case 'tool.input.delta':
      return { ...part, input };
    case 'tool.input.cut':
      return { ...part, status: 'cut' };
    case 'tool.call': {
      const server = event.server ?? part.server;
      return compact({ ...part, status: 'requested', name, args: event.args, malformed, signature, server });
    }
    case 'signature':
      return { ...part, signature };
    case 'approval.request':
      return {
        ...part,
        status: 'awaiting-approval',
        approval: compact({ id: event.id, description: event.description }),
      };
    case 'approval.decision': {
      const approval = compact({ ...part.approval, id: event.id, verdict: event.verdict, reason: event.reason });
      return compact({ ...part, status: call.started ? 'running' : 'requested', approval, editedArgs });
    }
    case 'tool.start':
      return compact({ ...part, status: 'running', editedArgs });
    case 'tool.progress':
      return { ...part, progress: compact({ text: call.output, details: event.details ?? part.progress?.details }) };
    case 'tool.result': {
      const { status, content, data, details } = event;
      return { ...part, status, result: compact({ content, data, details }) };
    }
    default:
      return part;
  }
}

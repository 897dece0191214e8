import { Encoding } from '../../../lib/codec/encode/encoding.js';
import { aiSdk } from '../../../lib/dialects/ai-sdk/index.js';
import type { View } from '../runStream.js';

/**
 * A run as one UI message. The client sends its answers only once every call of the step has an output or an answer,
 * and an agent may run none of them before it has those answers. So when a response ends at an approval, the calls that
 * merely wait their turn are marked as approved automatically.
 */
export function aiSdkView(messageId: string): View {
  return (emit) => {
    const unsettled = new Set<string>();
    let waiting: readonly string[] = [];
    const encoding = new Encoding(aiSdk, { messageId }, (chunk) => {
      // Output from a call that is still pending is only its progress.
      if (chunk.type === 'tool-input-available' || chunk.type === 'tool-output-available')
        unsettled.add(chunk.toolCallId);
      else if (chunk.type === 'tool-approval-request') unsettled.delete(chunk.toolCallId);
      else if (chunk.type === 'finish') {
        for (const toolCallId of waiting.filter((id) => unsettled.delete(id))) {
          const approvalId = `${toolCallId}.waiting`;
          emit({ type: 'tool-approval-request', approvalId, toolCallId, isAutomatic: true });
          emit({ type: 'tool-approval-response', approvalId, approved: true });
        }
      }
      emit(chunk);
    });
    return {
      push(event) {
        if (event.type === 'run.end') waiting = event.pending?.approvals.length ? event.pending.calls : [];
        encoding.push(event);
      },
    };
  };
}

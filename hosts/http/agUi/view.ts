import { Encoding } from '../../../lib/codec/encode/encoding.js';
import { writeContent } from '../../../lib/dialects/ag-ui/content.js';
import { agUi, type Message, type RunAgentInput } from '../../../lib/dialects/ag-ui/index.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import type { View } from '../runStream.js';

/** A run as AG-UI events. A client that posted a request expects that request's `runId` on it. */
export function agUiView(threadId: string, runId?: string): View {
  return (emit) =>
    new Encoding(agUi, { threadId }, (event) =>
      emit(runId !== undefined && 'runId' in event ? { ...event, runId } : event),
    );
}

/**
 * The same for a client that has some of the run already, and would add a replay to that. A snapshot first takes its
 * messages back to the prompt. Every message of a run has an id that begins with the run's.
 */
export function agUiReplay({ threadId, runId, messages }: RunAgentInput, run: string): View {
  return (emit) => {
    const stage = agUiView(threadId, runId)(emit);
    let rewound = false;
    return {
      push(event: RunEvent) {
        if (!rewound && event.type === 'input') {
          rewound = true;
          const prompt: Message = { id: event.id ?? run, role: 'user', content: writeContent(event) };
          for (const snapshot of rewind(messages, run, prompt))
            emit({ type: 'MESSAGES_SNAPSHOT', messages: snapshot }, false);
        }
        stage.push(event);
      },
    };
  };
}

/** The client keeps reasoning that a snapshot leaves out, so one before it turns that into messages of another kind. */
function rewind(messages: readonly Message[], run: string, prompt: Message): Message[][] {
  const kept = messages.filter(({ id }) => !id.startsWith(run));
  if (!kept.some(({ id }) => id === prompt.id)) kept.push(prompt);
  const blanks = messages.flatMap(({ id, role }): Message | [] =>
    role === 'reasoning' && id.startsWith(run) ? { id, role: 'assistant' } : [],
  );
  return blanks.length > 0 ? [[...kept, ...blanks], kept] : [kept];
}

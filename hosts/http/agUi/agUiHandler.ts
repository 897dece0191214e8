import type { Approval } from '../../../lib/agent.js';
import { readContent } from '../../../lib/dialects/ag-ui/content.js';
import { type RunAgentInput, runAgentInput } from '../../../lib/dialects/ag-ui/index.js';
import { isJsonObject, sameJson } from '../../../lib/json.js';
import { createHandler, type Handler, type HandlerOptions, type Showing } from '../handler.js';
import { checkedPrompt } from '../history.js';
import { HttpError } from '../httpError.js';
import { parseBody } from '../requestBody.js';
import type { Prompt, ThreadName } from '../threads/settings.js';
import type { FoundRun, Threads } from '../threads/threads.js';
import { historyOf } from './history.js';
import { agUiReplay, agUiView } from './view.js';

/**
 * Serves threads to AG-UI clients. A POST sends a prompt, answers interrupts, or, with nothing new in it, replays the
 * latest run. A GET watches the thread in `?threadId=`, and a DELETE cancels its run.
 */
export function agUiHandler(threads: Threads, options: HandlerOptions): Handler {
  return createHandler(threads, options, {
    headers: {},
    trailer: '',
    threadIn: (url) => url.searchParams.get('threadId') ?? undefined,
    view: ({ threadId }) => agUiView(threadId),
    read(body) {
      const input = parseBody(runAgentInput, withoutNulls(body));
      const { threadId, runId } = input;
      return { threadId, view: () => agUiView(threadId, runId), act: (name) => act(threads, name, input) };
    },
  });
}

async function act(threads: Threads, name: ThreadName, input: RunAgentInput): Promise<Showing> {
  const { threadId, runId, messages, resume = [] } = input;
  const live = (run: FoundRun) => ({ run, view: agUiView(threadId, runId), fromSegment: run.segment });
  const spoken = messages.filter(({ role }) => role !== 'system' && role !== 'developer' && role !== 'activity');
  const last = spoken.at(-1);
  if (last?.role === 'user') {
    const prompt = { id: last.id, content: checkedPrompt(readContent(last.content).content) };
    const isNew = !(await isLatest(threads, name, prompt));
    if (isNew) return live(await threads.prompt(name, prompt, { history: () => historyOf(spoken.slice(0, -1)) }));
  }
  const resumed = resume.length > 0 && (await threads.answer(name, new Map(resume.map(answerIn))));
  if (resumed) return live(resumed);
  const run = await threads.find(name);
  if (!run)
    throw new HttpError(400, 'The last message must be a new one from the user, as the thread has no run to show.');
  return { run, view: agUiReplay(input, run.run) };
}

/** Whether a message is the prompt of the thread's latest run, which a client that reconnects sends again. */
async function isLatest(threads: Threads, name: ThreadName, { id, content }: Prompt): Promise<boolean> {
  const latest = await threads.latestPrompt(name);
  return latest?.id === id && sameJson(latest.content, content);
}

/** Only `{approved: true}`, or `true`, is a yes. */
function answerIn({ interruptId, status, payload }: NonNullable<RunAgentInput['resume']>[number]): [string, Approval] {
  const { approved, reason } = isJsonObject(payload) ? payload : { approved: payload, reason: undefined };
  if (status === 'resolved' && approved === true) return [interruptId, { verdict: 'allow' }];
  return [interruptId, { verdict: 'deny', reason: typeof reason === 'string' ? reason : undefined }];
}

/** Clients in other languages write null for a field that they leave out. In `metadata`, a null is a value. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) =>
      field === null ? [] : [[key, key === 'metadata' ? field : withoutNulls(field)]],
    ),
  );
}

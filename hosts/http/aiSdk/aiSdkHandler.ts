import type * as z from 'zod/mini';
import { createHandler, type Handler, type HandlerOptions, type Showing } from '../handler.js';
import { checkedPrompt } from '../history.js';
import { HttpError } from '../httpError.js';
import { parseBody } from '../requestBody.js';
import type { ThreadName } from '../threads/settings.js';
import type { FoundRun, Threads } from '../threads/threads.js';
import { answersIn, chatRequest, contentOf, historyOf } from './request.js';
import { aiSdkView } from './view.js';

const view = (_: ThreadName, { run }: FoundRun) => aiSdkView(run);

/**
 * Serves threads to the AI SDK's `useChat`. A POST sends a prompt or answers approvals. A GET of `…/<chat id>/stream`,
 * which is the client's reconnect, replays the latest run, and a DELETE of it cancels the run.
 */
export function aiSdkHandler(threads: Threads, options: HandlerOptions): Handler {
  return createHandler(threads, options, {
    headers: { 'x-vercel-ai-ui-message-stream': 'v1' },
    trailer: 'data: [DONE]\n\n',
    threadIn,
    view,
    read(body) {
      const request = parseBody(chatRequest, body);
      return { threadId: request.id, view, act: (name) => act(threads, name, request) };
    },
  });
}

function threadIn({ pathname, searchParams }: URL): string | undefined {
  const inPath = /\/([^/]+)\/stream\/?$/.exec(pathname)?.[1];
  try {
    return inPath === undefined ? (searchParams.get('threadId') ?? undefined) : decodeURIComponent(inPath);
  } catch {
    throw new HttpError(400, 'The chat id in the path is not validly encoded.');
  }
}

async function act(
  threads: Threads,
  name: ThreadName,
  { messages, trigger, messageId }: z.infer<typeof chatRequest>,
): Promise<Showing> {
  const spoken = messages.filter(({ role }) => role !== 'system');
  const last = spoken.at(-1);
  const live = (run: FoundRun) => ({ run, view: view(name, run), fromSegment: run.segment });
  if (last?.role === 'user') {
    const prompt = { id: last.id, content: checkedPrompt(contentOf(last)) };
    const earlier = spoken.slice(0, -1);
    const isSentAgain = trigger === 'regenerate-message' || messageId === last.id;
    const isRewound = isSentAgain && !(await holdsLatestPrompt(threads, name, earlier));
    return live(await threads.prompt(name, prompt, { history: () => historyOf(earlier), isRewound }));
  }
  const answers = last && answersIn(last);
  if (!answers?.size) throw new HttpError(400, "The last message must be the user's, or answer an approval.");
  const run = await threads.answer(name, answers);
  if (!run) throw new HttpError(409, 'These approvals have been answered. Reconnect to see the rest of the run.');
  return live(run);
}

/** The client retries a request that never arrived just as it goes back, but then its history has all that has run. */
async function holdsLatestPrompt(
  threads: Threads,
  name: ThreadName,
  history: readonly { id: string }[],
): Promise<boolean> {
  const latest = await threads.latestPrompt(name);
  return history.some(({ id }) => id === latest?.id);
}

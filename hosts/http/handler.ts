import { checkAmounts } from '../../operators/support/checkAmounts.js';
import { HttpError } from './httpError.js';
import { readBody } from './requestBody.js';
import { runStream, type View } from './runStream.js';
import type { ThreadName } from './threads/settings.js';
import type { FoundRun, Threads } from './threads/threads.js';

export type Handler = (request: Request) => Promise<Response>;

export interface HandlerOptions {
  /** Gives the caller's id, or `undefined` to refuse the request. A thread belongs to the caller who made it. */
  identify(request: Request): string | undefined | null | Promise<string | undefined | null>;
  /** The default is 8 MiB. Clients send the whole conversation each time. */
  readonly maxBodyBytes?: number;
  /** The longest silence before a comment is sent, to keep proxies from closing the response. The default is 15 seconds. */
  readonly keepAliveMs?: number;
}

/** What to show a client: a run, through a view, from a segment on. */
export interface Showing {
  readonly run: FoundRun;
  readonly view: View;
  readonly fromSegment?: number;
}

/** What differs between the protocols. */
interface Protocol {
  readonly headers: Readonly<Record<string, string>>;
  readonly trailer: string;
  /** The thread that a GET or a DELETE names. */
  threadIn(url: URL): string | undefined;
  /** Reads the body of a POST: whose thread it is about, and what it asks for. */
  read(body: unknown): { threadId: string; act(name: ThreadName): Promise<Showing>; view: ViewOf };
  readonly view: ViewOf;
}

type ViewOf = (name: ThreadName, run: FoundRun) => View;

const longestThreadId = 256;
const streamHeaders = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};

export function createHandler(threads: Threads, options: HandlerOptions, protocol: Protocol): Handler {
  if (typeof options?.identify !== 'function') {
    throw new TypeError('A handler needs "identify", a function that gives the id of the caller of a request.');
  }
  const { maxBodyBytes = 8 * 2 ** 20, keepAliveMs = 15_000 } = options;
  checkAmounts('handler', { maxBodyBytes, keepAliveMs });

  async function respond(request: Request): Promise<Response> {
    const { method, signal } = request;
    if (method !== 'POST' && method !== 'GET' && method !== 'DELETE') {
      throw new HttpError(405, 'Use POST to send, GET to watch and DELETE to cancel.');
    }
    const owner = await options.identify(request);
    if (typeof owner !== 'string' || owner === '') throw new HttpError(401, 'The caller could not be identified.');
    const posted = method === 'POST' ? protocol.read(await readBody(request, maxBodyBytes)) : undefined;
    const name = { owner, threadId: checkedThreadId(posted?.threadId ?? protocol.threadIn(new URL(request.url))) };
    const stream = (showing: Showing & { skip?: number }) =>
      new Response(runStream(threads, { ...showing, trailer: protocol.trailer, keepAliveMs, signal }), {
        headers: { ...streamHeaders, ...protocol.headers },
      });

    if (method === 'DELETE') {
      await threads.cancel(name);
      return new Response(null, { status: 204 });
    }
    const cursor = cursorOf(request);
    if (posted && !cursor) return stream(await posted.act(name));
    const run = await threads.find(name, cursor?.run);
    if (run) return stream({ run, view: (posted ?? protocol).view(name, run), skip: cursor?.count });
    if (cursor) throw new HttpError(404, 'The run that Last-Event-ID names is not one of this thread, or has expired.');
    return new Response(null, { status: 204 });
  }

  return async (request) => {
    try {
      return await respond(request);
    } catch (error) {
      if (!(error instanceof HttpError)) threads.settings.onError(error);
      const { status, message } = error instanceof HttpError ? error : { status: 500, message: 'The server failed.' };
      const headers = { 'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff' };
      return new Response(message, {
        status,
        headers: status === 405 ? { ...headers, allow: 'GET, POST, DELETE' } : headers,
      });
    }
  };
}

function checkedThreadId(id: string | undefined): string {
  if (id && id.length <= longestThreadId) return id;
  throw new HttpError(400, `The request must name its thread, in 1 to ${longestThreadId} characters.`);
}

function cursorOf({ headers }: Request): { run: string; count: number } | undefined {
  const header = headers.get('last-event-id');
  if (!header) return undefined;
  const [, run, count] = /^([\da-f-]{36})\.(\d{1,15})$/.exec(header) ?? [];
  if (run === undefined) throw new HttpError(400, 'Last-Event-ID is not the id of one of our events.');
  return { run, count: Number(count) };
}

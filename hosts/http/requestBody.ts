import type * as z from 'zod/mini';
import { quote } from '../../lib/diagnostics.js';
import { parseExplained } from '../../lib/explain.js';
import { parseJson } from '../../lib/json.js';
import { defaultLimits, LimitError } from '../../lib/limits.js';
import { JsonScanner } from '../../lib/text/jsonScanner.js';
import { HttpError } from './httpError.js';

/** Reads a request's JSON body. Requiring its content type also keeps another site's form from posting one. */
export async function readBody(request: Request, maxBytes: number): Promise<unknown> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? '')) {
    throw new HttpError(415, 'The content type must be application/json.');
  }
  const tooLarge = () => new HttpError(413, `The body is larger than ${maxBytes} bytes.`);
  if (Number(request.headers.get('content-length')) > maxBytes) throw tooLarge();
  let bytes = 0;
  const counting = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw tooLarge();
      output.enqueue(chunk);
    },
  });
  try {
    const text = await new Response(request.body?.pipeThrough(counting)).text();
    new JsonScanner(defaultLimits).scan(text, 0);
    const body = parseJson(text);
    if (body === undefined) throw new HttpError(400, 'The body is not JSON.');
    return body;
  } catch (error) {
    if (error instanceof LimitError)
      throw new HttpError(400, `The body is nested more than ${defaultLimits.jsonDepth} deep.`);
    throw error instanceof HttpError ? error : new HttpError(400, 'The body could not be read to its end.');
  }
}

export function parseBody<Schema extends z.core.$ZodType>(schema: Schema, body: unknown): z.infer<Schema> {
  const parsed = parseExplained(schema, body);
  if (parsed.success) return parsed.data;
  const { path = [], message } = parsed.error.issues[0] ?? {};
  throw new HttpError(
    400,
    `The ${path.length > 0 ? `field ${quote(path.join('.'))}` : 'body'} is not valid. ${message}.`,
  );
}

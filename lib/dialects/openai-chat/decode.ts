import { failedAt, failedBy, type ProviderError } from '../../formats/providerError.js';
import {
  aborted,
  completed,
  type Decoder,
  type Decoding,
  type Ending,
  type Lane,
  type Rows,
  type RunWriter,
  type Usage,
  usageSince,
} from '../../kit.js';
import { DeltaReader } from './decodeDelta.js';
import type { Choice, Chunk, openaiChatEvent } from './schema.js';
import { readUsage } from './usage.js';

/** The finish reasons with which compatible servers report that they gave up. */
const brokenEndings = new Map<string, Ending>([
  ['abort', aborted],
  ...['error', 'error_finish', 'network_error', 'network-error', 'insufficient_system_resource'].map(
    (reason) => [reason, failedAt(reason)] as const,
  ),
]);

/** What is known of the response being read. */
interface Completion {
  readonly id: string | undefined;
  run: RunWriter;
  deltas: DeltaReader;
  /** How many chunks have borne its id. Some providers give each chunk another. */
  named: number;
  streamed: boolean;
  citations: number;
  /** The latest running total. It can follow the finish reason, so it is reported when the response is over. */
  usage?: Usage;
  reported?: Usage;
}

/** Each response is a run of one step. Nothing marks where one starts, and only `[DONE]` where it ends. */
export function openaiChatDecoder(lane: Lane, stream: Decoding): Decoder<Rows<typeof openaiChatEvent>> {
  let current: Completion | undefined;

  function read(chunk: Chunk): void {
    const { choices, x_groq } = chunk;
    let usage = chunk.usage ?? x_groq?.usage;
    let error = chunk.error ?? x_groq?.error;
    // Azure opens with a report from its filter, which does not name the model yet.
    if (!current && !choices?.length && !usage && !error) return void (lane.open ?? lane.start());
    const completion = completionOf(chunk);

    if (choices) {
      for (const choice of choices) {
        if (choice.index) {
          lane.native({ choices: [choice] });
          continue;
        }
        usage ??= choice.usage;
        error ||= choice.error;
        readChoice(completion, choice, !!error);
      }
    }
    if (usage) completion.usage = readUsage(usage) ?? completion.usage;
    if (chunk.citations) cite(completion, chunk.citations);
    if (error) fail(error);
  }

  function completionOf(chunk: Chunk): Completion {
    if (current && chunk.id === current.id) current.named++;
    else if (!current || beginsAnother(current, chunk)) current = begin(chunk);
    if (!current.run.isOpen) {
      current.run = lane.run;
      current.deltas = new DeltaReader(current.run, stream, current.id);
    }
    return current;
  }

  function begin({ id, model, provider }: Chunk): Completion {
    flush();
    const run = !current && lane.open ? lane.open : lane.start();
    run.startStep({ model: model || undefined, provider: provider || undefined });
    const deltas = new DeltaReader(run, stream, id || undefined);
    return { id: id ?? undefined, run, deltas, named: 1, streamed: false, citations: 0 };
  }

  function readChoice(completion: Completion, { delta, message, finish_reason }: Choice, failing: boolean): void {
    // Beside deltas, `message` is the text so far.
    const news = delta ?? (completion.streamed ? undefined : message);
    if (news) completion.deltas.read(news);
    completion.streamed = true;
    if (!finish_reason || failing) return;
    const { run, deltas } = completion;
    if (message && message !== news && !run.endsAs && run.state.responding?.blocks.length === 0) deltas.read(message);
    if (run.endsAs && run.endsAs !== completed) return;
    run.endsAs = brokenEndings.get(finish_reason.toLowerCase()) ?? completed;
    if (run.endsAs === completed) deltas.finish(finish_reason);
  }

  function cite(completion: Completion, urls: NonNullable<Chunk['citations']>): void {
    while (completion.citations < urls.length) {
      const url = urls[completion.citations++];
      if (typeof url === 'string') completion.run.emit({ type: 'source', url });
    }
  }

  function fail(error: ProviderError): void {
    flush();
    lane.end(failedBy(error));
  }

  function flush(): void {
    if (!current?.run.isOpen) return;
    const { run, deltas, usage, reported } = current;
    // Content can trail the finish reason.
    if (run.endsAs === completed) deltas.end();
    if (usage) run.emit({ type: 'usage', usage: usageSince(reported, usage) });
    current.reported = usage;
  }

  return {
    on: { chunk: read, error: (record) => fail(record.error ?? record) },
    flush,
    done() {
      if (lane.open) lane.open.endsAs ??= completed;
      flush();
      lane.open?.leave();
      current = undefined;
    },
  };
}

/** Whether a chunk with another id opens another response: the next one, or a second attempt at this one. */
function beginsAnother({ id, run, named }: Completion, chunk: Chunk): boolean {
  const choice = chunk.choices?.[0];
  const delta = choice?.delta ?? choice?.message;
  if (!id || !chunk.id || !delta) return false;
  if (run.isOpen && !run.endsAs) return named > 1 && !!delta.role && !delta.content && !choice?.finish_reason;
  return !!(delta.content || delta.tool_calls?.length || (delta.role && !chunk.usage));
}

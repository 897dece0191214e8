import { failedAt, failedBy } from '../../formats/providerError.js';
import { stopResponse } from '../../formats/response.js';
import {
  completed,
  type Decoder,
  type Decoding,
  type Lane,
  type Rows,
  type RunWriter,
  type StopReason,
  type Usage,
} from '../../kit.js';
import { PartReader } from './decodeParts.js';
import type { Candidate, Chunk, geminiEvent, Part, Source, Usage as WireUsage } from './schema.js';

const refusals = [
  'SAFETY',
  'RECITATION',
  'LANGUAGE',
  'BLOCKLIST',
  'PROHIBITED_CONTENT',
  'SPII',
  'IMAGE_SAFETY',
  'IMAGE_PROHIBITED_CONTENT',
  'IMAGE_RECITATION',
  'MODEL_ARMOR',
  'ESCALATION',
  'PUP_LIMITED_DISABLED',
];

const failures = ['MALFORMED_FUNCTION_CALL', 'MALFORMED_RESPONSE', 'UNEXPECTED_TOOL_CALL', 'MISSING_THOUGHT_SIGNATURE'];

function stopFor(reason: string): StopReason | undefined {
  if (reason === 'STOP') return 'end';
  if (reason === 'MAX_TOKENS') return 'length';
  if (reason === 'CONTINUATION') return 'pause';
  if (failures.includes(reason)) return 'error';
  return refusals.includes(reason) ? 'refusal' : undefined;
}

/**
 * What is known of the response being read. A finish reason can be on every chunk, and the counts can fall from one
 * chunk to the next, so both are reported only when the response is over.
 */
interface Generation {
  id: string | undefined;
  readonly run: RunWriter;
  readonly parts: PartReader;
  readonly cited: Set<string>;
  stopping?: { stop: StopReason | undefined; rawStop: string };
  usage?: Usage;
  /** Whether it has given a token to resume it from. */
  resumable?: true;
}

/** Each response is a run. When the SDK calls functions itself, its results join the responses as steps of one run. */
export function geminiDecoder(lane: Lane, stream: Decoding): Decoder<Rows<typeof geminiEvent>> {
  let current: Generation | undefined;
  /** Whether the latest response's calls have been answered, so that another is to come. */
  let answered = false;

  function read(chunk: Chunk): void {
    const { candidates, promptFeedback, usageMetadata } = chunk;
    const parts = candidates?.[0]?.content?.parts;
    if (parts?.[0]?.functionResponse && lane.open) return answer(lane.open, parts);
    const isAnother = chunk.responseId && current?.id && chunk.responseId !== current.id;
    const generation = current && !isAnother ? current : next(chunk);

    for (const candidate of candidates ?? []) {
      if (candidate.index) lane.native({ candidates: [candidate] });
      else readCandidate(generation, candidate);
    }
    const blocked = promptFeedback?.blockReason;
    if (blocked) finish(generation, 'refusal', blocked, promptFeedback.blockReasonMessage);
    generation.usage = (usageMetadata && readUsage(usageMetadata)) ?? generation.usage;
  }

  /** The SDK resumes a response by itself. It then hides the finish reason, and its counts cover every request. */
  function next(chunk: Chunk): Generation {
    if (!current?.resumable || current.stopping) return begin(chunk);
    current.id = chunk.responseId;
    return current;
  }

  function begin({ responseId: id, modelVersion: model }: Chunk): Generation {
    flush();
    const run = answered && lane.open ? lane.open : lane.start();
    answered = false;
    run.startStep({ model });
    current = { id, run, parts: new PartReader(run, stream, id), cited: new Set() };
    return current;
  }

  function answer(run: RunWriter, parts: readonly Part[]): void {
    flush();
    answered = true;
    run.endsAs = undefined;
    const reader = new PartReader(run, stream, undefined);
    for (const part of parts) reader.read(part);
  }

  function flush(): void {
    if (!current) return;
    const { run, parts, stopping, usage } = current;
    current = undefined;
    if (usage) run.emit({ type: 'usage', usage });
    if (!stopping) return;
    if (stopping.stop === 'end') parts.endCall();
    else parts.cutCall();
    stopResponse(run, stopping);
  }

  return {
    on: {
      chunk: read,
      error: ({ error }) => {
        flush();
        lane.end(failedBy(error));
      },
    },
    flush,
  };
}

function readCandidate(generation: Generation, candidate: Candidate): void {
  const { content, finishReason } = candidate;
  for (const part of content?.parts ?? []) generation.parts.read(part);
  if (candidate.groundingMetadata || candidate.citationMetadata) readSources(generation, candidate);
  if (candidate.continuationToken) generation.resumable = true;
  if (finishReason && finishReason !== 'FINISH_REASON_UNSPECIFIED') {
    finish(generation, stopFor(finishReason), finishReason, candidate.finishMessage);
  }
}

function readSources(generation: Generation, { groundingMetadata, citationMetadata }: Candidate): void {
  for (const { web, retrievedContext, maps } of groundingMetadata?.groundingChunks ?? []) {
    cite(generation, web ?? retrievedContext ?? maps);
  }
  for (const source of citationMetadata?.citations ?? citationMetadata?.citationSources ?? []) cite(generation, source);
}

function finish(generation: Generation, stop: StopReason | undefined, rawStop: string, explanation?: string): void {
  generation.stopping = { stop, rawStop };
  generation.run.endsAs = stop === 'error' ? failedAt(rawStop, explanation) : completed;
  if (explanation && stop !== 'end' && stop !== 'error')
    generation.run.emit({ type: 'notice', level: 'warn', text: explanation });
}

/** Later chunks list the earlier ones' sources again. */
function cite({ run, cited }: Generation, { uri: url, title }: Source = {}): void {
  const name = url ?? title;
  if (name === undefined || cited.has(name)) return;
  cited.add(name);
  run.emit({ type: 'source', url, title });
}

function readUsage(wire: WireUsage): Usage | undefined {
  const { promptTokenCount: prompt, candidatesTokenCount: answer, thoughtsTokenCount: reasoning } = wire;
  if ((prompt ?? answer ?? reasoning) === undefined) return undefined;
  return {
    input: (prompt ?? 0) + (wire.toolUsePromptTokenCount ?? 0),
    output: (answer ?? 0) + (reasoning ?? 0),
    cacheRead: wire.cachedContentTokenCount,
    reasoning,
  };
}

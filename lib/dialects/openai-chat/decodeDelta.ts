import { signedPart, stopResponse } from '../../formats/response.js';
import { completed, type Decoding, type JsonObject, type Part, type RunWriter, type StopReason } from '../../kit.js';
import { CallRouter } from './decodeTools.js';
import type { Delta, Thought } from './schema.js';

const stops = new Map<unknown, StopReason>([
  ['stop', 'end'],
  ['eos', 'end'],
  ['tool_calls', 'tool-use'],
  ['function_call', 'tool-use'],
  ['length', 'length'],
  ['model_length', 'length'],
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['content_filter', 'refusal'],
  ['sensitive', 'refusal'],
]);

const stopFor = (rawStop: string | undefined) => stops.get(rawStop?.toLowerCase());
const breaksOff = (stop: StopReason | undefined) => stop === 'length' || stop === 'refusal';

/** A spoken answer can end with only the time at which it expires, and no finish reason. */
export function endsAudio(audio: Delta['audio']): boolean {
  return !!audio?.expires_at && !audio.data && !audio.transcript;
}

/** Reads the deltas of one choice, up to its finish reason. */
export class DeltaReader {
  private calls: CallRouter | undefined;
  /** The reasoning that the next signature is for. */
  private thought: Part | undefined;
  private refused = false;
  /** A finish reason that came before a call's arguments were whole. Some relays put one on every chunk. */
  private early: string | undefined;
  private readonly run: RunWriter;
  private readonly stream: Decoding;
  private readonly responseId: string | undefined;

  constructor(run: RunWriter, stream: Decoding, responseId: string | undefined) {
    this.run = run;
    this.stream = stream;
    this.responseId = responseId;
  }

  read(delta: Delta): void {
    const { content, refusal, reasoning_details: details } = delta;
    // A provider that fills in more than one of these says the same in each.
    const reasoning = delta.reasoning_content || delta.reasoning || delta.reasoning_text;
    if (reasoning) this.readThought(reasoning);
    if (details) {
      for (const { text, summary, signature } of details) {
        if (!reasoning) this.think(text ?? summary ?? '');
        if (signature) this.sign(signature);
      }
    }
    if (delta.reasoning_opaque) this.sign(delta.reasoning_opaque);

    if (typeof content === 'string') this.run.parts.say('text', content);
    else if (content) for (const part of content) this.readPart(part);
    if (refusal) this.refuse(refusal);

    if (delta.tool_calls) for (const fragment of delta.tool_calls) this.router().add(fragment);
    const { function_call: legacy } = delta;
    if (legacy?.name || legacy?.arguments) this.router().add({ function: legacy });
    // Encrypted reasoning that bears a call's id is that call's signature.
    if (details) {
      for (const { id, data } of details) {
        if (data && !(id && this.calls?.signCall(id, data)))
          signedPart(this.run, 'reasoning', data, { redacted: true });
      }
    }
    if (delta.annotations || delta.images || delta.audio || delta.executed_tools) this.readAttachments(delta);
  }

  /** Ends the response at a finish reason, unless more of a call may follow. */
  finish(rawStop: string): void {
    const waits = this.early !== undefined || this.calls?.isUnfinished();
    this.early = rawStop;
    if (!waits || breaksOff(stopFor(rawStop))) this.end();
  }

  end(): void {
    const { early: rawStop } = this;
    const stated = stopFor(rawStop);
    const stop = this.refused && stated !== 'length' ? 'refusal' : stated;
    this.calls?.end(breaksOff(stated) ? 'broken-off' : rawStop === undefined ? 'unmarked' : 'finished');
    this.early = undefined;
    this.thought = undefined;
    stopResponse(this.run, { stop, rawStop });
  }

  private router(): CallRouter {
    this.calls ??= new CallRouter(this.run, this.stream, this.responseId);
    return this.calls;
  }

  private refuse(text: string): void {
    this.refused = true;
    this.run.parts.say('text', text);
  }

  private readThought(thought: string | Thought): void {
    if (typeof thought === 'string') return this.think(thought);
    this.think(thought.text ?? '');
    if (thought.signature) this.sign(thought.signature);
  }

  private think(text: string): void {
    this.thought = this.run.parts.say('reasoning', text) ?? this.thought;
  }

  /** A signature closes the reasoning that it signs: what follows is another block. */
  private sign(signature: string): void {
    const { run, thought } = this;
    this.thought = undefined;
    if (!thought) return signedPart(run, 'reasoning', signature);
    run.emit({ type: 'signature', of: 'reasoning', id: thought.id, signature });
    run.parts.end(thought);
  }

  private readPart(part: Exclude<Delta['content'], string | null | undefined>[number]): void {
    const { type, text, refusal } = part;
    const thinking = part.thinking ?? (type === 'reasoning' ? (part.summary ?? text) : undefined);
    if (typeof thinking === 'string') this.think(thinking);
    else if (thinking) for (const piece of thinking) this.readThought(piece);
    else if (typeof text === 'string') this.run.parts.say('text', text);
    else if (refusal) this.refuse(refusal);
    else this.native(part);
  }

  private readAttachments({ annotations, images, audio, executed_tools }: Delta): void {
    const { run } = this;
    for (const annotation of annotations ?? []) {
      const cited = annotation.url_citation;
      if (cited) run.emit({ type: 'source', url: cited.url ?? undefined, title: cited.title ?? undefined });
      else this.native(annotation);
    }
    for (const { image_url } of images ?? []) {
      const { url } = image_url;
      run.emit({ type: 'file', url, mimeType: /^data:([^;,]+)/.exec(url)?.[1] ?? 'image/*' });
    }
    run.parts.say('text', audio?.transcript ?? '');
    if (audio?.data) this.native({ audio: { data: audio.data } });
    if (endsAudio(audio)) run.endsAs ??= completed;
    if (executed_tools?.length) this.native({ executed_tools });
  }

  private native(event: JsonObject): void {
    this.run.emit({ type: 'native', dialect: this.stream.dialect.id, event });
  }
}

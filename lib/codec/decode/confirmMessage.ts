import { cutsParts } from '../../events/ending.js';
import type { StopReason } from '../../events/schema.js';
import { type Block, type Call, isCall, type Part, type PartKind } from '../../events/state.js';
import { isEmpty } from '../../json.js';
import type { WholeCall } from './callWriter.js';
import type { Fields, Notes } from './draft.js';
import type { RunWriter } from './runWriter.js';

/** A block of a source's final message. `fields` is what the hub does not model: all of an opaque block. */
export type FinalBlock = { readonly fields?: Fields } & (
  | { readonly kind: PartKind; readonly text: string; readonly signature?: string; readonly redacted?: boolean }
  | { readonly kind: 'call'; readonly call: WholeCall }
  | { readonly kind: 'opaque' }
);
type FinalPart = Extract<FinalBlock, { kind: PartKind }>;

/**
 * Reads the whole copy of a response. It confirms what was streamed, and adds only what is missing: text, calls
 * and signatures. The notes that it returns let `finalContent` put the message together again.
 */
export function confirmMessage(run: RunWriter, final: readonly FinalBlock[], stop: StopReason | undefined): Notes {
  run.respond();
  const streamed = [...(run.state.step?.blocks ?? [])];
  const matchers = { text: partMatcher(run, 'text', final), reasoning: partMatcher(run, 'reasoning', final) };
  const matchCall = callMatcher(run, cutsParts(stop));
  const matched = final.map((block) => {
    if (block.kind === 'opaque') return undefined;
    return block.kind === 'call' ? matchCall(block.call) : matchers[block.kind].match(block);
  });

  const kept = new Set<Block | undefined>(matched);
  // A provider that falls back to another model leaves what the first had streamed out of the final message.
  const withdrawn = (block: Block) =>
    isCall(block) ? stop !== 'refusal' : block.kind === 'reasoning' && !matchers.reasoning.agrees;
  const omitted = streamed.filter((block) => !kept.has(block) && withdrawn(block)).map((block) => block.id);
  const content = final.flatMap(({ fields }, position) => (fields && !isEmpty(fields) ? [[position, fields]] : []));
  const regular = omitted.length === 0 && content.length === 0;
  if (regular) return {};
  return {
    form: { layout: matched.map((block) => block?.id ?? null), omitted },
    fields: content.length > 0 ? { content: Object.fromEntries(content) } : undefined,
  };
}

/** Final messages drop empty blocks and do not repeat stream indexes, so parts are matched in order, by kind. */
function partMatcher(run: RunWriter, kind: PartKind, final: readonly FinalBlock[]) {
  const parts = (run.state.step?.blocks ?? []).filter((block): block is Part => block.kind === kind);
  const copies = final.filter((block): block is FinalPart => block.kind === kind);
  const joined = (blocks: readonly { text: string }[]) => blocks.map((block) => block.text).join('');
  /** Nothing is missing, however the copy divides it. */
  const agrees = joined(parts) === joined(copies);
  const unmatched = new Set(parts);
  let next = 0;

  /** The streamed part that a copy repeats: the next in order if that fits, or else any that does. */
  const original = (text: string): Part | undefined => {
    const continues = (part: Part) => (text === '' ? part.text === '' : part.text !== '' && text.startsWith(part.text));
    const upcoming = parts[next];
    if (upcoming && (continues(upcoming) || (upcoming.text === '' && !agrees))) return upcoming;
    for (const part of unmatched) if (continues(part)) return part;
    return text === '' ? undefined : upcoming;
  };

  const match = (copy: FinalPart): Part | undefined => {
    const { text, signature, redacted } = copy;
    if (text === '' && signature === undefined) return undefined;
    const streamed = original(text);
    if (streamed) unmatched.delete(streamed);
    while (streamed && (parts[next]?.index ?? Infinity) <= streamed.index) next++;
    if (!streamed && agrees && text !== '') return undefined;
    const part = streamed ?? run.parts.whole(kind, text);
    if (streamed && !agrees) run.parts.confirm(part, text);
    if (signature !== undefined && signature !== part.signature) {
      run.emit({ type: 'signature', of: kind, id: part.id, signature, redacted });
    }
    if (!streamed) run.parts.end(part);
    return part;
  };
  return { agrees, match };
}

function callMatcher(run: RunWriter, cut: boolean) {
  const seen = new Map<string, number>();
  return (whole: WholeCall): Call | undefined => {
    const occurrence = seen.get(whole.id) ?? 0;
    seen.set(whole.id, occurrence + 1);
    const id = run.calls.named(whole.id)[occurrence];
    const call = id === undefined ? run.calls.nameNext(whole) : run.state.calls.get(id);
    if (!call) return id === undefined ? run.calls.request(whole) : undefined;
    // The arguments of a call that was cut off are only a preview parser's guess.
    if (call.streaming && !cut) run.calls.complete(call, whole);
    const { signature } = whole;
    if (signature !== undefined && signature !== call.signature) {
      run.emit({ type: 'signature', of: 'call', id: call.id, signature });
    }
    return call;
  };
}

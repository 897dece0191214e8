import { isCall, type Notes, type PartKind, type RunWriter, type StopReason } from '../kit.js';

interface Stopping extends Notes {
  readonly stop?: StopReason;
  readonly rawStop?: string;
  readonly model?: string;
}

/** Ends the response in progress. One that leaves calls for the client stopped for them, even if it says a plain stop. */
export function stopResponse(run: RunWriter, details: Stopping = {}): void {
  const plain = details.stop === 'end' || (details.stop ?? details.rawStop) === undefined;
  const asks = plain && run.state.responding?.blocks.some((block) => isCall(block) && !block.start.server);
  run.endResponse(asks ? { ...details, stop: 'tool-use' } : details);
}

/** Ends as broken off the calls whose arguments are still coming. */
export function cutCalls(run: RunWriter): void {
  for (const block of run.state.responding?.blocks ?? []) {
    if (isCall(block) && block.streaming) run.emit({ type: 'tool.input.cut', id: block.id });
  }
}

/** Writes a part that holds only an opaque value. */
export function signedPart(
  run: RunWriter,
  kind: PartKind,
  signature: string,
  { redacted, notes }: { redacted?: true; notes?: Notes } = {},
): void {
  const part = run.parts.open('signed', kind, notes);
  run.emit({ type: 'signature', of: kind, id: part.id, signature, redacted });
  run.parts.end(part);
}

/** Text as it is written inside a JSON string. Pieces can be escaped one by one, and joined. */
export function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

import { quote, type Reporter } from '../diagnostics.js';
import type { DeltaType, RunEvent, RunEventOf } from '../events/schema.js';
import { SignatureGuard } from '../events/signatureGuard.js';
import { type Block, Call, Part, type Step } from '../events/state.js';
import { compact } from '../json.js';
import type { JsonTextScanner } from './jsonTextScanner.js';
import type { Scanner } from './scanner.js';
import type { Scrubber } from './scrubber.js';

/** A block that is being rewritten. */
interface Rewriting {
  readonly scanner: Scanner | JsonTextScanner;
  readonly replacedBefore: number;
  readonly signature: SignatureGuard;
}

const deltaTypes = { text: 'text.delta', reasoning: 'reasoning.delta', call: 'tool.input.delta' } as const;

/** Hides the secrets in the events of one run, or in those that fall between runs. */
export class RunRedactor {
  private readonly blocks = new WeakMap<Block, Rewriting>();
  private readonly outputs = new Map<string, Scanner>();
  /**
   * Citations and token limits cut an answer into many parts, so each takes over the scanner of the one before.
   * A call, or a response that the model ended, breaks the chain: a pattern would take the next words for its tail.
   */
  private readonly idle = new Map<Block['kind'], Rewriting['scanner']>();
  private readonly scrubber: Scrubber;
  private readonly emit: (event: RunEvent) => void;
  private readonly report: Reporter;

  constructor(scrubber: Scrubber, emit: (event: RunEvent) => void, report: Reporter) {
    this.scrubber = scrubber;
    this.emit = emit;
    this.report = report;
  }

  readonly push = (event: RunEvent, subject?: Block | Step): void => {
    const block = subject instanceof Part || subject instanceof Call ? subject : undefined;
    switch (event.type) {
      case 'text.delta':
      case 'reasoning.delta':
      case 'tool.input.delta':
        return block && this.delta(event, this.rewriting(block).scanner.push(event.text));
      case 'signature':
        return block && this.sign(event, this.rewriting(block).signature);
      case 'text.end':
      case 'reasoning.end':
      case 'tool.input.cut':
        if (block) this.finish(block, event.run).end();
        break;
      case 'response.end':
        if (event.stop !== 'length' && event.stop !== 'pause') this.idle.clear();
        break;
      case 'tool.call':
        this.idle.clear();
        return block && this.request(event, block);
      case 'tool.progress':
        return this.progress(event);
      case 'tool.result':
        this.flushOutput(event.id, event.run);
        break;
      case 'run.end':
        for (const id of this.outputs.keys()) this.flushOutput(id, event.run);
        break;
      case 'native':
        return this.report.lose(
          'native',
          `An event that only ${quote(event.dialect)} has could hold part of a secret.`,
        );
    }
    this.emit(this.scrubber.event(event));
  };

  private rewriting(block: Block): Rewriting {
    const known = this.blocks.get(block);
    if (known) return known;
    const { kind } = block;
    const scanner = kind === 'call' ? this.scrubber.jsonScanner() : (this.idle.get(kind) ?? this.scrubber.scanner());
    const made = {
      scanner,
      replacedBefore: scanner.replaced,
      signature: new SignatureGuard(kind, this.emit, this.report),
    };
    this.idle.delete(kind);
    this.blocks.set(block, made);
    return made;
  }

  private delta(event: RunEventOf<DeltaType>, text: string): void {
    if (text === '') return;
    const extra = event.extra && this.scrubber.event(event).extra;
    this.emit(text === event.text && extra === event.extra ? event : compact({ ...event, text, extra }));
  }

  private sign(event: RunEventOf<'signature'>, guard: SignatureGuard): void {
    guard.changed ||= this.scrubber.text(event.signature) !== event.signature;
    guard.offer(this.scrubber.event(event));
  }

  /** Writes the rest of a block's text. Returns its guard, which now knows whether the text was changed. */
  private finish(block: Block, run: string): SignatureGuard {
    const { scanner, replacedBefore, signature } = this.rewriting(block);
    const text = scanner.flush();
    if (text !== '') this.emit({ type: deltaTypes[block.kind], run, id: block.id, text });
    signature.changed ||= scanner.replaced > replacedBefore;
    if (block.kind !== 'call') this.idle.set(block.kind, scanner);
    return signature;
  }

  private request(event: RunEventOf<'tool.call'>, call: Block): void {
    const guard = this.finish(call, event.run);
    const { signature, ...scrubbed } = this.scrubber.event(event);
    if (event.malformed !== undefined) {
      scrubbed.malformed = this.scrubber.jsonScanner().whole(scrubbed.malformed ?? '');
    }
    guard.changed ||= scrubbed.args !== event.args || scrubbed.malformed !== event.malformed;
    guard.changed ||= signature !== undefined && this.scrubber.text(signature) !== signature;
    this.emit(signature !== undefined && guard.admits() ? { ...scrubbed, signature } : scrubbed);
    guard.end();
  }

  private progress(event: RunEventOf<'tool.progress'>): void {
    const { text: piece, ...others } = event;
    const rest = this.scrubber.event(others);
    if (piece === undefined && !event.replace) return this.emit(rest);
    // Output that replaces the earlier also withdraws what was held of it.
    const scanner = (!event.replace && this.outputs.get(event.id)) || this.scrubber.scanner();
    const text = scanner.push(piece ?? '');
    this.outputs.set(event.id, scanner);
    if (text !== '' || event.replace || event.details !== undefined) this.emit({ ...rest, text });
  }

  private flushOutput(id: string, run: string): void {
    const text = this.outputs.get(id)?.flush();
    this.outputs.delete(id);
    if (text) this.emit({ type: 'tool.progress', run, id, text });
  }
}

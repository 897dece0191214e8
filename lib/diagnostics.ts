import type { Capability } from './codec/encode/capabilities.js';

/** What we put right in a stream that broke its own rules, or changed to satisfy the target's. */
export type RepairCode =
  | 'missing-start'
  | 'missing-end'
  | 'stray-event'
  | 'truncated'
  | 'call-id'
  | 'unknown-call'
  | 'malformed-arguments'
  | 'runs-serialised'
  | 'progress-repeated';

/** What did not come through: a capability that the target lacks, or one of these. */
export type LossCode = Capability | 'native' | 'extra' | 'invalid-event' | 'copy-differs' | 'unframed-text';

/** One loss or repair. The codes are stable; the message is for people and holds no message content. */
export type Diagnostic = {
  /** The dialect being read or written. */
  readonly dialect: string;
  /** Position of the event that caused it, from 0, among the events given to that decoder or encoder. */
  readonly index: number;
  readonly message: string;
} & ({ readonly kind: 'loss'; readonly code: LossCode } | { readonly kind: 'repair'; readonly code: RepairCode });

export interface Reporter {
  lose(code: LossCode, message: string): void;
  repair(code: RepairCode, message: string): void;
}

export function createReporter(
  dialect: string,
  position: () => number,
  onDiagnostic: ((diagnostic: Diagnostic) => void) | undefined,
): Reporter {
  return {
    lose: (code, message) => onDiagnostic?.({ kind: 'loss', code, dialect, index: position(), message }),
    repair: (code, message) => onDiagnostic?.({ kind: 'repair', code, dialect, index: position(), message }),
  };
}

/** A name or id from a stream, made safe to put in a message: quoted, escaped and short. */
export function quote(name: string): string {
  const escaped = JSON.stringify(name.length > 60 ? `${name.slice(0, 60)}…` : name);
  return escaped.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (control) => `\\u{${control.codePointAt(0)?.toString(16)}}`);
}

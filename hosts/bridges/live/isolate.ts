import { contain } from '../../../lib/bus/contain.js';

export interface IsolationOptions {
  /** Receives what an isolated listener throws or rejects with. Without it that is dropped. */
  readonly onListenerError?: (error: unknown) => void;
}

/** Calls a listener without waiting for it. Neither its throw nor its rejection goes any further. */
export function isolate(call: () => unknown, { onListenerError }: IsolationOptions): void {
  contain(call, onListenerError);
}

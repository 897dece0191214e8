import type { Observable } from 'rxjs';
import type { Content, RunEvent } from './events/schema.js';
import type { Json, JsonObject } from './json.js';

/** A tool call that waits for a yes or a no. */
export interface ApprovalRequest {
  /** The id of the `approval.request` event that reports it. */
  readonly id: string;
  readonly call: string;
  readonly name: string;
  readonly args: Json;
  readonly description?: string;
  /** Aborts when the answer is no longer wanted. */
  readonly signal: AbortSignal;
}

export type Approval =
  /** `args` replaces the call's arguments. An agent that cannot apply them treats the answer as a denial. */
  | { readonly verdict: 'allow'; readonly args?: JsonObject }
  /** `abort` also ends the run. */
  | { readonly verdict: 'deny'; readonly reason?: string; readonly abort?: boolean };

/** Decides whether a tool may run. Having none, or one that throws, is a denial. */
export type Approver = (request: ApprovalRequest) => Approval | Promise<Approval>;

export interface RunOptions {
  /** Aborting it ends the run as `aborted`. */
  readonly signal?: AbortSignal;
  readonly approve?: Approver;
  /** Backpressure: while it returns a promise, an agent that can wait produces nothing more. */
  readonly ready?: () => Promise<void> | undefined;
}

/** One conversation with an agent of any framework. It owns its history. */
export interface Agent {
  /** Each subscription is one run, and a concurrent one fails as busy. Unsubscribing aborts the run silently. */
  run(prompt: string | Content[], options?: RunOptions): Observable<RunEvent>;
}

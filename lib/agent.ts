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
  /**
   * `args` replaces the call's arguments. An agent that cannot apply them treats the answer as a denial.
   * `permissions` are rules for later calls, for an agent with that feature.
   */
  | { readonly verdict: 'allow'; readonly args?: JsonObject; readonly permissions?: readonly Json[] }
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
  /** A JSON Schema that the answer must fit, for an agent with that feature. */
  readonly responseSchema?: JsonObject;
  /** What the host knows of the conversation, such as a `messageHistory`, for an agent with that feature. */
  readonly sessionContext?: JsonObject;
}

/**
 * What a host may give only to an agent that lists it, and otherwise refuses. `attachments` are the `native` blocks
 * of a prompt; the others are the fields of the same name in `RunOptions`, `Approval` and `ModelChange`.
 */
export type AgentFeature = 'attachments' | 'responseSchema' | 'sessionContext' | 'permissions' | 'editHistory';

/** What an agent is and can do at this moment. Unknown is absent. */
export interface AgentCapabilities {
  readonly model?: string;
  readonly reasoningEffort?: ReasoningEffort;
  /** The most tokens that the model's context holds. */
  readonly contextWindow?: number;
  readonly cwd?: string;
  /** The names of its tools. */
  readonly tools?: readonly string[];
  readonly features?: readonly AgentFeature[];
}

export type ReasoningEffort = 'none' | 'low' | 'medium' | 'high' | 'extra-high';

/** What is absent stays as it is. */
export interface ModelChange {
  readonly model?: string;
  readonly reasoningEffort?: ReasoningEffort;
  /** Where the model is served: endpoints and references to credentials. */
  readonly providerContext?: JsonObject;
  /** The host wants the history forked for editing, for an agent with that feature. */
  readonly editHistory?: boolean;
}

export interface Credentials {
  readonly providerConfigId: string;
  readonly definitionId: string;
  /** By name, where to find each secret. They are never the secrets themselves. */
  readonly credentialRefs: Readonly<Record<string, string>>;
}

/** One conversation with an agent of any framework. It owns its history. */
export interface Agent {
  /** Each subscription is one run, and a concurrent one fails as busy. Unsubscribing aborts the run silently. */
  run(prompt: string | Content[], options?: RunOptions): Observable<RunEvent>;
  capabilities?(): AgentCapabilities | Promise<AgentCapabilities>;
  /** Called between runs. Like the other two setters, it throws to refuse, and then changes nothing. */
  setModel?(change: ModelChange): void | Promise<void>;
  /** Called between runs. */
  setCwd?(cwd: string): void | Promise<void>;
  /** Can be called during a run, since credentials expire when they will. */
  setCredentials?(credentials: Credentials): void | Promise<void>;
}

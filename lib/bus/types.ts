import type { Observable } from 'rxjs';
import type { BusFilter } from './filter.js';
import type { Events, Namespaces, Requests } from './subjects.js';
import type { BusMessage, BusTransport } from './transport.js';

export type NoNamespaces = Record<never, never>;

export interface BusOptions<Added extends Namespaces = NoNamespaces> {
  /** Subjects beside the `agent.*` ones: `{app: {log: schema, ask: {request, response}}}`. */
  readonly namespaces?: Added;
  /** The default is a new `inProcessTransport()`. */
  readonly transport?: BusTransport;
  /** How long a request waits, in milliseconds. The default is 60,000, and 0 is no limit. */
  readonly timeout?: number;
  /** Receives what a subscriber throws, with the pattern that it subscribed to, and each invalid event from outside. */
  readonly onError?: (error: unknown, source: { readonly pattern: string }) => void;
}

export interface RequestOptions {
  /** Replaces the bus's timeout for this request. */
  readonly timeout?: number;
  /** Aborting it rejects the request with its reason. */
  readonly signal?: AbortSignal;
}

export interface HandleOptions<Payload = unknown> {
  /** Higher goes first, and equals go in the order they were added. The default is 0. */
  readonly priority?: number;
  readonly filter?: BusFilter<Payload>;
}

/** Answers a request, or returns `undefined` to pass it on. `signal` aborts when the answer is no longer wanted. */
export type RequestHandler<Payload = unknown, Response = unknown> = (request: {
  readonly payload: Payload;
  readonly signal: AbortSignal;
}) => Response | undefined | PromiseLike<Response | undefined>;

type Wildcards<Subject, Separator extends string> = Subject extends `${infer Head}${Separator}${infer Rest}`
  ? `${Head}${Separator}${'*' | Wildcards<Rest, Separator>}`
  : never;
type Patterns<Subject> = Subject | '*' | Wildcards<Subject, '.'> | Wildcards<Subject, ':'>;

type Covered<Pattern> = Pattern extends `${infer Prefix}*` ? `${Prefix}${string}` : Pattern;
type Messages<Payloads> = { [Subject in keyof Payloads & string]: BusMessage<Subject, Payloads[Subject]> };

/** The events that a pattern covers, as a union that narrows by `subject`. */
export type BusEvent<Pattern = '*', Added extends Namespaces = NoNamespaces> = Extract<
  Messages<Events<Added>>[keyof Events<Added> & string],
  { subject: Covered<Pattern> }
>;

type PayloadOf<Entry> = Entry extends { payload: infer Payload } ? Payload : never;
type ResponseOf<Entry> = Entry extends { response: infer Response } ? Response : never;

/** Events and requests, typed by subject and checked against its schema. */
export interface Bus<Added extends Namespaces = NoNamespaces> {
  /** The events of a subject, or of all below a trailing wildcard, from the moment of subscribing. It never ends. */
  on<Pattern extends Patterns<keyof Events<Added>>>(
    pattern: Pattern,
    options?: { readonly filter?: BusFilter<PayloadOf<BusEvent<Pattern, Added>>> },
  ): Observable<BusEvent<Pattern, Added>>;

  /** Sends an event. It throws a `BusValidationError` for a bad payload, and never what a subscriber throws. */
  emit<Subject extends keyof Events<Added>>(subject: Subject, payload: Events<Added>[Subject]): void;

  /** Rejects with a `BusValidationError`, `NoHandlerError`, `BusTimeoutError` or `HandlerError`, or as aborted. */
  request<Subject extends keyof Requests<Added>>(
    subject: Subject,
    payload: PayloadOf<Requests<Added>[Subject]>,
    options?: RequestOptions,
  ): Promise<ResponseOf<Requests<Added>[Subject]>>;

  /** Adds a handler, and returns the function that removes it. */
  handle<Subject extends keyof Requests<Added>>(
    subject: Subject,
    handler: RequestHandler<PayloadOf<Requests<Added>[Subject]>, ResponseOf<Requests<Added>[Subject]>>,
    options?: HandleOptions<PayloadOf<Requests<Added>[Subject]>>,
  ): () => void;
}

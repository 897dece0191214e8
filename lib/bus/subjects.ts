import * as z from 'zod/mini';
import { $ZodType } from 'zod/v4/core';
import { compile } from '../compile.js';
import { quote } from '../diagnostics.js';
import {
  type EventSubject,
  eventSubjects,
  interruptSubject,
  type Payload,
  requestSubjects,
} from '../dialects/makaio/schema.js';
import { parseExplained } from '../explain.js';
import { LatestLookup } from '../latestLookup.js';
import { BusError, BusValidationError } from './errors.js';
import { covers } from './transport.js';

/** An application's subjects, by namespace and then by name. An event is its payload's schema. */
export type Namespaces = Record<string, Record<string, $ZodType | RequestSchemas>>;

export interface RequestSchemas {
  readonly request: $ZodType;
  readonly response: $ZodType;
}

type AgentRequest = z.infer<(typeof requestSubjects)[number] | typeof interruptSubject>;

/** Each subject as one member of a union: `{subject, payload}`, and for a request its `response`. */
type Entries<Added extends Namespaces> = {
  [Space in keyof Added & string]: {
    [Name in keyof Added[Space] & string]: Entry<`${Space}.${Name}`, Added[Space][Name]>;
  }[keyof Added[Space] & string];
}[keyof Added & string];

// A value is checked and passed on as it is, so what arrives has its schema's input type.
type Entry<Subject, Schemas> = Schemas extends RequestSchemas
  ? { subject: Subject; payload: z.input<Schemas['request']>; response: z.input<Schemas['response']> }
  : { subject: Subject; payload: z.input<Schemas> };

/** The payload of each event subject. */
export type Events<Added extends Namespaces> = { [Subject in EventSubject]: Payload<Subject> } & {
  [Event in Exclude<Entries<Added>, { response: unknown }> as Event['subject']]: Event['payload'];
};

/** The payload and response of each request subject. */
export type Requests<Added extends Namespaces> = {
  [Request in AgentRequest as Request['subject']]: Required<Request>;
} & { [Request in Extract<Entries<Added>, { response: unknown }> as Request['subject']]: Request };

/** What stands in for an answer when no handler takes the request. Approval fails closed. */
const fallbacks = new Map<string, object>([
  ['agent.validateModelChange', { proceed: true }],
  ['agent.toolApprove', { action: 'deny', message: 'No handler took the request for approval.', shouldAbort: true }],
]);

/** The compiled form of each schema that has been used, for every bus in the process. */
const compiled = new WeakMap<$ZodType, $ZodType>();

/** Throws a `BusValidationError` for a value that does not fit. */
type Check = (value: unknown) => void;

function checkOf(subject: string, part: 'payload' | 'response', schema: $ZodType): Check {
  let fastest: $ZodType | undefined;
  return (value) => {
    if (!fastest) {
      fastest = compiled.get(schema) ?? compile(schema);
      compiled.set(schema, fastest);
    }
    const error = z.validate(fastest, value) ? undefined : parseExplained(schema, value).error;
    if (error) throw new BusValidationError(subject, part, error);
  };
}

interface RequestChecks {
  readonly payload: Check;
  readonly response: Check;
  readonly fallback: object | undefined;
}

/** The subjects that one bus knows. Asking for any other, or for a request as an event, is an error that says so. */
export class Subjects {
  readonly events = new Map<string, Check>();
  private readonly requests = new Map<string, RequestChecks>();
  private readonly emitted = new LatestLookup((subject: string) => this.events.get(subject));

  constructor(namespaces: Namespaces = {}) {
    for (const { shape } of eventSubjects) this.add(String(shape.subject.def.values[0]), shape.payload);
    for (const { shape } of [...requestSubjects, interruptSubject]) {
      this.add(String(shape.subject.def.values[0]), { request: shape.payload, response: shape.response.def.innerType });
    }
    for (const [namespace, subjects] of Object.entries(namespaces)) {
      for (const [name, schemas] of Object.entries(subjects)) this.add(`${namespace}.${name}`, schemas);
    }
  }

  event(subject: string): Check {
    return this.emitted.get(subject) ?? this.refuse(subject);
  }

  request(subject: string): RequestChecks {
    return this.requests.get(subject) ?? this.refuse(subject);
  }

  /** A pattern that could never match is a mistake, and would otherwise show only as silence. */
  checkPattern(pattern: string): void {
    if (!pattern.includes('*')) return void this.event(pattern);
    if (!/^([^*]+[.:])?\*$/.test(pattern)) throw new BusError(pattern, 'a wildcard must be the whole last segment.');
    if ([...this.events.keys()].some((subject) => covers(pattern, subject))) return;
    throw new BusError(pattern, 'no event subject of this bus matches.');
  }

  private add(subject: string, schemas: $ZodType | RequestSchemas): void {
    if (!/^[\w-]+([.:][\w-]+)+$/.test(subject)) {
      throw new TypeError(`The subject ${quote(subject)} must be letters, digits, "_" and "-", joined by "." or ":".`);
    }
    if (this.events.has(subject) || this.requests.has(subject)) throw new BusError(subject, 'is defined twice.');
    if (schemas instanceof $ZodType) this.events.set(subject, checkOf(subject, 'payload', schemas));
    else if (schemas?.request instanceof $ZodType && schemas.response instanceof $ZodType) {
      const payload = checkOf(subject, 'payload', schemas.request);
      const response = checkOf(subject, 'response', schemas.response);
      this.requests.set(subject, { payload, response, fallback: fallbacks.get(subject) });
    } else throw new BusError(subject, 'needs a zod schema, or {request, response} with one for each.');
  }

  private refuse(subject: string): never {
    if (this.events.has(subject)) throw new BusError(subject, 'is an event. Use emit() and on().');
    if (this.requests.has(subject)) throw new BusError(subject, 'is a request. Use request() and handle().');
    throw new BusError(subject, 'is not a subject of this bus. Add your own with the namespaces option.');
  }
}

import type { NatsConnection } from '@nats-io/nats-core';
import * as z from 'zod/mini';
import { parseJson } from '../../lib/json.js';
import { maxPayloadOf } from './payload.js';

const listing = z.object({
  id: z.number(),
  subject: z.string(),
  priority: z.number(),
  agentId: z.optional(z.string()),
});

const news = z.object({
  version: z.literal(1),
  process: z.string().check(z.regex(/^[\w-]+$/)),
  /** Asks every other process for its listings. Whatever was known of the sender is out of date. */
  hello: z.optional(z.boolean()),
  add: z.optional(z.array(listing)),
  remove: z.optional(z.number()),
});

type News = Omit<z.infer<typeof news>, 'version' | 'process'>;
export type Listing = z.infer<typeof listing> & { readonly process: string };

const encoder = new TextEncoder();
const keyOf = (subject: string, agentId: unknown) =>
  JSON.stringify([subject, typeof agentId === 'string' ? agentId : null]);

/**
 * Which process handles which request, and at what priority. NATS cannot rank subscribers, so each process tells the
 * others, and a request goes to one handler after another.
 */
export class Directory {
  readonly process = crypto.randomUUID();
  private readonly byProcess = new Map<string, Map<number, Listing>>();
  private readonly bySubject = new Map<string, Set<Listing>>();
  private readonly connection: NatsConnection;
  private readonly subject: string;
  private readonly maxPayload: () => number;

  constructor(connection: NatsConnection, prefix: string) {
    this.connection = connection;
    this.subject = `${prefix}.directory`;
    this.maxPayload = maxPayloadOf(connection);
    connection.subscribe(this.subject, { callback: (error, message) => void (error || this.hear(message.string())) });
  }

  /** Introduces this process, when it has connected or has been away. */
  greet(): void {
    this.tell({ hello: true });
    this.tellAll();
  }

  /** Throws, and lists nothing, if the listing is too large for a message. */
  add(given: z.infer<typeof listing>): void {
    this.tell({ add: [given] });
    this.list({ ...given, process: this.process });
  }

  remove(id: number): void {
    this.unlist(this.byProcess.get(this.process)?.get(id));
    this.tell({ remove: id });
  }

  /** The handlers that may take a request, highest priority first. */
  chainFor(subject: string, agentId: unknown): Listing[] {
    const keys = new Set([keyOf(subject, agentId), keyOf(subject, undefined)]);
    return [...keys]
      .flatMap((key) => [...(this.bySubject.get(key) ?? [])])
      .sort((left, right) => right.priority - left.priority);
  }

  /** Drops the listings of a process that has gone. It brings them again if it comes back. */
  forget(process: string): void {
    if (process !== this.process) for (const known of this.byProcess.get(process)?.values() ?? []) this.unlist(known);
  }

  private hear(text: string): void {
    const { data } = news.safeParse(parseJson(text));
    if (!data || data.process === this.process) return;
    const { process, hello, add = [], remove } = data;
    if (hello) {
      this.forget(process);
      this.tellAll();
    }
    for (const given of add) this.list({ ...given, process });
    if (remove !== undefined) this.unlist(this.byProcess.get(process)?.get(remove));
  }

  private tellAll(): void {
    const own = this.byProcess.get(this.process)?.values() ?? [];
    this.tellInParts(Array.from(own, ({ process, ...given }) => given));
  }

  /** It must not throw: that would stop the client from reading its connection, when it comes from a callback. */
  private tellInParts(add: z.infer<typeof listing>[]): void {
    if (add.length === 0) return;
    if (encoder.encode(this.textOf({ add })).length <= this.maxPayload()) return this.tell({ add });
    if (add.length === 1) return;
    const half = Math.ceil(add.length / 2);
    this.tellInParts(add.slice(0, half));
    this.tellInParts(add.slice(half));
  }

  private tell(what: News): void {
    if (this.connection.isClosed() || this.connection.isDraining()) return;
    this.connection.publish(this.subject, this.textOf(what));
  }

  private textOf(what: News): string {
    return JSON.stringify({ version: 1, process: this.process, ...what });
  }

  private list(given: Listing): void {
    const ofProcess = this.byProcess.get(given.process) ?? new Map<number, Listing>();
    if (ofProcess.has(given.id)) return;
    const key = keyOf(given.subject, given.agentId);
    this.byProcess.set(given.process, ofProcess.set(given.id, given));
    this.bySubject.set(key, (this.bySubject.get(key) ?? new Set<Listing>()).add(given));
  }

  private unlist(known: Listing | undefined): void {
    if (!known) return;
    const key = keyOf(known.subject, known.agentId);
    this.byProcess.get(known.process)?.delete(known.id);
    this.bySubject.get(key)?.delete(known);
    if (this.byProcess.get(known.process)?.size === 0) this.byProcess.delete(known.process);
    if (this.bySubject.get(key)?.size === 0) this.bySubject.delete(key);
  }
}

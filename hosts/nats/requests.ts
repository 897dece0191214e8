import type { Msg, NatsConnection } from '@nats-io/nats-core';
import * as z from 'zod/mini';
import type { BusMessage, BusReply, BusResponder } from '../../lib/bus/transport.js';
import { parseJson } from '../../lib/json.js';
import { whenAborted } from '../../lib/layers/flow.js';
import { messageOf } from '../../lib/messageOf.js';
import type { Directory, Listing } from './directory.js';

const question = z.union([
  z.object({ responder: z.number(), subject: z.string(), payload: z.optional(z.unknown()) }),
  z.object({ withdraw: z.string() }),
]);
const answer = z.object({ response: z.optional(z.unknown()), error: z.optional(z.string()) });

/** What the server itself answers when nobody subscribes to a subject. */
const noResponders = 503;

/** Carries requests between processes, on subjects of their own, which no listener to events can overhear. */
export class Requests {
  readonly responders = new Map<number, BusResponder>();
  private readonly connection: NatsConnection;
  private readonly directory: Directory;
  private readonly prefix: string;
  /** By the subject of its reply: each request that this process waits for, and each that it is answering. */
  private readonly waiting = new Map<string, (reply: Msg | Error) => void>();
  private readonly answering = new Map<string, AbortController>();
  private sent = 0;

  constructor(connection: NatsConnection, directory: Directory, prefix: string) {
    this.connection = connection;
    this.directory = directory;
    this.prefix = prefix;
    connection.subscribe(`${prefix}.request.${directory.process}`, {
      callback: (error, message) => void (error || this.serve(message)),
    });
    connection.subscribe(`${prefix}.reply.${directory.process}.*`, {
      callback: (error, message) => void (error || this.waiting.get(message.subject)?.(message)),
    });
    void connection.closed().then((cause) => {
      const error = new Error('The NATS connection closed before the request was answered.', { cause });
      for (const settle of this.waiting.values()) settle(error);
      for (const controller of this.answering.values()) controller.abort(error);
    });
  }

  /** Gives `undefined` when the handler passes, has gone, or is no longer waited for. Rejects if the connection closes. */
  async ask({ process, id }: Listing, message: BusMessage, signal: AbortSignal): Promise<BusReply | undefined> {
    const subject = `${this.prefix}.request.${process}`;
    const reply = `${this.prefix}.reply.${this.directory.process}.${++this.sent}`;
    this.connection.publish(subject, JSON.stringify({ responder: id, ...message }), { reply });
    const heard = await new Promise<Msg | Error | undefined>((resolve) => {
      const watch = whenAborted(signal).subscribe(() => resolve(undefined));
      this.waiting.set(reply, (given) => {
        watch.unsubscribe();
        resolve(given);
      });
    });
    this.waiting.delete(reply);
    if (heard instanceof Error) throw heard;
    if (!heard) return void this.send(subject, { withdraw: reply });
    if (heard.headers?.code === noResponders) return void this.directory.forget(process);
    const { response, error } = answer.parse(parseJson(heard.string()));
    if (error !== undefined) return { error: new Error(error) };
    return response === undefined ? undefined : { response };
  }

  private async serve(message: Msg): Promise<void> {
    const { data } = question.safeParse(parseJson(message.string()));
    if (data && 'withdraw' in data) return this.answering.get(data.withdraw)?.abort();
    const { reply } = message;
    if (!data || !reply) return;
    const controller = new AbortController();
    const responder = this.responders.get(data.responder);
    this.answering.set(reply, controller);
    const given = await responder?.answer({ subject: responder.subject, payload: data.payload }, controller.signal);
    this.answering.delete(reply);
    const failure = (error: unknown) => ({ error: messageOf(error) });
    const refusal = this.send(reply, given && 'error' in given ? failure(given.error) : (given ?? {}));
    if (refusal) this.send(reply, failure(refusal));
  }

  /** Returns the reason, if the message cannot be sent. */
  private send(subject: string, body: object): unknown {
    try {
      return this.connection.publish(subject, JSON.stringify(body));
    } catch (error) {
      return error;
    }
  }
}

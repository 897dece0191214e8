import type { NatsConnection } from '@nats-io/nats-core';
import * as z from 'zod/mini';
import { type BusTransport, covers } from '../../lib/bus/transport.js';
import { isJsonObject, parseJson } from '../../lib/json.js';
import { Directory } from './directory.js';
import { Requests } from './requests.js';
import { type NatsOptions, prefixOf, tokenOf } from './subjects.js';

export interface NatsTransportOptions extends NatsOptions {
  /** How long the other processes get to say what they handle, before the transport is ready. The default is 250 ms. */
  readonly discoveryMs?: number;
}

const event = z.object({ subject: z.string(), payload: z.optional(z.unknown()) });

const agentIn = (fields: unknown) =>
  isJsonObject(fields) && typeof fields.agentId === 'string' ? fields.agentId : undefined;

/**
 * A bus transport on core NATS, which lasts as long as its connection. An event is delivered at most once, and the
 * server sends it only to the processes that listen to its subject and, where they filter on one, its `agentId`.
 *
 * @example
 * const bus = createBus({ transport: await natsTransport(await connect({ servers })) });
 */
export async function natsTransport(
  connection: NatsConnection,
  options: NatsTransportOptions = {},
): Promise<BusTransport> {
  const prefix = prefixOf(options);
  const directory = new Directory(connection, prefix);
  const requests = new Requests(connection, directory, prefix);
  let responders = 0;

  const subjectOf = (agent: string, subject: string) =>
    [`${prefix}.event.${agent}`, ...subject.split(/[.:]/).map(tokenOf)].join('.');

  async function greetOnReconnect(): Promise<void> {
    for await (const { type } of connection.status()) if (type === 'reconnect') directory.greet();
  }

  void greetOnReconnect();
  directory.greet();
  await connection.flush();
  await new Promise((resolve) => setTimeout(resolve, options.discoveryMs ?? 250));

  return {
    publish: (message) =>
      connection.publish(subjectOf(tokenOf(agentIn(message.payload) ?? ''), message.subject), JSON.stringify(message)),

    listen({ pattern, filter, receive }) {
      const agentId = agentIn(filter);
      const exact = subjectOf(agentId === undefined ? '*' : tokenOf(agentId), pattern);
      const subscription = connection.subscribe(pattern.endsWith('*') ? exact.replace(/[^.]*$/, '>') : exact, {
        callback(error, message) {
          const heard = error ? undefined : parseJson(message.string());
          if (z.validate(event, heard) && covers(pattern, heard.subject))
            receive({ subject: heard.subject, payload: heard.payload });
        },
      });
      return () => subscription.unsubscribe();
    },

    async request(message, signal) {
      for (const listing of directory.chainFor(message.subject, agentIn(message.payload))) {
        const reply = signal.aborted ? undefined : await requests.ask(listing, message, signal);
        if (reply) return reply;
      }
      return undefined;
    },

    respond(responder) {
      const id = ++responders;
      const { subject, priority, filter } = responder;
      directory.add({ id, subject, priority, agentId: agentIn(filter) });
      requests.responders.set(id, responder);
      return () => {
        if (requests.responders.delete(id)) directory.remove(id);
      };
    },
  };
}

import type { NatsConnection } from '@nats-io/nats-core';

const defaultMaxPayload = 2 ** 20;

/**
 * Gives the most bytes that the server takes in a message, headers included. A client that is reconnecting has
 * forgotten it, so the last that was known stands in.
 */
export function maxPayloadOf(connection: NatsConnection): () => number {
  let known = connection.info?.max_payload ?? defaultMaxPayload;
  return () => {
    known = connection.info?.max_payload ?? known;
    return known;
  };
}

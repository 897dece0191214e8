import { JetStreamApiCodes, JetStreamApiError, jetstream, jetstreamManager, type MsgRequest } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/nats-core';
import { deferred } from '../bridges/live/outlet.js';
import type { RunAddress, RunLog } from '../http/threads/runLog.js';
import { type Piece, readEntry, readPiece } from './logFormat.js';
import { PieceWriter } from './logWriter.js';
import { maxPayloadOf } from './payload.js';
import { digestOf, type NatsOptions, prefixOf, tokenOf } from './subjects.js';

export interface JetStreamLogOptions extends NatsOptions {
  /** These three set up the stream, if it does not exist yet. The defaults are a day, 1 GiB and one replica. */
  readonly keepMs?: number;
  readonly maxBytes?: number;
  readonly replicas?: number;
  /** How long NATS may be out of reach before a run is failed. The default is 20 seconds. */
  readonly outageMs?: number;
}

const requestTimeoutMs = 2000;
/** The news that a piece was stored can be lost, as in a restart, so a reader also looks this often. */
const pollMs = 1000;

/**
 * A run log on JetStream, which every process that shares it can replay and follow. A viewer sees only what has been
 * stored and acknowledged. Each reads one message at a time by sequence, so the server keeps nothing for it.
 */
export async function jetStreamRunLog(connection: NatsConnection, options: JetStreamLogOptions = {}): Promise<RunLog> {
  const { keepMs = 86_400_000, maxBytes = 2 ** 30, replicas = 1, outageMs = 20_000 } = options;
  const prefix = prefixOf(options);
  const name = `${tokenOf(prefix)}-runs`;
  const client = jetstream(connection, { timeout: requestTimeoutMs });
  const { streams } = await jetstreamManager(connection, { timeout: requestTimeoutMs });
  const subject = `${prefix}.log.*.*`;
  const { config } = await streams.info(name).catch((error: unknown) => {
    if (!(error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound)) throw error;
    return streams.add({
      name,
      subjects: [subject],
      max_age: keepMs * 1e6,
      max_bytes: maxBytes,
      num_replicas: replicas,
    });
  });
  // A stream's name has no dots, so two prefixes can come to the same one.
  if (!config.subjects?.some((stored) => stored === subject || stored === `${prefix}.log.>`)) {
    throw new Error(`The stream "${name}" exists, and does not store "${subject}". Choose another prefix.`);
  }
  const maxPayload = maxPayloadOf(connection);
  /** For each thread, the run that is still being stored. The next waits for it, so that the last message is the latest's. */
  const storing = new Map<string, Promise<void>>();

  const tokensOf = async ({ thread, run }: RunAddress) => `${await digestOf(thread)}.${await digestOf(run)}`;

  async function patiently<Result>(attempt: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    for (const deadline = Date.now() + outageMs; ; await new Promise((resolve) => setTimeout(resolve, 100))) {
      try {
        return await attempt();
      } catch (error) {
        if (Date.now() > deadline || connection.isClosed() || signal?.aborted) throw error;
      }
    }
  }

  const get = (query: MsgRequest, signal?: AbortSignal) => patiently(() => streams.getMessage(name, query), signal);

  function notify(about: string): void {
    if (!connection.isClosed() && !connection.isDraining()) connection.publish(about);
  }

  return {
    write(address, { onWatched, onFailure }) {
      const stored = deferred();
      const opening = Promise.all([tokensOf(address), storing.get(address.thread)]).then(([tokens]) => ({
        tokens,
        watching: connection.subscribe(`${prefix}.watched.${tokens}`, { callback: onWatched }),
      }));
      storing.set(address.thread, stored.done);

      async function store(piece: Piece): Promise<void> {
        const { tokens } = await opening;
        // The id makes a retry harmless. It is unique in the whole stream, which is where JetStream looks for it.
        await patiently(() =>
          client.publish(`${prefix}.log.${tokens}`, JSON.stringify(piece), { msgID: `${tokens}.${piece.number}` }),
        );
        notify(`${prefix}.stored.${tokens}`);
      }

      return new PieceWriter(address.run, maxPayload, store, (error) => {
        opening.then(({ watching }) => watching.unsubscribe()).catch(() => {}); // Its failure is the one in hand.
        if (storing.get(address.thread) === stored.done) storing.delete(address.thread);
        stored.resolve();
        if (error !== undefined) onFailure(new Error('The run log could not be written.', { cause: error }));
      });
    },

    async find(thread, run) {
      const tokens = run === undefined ? `${await digestOf(thread)}.*` : await tokensOf({ thread, run });
      const message = await get({ last_by_subj: `${prefix}.log.${tokens}` });
      return message ? readPiece(message.string()) : undefined;
    },

    async *read(address, signal) {
      const tokens = await tokensOf(address);
      let news = deferred();
      const wake = () => news.resolve();
      const subscription = connection.subscribe(`${prefix}.stored.${tokens}`, { callback: wake });
      const polls = setInterval(wake, pollMs);
      signal.addEventListener('abort', wake);
      try {
        for (let [seq, number, unfinished] = [1, 0, '']; !signal.aborted; ) {
          news = deferred();
          const message = await get({ seq, next_by_subj: `${prefix}.log.${tokens}` } as MsgRequest, signal);
          if (!message) {
            await news.done;
            continue;
          }
          const piece = readPiece(message.string());
          seq = message.seq + 1;
          // A retry that outlasted JetStream's memory of its id is stored twice.
          if (piece.number < number) continue;
          if (piece.number > number++) throw new Error('Part of the run has expired from the log.');
          const [first = '', ...others] = piece.text.split('\n');
          const lines = [unfinished + first, ...others];
          unfinished = lines.pop() ?? '';
          yield lines.map(readEntry);
          if (piece.final) return;
        }
      } finally {
        subscription.unsubscribe();
        clearInterval(polls);
        signal.removeEventListener('abort', wake);
      }
    },

    watch: (address) => void tokensOf(address).then((tokens) => notify(`${prefix}.watched.${tokens}`)),
  };
}

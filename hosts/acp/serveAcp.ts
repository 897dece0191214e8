import { Readable, Writable } from 'node:stream';
import {
  type AcpConnection,
  agent,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type Stream,
} from '@agentclientprotocol/sdk';
import type { Agent } from '../../lib/agent.js';
import { readPrompt } from './prompt.js';
import { Session } from './session.js';

export interface ServeAcpOptions {
  /** Makes the agent of a new session. */
  agent(session: { readonly sessionId: string; readonly cwd: string }): Agent | Promise<Agent>;
  /** The name that the editor shows. The default is `'agent-rx'`. */
  readonly name?: string;
  /** The default is this process's standard input and output. */
  readonly stream?: Stream;
}

/** The ACP stream over a process's pipes, or any other pair of Node streams. */
export function acpStream(output: Writable, input: Readable): Stream {
  // Node's web streams are the standard ones, under types of their own.
  return ndJsonStream(Writable.toWeb(output), Readable.toWeb(input) as ReadableStream<Uint8Array>);
}

/**
 * Presents any `Agent` as an ACP agent. Each approval is a request for permission, and `session/cancel` aborts the run,
 * as the end of the connection does.
 *
 * @example
 * await serveAcp({ agent: ({ cwd }) => fromPiAgent(createPiAgent(cwd)) }).closed;
 */
export function serveAcp(options: ServeAcpOptions): AcpConnection {
  const { name = 'agent-rx', stream = acpStream(process.stdout, process.stdin) } = options;
  const sessions = new Map<string, Session>();
  const { initialize, session } = methods.agent;

  const connection = agent({ name })
    .onRequest(initialize, () => ({
      protocolVersion: PROTOCOL_VERSION,
      agentInfo: { name, version: '1' },
      agentCapabilities: {
        promptCapabilities: { image: true, embeddedContext: true },
        sessionCapabilities: { close: {} },
      },
    }))
    .onRequest(session.new, async ({ params: { cwd } }) => {
      const sessionId = crypto.randomUUID();
      sessions.set(sessionId, new Session(sessionId, await options.agent({ sessionId, cwd })));
      return { sessionId };
    })
    .onRequest(session.prompt, ({ params, client, signal }) => {
      const known = sessions.get(params.sessionId);
      if (!known) throw RequestError.invalidParams(undefined, 'there is no such session');
      return known.prompt(readPrompt(params.prompt), client, signal);
    })
    .onNotification(session.cancel, ({ params }) => sessions.get(params.sessionId)?.cancel())
    .onRequest(session.close, ({ params: { sessionId } }) => {
      sessions.get(sessionId)?.cancel();
      sessions.delete(sessionId);
      return {};
    })
    .connect(stream);

  connection.signal.addEventListener('abort', () => {
    for (const open of sessions.values()) open.cancel();
  });
  return connection;
}

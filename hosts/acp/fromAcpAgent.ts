import { resolve, win32 } from 'node:path';
import {
  client,
  type InitializeResponse,
  methods,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type Stream,
} from '@agentclientprotocol/sdk';
import type { Agent } from '../../lib/agent.js';
import { acp } from '../../lib/dialects/acp/index.js';
import { whenAborted } from '../../lib/layers/flow.js';
import type { DecodedRun } from '../bridges/live/decodedRun.js';
import { type LiveOptions, liveAgent } from '../bridges/live/liveAgent.js';
import { promptBlocks } from '../bridges/live/prompts.js';

export interface FromAcpOptions extends LiveOptions, Partial<Pick<NewSessionRequest, 'cwd' | 'mcpServers'>> {}

const jsonrpc = '2.0';
const cancelled: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

/**
 * Makes an `Agent` of the ACP agent at the other end of a stream. The first run opens its one session, in `cwd` or else
 * in this process's directory. It is offered no files and no terminal. `close` ends the connection.
 *
 * @example
 * const child = spawn('opencode', ['acp']);
 * const agent = fromAcpAgent(acpStream(child.stdin, child.stdout));
 */
export function fromAcpAgent(stream: Stream, options: FromAcpOptions = {}): Agent & { close(): void } {
  const { cwd = '.', mcpServers = [] } = options;
  // The protocol takes only an absolute path. One of another system's kind is left as it is, for a remote agent.
  const directory = win32.isAbsolute(cwd) ? cwd : resolve(cwd);
  const { update, requestPermission } = methods.client.session;
  let current: DecodedRun | undefined;
  let greeting: InitializeResponse | undefined;
  let sessionId: string | undefined;
  let requests = 0;

  const connection = client({ name: 'agent-rx' })
    .onNotification(update, ({ params }) => current?.push({ jsonrpc, method: update, params }))
    .onRequest(requestPermission, ({ params, signal }) =>
      current ? decide(current, `permission-${++requests}`, params, signal) : cancelled,
    )
    .connect(stream);
  const { agent } = connection;

  async function greet(): Promise<InitializeResponse> {
    greeting ??= await agent.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION });
    if (greeting.protocolVersion === PROTOCOL_VERSION) return greeting;
    throw new Error(`The agent speaks ACP version ${greeting.protocolVersion}, and not version ${PROTOCOL_VERSION}.`);
  }

  async function drive(run: DecodedRun): Promise<void> {
    const takesImages = (await greet()).agentCapabilities?.promptCapabilities?.image;
    const prompt = promptBlocks(run.prompt, takesImages ? ['text', 'image'] : ['text']);
    sessionId ??= (await agent.request(methods.agent.session.new, { cwd: directory, mcpServers })).sessionId;
    if (run.signal.aborted) return;
    const session = { sessionId };
    const { prompt: method, cancel } = methods.agent.session;
    const id = ++requests;
    current = run;
    run.push({ jsonrpc, id, method, params: { sessionId, prompt } });
    const response = agent.request(method, { sessionId, prompt });
    // A connection that has closed cannot be told, and has failed the prompt already.
    const watch = whenAborted(run.signal).subscribe(() => void agent.notify(cancel, session).catch(() => {}));
    try {
      run.push({ jsonrpc, id, result: await response });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      run.push({ jsonrpc, id, error: { code: error.code, message: error.message, data: error.data } });
    } finally {
      current = undefined;
      watch.unsubscribe();
    }
  }

  return { ...liveAgent({ dialect: acp, drive }, options), close: () => connection.close() };
}

/** A yes is only ever for this once: an agent that offers no such choice is refused. */
async function decide(
  run: DecodedRun,
  id: string,
  params: RequestPermissionRequest,
  withdrawn: AbortSignal,
): Promise<RequestPermissionResponse> {
  run.push({ jsonrpc, id, method: methods.client.session.requestPermission, params });
  const [call] = [...run.open].flatMap(({ approvals, calls }) => calls.get(approvals.get(id)?.call ?? '') ?? []);
  const { toolCallId, title, rawInput } = params.toolCall;
  const args = rawInput === undefined ? (call?.args ?? {}) : JSON.parse(JSON.stringify(rawInput));
  const question = {
    id,
    call: call?.id ?? toolCallId,
    name: call?.name ?? title ?? '',
    args,
    description: title ?? undefined,
  };
  const asking = run.ask(question);
  // A decision in the run's events is what takes a question back from the approver.
  const watch = whenAborted(withdrawn).subscribe(() => run.push({ jsonrpc, id, result: cancelled }));
  const { verdict } = await asking;
  watch.unsubscribe();
  if (withdrawn.aborted) return cancelled;
  const offered = (kind: string) => params.options.find((option) => option.kind === kind);
  const chosen = run.signal.aborted
    ? undefined
    : ((verdict === 'allow' ? offered('allow_once') : undefined) ?? offered('reject_once'));
  const result: RequestPermissionResponse = chosen
    ? { outcome: { outcome: 'selected', optionId: chosen.optionId } }
    : cancelled;
  run.push({ jsonrpc, id, result });
  return result;
}

import {
  type AgentContext,
  methods,
  type PromptResponse,
  RequestError,
  type RequestPermissionRequest,
} from '@agentclientprotocol/sdk';
import type { Agent, Approval, ApprovalRequest } from '../../lib/agent.js';
import { Encoding } from '../../lib/codec/encode/encoding.js';
import { permissionOptions } from '../../lib/dialects/acp/encodeTools.js';
import { type AcpEvent, acp } from '../../lib/dialects/acp/index.js';
import type { Content, RunEvent } from '../../lib/events/schema.js';
import { toAsyncIterable } from '../../lib/layers/toAsyncIterable.js';
import { askApprover } from '../bridges/live/askApprover.js';
import { hostedAgent } from '../bridges/live/hostedAgent.js';

/** One ACP session, over one `Agent`. */
export class Session {
  private readonly id: string;
  private readonly agent: ReturnType<typeof hostedAgent>;
  /** One encoder serves every turn, so that no call's id is used twice in the session. */
  private readonly encoding: Encoding<AcpEvent, object>;
  private readonly written: AcpEvent[] = [];
  /** For each approval request of the turn, the id by which the client knows its call. */
  private readonly calls = new Map<unknown, string>();

  constructor(id: string, agent: Agent) {
    this.id = id;
    this.agent = hostedAgent(agent);
    this.encoding = new Encoding(acp, { sessionId: id }, (message) => this.written.push(message));
  }

  cancel(): void {
    this.agent.latest?.abort();
  }

  async prompt(prompt: Content[], client: AgentContext, signal: AbortSignal): Promise<PromptResponse> {
    if (this.agent.latest?.isActive)
      throw RequestError.invalidRequest(undefined, 'the session has a prompt in progress');
    let response: AcpEvent | undefined;
    this.calls.clear();
    const run = toAsyncIterable((ready) => {
      // The client is told of a call before it is asked about it, and a cancel does not wait for its answer.
      const approve = async (request: ApprovalRequest) => {
        await ready();
        return askApprover(() => this.ask(client, request), request);
      };
      return this.agent.run(prompt, { signal, ready, approve });
    });
    try {
      for await (const event of run) {
        if (isForEditors(event)) this.encoding.push({ ...event, extra: undefined });
        for (const message of this.written.splice(0)) {
          if (!('method' in message)) response = message;
          else if (message.method === 'session/update') await client.notify(message.method as string, message.params);
          else if ('toolCall' in message.params) this.calls.set(message.id, message.params.toolCall.toolCallId);
        }
      }
    } catch (error) {
      if (!response) throw error;
    }
    if (response && 'error' in response)
      throw new RequestError(response.error.code, response.error.message, response.error.data);
    if (response && 'result' in response && 'stopReason' in response.result) return response.result;
    throw RequestError.internalError();
  }

  private async ask(client: AgentContext, approval: ApprovalRequest): Promise<Approval> {
    const { id, call, name, args, description, signal } = approval;
    const toolCall = { toolCallId: this.calls.get(id) ?? call, title: description ?? name, rawInput: args };
    const options = permissionOptions();
    const request: RequestPermissionRequest = { sessionId: this.id, toolCall, options };
    const { outcome } = await client.request(methods.client.session.requestPermission, request, {
      cancellationSignal: signal,
    });
    if (outcome.outcome === 'cancelled') return { verdict: 'deny', abort: true };
    const isYes = options.some(({ optionId, kind }) => optionId === outcome.optionId && kind === 'allow_once');
    return isYes ? { verdict: 'allow' } : { verdict: 'deny', reason: 'The user rejected the call.' };
  }
}

/** What an ACP agent behind this one said in its own terms names its own sessions and requests. */
function isForEditors({ type }: RunEvent): boolean {
  return type !== 'native' && type !== 'echo';
}

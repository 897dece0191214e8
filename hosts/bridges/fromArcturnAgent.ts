import { Subscription } from 'rxjs';
import type { Agent } from '../../lib/agent.js';
import { arcturn, type PermissionDecision, type PermissionRequest } from '../../lib/dialects/arcturn/index.js';
import type { Call } from '../../lib/events/state.js';
import { compact } from '../../lib/json.js';
import { whenAborted } from '../../lib/layers/flow.js';
import { BusyError } from './live/busyError.js';
import type { DecodedRun } from './live/decodedRun.js';
import { type LiveOptions, liveAgent } from './live/liveAgent.js';
import { effortOf, type ModelOptions, modelSetter, type ThinkingLevel } from './live/modelSetter.js';
import { type BlockOf, plainPrompt, promptBlocks } from './live/prompts.js';

/** How arcturn asks its host whether a tool may run. */
export type PermissionRequester = (request: PermissionRequest) => Promise<PermissionDecision>;

interface ArcturnModel {
  readonly id: string;
  readonly contextWindow?: number;
}

/** What the bridge uses of an arcturn `Agent`. */
export interface ArcturnAgentLike<Model extends ArcturnModel = ArcturnModel> {
  subscribe(listener: (event: unknown) => void): () => void;
  prompt(input: string | BlockOf<'text' | 'image'>[]): Promise<unknown>;
  abort(): void;
  readonly isRunning?: boolean;
  readonly permissions?: { setRequester(requester: PermissionRequester | undefined): void };
  readonly model?: Model;
  readonly thinking?: string;
  readonly cwd?: string;
  readonly tools?: readonly { readonly definition: { readonly name: string } }[];
  setModel?(model: Model): void;
  setThinking?(level: ThinkingLevel): void;
}

export interface FromArcturnOptions<Model = ArcturnModel> extends LiveOptions, ModelOptions<Model> {}

/**
 * Makes an `Agent` of an arcturn agent. arcturn does not wait for its listeners, so `ready` fills a bounded queue.
 *
 * A run's approver becomes the agent's permission requester. arcturn has no way to read the one that it replaces,
 * so afterwards the agent has none, and denies whatever its rules do not settle.
 */
export function fromArcturnAgent<Model extends ArcturnModel>(
  agent: ArcturnAgentLike<Model>,
  options: FromArcturnOptions<NoInfer<Model>> = {},
): Agent {
  async function drive(run: DecodedRun): Promise<void> {
    if (agent.isRunning) throw new BusyError();
    const blocks = promptBlocks(run.prompt, ['text', 'image']);
    const held = new Subscription(agent.subscribe((event) => run.push(event)));
    try {
      held.add(whenAborted(run.signal).subscribe(() => agent.abort()));
      if (run.options.approve) held.add(gateTools(agent, run));
      await agent.prompt(plainPrompt(blocks));
    } finally {
      held.unsubscribe();
    }
  }

  return { ...liveAgent({ dialect: arcturn, drive }, options), ...hooksOf(agent, options) };
}

/** Puts the agent's requests to the run's approver, until the function returned is called. */
function gateTools({ permissions }: Pick<ArcturnAgentLike, 'permissions'>, run: DecodedRun): () => void {
  permissions?.setRequester((request) => decide(request, run));
  return () => permissions?.setRequester(undefined);
}

async function decide(request: PermissionRequest, run: DecodedRun): Promise<PermissionDecision> {
  const { id, toolCallId, toolName: name, subject, description } = request;
  const call = callOf(request, run);
  const args = call ? (call.edited ?? call.args) : { subject };
  const answer = await run.ask({ id, call: call?.id ?? toolCallId, name, args, description });
  const message = answer.verdict === 'deny' ? answer.reason : undefined;
  return compact({ requestId: id, behavior: answer.verdict, message });
}

/** A request has no arguments. They are on its call, which may be a sub-agent's. */
function callOf({ id, toolCallId, toolName }: PermissionRequest, run: DecodedRun): Call | undefined {
  const runs = [...run.open];
  for (const { approvals, calls } of runs) {
    const asked = approvals.get(id);
    if (asked) return calls.get(asked.call);
  }
  const named = runs.flatMap(({ calls }) => [...calls.values()]).filter((call) => call.name === toolName);
  const candidates = named.filter((call) => (call.start.sourceId ?? call.id) === toolCallId);
  // Showing the approver the arguments of another call would be worse than showing none.
  return candidates.length === 1 ? candidates[0] : undefined;
}

function hooksOf<Model extends ArcturnModel>(
  agent: ArcturnAgentLike<Model>,
  options: ModelOptions<Model>,
): Omit<Agent, 'run'> {
  const setModel = agent.setModel?.bind(agent);
  const target = { current: () => agent.model?.id, setThinking: agent.setThinking?.bind(agent) };
  return {
    ...(setModel && { setModel: modelSetter({ ...target, setModel }, options) }),
    capabilities: () =>
      compact({
        model: agent.model?.id,
        contextWindow: agent.model?.contextWindow,
        reasoningEffort: effortOf(agent.thinking),
        cwd: agent.cwd,
        tools: agent.tools?.map(({ definition }) => definition.name),
      }),
  };
}

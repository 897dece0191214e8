import { Subscription } from 'rxjs';
import type { Agent } from '../../lib/agent.js';
import { textOf } from '../../lib/codec/content.js';
import { pi } from '../../lib/dialects/pi/index.js';
import { completed, type Ending } from '../../lib/events/ending.js';
import { compact, isJsonObject } from '../../lib/json.js';
import { whenAborted } from '../../lib/layers/flow.js';
import { BusyError } from './live/busyError.js';
import type { DecodedRun } from './live/decodedRun.js';
import { type LiveOptions, liveAgent } from './live/liveAgent.js';
import { effortOf, type ModelOptions, modelSetter } from './live/modelSetter.js';
import { type BlockOf, promptBlocks } from './live/prompts.js';
import { type Gated, gateTools, type NeedsApproval } from './piGate.js';

interface PiModel {
  readonly id: string;
  readonly contextWindow?: number;
}

/** What the bridge uses of a pi `Agent`. One that has only the five published events fits too. */
export interface PiAgentLike<Model extends PiModel = PiModel> extends Gated {
  subscribe(listener: (event: unknown) => Promise<void> | undefined): () => void;
  prompt(text: string, images?: BlockOf<'image'>[]): Promise<unknown>;
  abort(): void;
  readonly sessionId?: string;
  readonly state?: {
    model?: Model;
    thinkingLevel?: string;
    readonly tools?: readonly { readonly name: string }[];
    readonly isStreaming?: boolean;
  };
}

export interface FromPiOptions<Model = PiModel> extends LiveOptions, ModelOptions<Model> {
  /** Picks the calls that wait for the run's approver. By default none does. A throw counts as a yes. */
  readonly needsApproval?: NeedsApproval;
}

/**
 * Makes an `Agent` of a pi agent. pi awaits its listeners, so `ready` slows the run itself.
 * Between runs the bridge leaves no listener or hook on it.
 *
 * @example
 * fromPiAgent(piAgent, { needsApproval: ({ name }) => name === 'bash' }).run('Tidy up', { approve });
 */
export function fromPiAgent<Model extends PiModel>(
  agent: PiAgentLike<Model>,
  options: FromPiOptions<NoInfer<Model>> = {},
): Agent {
  const { needsApproval } = options;
  if (needsApproval && !('beforeToolCall' in agent)) {
    throw new TypeError('needsApproval cannot stop a tool of this agent, which has no "beforeToolCall" hook.');
  }

  async function drive(run: DecodedRun): Promise<Ending | undefined> {
    if (agent.state?.isStreaming) throw new BusyError();
    const blocks = promptBlocks(run.prompt, ['text', 'image']);
    const images = blocks.filter((block) => block.type === 'image');
    let last: unknown;
    const hear = (event: unknown) => {
      last = event;
      run.push(event);
      return run.ready();
    };
    const held = new Subscription(agent.subscribe(hear));
    try {
      held.add(whenAborted(run.signal).subscribe(() => agent.abort()));
      if (needsApproval) held.add(gateTools(agent, needsApproval, run));
      await (images.length > 0 ? agent.prompt(textOf(blocks), images) : agent.prompt(textOf(blocks)));
    } finally {
      held.unsubscribe();
    }
    // No event of the five says that a tool has ended the run. A `prompt()` that resolves there does.
    return isToolResult(last) ? completed : undefined;
  }

  return {
    ...liveAgent({ dialect: pi, session: () => agent.sessionId, drive }, options),
    ...(agent.state && hooksOf(agent, options)),
  };
}

function isToolResult(event: unknown): boolean {
  const message = isJsonObject(event) && event.type === 'message_end' ? event.message : undefined;
  return isJsonObject(message) && message.role === 'toolResult';
}

function hooksOf<Model extends PiModel>(agent: PiAgentLike<Model>, options: ModelOptions<Model>): Omit<Agent, 'run'> {
  const target = {
    current: () => agent.state?.model?.id,
    setModel: (model: Model) => Object.assign(agent.state ?? {}, { model }),
    setThinking: (thinkingLevel: string) => Object.assign(agent.state ?? {}, { thinkingLevel }),
  };
  return {
    setModel: modelSetter(target, options),
    capabilities() {
      const { model, thinkingLevel, tools } = agent.state ?? {};
      return compact({
        model: model?.id,
        contextWindow: model?.contextWindow || undefined,
        reasoningEffort: effortOf(thinkingLevel),
        tools: tools?.map(({ name }) => name),
      });
    },
  };
}

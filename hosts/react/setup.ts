import { compact } from '../../lib/json.js';
import type { ModelClient, ModelMessage, ModelRequest, Sampling, ToolSpec } from '../../lib/layers/contracts.js';
import type { ReflexionOptions } from './reflexion.js';
import { specOf, type Tool, toolsByName } from './tool.js';

export interface ReactOptions extends Sampling {
  readonly model: ModelClient;
  readonly tools?: readonly Tool[];
  readonly systemPrompt?: string;
  /** The most model calls for one prompt, not counting the critic's. The default is 24. */
  readonly maxSteps?: number;
  /** Has the same model review each answer, and tries a rejected one again. It is off by default. */
  readonly reflexion?: boolean | ReflexionOptions;
}

/** The options, checked once, and the requests that follow from them. */
export class Setup {
  readonly client: ModelClient;
  readonly tools: ReadonlyMap<string, Tool>;
  readonly maxSteps: number;
  readonly reflexion: (ReflexionOptions & { readonly maxRetries: number }) | undefined;
  private readonly system: ModelMessage[];
  private readonly specs: ToolSpec[];
  private readonly sampling: Sampling;

  constructor({ model, tools = [], systemPrompt, maxSteps = 24, reflexion, ...others }: ReactOptions) {
    if (typeof model?.chat !== 'function') throw new TypeError('"model" must be a ModelClient, with a "chat" method.');
    const { temperature, topP, topK, reasoningEffort } = others;
    const critic = reflexion === true ? {} : reflexion || undefined;
    this.client = model;
    this.tools = toolsByName(model.supportsTools === false ? [] : tools);
    this.maxSteps = countOf('maxSteps', maxSteps, 1);
    this.reflexion = critic && { ...critic, maxRetries: countOf('maxRetries', critic.maxRetries ?? 1, 0) };
    this.system = systemPrompt ? [{ role: 'system', text: systemPrompt }] : [];
    this.specs = [...this.tools.values()].map(specOf);
    this.sampling = compact({ temperature, topP, topK, reasoningEffort });
  }

  request(messages: readonly ModelMessage[]): ModelRequest {
    return { ...this.hiddenRequest([...this.system, ...messages]), toolUseEnabled: this.specs.length > 0 };
  }

  /** No tool may be called, but they are still declared: some providers refuse a history that names unknown ones. */
  hiddenRequest(messages: ModelMessage[]): ModelRequest {
    return { ...this.sampling, messages, tools: [...this.specs], toolUseEnabled: false };
  }
}

function countOf(name: string, value: number, least: number): number {
  if (value >= least && Math.floor(value) === value) return value;
  throw new RangeError(`"${name}" must be a whole number, ${least} or more.`);
}

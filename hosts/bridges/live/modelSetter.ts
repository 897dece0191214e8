import type { ModelChange, ReasoningEffort } from '../../../lib/agent.js';
import { quote } from '../../../lib/diagnostics.js';

export interface ModelOptions<Model> {
  /**
   * Gives the framework's own description of a model that a host has named, or `undefined` for one that it does not
   * know. Without it `setModel` changes only the reasoning effort.
   */
  readonly resolveModel?: (name: string, change: ModelChange) => Model | undefined | Promise<Model | undefined>;
}

/** pi and arcturn have the same words for how hard a model thinks. */
const levels = { none: 'off', low: 'low', medium: 'medium', high: 'high', 'extra-high': 'xhigh' } as const;
const efforts: readonly ReasoningEffort[] = ['none', 'low', 'medium', 'high', 'extra-high'];

export type ThinkingLevel = (typeof levels)[ReasoningEffort];

interface Target<Model> {
  current(): string | undefined;
  setModel(model: Model): void;
  readonly setThinking: ((level: ThinkingLevel) => void) | undefined;
}

/** Makes an `Agent`'s `setModel`. It checks the whole change first, so a refusal changes nothing. */
export function modelSetter<Model>(target: Target<Model>, { resolveModel }: ModelOptions<Model>) {
  async function modelFor(change: ModelChange): Promise<Model | undefined> {
    const { model: name = target.current(), providerContext } = change;
    if (name === undefined || (name === target.current() && !providerContext)) return undefined;
    if (!resolveModel) throw new Error('The model cannot be changed: the bridge was given no "resolveModel" option.');
    const model = await resolveModel(name, change);
    if (!model) throw new Error(`The model ${quote(name)} is not known.`);
    return model;
  }

  return async (change: ModelChange): Promise<void> => {
    const { reasoningEffort: effort } = change;
    if (effort && !(target.setThinking && efforts.includes(effort))) {
      throw new Error(`This agent has no ${quote(effort)} reasoning effort.`);
    }
    const model = await modelFor(change);
    if (model) target.setModel(model);
    if (effort) target.setThinking?.(levels[effort]);
  };
}

export function effortOf(level: string | undefined): ReasoningEffort | undefined {
  return efforts.find((effort) => levels[effort] === level);
}

import { Agent } from '@earendil-works/pi-agent-core';
import { createFauxCore } from '@earendil-works/pi-ai';

/**
 * The real pi Agent, over pi's own scripted provider. `replies` is a list, or one function that gives every reply.
 * A tool is `[name, execute, parameters?]`. The options are the Agent's, and `faux` holds the provider's.
 */
export function realPiAgent(replies, tools = [], { faux: provider = {}, ...options } = {}) {
  const faux = createFauxCore({
    provider: 'faux',
    models: [{ id: 'demo-1' }],
    tokenSize: { min: 4, max: 4 },
    ...provider,
  });
  if (Array.isArray(replies)) faux.setResponses(replies);
  const described = tools.map(([name, execute, parameters = { type: 'object' }]) => ({
    name,
    label: name,
    description: name,
    parameters,
    execute,
  }));
  return new Agent({
    streamFn(...request) {
      if (!Array.isArray(replies)) faux.setResponses([replies]);
      return faux.streamSimple(...request);
    },
    initialState: { model: faux.getModel(), tools: described },
    ...options,
  });
}

import { Agent } from '@earendil-works/pi-agent-core';
import { createFauxCore } from '@earendil-works/pi-ai';

/** The real pi Agent, over pi's own scripted provider. A tool is `[name, execute]`. */
export function realPiAgent(replies, tools = [], options = {}) {
  const faux = createFauxCore({ provider: 'faux', models: [{ id: 'demo-1' }], tokenSize: { min: 4, max: 4 } });
  faux.setResponses(replies);
  const described = tools.map(([name, execute]) => ({
    name,
    label: name,
    description: name,
    parameters: { type: 'object' },
    execute,
  }));
  return new Agent({
    streamFn: faux.streamSimple,
    initialState: { model: faux.getModel(), tools: described },
    ...options,
  });
}

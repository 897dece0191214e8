// A real pi Agent, with pi's scripted provider, under an arcturn-style host that denies one of its two calls.
import { Agent } from '@earendil-works/pi-agent-core';
import { createFauxCore, fauxAssistantMessage, fauxText, fauxToolCall } from '@earendil-works/pi-ai';
import { asArcturnAgent, fromPiAgent } from 'agent-rx/hosts';

const faux = createFauxCore({ provider: 'faux', models: [{ id: 'demo' }] });
const calls = ['notes.tmp', 'thesis.tex'].map((path) => fauxToolCall('remove', { path }));
faux.setResponses([
  fauxAssistantMessage(calls, { stopReason: 'toolUse' }),
  fauxAssistantMessage('I removed one file.'),
]);
const remove = {
  name: 'remove',
  label: 'Remove',
  description: 'Removes a file',
  parameters: { type: 'object', properties: { path: { type: 'string' } } },
  execute: async (_id, { path }) => ({ content: [fauxText(`Removed ${path}.`)] }),
};
const piAgent = new Agent({ streamFn: faux.streamSimple, initialState: { model: faux.getModel(), tools: [remove] } });

const host = asArcturnAgent(fromPiAgent(piAgent, { needsApproval: () => true }), {
  approve: ({ args }) =>
    args.path.endsWith('.tmp') ? { verdict: 'allow' } : { verdict: 'deny', reason: `Keep ${args.path}.` },
});
host.on('toolEnd', ({ result }) => console.log(result.isError ? 'denied:' : 'ran:', result.content[0].text));
host.on('runEnd', ({ reason }) => console.log('run:', reason));
await host.prompt('Tidy up');

// A ReAct session served on a bus, watched by one subscriber and driven by another as an Agent.
import { createBus } from 'agent-rx';
import { createReactSession, defineTool, fromBusAgent, scriptedModel, serveOnBus } from 'agent-rx/hosts';
import { summarize } from 'agent-rx/operators';
import { lastValueFrom } from 'rxjs';
import * as z from 'zod';

const book = defineTool({
  name: 'book',
  description: 'Books a train',
  parameters: z.object({ to: z.string() }),
  needsApproval: true,
  execute: ({ to }) => `Booked to ${to}.`,
});
const model = scriptedModel([{ calls: [{ name: 'book', args: { to: 'Bergen' } }] }, 'You leave at eight.']);

const bus = createBus();
const service = serveOnBus(createReactSession({ model, tools: [book] }), bus, { agentId: 'travel' });
bus.on('agent.tool.*').subscribe(({ subject, payload }) => console.log(subject, payload.toolName));
bus.handle('agent.toolApprove', () => ({ action: 'allow' }));

console.log(await lastValueFrom(fromBusAgent(bus, { agentId: 'travel' }).run('To Bergen, please').pipe(summarize())));
await service.close();

import { expectTypeOf, it } from 'vitest';
import * as z from 'zod';
import { type BusEvent, createBus } from '../../../lib/index.js';

const ids = { agentId: 'a', adapterId: 'test', adapterName: 'test', adapterSessionId: 's' };
const bus = createBus({
  namespaces: {
    app: { note: z.object({ text: z.string() }), sum: { request: z.array(z.number()), response: z.number() } },
  },
});

it('types events by subject and by wildcard', () => {
  bus.on('agent.message_delta').subscribe(({ payload }) => expectTypeOf(payload.text).toBeString());
  bus.on('app.*').subscribe(({ payload }) => expectTypeOf(payload).toEqualTypeOf<{ text: string }>());
  bus.on('*').subscribe((event) => {
    if (event.subject === 'agent.usage') expectTypeOf(event.payload.inputTokens).toBeNumber();
  });
  expectTypeOf<BusEvent<'agent.turn.*'>['subject']>().toEqualTypeOf<'agent.turn.started' | 'agent.turn.completed'>();
  // @ts-expect-error: the text is missing.
  bus.emit('agent.message_delta', ids);
  // @ts-expect-error: no such field.
  bus.on('agent.idle', { filter: { agent: 'a' } });
  // @ts-expect-error: a request is not an event.
  bus.on('agent.toolApprove');
});

it('types requests and their answers', () => {
  expectTypeOf(bus.request('app.sum', [1])).resolves.toBeNumber();
  expectTypeOf(bus.request('agent.interrupt', { agentId: 'a' })).resolves.toHaveProperty('success');
  bus.handle('agent.toolApprove', ({ payload }) => (payload.toolName ? { action: 'allow' } : undefined));
  bus.handle('agent.toolApprove', async () => ({ action: 'allow' }));
  // @ts-expect-error: a denial needs a message.
  bus.handle('agent.toolApprove', () => ({ action: 'deny' }));
  // @ts-expect-error: an event is not a request.
  bus.request('agent.idle', ids);
});

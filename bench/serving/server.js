import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { agUiHandler, aiSdkHandler, createThreads } from 'agent-rx/http';
import { concat, interval, map, of, range, take } from 'rxjs';

const [kind] = process.argv.slice(2);
const run = 'run';
const stamps = (count) =>
  interval(100).pipe(
    take(count),
    map(() => `@${Number(process.hrtime.bigint()) / 1e6}@`),
  );

function agent({ threadId }) {
  const texts =
    threadId === 'flood' ? range(100_000).pipe(map(() => 'word ')) : stamps(threadId === 'warm-up' ? 2 : 80);
  const deltas = texts.pipe(map((text) => ({ type: 'text.delta', run, id: 'text', text })));
  return {
    run: () => concat(of({ type: 'run.start', run }), deltas, of({ type: 'run.end', run, outcome: 'completed' })),
  };
}

function bare(_, response) {
  response.flushHeaders();
  stamps(80).subscribe({
    next: (delta) =>
      response.write(`data: ${JSON.stringify({ type: 'TEXT_MESSAGE_CONTENT', messageId: 'text', delta })}\n\n`),
    complete: () => response.end(),
  });
}

const listener =
  kind === 'bare'
    ? bare
    : getRequestListener({ agUiHandler, aiSdkHandler }[kind](createThreads({ agent }), { identify: () => 'bench' }));
const server = createServer(listener).listen(0, '127.0.0.1', () => process.send(server.address().port));

process.on('disconnect', () => process.exit());
process.on('message', () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  process.send(heapUsed + external);
});

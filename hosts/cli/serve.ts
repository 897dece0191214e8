import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Agent } from '../../lib/agent.js';
import { fromAsyncIterable } from '../../lib/layers/fromAsyncIterable.js';
import { messageOf } from '../../lib/messageOf.js';
import { agUiHandler, aiSdkHandler, createThreads } from '../http/index.js';
import { Input } from './input.js';
import { localOnly } from './localOnly.js';
import { type Cue, cueing, Pacer } from './playback.js';
import type { ReplayOptions } from './replay.js';
import { decoderFor } from './source.js';
import { count, oneLine } from './terminal.js';

const handlers = new Map([
  ['ag-ui', agUiHandler],
  ['ai-sdk', aiSdkHandler],
]);

/** Serves until the process is ended. */
export async function serve(
  file: string | undefined,
  options: ReplayOptions & { readonly port: number },
): Promise<number> {
  const handlerFor = handlers.get(options.to.id);
  if (!handlerFor) throw new Error('--serve needs --to ag-ui or --to ai-sdk.');
  const input = new Input(file, options);
  const runs = await runsIn(input, options);
  if (runs.length === 0) throw new Error(`${input.name} holds no run.`);
  const threads = createThreads({ agent: () => playing(runs), exposeErrors: true });
  const server = createServer(getRequestListener(localOnly(handlerFor(threads, { identify: () => 'developer' }))));
  await once(server.listen(options.port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new Error(`cannot serve: ${messageOf(error)}. Choose another --port.`);
  });
  const address = server.address();
  const port = typeof address === 'object' ? address?.port : options.port;
  console.error(
    `Serving ${count(runs.length, 'run')} of ${oneLine(input.name)} as ${options.to.id} at http://127.0.0.1:${port}/`,
  );
  return 0;
}

/** The cues of each top-level run, with those of its sub-agents. */
async function runsIn(input: Input, { speed }: ReplayOptions): Promise<Cue[][]> {
  const runs: Cue[][] = [];
  const open = new Map<string | undefined, Cue[]>();
  function file(cue: Cue): void {
    const { event } = cue;
    if (event.type !== 'run.start') return void open.get(event.run)?.push(cue);
    const cues = open.get(event.parent?.run) ?? [];
    if (cues.length === 0) runs.push(cues);
    cues.push(event.parent ? cue : { event, waitMs: 0 });
    open.set(event.run, cues);
  }
  await input.read((source) => decoderFor(source, input.settings(), cueing(speed, file)));
  return runs;
}

/** Answers each prompt with the next run, and begins again after the last. */
function playing(runs: readonly Cue[][]): Agent {
  let played = 0;
  async function* play() {
    const pacer = new Pacer();
    for (const cue of runs[played++ % runs.length] ?? []) {
      await pacer.wait(cue);
      yield cue.event;
    }
  }
  return { run: () => fromAsyncIterable(play) };
}

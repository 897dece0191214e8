// Real recordings, from the folder that AGENT_RX_CORPUS names: each dialect's completed ones in a loop, as bytes.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ControlRecord, readEvents, translateStream } from 'agent-rx';
import { agUi, dialects } from 'agent-rx/dialects';
import { translate } from 'agent-rx/operators';
import { bufferCount, lastValueFrom, toArray } from 'rxjs';
import { cellOf, costsOf, sizes } from './growth.js';
import { machine, picked, table } from './measure.js';
import { contenders } from './peers/contenders.js';
import { fetchOf } from './peers/streams.js';

const root = process.env.AGENT_RX_CORPUS;

/** Each recording as SSE, an event to a string. */
function recordingsIn(folder) {
  const outcomeOf = (file) => JSON.parse(readFileSync(join(folder, file.replace(/\w+$/, 'expect.json')))).outcome;
  return readdirSync(folder)
    .filter((file) => /\.(jsonl|sse)$/.test(file) && outcomeOf(file) === 'completed')
    .map((file) => {
      const frames = [];
      readEvents(readFileSync(join(folder, file))).subscribe((record) => {
        frames.push(`data: ${record instanceof ControlRecord ? '[DONE]' : JSON.stringify(record)}\n\n`);
      });
      return frames;
    });
}

function looped(recordings, count) {
  const frames = [];
  for (let turn = 0; frames.length < count; turn++) frames.push(...recordings[turn % recordings.length]);
  return frames;
}

const translating = (dialect, fetch) => async () => {
  let bytes = 0;
  for await (const chunk of (await fetch()).body.pipeThrough(translateStream(dialect, agUi))) bytes += chunk.length;
  if (bytes === 0) throw new Error(`Nothing came of ${dialect.id}.`);
};

/** Parses what comes in, and serialises what the translation gives, with nothing in between. */
async function floorOf(dialect, fetch) {
  const written = await lastValueFrom(
    readEvents(await fetch()).pipe(translate(dialect, agUi), bufferCount(256), toArray()),
  );
  const parse = contenders.fold.floor(fetch, 'any');
  const encoder = new TextEncoder();
  return async () => {
    await parse();
    for (const batch of written) encoder.encode(batch.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  };
}

const rows = [];
for (const dialect of Object.values(dialects)) {
  if (!root || !picked(dialect.id) || !existsSync(join(root, dialect.id))) continue;
  const recordings = recordingsIn(join(root, dialect.id));
  const inputs = sizes.map((size) => looped(recordings, size)).map((frames) => [fetchOf(frames), frames.length]);
  const [largest, events] = inputs.at(-1);
  const [floor, ...costs] = await costsOf([
    [await floorOf(dialect, largest), events],
    ...inputs.map(([fetch, count]) => [translating(dialect, fetch), count]),
  ]);
  rows.push([dialect.id, cellOf(costs), `${Math.round((100 * floor) / costs.at(-1))}%`]);
}

console.log(root ? `To AG-UI, through translateStream. ${machine()}.\n` : 'AGENT_RX_CORPUS is not set.\n');
console.log(table(['From', 'Microseconds for each of 100,000 events (growth)', "Of the floor's speed"], rows));

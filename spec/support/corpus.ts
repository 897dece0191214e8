import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { dialects } from '../../lib/dialects/index.js';
import { readEvents } from '../../lib/index.js';
import { collect } from './run.js';

const root = process.env.AGENT_RX_CORPUS;

/** A folder for each dialect id, where `X.expect.json` holds the summary of `X.jsonl` or `X.sse`. */
function recordings() {
  return Object.keys(dialects)
    .filter((id) => existsSync(join(root, id)))
    .flatMap((id) => readdirSync(join(root, id)).map((file) => ({ id, file })))
    .filter(({ file }) => /\.(jsonl|sse)$/.test(file))
    .map(({ id, file }) => {
      const events = collect(readEvents(readFileSync(join(root, id, file))));
      const { oracle, ...expected } = JSON.parse(
        readFileSync(join(root, id, file.replace(/\w+$/, 'expect.json')), 'utf8'),
      );
      return { name: `${id}/${file}`, dialect: dialects[id], events, expected };
    });
}

/** A suite for each recording, when `AGENT_RX_CORPUS` names a folder of them. */
export const describeEachRecording = (suite) =>
  describe.skipIf(!root).each(root ? recordings() : [{ name: 'corpus' }])('$name', suite);

import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { capabilities } from '../../lib/codec/encode/capabilities.js';
import { expectWellFormed } from '../support/conformance.js';
import { decoded, encoded, violations, writable } from '../support/run.js';
import { probes } from './probes.js';

const names = Object.keys(capabilities);

function survives(capability, dialect) {
  // Its `usage` ends a model call. Our decoder takes that for the end of a run, but nothing in the stream says so.
  if (capability === 'run-boundaries' && dialect.id === 'inbrowser-model') return false;
  const [events, survived] = probes[capability];
  return survived(decoded(dialect, encoded(dialect, events)));
}

it.each(names)('the probe for %s is well-formed, and passes where nothing is lost', (capability) => {
  const [events, survived] = probes[capability];
  expectWellFormed(events);
  expect(survived(events)).toBe(true);
});

describe.each(writable)('$id', (dialect) => {
  it.each(names)('keeps %s if it declares so, and reports the loss if not', (capability) => {
    const declared = dialect.capabilities.includes(capability);
    const output = encoded(dialect, probes[capability][0]);
    expect(violations(dialect, output)).toEqual([]);
    expect(survives(capability, dialect)).toBe(declared);
    // A detail goes unmentioned when the whole of its event is lost.
    if (declared) expect(output.codes).not.toContain(capability);
    else expect(output.codes).not.toEqual([]);
  });
});

it('has the measured table in the manual; `npx vitest run fidelity -u` writes it', async () => {
  const row = (cells) => `| ${cells.join(' | ')} |\n`;
  const table = [
    ['Code', 'What it holds', ...writable.map(({ id }) => id)],
    ['---', '---', ...writable.map(() => ':-:')],
    ...names.map((name) => [
      `\`${name}\``,
      capabilities[name],
      ...writable.map((dialect) => (survives(name, dialect) ? '✓' : '·')),
    ]),
  ];
  const page = new URL('../../docs/dialects.md', import.meta.url).pathname;
  const written = readFileSync(page, 'utf8').replace(/^\| Code .*\n(\|.*\n)*/m, table.map(row).join(''));
  expect(written).toContain(row(table[0]));
  await expect(written).toMatchFileSnapshot(page);
});

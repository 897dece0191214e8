import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { acp, agUi, aiSdk } from '../../lib/dialects/index.js';
import { conversation, seeded } from '../support/arbitraries.js';
import { acpClient, agUiClient, aiSdkClient } from '../support/clients.js';
import { describeEachRecording } from '../support/corpus.js';
import { decoded, encoded } from '../support/run.js';

const judges = [
  { dialect: agUi, client: agUiClient },
  { dialect: aiSdk, client: aiSdkClient },
  { dialect: acp, client: acpClient },
].map((judge) => ({ ...judge, id: judge.dialect.id }));

/** The parts and calls of the top-level runs, one run after another, each placed where its client first hears of it. */
function blocksOf(events, { id: target }) {
  const runs = new Map();
  for (const event of events) {
    const { type, run: id } = event;
    if (type === 'run.start' && !event.parent) runs.set(id, { blocks: new Map(), step: [] });
    const run = runs.get(id);
    const [family] = type.split('.');
    const key = `${family} ${event.id}`;
    const shows = type.endsWith(target === 'acp' ? '.delta' : '.start') ? /^(text|reasoning)$/.test(family) : false;
    if (run && (shows || type === 'tool.input.start' || type === 'tool.call') && !run.blocks.has(key)) {
      run.blocks.set(key, family === 'tool' ? { kind: 'call', name: event.name } : { kind: family, text: '' });
      run.step.push(key);
    }
    const block = run?.blocks.get(key);
    if (block && family !== 'tool' && type.endsWith('.delta')) block.text += event.text;
    if (block && type === 'tool.call' && event.malformed === undefined) block.args = event.args;
    // ACP has one input for a call, and shows the arguments that it ran with.
    if (block && type === 'tool.start' && event.args !== undefined && target === 'acp') block.args = event.args;
    if (run && type === 'step.end') {
      // The AI SDK's client can withdraw an attempt that failed.
      for (const withdrawn of run.step.splice(0))
        if (event.abandoned && target === 'ai-sdk') run.blocks.delete(withdrawn);
    }
  }
  return [...runs.values()].flatMap(({ blocks }) => [...blocks.values()]);
}

/** Where one part ends and the next of its kind begins is the protocol's choice. */
function joined(blocks) {
  const merged = [];
  for (const block of blocks.filter(({ text }) => text !== '')) {
    const last = merged.at(-1);
    if (block.text && last?.kind === block.kind) last.text += block.text;
    else merged.push({ ...block });
  }
  return merged;
}

async function expectClientHolds(events, { dialect, client }) {
  const { blocks, errors } = await client(dialect, [...encoded(dialect, events)]);
  const expected = joined(blocksOf(events, dialect));
  const built = joined(blocks).map(({ input, args, ...block }, position) => {
    const isKnown = expected[position]?.args !== undefined;
    return isKnown ? { ...block, args: input === undefined ? args : JSON.parse(input) } : block;
  });
  expect(built).toEqual(expected);
  const topLevel = new Set(events.filter(({ type, parent }) => type === 'run.start' && !parent).map(({ run }) => run));
  const fails = ({ type, run, outcome }) => type === 'run.end' && topLevel.has(run) && /error|truncated/.test(outcome);
  expect(errors).toHaveLength(events.filter(fails).length);
}

// The AI SDK's client refuses any JSON with this key in it, whoever wrote it.
const withoutProto = (events) => JSON.parse(JSON.stringify(events).replaceAll('"__proto__":', '"proto":'));

describe.each(judges)("$id's own client", (judge) => {
  it('builds the text, reasoning and calls of generated runs, in order, with no complaint', () =>
    fc.assert(
      fc.asyncProperty(conversation, (events) =>
        expectClientHolds(judge.dialect === aiSdk ? withoutProto(events) : events, judge),
      ),
      seeded(150),
    ));
});

describeEachRecording(({ dialect, events }) => {
  it.each(judges)("is built by $id's own client", (judge) => expectClientHolds(decoded(dialect, events), judge));
});

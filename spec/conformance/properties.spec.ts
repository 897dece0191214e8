import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { conversation, damage, seeded, singleRun } from '../support/arbitraries.js';
import { expectFaithful, expectWellFormed } from '../support/conformance.js';
import {
  decoded,
  encoded,
  ofType,
  summaryOf,
  summaryOfRuns,
  translated,
  violations,
  writable,
} from '../support/run.js';

/**
 * For each dialect, whether a stream that stops after `read` has shown an ending. Where it has not, reading it as a
 * success is a fault. The dialects without an end marker cannot tell a last reply from one that more would follow.
 */
const showsEnding = {
  'inbrowser-model': (read) => read.at(-1).kind === 'usage',
  'inbrowser-session': (read) => read.at(-1).kind === 'completed',
  'inbrowser-strategy': (read) => {
    const kinds = read.map(({ kind }) => kind).filter((kind) => kind !== 'custom');
    const step = kinds.slice(kinds.lastIndexOf('turn_complete', -2) + 1);
    return kinds.at(-1) === 'turn_complete' && !step.includes('tool_call');
  },
  pi: (read) =>
    read.findLast(({ type }) => type.startsWith('agent_'))?.type !== 'agent_start' && !read.at(-1).willRetry,
  'pi-five': (read) => {
    const last = read.findLast(({ message }) => message && message.role !== 'toolResult');
    const { role, content, stopReason } = last.message;
    const isFinal = stopReason === 'length' || !content.some(({ type }) => type === 'toolCall');
    return last.type === 'message_end' && role === 'assistant'
      ? isFinal
      : read.at(-1).type === 'message_start' && role !== 'assistant';
  },
  arcturn: (read) => read.at(-1).type === 'runEnd',
  makaio: (read) => read.some(({ subject }) => subject === 'agent.turn.completed'),
};
showsEnding['pi-json'] = showsEnding.pi;

it('generates well-formed runs', () => {
  fc.assert(fc.property(conversation, expectWellFormed), seeded(100));
});

describe.each(writable)('$id', (source) => {
  it('writes any runs validly, with their content exactly once', () => {
    fc.assert(
      fc.property(conversation, (runs) => void expectFaithful(runs, source)),
      seeded(150),
    );
  });

  it('closes run events that were dropped, repeated or swapped', () => {
    fc.assert(
      fc.property(conversation, damage, (runs, edit) => {
        expect(violations(source, encoded(source, edit(runs)))).toEqual([]);
      }),
      seeded(100),
    );
  });

  it('loses nothing on a trip into itself', () => {
    fc.assert(
      fc.property(singleRun, (run) => {
        const stream = encoded(source, run);
        const again = translated(source, source, stream);
        expect(again.diagnostics.filter(({ kind }) => kind === 'loss')).toEqual([]);
        expect(summaryOf(source, again)).toEqual(summaryOf(source, stream));
      }),
      seeded(100),
    );
  });

  describe.each(writable)('into $id', (target) => {
    it('gives valid output, with content exactly once', () => {
      fc.assert(
        fc.property(conversation, (runs) => {
          const stream = encoded(source, runs);
          const output = expectFaithful(decoded(source, stream), target);
          expect(translated(source, target, stream)).toEqual(output);
        }),
        seeded(25),
      );
    });

    it('never shows a cut as a success, wherever it falls', () => {
      fc.assert(
        fc.property(singleRun, (run) => {
          const stream = encoded(source, run);
          for (let length = 1; length < stream.length; length++) {
            const read = stream.slice(0, length);
            const output = translated(source, target, read);
            expect(violations(target, output)).toEqual([]);
            if (!showsEnding[source.id](read)) expect(summaryOf(target, output).outcome).not.toBe('completed');
          }
        }),
        seeded(4),
      );
    });

    it('stays valid and keeps the text when source events are dropped, repeated or swapped', () => {
      fc.assert(
        fc.property(conversation, damage, (generated, edit) => {
          const runs = decoded(source, edit(encoded(source, generated)));
          const output = encoded(target, runs);
          expectWellFormed(runs);
          expect(violations(target, output)).toEqual([]);
          const sorted = ({ text }) => text.split('').sort().join('');
          expect(sorted(summaryOf(target, output))).toBe(sorted(summaryOfRuns(runs)));
          const fails = ofType(runs, 'run.end').some(({ outcome }) => outcome !== 'completed');
          if (!fails && ofType(runs, 'run.end').length > 0) expect(summaryOf(target, output).outcome).toBe('completed');
        }),
        seeded(25),
      );
    });
  });
});

import { from, throwError } from 'rxjs';
import { expect, it } from 'vitest';
import { say, script } from '../../hosts/testing/index.js';
import { record } from '../../operators/index.js';
import { itHasManners, itIsPictured } from '../support/operators.js';
import { settle } from '../support/run.js';

itIsPictured('record(write)', 'passes events on, and writes each with its time', ({ play, expectRun, flush }) => {
  const lines = [];
  expectRun(play('-"a"--"b"-|').pipe(record((line) => lines.push(JSON.parse(line))))).toBe('-"a"--"b"-|');
  flush();
  expect(lines[0]).toEqual({ format: 'agent-rx-recording', version: 1 });
  expect(lines.flatMap(({ t, event }) => (event?.type === 'text.delta' ? t : []))).toEqual([1, 4]);
  expect(lines.at(-1)).toEqual({ t: 6, complete: true });
});

it('writes an error without its stack', () => {
  const lines = [];
  settle(
    throwError(() => Object.assign(new RangeError('Lost'), { code: 'E1' })).pipe(record((line) => lines.push(line))),
  );
  expect(JSON.parse(lines.at(-1)).error).toEqual({ name: 'RangeError', message: 'Lost', code: 'E1' });
});

it('fails the stream when the recording cannot be written', () => {
  const full = (line) => {
    if (line.includes('text.delta')) throw new Error('Disk full');
  };
  expect(settle(from(script(say('a'))).pipe(record(full))).error.message).toBe('Disk full');
});

itHasManners(() => record(() => {}));

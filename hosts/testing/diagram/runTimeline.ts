import { Decoding } from '../../../lib/codec/decode/decoding.js';
import type { Dialect } from '../../../lib/codec/dialect.js';
import { assertValidSoFar } from '../checks/valid.js';
import { type Marble, valuesOf } from './timeline.js';

/** The run events that a recorded stream stands for, each at its frame. Fails unless the stream is valid. */
export function runTimeline(marbles: readonly Marble[], dialect: Dialect | undefined): readonly Marble[] {
  const last = marbles.at(-1)?.notification.kind;
  assertValidSoFar(valuesOf(marbles), dialect, last === 'C' || (last === 'E' && !dialect));
  if (!dialect) return marbles;

  const decoded: Marble[] = [];
  let frame = 0;
  const decoding = new Decoding(dialect, {}, (value) => {
    // A dialect's own headers, and the blank prompt that it may require, are no part of what the run says.
    const isCeremony = value.type === 'native' || (value.type === 'input' && value.content.length === 0);
    if (!isCeremony) decoded.push({ frame, notification: { kind: 'N', value } });
  });
  for (const marble of marbles) {
    const { notification } = marble;
    frame = marble.frame;
    if (notification.kind === 'N') decoding.push(notification.value);
    else if (notification.kind === 'C') decoding.complete();
    else decoding.fail(notification.error);
    if (notification.kind !== 'N') decoded.push(marble);
  }
  return decoded;
}

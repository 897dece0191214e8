const replacements = [null, undefined, '', 'other', '__proto__', 0, -1, 1.5, 1e21, true, [], [null], {}, { type: 'x' }];

/** A seeded source of whole numbers below a bound. */
export function dice(seed) {
  let state = seed >>> 0;
  return (bound) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

const slotsOf = (value) =>
  typeof value === 'object' && value ? Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]) : [];

/** A copy with one field, at any depth, dropped, nulled or given another value. */
export function withBadField(value, roll) {
  const copy = JSON.parse(JSON.stringify(value));
  const slots = slotsOf(copy);
  const [owner = {}, key] = slots[roll(slots.length)] ?? [];
  owner[key] = replacements[roll(replacements.length)];
  return JSON.parse(JSON.stringify(copy));
}

/** A copy with a few events changed, repeated, swapped, dropped or cut off. */
export function withBadEvents(events, roll) {
  let stream = [...events];
  for (let left = 1 + roll(3); left > 0 && stream.length > 0; left--) {
    const [one, other] = [roll(stream.length), roll(stream.length)];
    const change = () => stream.with(one, withBadField(stream[one], roll));
    stream = [
      change,
      change,
      change,
      () => stream.toSpliced(other, 0, stream[one]),
      () => stream.with(one, stream[other]).with(other, stream[one]),
      () => stream.toSpliced(one, 1),
      () => stream.slice(0, one),
    ][roll(7)]();
  }
  return stream;
}

export function withBadBytes(text, roll) {
  const bytes = Buffer.from(text);
  for (let left = 1 + roll(3); left > 0; left--) bytes[roll(bytes.length)] ^= 1 << roll(8);
  return roll(4) === 0 ? bytes.subarray(0, roll(bytes.length)) : bytes;
}

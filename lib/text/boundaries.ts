// Where streamed text can be cut without breaking a character, an escape or a word that we are looking for.

/** `position`, or one less when the unit before it is the first half of a surrogate pair. */
export function beforeHalfPair(text: string, position = text.length): number {
  return (text.charCodeAt(position - 1) & 0xfc00) === 0xd800 ? position - 1 : position;
}

/** Where the JSON escape that the text ends in the middle of begins; its length, if there is none. */
export function beforeHalfEscape(text: string): number {
  let last = text.length - 1;
  const earliest = Math.max(0, text.length - '\\u123'.length);
  while (last >= earliest && text[last] !== '\\') last--;
  if (last < earliest || !/^(?:u[\da-fA-F]{0,3})?$/.test(text.slice(last + 1))) return text.length;
  let first = last;
  while (text[first - 1] === '\\') first--;
  return (last - first) % 2 === 0 ? last : text.length;
}

/** Where the longest ending of `text` that could still grow into `word` begins; its length, if there is none. */
export function beforeHalfWord(text: string, word: string): number {
  const initial = word.charAt(0);
  let start = text.indexOf(initial, text.length - word.length + 1);
  while (start >= 0 && !word.startsWith(text.slice(start))) start = text.indexOf(initial, start + 1);
  return start < 0 ? text.length : start;
}

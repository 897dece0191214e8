import { beforeHalfPair, beforeHalfWord } from '../text/boundaries.js';

/** A value to hide: itself, or a pattern with the length of its longest match, which bounds what is held back. */
export type Secret = string | { readonly pattern: RegExp; readonly maxLength: number };

export type Range = readonly [start: number, end: number];

/** Looks for one secret in text that may not be whole yet. */
export interface Finder {
  /** How much text before a match can decide whether it is one. */
  readonly context: number;
  /** Whether a match can begin inside another. Those of a pattern follow one another. */
  readonly overlaps: boolean;
  /** Adds each match that starts at `from` or later. */
  find(text: string, from: number, found: Range[]): void;
  /** The first position at which more text could still begin or change a match. */
  undecided(text: string): number;
}

export function findersFor(secrets: readonly Secret[]): Finder[] {
  if (!Array.isArray(secrets)) throw new TypeError('redact takes an array of secrets.');
  return secrets.flatMap((secret: Secret, position) => {
    // Text often holds JSON, where a secret with a quote or a newline in it looks different.
    if (typeof secret === 'string' && secret !== '') {
      return [...new Set([secret, JSON.stringify(secret).slice(1, -1)])].map(wordFinder);
    }
    if (
      typeof secret === 'object' &&
      secret?.pattern instanceof RegExp &&
      Number.isInteger(secret.maxLength) &&
      secret.maxLength > 0
    ) {
      return patternFinder(secret.pattern, secret.maxLength);
    }
    // An unset environment variable is the usual cause, and must not pass for a secret that is hidden.
    throw new TypeError(`redact: secret ${position} must be a string that is not empty, or {pattern, maxLength}.`);
  });
}

function wordFinder(word: string): Finder {
  return {
    context: 0,
    overlaps: true,
    find(text, from, found) {
      for (let at = text.indexOf(word, from); at >= 0; at = text.indexOf(word, at + 1))
        found.push([at, at + word.length]);
    },
    undecided: (text) => beforeHalfWord(text, word),
  };
}

function patternFinder(pattern: RegExp, maxLength: number): Finder {
  const search = new RegExp(pattern.source, `${pattern.flags.replace(/[gy]/g, '')}g`);
  const opening = openingOf(pattern);
  // A lookaround is no part of the match, so `maxLength` does not count it. Its literal text is in the source.
  const around = maxLength + pattern.source.length;
  const reach = /\(\?[=!]/.test(pattern.source) ? maxLength + around : maxLength;
  return {
    context: /\(\?<[=!]/.test(pattern.source) ? around : 1,
    overlaps: false,
    find(text, from, found) {
      search.lastIndex = from;
      for (let match = search.exec(text); match; match = search.exec(text)) {
        if (match[0] !== '') found.push([match.index, search.lastIndex]);
        else search.lastIndex += (text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1;
      }
    },
    undecided(text) {
      const recent = Math.max(0, text.length - reach);
      if (opening === '') return beforeHalfPair(text, recent);
      const begun = text.indexOf(opening, recent);
      return begun < 0 ? beforeHalfWord(text, opening) : begun;
    },
  };
}

/** The literal text that every match begins with, such as `sk-`. Text without it need not wait. */
function openingOf({ source, ignoreCase }: RegExp): string {
  if (ignoreCase || source.includes('|')) return '';
  const literal = /^(?:\\b)?((?:(?:[\w =:@-]|\\[./-])(?![?*{]))*)/.exec(source)?.[1] ?? '';
  return literal.replaceAll('\\', '');
}

import type { Usage } from '../../lib/events/schema.js';
import { beforeHalfPair } from '../../lib/text/boundaries.js';

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, beforeHalfPair(text, length))}…` : text;
}

export function grouped(amount: number): string {
  return amount.toLocaleString('en');
}

export function describeUsage({ input, output, costUsd }: Usage): string {
  const tokens = `${grouped(input)} tokens in, ${grouped(output)} out`;
  return costUsd ? `${tokens}, $${costUsd.toFixed(4)}` : tokens;
}

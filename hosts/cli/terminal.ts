import { messageOf } from '../../lib/messageOf.js';

const controls = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a stream, with whatever could drive a terminal written as an escape. Valid JSON stays valid. */
export function printable(text: string): string {
  return text.replace(controls, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function oneLine(text: string): string {
  return printable(text.trim().replace(/\s*\n\s*/g, ' '));
}

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** The cause in a system error's message, without its code and the call that met it. */
export function causeOf(error: unknown): string {
  return messageOf(error).replace(/^[A-Z]+: (.*?), \w+( '.*')?$/s, '$1');
}

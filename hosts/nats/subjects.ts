export interface NatsOptions {
  /** The first tokens of every subject. The default is `'agent-rx'`. */
  readonly prefix?: string;
}

export function prefixOf({ prefix = 'agent-rx' }: NatsOptions): string {
  if (/^[\w-]+(\.[\w-]+)*$/.test(prefix)) return prefix;
  throw new TypeError('A NATS prefix is letters, digits, "_" and "-", in tokens with dots between them.');
}

/** Any text as one token of a subject, with no dot, wildcard or space. Two texts may share one, so it only routes. */
export function tokenOf(text: string): string {
  return text.slice(0, 64).replace(/[^\w-]/g, '_') || '_';
}

/** Any text as a token that no other text has, and that does not show what it stands for. */
export async function digestOf(text: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(JSON.stringify(text)));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

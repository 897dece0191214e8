import type { Content, Extra, RunEvent } from '../events/schema.js';
import { isJsonObject, type Json } from '../json.js';
import { JsonTextScanner } from './jsonTextScanner.js';
import { Scanner } from './scanner.js';
import type { Finder } from './secrets.js';

type FieldOf<Event> = Event extends unknown ? keyof Event : never;

/** What each field of a run event holds. Ids and fixed words are `structure`, and must stay as they are. */
const fields = {
  type: 'structure',
  run: 'structure',
  id: 'structure',
  sourceId: 'structure',
  call: 'structure',
  parent: 'structure',
  takes: 'structure',
  continues: 'structure',
  resumes: 'structure',
  pending: 'structure',
  dialect: 'structure',
  at: 'structure',
  role: 'structure',
  of: 'structure',
  outcome: 'structure',
  stop: 'structure',
  status: 'structure',
  verdict: 'structure',
  level: 'structure',
  usage: 'structure',
  cut: 'structure',
  abandoned: 'structure',
  redacted: 'structure',
  server: 'structure',
  implied: 'structure',
  replace: 'structure',
  signature: 'structure',
  text: 'words',
  name: 'words',
  title: 'words',
  task: 'words',
  description: 'words',
  reason: 'words',
  malformed: 'words',
  session: 'words',
  agent: 'words',
  model: 'words',
  provider: 'words',
  rawStop: 'words',
  mimeType: 'words',
  url: 'words',
  error: 'words',
  args: 'payload',
  data: 'payload',
  details: 'payload',
  value: 'payload',
  event: 'payload',
  items: 'items',
  content: 'content',
  extra: 'extra',
} as const satisfies Record<FieldOf<RunEvent>, string>;

/** Replaces the secrets in values that are whole. What has none in it keeps its identity. */
export class Scrubber {
  private readonly finders: readonly Finder[];
  private readonly replacement: string;

  constructor(finders: readonly Finder[], replacement = '[REDACTED]') {
    this.finders = finders;
    this.replacement = replacement;
  }

  scanner(): Scanner {
    return new Scanner(this.finders, this.replacement);
  }

  jsonScanner(): JsonTextScanner {
    return new JsonTextScanner(this.finders, this.replacement);
  }

  text(text: string): string {
    // A short secret turns up in any long run of base64 by chance, and replacing it would only ruin the file.
    return /^data:[\w/+.-]+;base64,[\w+/=]*$/.test(text) ? text : this.scanner().flush(text);
  }

  event<Event extends RunEvent>(event: Event): Event {
    // Each row gives back a value of the type that it was given, which a table keyed at run time cannot say.
    const rows: Record<string, (value: never) => unknown> = this.rows;
    const kinds: Record<string, string | undefined> = fields;
    return mapFields(event, (value, key) => rows[kinds[key] ?? 'words']?.(value as never));
  }

  private readonly rows = {
    structure: (value: Json) => value,
    words: (value: Json) => this.json(value, false),
    payload: (value: Json) => this.json(value, true),
    items: (items: { text: string }[]) => mapItems(items, (item) => this.only(item, 'text')),
    content: (blocks: Content[]) =>
      mapItems(blocks, (block) =>
        block.type === 'image' ? block : this.only(block, block.type === 'text' ? 'text' : 'block'),
      ),
    extra: (extra: Extra) => this.only(this.only(extra, 'fields'), 'form'),
  };

  private only<Value extends object>(value: Value, field: string): Value {
    return mapFields(value, (member, key) => (key === field ? this.json(member as Json, false, true) : member));
  }

  /** In a payload, whose shape is nobody's schema, a number that shows a secret becomes text. */
  private json(value: Json, isPayload: boolean, withKeys = isPayload): Json {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number' && isPayload) {
      const shown = this.text(String(value));
      return shown === String(value) ? value : shown;
    }
    const inner = (member: unknown) => this.json(member as Json, isPayload, withKeys);
    if (Array.isArray(value)) return mapItems<Json>(value, inner);
    return isJsonObject(value) ? mapFields(value, inner, withKeys ? (key) => this.text(key) : undefined) : value;
  }
}

function mapItems<Item>(items: Item[], change: (item: Item) => Item): Item[] {
  const changed = items.map((item) => change(item));
  return changed.every((item, position) => item === items[position]) ? items : changed;
}

function mapFields<Value extends object>(
  value: Value,
  change: (member: unknown, key: string) => unknown,
  rename = (key: string) => key,
): Value {
  let same = true;
  const entries = Object.entries(value).map(([key, member]) => {
    const entry = [rename(key), member === undefined ? member : change(member, key)] as const;
    same &&= entry[0] === key && entry[1] === member;
    return entry;
  });
  return same ? value : (Object.fromEntries(entries) as Value);
}

import { textOf } from '../../../lib/codec/content.js';
import type { Dialect } from '../../../lib/codec/dialect.js';
import { Variants } from '../../../lib/codec/variants.js';
import type { RunEvent } from '../../../lib/events/schema.js';
import { isJsonObject } from '../../../lib/json.js';
import { ControlRecord } from '../../../lib/wire/control.js';
import type { Row } from '../../viewer/data.js';
import { describeUsage, shorten } from '../../viewer/words.js';

/** Makes the rows of one stream. Without a dialect, it is a recording. */
export function rowMaker(dialect: Dialect | undefined): (record: unknown) => Row {
  const variants = dialect && Variants.of(dialect.schema, dialect.body);
  const unwrap = dialect?.unwrap?.() ?? ((record: unknown) => record);

  function typeOf(record: unknown): unknown {
    const event = unwrap(record);
    if (!isJsonObject(event)) return undefined;
    const name = variants?.find(event)?.name;
    if (name && !name.endsWith('*')) return name;
    if (variants) return event[variants.tag ?? 'type'] ?? event.method;
    return isJsonObject(event.event) ? event.event.type : Object.keys(event).find((key) => key !== 't');
  }

  return (record) => {
    if (record instanceof ControlRecord)
      return { type: `(${record.control.kind})`, json: JSON.stringify(record.control) };
    const type = typeOf(record);
    return { type: typeof type === 'string' ? shorten(type, 60) : '(unknown)', json: JSON.stringify(record) };
  };
}

/** What a reader most wants to know of an event, if it says anything. */
export function gistOf(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'text.delta':
    case 'reasoning.delta':
    case 'tool.input.delta':
    case 'tool.progress':
    case 'notice':
      return event.text && JSON.stringify(event.text);
    case 'input':
      return `${event.role}: ${textOf(event.content)}`;
    case 'tool.input.start':
      return event.name;
    case 'tool.call':
      return `${event.name} ${JSON.stringify(event.args)}`;
    case 'tool.result':
      return `${event.status}: ${textOf(event.content)}`;
    case 'approval.decision':
      return event.verdict;
    case 'usage':
      return describeUsage(event.usage);
    case 'run.end':
      return [event.outcome, event.error?.message].filter(Boolean).join(': ');
    default:
      return undefined;
  }
}

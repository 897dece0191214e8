import { type RunEvent, runEventSchema } from '../../../lib/events/schema.js';
import { isJsonObject } from '../../../lib/json.js';
import { InnerTimeline, type Marble } from './timeline.js';

const tags = ['type', 'kind', 'subject', 'sessionUpdate', 'method'];

/** What an event is called, in any dialect. */
export function typeOf(value: unknown): string | undefined {
  if (!isJsonObject(value)) return undefined;
  return tags.map((tag) => value[tag]).find((name) => typeof name === 'string');
}

export function isRunEvent(value: unknown): value is RunEvent {
  return runEventSchema.safeParse(value).success;
}

/** Whether a value is a run event that only opens or closes something, with nothing gone wrong. */
export function isFraming(value: unknown): boolean {
  if (!isRunEvent(value) || marksFailure(value)) return false;
  return value.type === 'echo' || /\.(start|end)$/.test(value.type);
}

/** The end of a run that did not complete, or of a step that was abandoned. */
export function marksFailure(value: unknown): boolean {
  if (!isRunEvent(value)) return false;
  return value.type === 'run.end' ? value.outcome !== 'completed' : value.type === 'step.end' && !!value.abandoned;
}

/** Text with nothing in it that a terminal would act on, or that XML forbids. */
export function printable(text: string): string {
  const unsafe = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;
  return text.replace(unsafe, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A value as one printable line. */
export function show(value: unknown, length = 200): string {
  const text = printable(written(value));
  return text.length > length ? `${[...text.slice(0, length)].slice(0, -1).join('')}…` : text;
}

function written(value: unknown): string {
  if (value instanceof Error || value instanceof RegExp) return String(value);
  if (typeof value !== 'object' && typeof value !== 'string') return String(value);
  try {
    return JSON.stringify(value, (_, field) => (field instanceof Map || field instanceof Set ? [...field] : field));
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/** A short name for what happened, in the notation of diagrams. */
export function labelOf(notification: Marble['notification']): string {
  if (notification.kind !== 'N') return notification.kind === 'C' ? '|' : '#';
  const { value } = notification;
  if (value instanceof InnerTimeline) return 'Observable';
  if (typeof value === 'string' && /^\p{L}$/u.test(value)) return value;
  if (isRunEvent(value)) return labelOfEvent(value);
  const type = typeOf(value);
  return type === undefined ? show(value, 40) : bare(type);
}

function labelOfEvent(event: RunEvent): string {
  switch (event.type) {
    case 'text.delta':
      return show(event.text, 40);
    case 'reasoning.delta':
      return `~${show(event.text, 40)}`;
    case 'tool.input.delta':
    case 'tool.progress':
      return event.text === undefined ? event.type : `${event.type}:${bare(event.text)}`;
    case 'tool.call':
    case 'custom':
    case 'state':
      return `${event.type}:${bare(event.name)}`;
    case 'tool.result':
      return `${event.type}:${event.status}`;
    case 'approval.decision':
      return `${event.type}:${event.verdict}`;
    case 'run.end':
      return `${event.type}:${event.outcome}`;
    default:
      return event.type;
  }
}

function bare(name: string): string {
  return /^[\w./-]{1,40}$/.test(name) ? name : show(name, 40);
}

import type * as z from 'zod/mini';
import { quote } from '../diagnostics.js';
import { parseExplained } from '../explain.js';
import { copyJson, isJsonObject, type JsonObject } from '../json.js';
import type { Limits } from '../limits.js';
import { InvalidEvent } from './errors.js';
import type { Variant } from './variants.js';

type Issue = z.core.$ZodIssue;

/**
 * Returns the event, fit to read, or throws {@link InvalidEvent}. Vendors run ahead of their published types, so
 * three things pass: a null in an optional field, which is removed; a block or role of an unknown kind; and a new
 * value in one of `openFields`.
 */
export function validate(variant: Variant, event: JsonObject, limits: Limits, openFields?: readonly string[]) {
  if (variant.accepts(event)) return event;
  const faultsOf = (value: JsonObject) =>
    (parseExplained(variant.schema, value).error?.issues ?? [])
      .flatMap((issue) => leaves(issue, []))
      .filter((issue) => !isNovelty(issue, valueAt(value, issue.path), openFields));

  const faults = faultsOf(event);
  const nulls = faults.filter((issue) => valueAt(event, issue.path) === null);
  const cleaned = nulls.length > 0 ? copyJson(event, limits) : event;
  for (const { path } of nulls) {
    const owner = valueAt(cleaned, path.slice(0, -1));
    if (isJsonObject(owner)) Reflect.deleteProperty(owner, path.at(-1) ?? '');
  }
  const [fault] = nulls.length > 0 ? faultsOf(cleaned) : faults;
  if (!fault) return cleaned;
  const field = fault.path.join('.');
  // A required null is reported as it arrived, not as the gap that removing it left.
  const { message } = faults.find((issue) => issue.path.join('.') === field) ?? fault;
  throw new InvalidEvent(message.replace(/^Invalid input: /, ''), {
    type: variant.name,
    field: quote(field).slice(1, -1),
  });
}

/** The issues at the bottom of a failed union, taken from the branch that matched furthest. */
function leaves(issue: Issue, prefix: readonly PropertyKey[]): Issue[] {
  const path = [...prefix, ...issue.path];
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return [{ ...issue, path }];
  const branches = issue.errors.map((errors) => errors.flatMap((inner) => leaves(inner, path)));
  const reach = (branch: Issue[]) => branch[0]?.path.length ?? 0;
  return branches.reduce((best, branch) => (reach(branch) > reach(best) ? branch : best));
}

function isNovelty(issue: Issue, value: unknown, openFields: readonly string[] = []): boolean {
  if (typeof value !== 'string') return false;
  if (issue.code === 'invalid_union') return issue.discriminator !== undefined;
  return issue.code === 'invalid_value' && openFields.includes(String(issue.path.at(-1)));
}

function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce((value, key) => (typeof value === 'object' && value ? Reflect.get(value, key) : undefined), root);
}

import { createRequire } from 'node:module';
import { describe, expect, it } from 'vitest';
import { errorCodes } from '../../../../lib/dialects/acp/conventions.js';
import { acpEvent } from '../../../../lib/dialects/acp/index.js';
import { acp } from '../../../../lib/dialects/index.js';
import { reading } from '../../../support/reading.js';

const { $defs } = createRequire(import.meta.url)('@agentclientprotocol/sdk/schema/v1/schema.unstable.json');

/** Values that a schema allows. Between them they take every alternative, and have each optional field and lack it. */
function samples(schema) {
  if (schema.$ref) return samples($defs[schema.$ref.split('/').pop()]);
  if ('const' in schema) return [schema.const];
  const choices = schema.oneOf ?? schema.anyOf;
  const parts = [
    ...(schema.type ? [[schema.type].flat().flatMap((type) => samplesOfType(type, schema))] : []),
    ...(schema.allOf ?? []).map((part) => samples(part)),
    ...(choices ? [choices.flatMap((choice) => samples(choice))] : []),
  ];
  const merge = (left, right) => (left && typeof left === 'object' ? { ...left, ...right } : right);
  if (parts.length === 0) return [{ any: 1 }, null];
  return parts.reduce((lefts, rights) => [
    ...lefts.map((left) => merge(left, rights[0])),
    ...rights.map((right) => merge(lefts[0], right)),
  ]);
}

function samplesOfType(type, { items, properties = {}, required = [] }) {
  if (type === 'array') return items ? samples(items).map((item) => [item]) : [[]];
  if (type !== 'object') return [{ string: 'x', integer: 1, number: 1, boolean: true, null: null }[type]];
  const least = Object.fromEntries(required.map((name) => [name, samples(properties[name] ?? {})[0]]));
  const varied = Object.entries(properties).flatMap(([name, field]) =>
    samples(field).map((value) => ({ ...least, [name]: value })),
  );
  return [least, ...varied];
}

const messagesOf = {
  SessionNotification: (params) => ({ method: 'session/update', params }),
  RequestPermissionRequest: (params) => ({ id: 1, method: 'session/request_permission', params }),
  RequestPermissionResponse: (result) => ({ id: 1, result }),
  PromptRequest: (params) => ({ id: 1, method: 'session/prompt', params }),
  PromptResponse: (result) => ({ id: 1, result }),
  Error: (error) => ({ id: 1, error }),
};

const nativeKinds = [
  'available_commands_update',
  'compaction_summary_chunk',
  'compaction_update',
  'config_option_update',
  'current_mode_update',
  'cursor_update',
  'plan_removed',
  'plan_update',
  'prompt_suggestions_update',
  'session_message',
  'session_message_chunk',
  'usage_update',
];

describe("the SDK's JSON schema", () => {
  it.each(Object.keys(messagesOf))(
    'allows no %s that ours refuses, apart from the kinds that pass as native',
    (name) => {
      const messages = samples($defs[name]).map((value) => ({ jsonrpc: '2.0', ...messagesOf[name](value) }));
      const [native, read] = [true, false].map((passes) =>
        messages.filter(({ params }) => nativeKinds.includes(params?.update?.sessionUpdate) === passes),
      );
      expect(read.length).toBeGreaterThan(3);
      expect(read.filter((message) => !acpEvent.safeParse(message).success)).toEqual([]);
      expect(reading(acp, native).events.map(({ event }) => event)).toEqual(native);
    },
  );

  it('gives our error codes the meanings that we do', () => {
    const titleOf = (code) => $defs.ErrorCode.anyOf.find((known) => known.const === code).title;
    expect(Object.values(errorCodes).map(titleOf)).toEqual(['Method not found', 'Internal error', 'Request cancelled']);
  });
});

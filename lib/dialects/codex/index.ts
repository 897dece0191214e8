import { defineDialect } from '../../kit.js';
import { codexDecoder } from './decode.js';
import { codexRules } from './rules.js';
import { codexEvent } from './schema.js';

export { type CodexEvent, codexEvent } from './schema.js';

/** The output of `codex exec --json`, and the events of the Codex SDK's `runStreamed`. Read only. */
export const codex = defineDialect({
  id: 'codex',
  description: 'Codex exec --json, and the Codex SDK',
  schema: codexEvent,
  body: 'item',
  decoder: codexDecoder,
  rules: codexRules,
});

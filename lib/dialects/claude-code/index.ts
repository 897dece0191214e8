import { defineDialect } from '../../kit.js';
import { claudeCodeDecoder } from './decode.js';
import { claudeCodeRules } from './rules.js';
import { claudeCodeEvent } from './schema.js';

export { type ClaudeCodeEvent, claudeCodeEvent } from './schema.js';

/** Claude Code's `--output-format stream-json`, and the messages of the Agent SDK's `query`. Read only. */
export const claudeCode = defineDialect({
  id: 'claude-code',
  description: 'Claude Code stream-json, and the Claude Agent SDK',
  schema: claudeCodeEvent,
  body: 'event',
  decoder: claudeCodeDecoder,
  rules: claudeCodeRules,
});

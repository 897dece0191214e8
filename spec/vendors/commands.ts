// An upgrade of either SDK that adds an event fails to compile here. `npm ci && npm test` in this folder runs it.
import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import type { ThreadEvent, ThreadItem } from '@openai/codex-sdk';
import { expectTypeOf } from 'vitest';
import type { ClaudeCodeEvent } from '../../lib/dialects/claude-code/index.js';
import type { CodexEvent, Item } from '../../lib/dialects/codex/schema.js';

expectTypeOf<CodexEvent['type']>().toEqualTypeOf<ThreadEvent['type']>();
expectTypeOf<Exclude<ThreadItem['type'], Item['type']>>().toBeNever();

type KindOf<Line> = Line extends { type: 'system'; subtype: infer Subtype extends string }
  ? `system/${Subtype}`
  : Line extends { type: infer Type }
    ? Type
    : never;

// These are about the command line itself, and pass as `native`.
expectTypeOf<Exclude<KindOf<SDKMessage>, KindOf<ClaudeCodeEvent>>>().toEqualTypeOf<
  | 'auth_status'
  | 'conversation_reset'
  | 'prompt_suggestion'
  | 'rate_limit_event'
  | 'system/background_tasks_changed'
  | 'system/commands_changed'
  | 'system/compact_boundary'
  | 'system/control_request_progress'
  | 'system/elicitation_complete'
  | 'system/files_persisted'
  | 'system/hook_progress'
  | 'system/hook_response'
  | 'system/hook_started'
  | 'system/memory_recall'
  | 'system/mirror_error'
  | 'system/plugin_install'
  | 'system/session_state_changed'
  | 'system/session_writes_lost'
  | 'system/status'
  | 'system/task_progress'
  | 'system/task_updated'
  | 'system/thinking_tokens'
  | 'system/worker_shutting_down'
  | 'tool_use_summary'
>();

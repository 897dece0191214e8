import { acp } from './acp/index.js';
import { agUi } from './ag-ui/index.js';
import { aiSdk } from './ai-sdk/index.js';
import { anthropic } from './anthropic/index.js';
import { arcturn } from './arcturn/index.js';
import { claudeCode } from './claude-code/index.js';
import { codex } from './codex/index.js';
import { gemini } from './gemini/index.js';
import { inbrowserModel, inbrowserSession, inbrowserStrategy } from './inbrowser/index.js';
import { makaio } from './makaio/index.js';
import { openaiChat } from './openai-chat/index.js';
import { openaiResponses } from './openai-responses/index.js';
import { pi, piFive, piJson } from './pi/index.js';

export {
  acp,
  agUi,
  aiSdk,
  anthropic,
  arcturn,
  claudeCode,
  codex,
  gemini,
  inbrowserModel,
  inbrowserSession,
  inbrowserStrategy,
  makaio,
  openaiChat,
  openaiResponses,
  pi,
  piFive,
  piJson,
};

/** Every built-in dialect, by id. */
export const dialects = {
  'inbrowser-model': inbrowserModel,
  'inbrowser-strategy': inbrowserStrategy,
  'inbrowser-session': inbrowserSession,
  pi,
  'pi-five': piFive,
  'pi-json': piJson,
  arcturn,
  makaio,
  'ag-ui': agUi,
  'ai-sdk': aiSdk,
  acp,
  anthropic,
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  gemini,
  'claude-code': claudeCode,
  codex,
} as const;

export type DialectId = keyof typeof dialects;

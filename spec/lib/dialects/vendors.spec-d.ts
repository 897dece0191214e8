// An upgrade of a vendor's package that adds an event fails here. Those too heavy to install are in spec/vendors.
import type { AGUIEvent } from '@ag-ui/core';
import type * as acp from '@agentclientprotocol/sdk/unstable';
import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources';
import type { BetaContentBlock, BetaRawContentBlockDelta } from '@anthropic-ai/sdk/resources/beta/messages';
import type { Part as GeminiPart } from '@google/genai';
import type { FinishReason, UIMessageChunk } from 'ai';
import type { ChatCompletionChunk } from 'openai/resources';
import type { ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import { expectTypeOf, it } from 'vitest';
import type * as ourAcp from '../../../lib/dialects/acp/schema.js';
import type { AgUiEvent } from '../../../lib/dialects/ag-ui/index.js';
import type * as ourAiSdk from '../../../lib/dialects/ai-sdk/schema.js';
import type { Part } from '../../../lib/dialects/gemini/schema.js';
import type { Delta } from '../../../lib/dialects/openai-chat/schema.js';
import type { OpenaiResponsesEvent } from '../../../lib/dialects/openai-responses/index.js';
import type { Item } from '../../../lib/dialects/openai-responses/schemaItems.js';
import type { ContentBlock, EventOf, StreamEvent } from '../../../lib/formats/anthropic/schema.js';

/** The names that the vendor has and we do not. */
type Unknown<Theirs extends string, Ours> = Exclude<`${Theirs}`, Ours>;

it('has every event of AG-UI', () => {
  expectTypeOf<AgUiEvent['type']>().toEqualTypeOf<`${AGUIEvent['type']}`>();
});

it('has every chunk of the AI SDK', () => {
  expectTypeOf<ourAiSdk.AiSdkEvent['type']>().toEqualTypeOf<UIMessageChunk['type']>();
  expectTypeOf<ourAiSdk.FinishReason>().toEqualTypeOf<FinishReason>();
});

it("has every update of ACP, but for those that say nothing of a turn's content", () => {
  expectTypeOf<Unknown<acp.SessionUpdate['sessionUpdate'], ourAcp.Update['sessionUpdate']>>().toEqualTypeOf<
    | 'available_commands_update'
    | 'compaction_summary_chunk'
    | 'compaction_update'
    | 'config_option_update'
    | 'current_mode_update'
    | 'cursor_update'
    | 'plan_removed'
    | 'plan_update'
    | 'prompt_suggestions_update'
    | 'session_message'
    | 'session_message_chunk'
    | 'usage_update'
  >();
  expectTypeOf<ourAcp.StopReason>().toEqualTypeOf<acp.StopReason>();
  expectTypeOf<ourAcp.ContentBlock['type']>().toEqualTypeOf<acp.ContentBlock['type']>();
});

it('has every event, block and delta of Anthropic', () => {
  expectTypeOf<Unknown<RawMessageStreamEvent['type'], StreamEvent['type']>>().toBeNever();
  expectTypeOf<Unknown<BetaContentBlock['type'], ContentBlock['type']>>().toBeNever();
  expectTypeOf<
    Unknown<BetaRawContentBlockDelta['type'], EventOf<'content_block_delta'>['delta']['type']>
  >().toBeNever();
});

it('has every event and item of OpenAI Responses, and every field of a chat delta', () => {
  expectTypeOf<Unknown<ResponseStreamEvent['type'], OpenaiResponsesEvent['type']>>().toBeNever();
  expectTypeOf<Unknown<ResponseOutputItem['type'], Item['type']>>().toBeNever();
  expectTypeOf<Unknown<keyof ChatCompletionChunk.Choice.Delta, keyof Delta>>().toBeNever();
});

it('has every kind of Gemini part, but for what describes the media of a prompt', () => {
  expectTypeOf<Unknown<keyof GeminiPart, keyof Part>>().toEqualTypeOf<
    | 'audioTranscription'
    | 'mediaProcessing'
    | 'mediaResolution'
    | `${'audio' | 'document' | 'image' | 'part' | 'speech' | 'spreadsheet' | 'video'}Metadata`
  >();
});

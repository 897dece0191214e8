import { messageRules } from '../../formats/anthropic/rules.js';
import type { Expect, Rules, Table } from '../../kit.js';
import type { AnthropicEvent } from './schema.js';

export function anthropicRules(expect: Expect): Rules<Partial<Table<AnthropicEvent, 'type'>>> {
  const message = messageRules(expect);
  return { on: message.on, end: () => expect(!message.streaming, 'a message ends with message_stop or error') };
}

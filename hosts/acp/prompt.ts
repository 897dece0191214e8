import { type ContentBlock, RequestError } from '@agentclientprotocol/sdk';
import type { Content } from '../../lib/events/schema.js';

/** An editor's prompt as an agent takes it. Every ACP agent must accept a link, so that becomes text. */
export function readPrompt(blocks: readonly ContentBlock[]): Content[] {
  return blocks.map((block): Content => {
    if (block.type === 'text') return { type: 'text', text: block.text };
    if (block.type === 'image') return { type: 'image', data: block.data, mimeType: block.mimeType };
    if (block.type === 'resource_link') return { type: 'text', text: `[${block.name}](${block.uri})` };
    if (block.type === 'resource' && 'text' in block.resource) {
      return { type: 'text', text: `${block.resource.uri}:\n${block.resource.text}` };
    }
    throw RequestError.invalidParams(undefined, 'a prompt may hold only text, images, links and text resources');
  });
}

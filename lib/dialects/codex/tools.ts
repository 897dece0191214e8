import { readContent } from '../../formats/content.js';
import { type Json, type RunEventOf, textContent } from '../../kit.js';
import type { ToolItem } from './schema.js';

type Result = Pick<RunEventOf<'tool.result'>, 'status' | 'content' | 'data' | 'details'>;

/** Only an MCP or sub-agent call has a name on the wire; the others go by their item's type. */
export function callOf(item: ToolItem): { name: string; args: Json; server?: true; fields?: { server: string } } {
  switch (item.type) {
    case 'command_execution':
      return { name: item.type, args: { command: item.command } };
    case 'file_change':
      return { name: item.type, args: { changes: item.changes } };
    case 'web_search':
      return { name: item.type, args: { query: item.query }, server: true };
    case 'mcp_tool_call':
      return { name: item.tool, args: item.arguments ?? {}, fields: { server: item.server } };
    case 'collab_tool_call':
      return { name: item.tool, args: item.prompt ? { prompt: item.prompt } : {} };
  }
}

export function resultOf(item: ToolItem): Result {
  if (item.type === 'web_search') return { status: 'succeeded', content: [], details: item.action ?? undefined };
  const status = statusOf(item.status);
  switch (item.type) {
    case 'command_execution': {
      const details = typeof item.exit_code === 'number' ? { exit_code: item.exit_code } : undefined;
      return { status, content: textContent(item.aggregated_output ?? ''), details };
    }
    case 'file_change':
      return { status, content: [] };
    case 'mcp_tool_call': {
      const content = readContent(item.error?.message ?? item.result?.content, 'codex');
      return { status, content, data: item.result?.structured_content ?? undefined };
    }
    case 'collab_tool_call': {
      const data = { receiver_thread_ids: item.receiver_thread_ids ?? [], agents_states: item.agents_states ?? {} };
      return { status, content: [], data };
    }
  }
}

function statusOf(status: string): Result['status'] {
  if (status === 'completed') return 'succeeded';
  if (status === 'declined') return 'denied';
  // A turn that ends while a command runs completes its item as it stands.
  return status === 'in_progress' ? 'cancelled' : 'failed';
}

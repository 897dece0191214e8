import { sameRow, type Table } from '../../kit.js';
import { type AgUiEvent, type AgUiEventOf, type AnyAgUiEvent, anyAgUiEvent } from './schema.js';

type Chunk = AgUiEventOf<'TEXT_MESSAGE_CHUNK' | 'REASONING_MESSAGE_CHUNK' | 'TOOL_CALL_CHUNK'>;

/** The events that are left once chunks and the retired thinking events have been spelt out. */
export type PlainEvent = Exclude<AgUiEvent, Chunk>;

/** What one agent has open in chunks: a message, or a series of calls. */
interface Chunking {
  readonly type: Chunk['type'];
  readonly owner: string | undefined;
  /** For each id, the labels that its first chunk gave. */
  readonly open: Map<string, readonly (string | undefined)[]>;
  latest: string;
}

/**
 * The table that turns every event into starts, content and ends, by the client's rules. Decoding and checking
 * both stand on it. `fault` is told of each rule that the chunks break; their content is passed on all the same.
 */
export function expanding(
  next: (event: PlainEvent) => void,
  fault: (rule: string) => void,
): Table<AnyAgUiEvent, 'type'> {
  const chunking = new Map<string | undefined, Chunking>();
  let runId = '';
  let minted = 0;
  let [span, thought] = ['', ''];
  const mint = () => `${runId}:unnamed-${++minted}`;

  function close(subagentRunId: string | undefined): void {
    const { type, open } = chunking.get(subagentRunId) ?? {};
    chunking.delete(subagentRunId);
    for (const id of open?.keys() ?? []) {
      if (type === 'TOOL_CALL_CHUNK') next({ type: 'TOOL_CALL_END', toolCallId: id, subagentRunId });
      else if (type === 'TEXT_MESSAGE_CHUNK') next({ type: 'TEXT_MESSAGE_END', messageId: id, subagentRunId });
      else next({ type: 'REASONING_MESSAGE_END', messageId: id, subagentRunId });
    }
  }

  /** The open chunks that one continues, if any: those with its id, or else those of its agent. */
  function continued({ type, subagentRunId: tag }: Chunk, id: string | undefined): Chunking | undefined {
    const fits = (candidate: Chunking) => candidate.type === type && (id === undefined || candidate.open.has(id));
    const own = chunking.get(tag);
    if (own && fits(own)) return own;
    if (id === undefined && tag !== undefined) return undefined;
    const [other, rival] = [...chunking.values()].filter(fits);
    if (rival || (other && tag !== undefined)) fault('a chunk belongs to one agent, the one that began its stream');
    return other;
  }

  function begin(chunk: Chunk, id: string, labels: readonly (string | undefined)[]): Chunking {
    const owner = chunk.subagentRunId;
    // Calls stay open side by side, so that the fragments of parallel calls can alternate.
    if (chunk.type !== 'TOOL_CALL_CHUNK' || chunking.get(owner)?.type !== chunk.type) close(owner);
    const stream = chunking.get(owner) ?? { type: chunk.type, owner, open: new Map(), latest: id };
    stream.open.set(id, labels);
    chunking.set(owner, stream);
    next(startOf(chunk, id));
    return stream;
  }

  function expand(chunk: Chunk): void {
    const { delta = '', timestamp, metadata, rawEvent } = chunk;
    const given = chunk.type === 'TOOL_CALL_CHUNK' ? chunk.toolCallId : chunk.messageId;
    const known = continued(chunk, given);
    const labels = labelsOf(chunk, !known);
    const id = given ?? known?.latest ?? mint();
    const first = known?.open.get(id);
    const unnamed = chunk.type === 'TOOL_CALL_CHUNK' && chunk.toolCallName === undefined;
    if (known?.latest !== id && (given === undefined || unnamed)) fault('a first chunk has an id, and a call its name');
    if (first && labels.some((label, at) => label !== undefined && label !== first[at])) {
      fault('a chunk agrees with the first of its stream');
    }
    const stream = known ?? begin(chunk, id, labels);
    stream.latest = id;
    const subagentRunId = stream.owner;
    if (chunk.type === 'TOOL_CALL_CHUNK') {
      next({ type: 'TOOL_CALL_ARGS', toolCallId: id, delta, subagentRunId, timestamp, metadata, rawEvent });
    } else {
      const type = chunk.type === 'TEXT_MESSAGE_CHUNK' ? 'TEXT_MESSAGE_CONTENT' : 'REASONING_MESSAGE_CONTENT';
      next({ type, messageId: id, delta, subagentRunId, timestamp, metadata, rawEvent });
    }
  }

  function closeBefore(event: PlainEvent): void {
    switch (event.type) {
      case 'RAW':
      case 'ACTIVITY_SNAPSHOT':
      case 'ACTIVITY_DELTA':
      case 'REASONING_ENCRYPTED_VALUE':
      case 'SUBAGENT_STARTED':
        break;
      // What a failure or a new run interrupts was broken off, and gets no end.
      case 'RUN_ERROR':
      case 'RUN_STARTED':
        chunking.clear();
        break;
      case 'RUN_FINISHED':
      case 'MESSAGES_SNAPSHOT':
        for (const owner of chunking.keys()) close(owner);
        break;
      default:
        close(event.subagentRunId);
    }
  }

  function pass(event: PlainEvent): void {
    if (chunking.size > 0) closeBefore(event);
    next(event);
  }

  return {
    ...sameRow(anyAgUiEvent, pass),
    RUN_STARTED: (event) => {
      runId = event.runId;
      pass(event);
    },
    TEXT_MESSAGE_CHUNK: expand,
    REASONING_MESSAGE_CHUNK: expand,
    TOOL_CALL_CHUNK: expand,
    THINKING_START: ({ title, ...event }) => {
      span = mint();
      const metadata = title === undefined ? event.metadata : { title, ...event.metadata };
      pass({ ...event, type: 'REASONING_START', messageId: span, metadata });
    },
    THINKING_END: (event) => pass({ ...event, type: 'REASONING_END', messageId: span }),
    THINKING_TEXT_MESSAGE_START: (event) => {
      thought = mint();
      pass({ ...event, type: 'REASONING_MESSAGE_START', messageId: thought, role: 'reasoning' });
    },
    THINKING_TEXT_MESSAGE_CONTENT: (event) => {
      thought ||= mint();
      pass({ ...event, type: 'REASONING_MESSAGE_CONTENT', messageId: thought });
    },
    THINKING_TEXT_MESSAGE_END: (event) => {
      pass({ ...event, type: 'REASONING_MESSAGE_END', messageId: thought });
      thought = '';
    },
  };
}

function labelsOf(chunk: Chunk, isFirst: boolean): (string | undefined)[] {
  if (chunk.type === 'TOOL_CALL_CHUNK') return [chunk.toolCallName, chunk.parentMessageId];
  return chunk.type === 'TEXT_MESSAGE_CHUNK' ? [chunk.role ?? (isFirst ? 'assistant' : undefined), chunk.name] : [];
}

function startOf(chunk: Chunk, id: string): PlainEvent {
  const { subagentRunId, timestamp } = chunk;
  const common = { subagentRunId, timestamp };
  switch (chunk.type) {
    case 'TEXT_MESSAGE_CHUNK':
      return { type: 'TEXT_MESSAGE_START', messageId: id, role: chunk.role, name: chunk.name, ...common };
    case 'REASONING_MESSAGE_CHUNK':
      return { type: 'REASONING_MESSAGE_START', messageId: id, role: 'reasoning', ...common };
    case 'TOOL_CALL_CHUNK': {
      const { toolCallName = '', parentMessageId } = chunk;
      return { type: 'TOOL_CALL_START', toolCallId: id, toolCallName, parentMessageId, ...common };
    }
  }
}

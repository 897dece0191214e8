import type { Json } from '../json.js';
import type { Content, Failure, Outcome, RunEventOf, StopReason, ToolStatus, Usage } from './schema.js';

/** One entry of a transcript. Plain, immutable JSON. */
export type Message = InputMessage | AssistantMessage;

interface Origin {
  /** Absent for what was said between runs. */
  readonly run?: string;
  /** 0 for the top-level agent, 1 for its sub-agents, and so on. */
  readonly depth: number;
  /** For a sub-agent: the run, and the call, that started it. */
  readonly parent?: RunEventOf<'run.start'>['parent'];
  /** The source's time for the start of the message. */
  readonly at?: number;
}

export interface InputMessage extends Origin {
  readonly role: 'user' | 'system';
  readonly content: readonly Content[];
}

/** One step: a model's response, with the results of its tools. */
export interface AssistantMessage extends Origin {
  readonly role: 'assistant';
  /** `tools` lasts from the end of the response to the end of the step. */
  readonly status: 'streaming' | 'tools' | 'done';
  readonly parts: readonly MessagePart[];
  readonly model?: string;
  readonly provider?: string;
  readonly usage?: Usage;
  readonly stop?: StopReason;
  /** A failed attempt that was tried again. */
  readonly abandoned?: boolean;
  /** How the run ended, on its last message. */
  readonly outcome?: Outcome;
  readonly error?: Failure;
}

export type MessagePart = TextPart | ToolPart | AsidePart;

export interface TextPart {
  readonly type: 'text' | 'reasoning';
  readonly id: string;
  readonly text: string;
  readonly status: 'streaming' | 'done' | 'cut';
  readonly signature?: string;
  /** The provider withheld the text, and `signature` stands for it. */
  readonly redacted?: boolean;
}

export interface ToolPart {
  readonly type: 'tool';
  readonly id: string;
  readonly name: string;
  /** A call that is `requested` or `running` when its run ends stays so, unless the next run answers it. */
  readonly status: 'streaming' | 'cut' | 'requested' | 'awaiting-approval' | 'running' | ToolStatus;
  /** The JSON text of the arguments, as far as it was streamed. */
  readonly input: string;
  /** Absent until the arguments are whole. */
  readonly args?: Json;
  /** The arguments that the tool ran with, when an approver or a hook changed them. */
  readonly editedArgs?: Json;
  /** The text of arguments that were not JSON. */
  readonly malformed?: string;
  readonly server?: boolean;
  readonly signature?: string;
  readonly approval?: {
    readonly id: string;
    readonly description?: string;
    readonly verdict?: RunEventOf<'approval.decision'>['verdict'];
    readonly reason?: string;
  };
  /** The tool's output so far, and the latest details that came with it. */
  readonly progress?: { readonly text: string; readonly details?: Json };
  readonly result?: Pick<RunEventOf<'tool.result'>, 'content' | 'data' | 'details'>;
}

export type AsideType = 'plan' | 'source' | 'file' | 'notice';

/** A plan, source, file or notice, with the fields of its event. */
export type AsidePart = { [Type in AsideType]: Readonly<Omit<RunEventOf<Type>, 'run' | 'at' | 'extra'>> }[AsideType];

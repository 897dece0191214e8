import { textOf } from '../../lib/codec/content.js';
import { Follower } from '../../lib/events/follower.js';
import type { OpenRun, RunSink } from '../../lib/events/openRun.js';
import type { RunEvent, Usage } from '../../lib/events/schema.js';
import { Call } from '../../lib/events/state.js';
import { addUsage } from '../../lib/events/usage.js';
import { beforeHalfPair } from '../../lib/text/boundaries.js';
import { describeUsage, shorten } from '../viewer/words.js';
import { oneLine, printable } from './terminal.js';

const styles = { plain: 0, bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
type Style = keyof typeof styles;

const statusStyles = { succeeded: 'green', failed: 'red', denied: 'yellow', cancelled: 'yellow' } as const;
const outcomeStyles = { completed: 'green', error: 'red', truncated: 'red', aborted: 'yellow' } as const;
const brief = (text: string) => oneLine(shorten(text, 200));

/** A conversation as text for a terminal. It only ever adds, so it reads the same in a pipe or a file. */
export class ConversationPrinter {
  private readonly follower = new Follower((run) => this.sinkFor(run));
  private readonly hasColour: boolean;
  private text = '';
  /** The part whose line is unfinished. */
  private streaming: unknown;

  constructor(hasColour: boolean) {
    this.hasColour = hasColour;
  }

  push(event: RunEvent): void {
    this.follower.push(event);
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return text;
  }

  private sinkFor(run: OpenRun | undefined): RunSink {
    const depth = run?.depth ?? 0;
    const line = (style: Style, text: string) => this.line(depth, style, text);
    let usage: Usage | undefined;
    /** Half a character, which cannot be written until its other half comes. */
    let half = '';

    return (event, subject) => {
      const tool = subject instanceof Call ? brief(subject.name) : '';
      switch (event.type) {
        case 'run.start':
          if (event.parent)
            line('cyan', brief(['sub-agent', event.agent, event.task && `(${event.task})`].filter(Boolean).join(' ')));
          return;
        case 'input':
          return event.role === 'user'
            ? line('bold', `> ${textOf(event.content)}`)
            : line('dim', `system: ${brief(textOf(event.content))}`);
        case 'text.delta':
        case 'reasoning.delta': {
          const text = half + event.text;
          const isReasoning = event.type === 'reasoning.delta';
          half = text.slice(beforeHalfPair(text));
          return this.stream(
            depth,
            isReasoning ? 'dim' : 'plain',
            text.slice(0, text.length - half.length),
            subject,
            isReasoning ? '~ ' : '',
          );
        }
        case 'tool.call':
          return line('cyan', `→ ${tool} ${brief(event.malformed ?? JSON.stringify(event.args))}`);
        case 'tool.input.cut':
          return line('red', `→ ${tool}: cut off`);
        case 'approval.request':
          return line('yellow', `? ${tool} needs approval`);
        case 'tool.result': {
          const said = brief(textOf(event.content) || (JSON.stringify(event.data) ?? ''));
          return line(statusStyles[event.status], `← ${tool} ${event.status}${said && `: ${said}`}`);
        }
        case 'step.end':
          if (event.abandoned) line('yellow', 'That attempt failed, and is tried again.');
          return;
        case 'plan':
          return line(
            'dim',
            `plan: ${brief(event.items?.map(({ text, status }) => `${text} (${status})`).join(', ') ?? event.text ?? '')}`,
          );
        case 'source':
          return line('dim', `source: ${brief(event.url ?? event.title ?? '')}`);
        case 'file':
          return line('dim', `file: ${brief(event.name ?? event.mimeType)}`);
        case 'notice':
          return line(event.level === 'info' ? 'dim' : 'yellow', `${event.level}: ${brief(event.text)}`);
        case 'usage':
          usage = addUsage(usage, event.usage);
          return;
        case 'run.end': {
          const outcome = event.error ? `${event.outcome}: ${oneLine(event.error.message)}` : event.outcome;
          return line(outcomeStyles[event.outcome], `■ ${outcome}${usage ? ` · ${describeUsage(usage)}` : ''}`);
        }
      }
    };
  }

  private line(depth: number, style: Style, text: string): void {
    this.stream(depth, style, `${text}\n`, undefined, '');
  }

  private stream(depth: number, style: Style, text: string, part: unknown, mark: string): void {
    if (this.streaming !== undefined && this.streaming !== part) this.endLine();
    printable(text.replaceAll('\r', ''))
      .split('\n')
      .forEach((piece, position, pieces) => {
        const isLast = position === pieces.length - 1;
        if (isLast && piece === '') return;
        if (this.streaming === undefined) this.text += this.styled('dim', '│ '.repeat(depth) + mark);
        this.text += this.styled(style, piece);
        if (isLast) this.streaming = part;
        else this.endLine();
      });
  }

  private endLine(): void {
    this.text += '\n';
    this.streaming = undefined;
  }

  private styled(style: Style, text: string): string {
    return this.hasColour && style !== 'plain' && text !== '' ? `\x1b[${styles[style]}m${text}\x1b[0m` : text;
  }
}

import type { Block } from './blocks.js';
import { clamp, element } from './dom.js';
import { grouped, shorten } from './words.js';

const blocksAtOnce = 60;
/** The characters of a text, and of a tool's arguments or result, that are shown until the rest is asked for. */
const foldAt = { prose: 6000, code: 400 };

/** The conversation, a window of it at a time. */
export class Conversation {
  readonly element = element('div', { className: 'conversation', tabIndex: 0 });
  private readonly blocks: readonly Block[];
  private readonly onChoose: (row: number) => void;
  private shown: HTMLElement[] = [];
  private first = 0;

  constructor(blocks: readonly Block[], onChoose: (row: number) => void) {
    this.blocks = blocks;
    this.onChoose = onChoose;
    this.showFrom(0);
  }

  light(position: number | undefined): void {
    if (position !== undefined && !this.shown[position - this.first]) this.showFrom(position - blocksAtOnce / 2);
    const lit = this.shown[(position ?? -1) - this.first];
    for (const block of this.shown) block.classList.toggle('lit', block === lit);
    lit?.scrollIntoView({ block: 'nearest' });
  }

  private showFrom(wanted: number): void {
    const { length } = this.blocks;
    const first = clamp(wanted, 0, Math.max(0, length - blocksAtOnce));
    const more = (amount: number, word: string, edge: number) => {
      const onclick = () => {
        this.showFrom(edge - blocksAtOnce / 2);
        this.shown[edge - this.first]?.scrollIntoView({ block: 'center' });
      };
      return amount > 0 ? [element('button', { className: 'more', onclick }, `${grouped(amount)} ${word}`)] : [];
    };
    const end = first + blocksAtOnce;
    this.first = first;
    this.shown = this.blocks.slice(first, end).map((block) => this.render(block));
    this.element.replaceChildren(...more(first, 'earlier', first), ...this.shown, ...more(length - end, 'later', end));
  }

  private render({ kind, depth, label, status, text, result, row }: Block): HTMLElement {
    const made = element(
      'article',
      {
        className: `block ${kind}${depth > 0 ? ' nested' : ''}`,
        onclick: () => row !== undefined && this.onChoose(row),
      },
      label !== undefined && element('b', '', shorten(label, 80)),
      status !== undefined && element('span', `badge ${status}`, status),
      text !== '' && folded('said', text, kind === 'tool' ? foldAt.code : foldAt.prose),
      !!result && folded('result', result, foldAt.code),
    );
    made.style.marginLeft = `${Math.min(depth, 8) * 16}px`;
    return made;
  }
}

function folded(className: string, text: string, length: number): HTMLElement {
  const onclick = () => made.replaceChildren(text);
  const rest = text.length > length && element('button', { onclick }, `all ${grouped(text.length)} characters`);
  const made: HTMLElement = element('div', className, shorten(text, length), rest);
  return made;
}

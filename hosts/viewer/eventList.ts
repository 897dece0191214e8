import { element } from './dom.js';

/** As in the style sheet. */
const rowHeight = 22;

interface ListOptions {
  readonly label: string;
  cellsOf(index: number): HTMLElement[];
  isLit(index: number): boolean;
  onChoose(index: number): void;
}

/** A list of any length, of which only the rows in sight exist. */
export class EventList {
  readonly element: HTMLElement;
  private readonly rows = element('div', 'rows');
  private readonly options: ListOptions;
  private shown: readonly number[] = [];

  constructor(options: ListOptions) {
    this.options = options;
    this.element = element(
      'div',
      { className: 'list', role: 'listbox', tabIndex: 0, ariaLabel: options.label },
      this.rows,
    );
    this.element.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  show(indices: readonly number[]): void {
    this.shown = indices;
    this.rows.style.height = `${indices.length * rowHeight}px`;
    this.draw();
  }

  reveal(index: number | undefined): void {
    const { element: list } = this;
    const top = this.shown.indexOf(index ?? -1) * rowHeight;
    const isHidden = top < list.scrollTop || top + 2 * rowHeight > list.scrollTop + list.clientHeight;
    if (top >= 0 && isHidden) list.scrollTop = top - list.clientHeight / 2;
    this.draw();
  }

  private draw(): void {
    const { cellsOf, isLit, onChoose } = this.options;
    const first = Math.floor(this.element.scrollTop / rowHeight);
    const inSight = this.shown.slice(first, first + Math.ceil(this.element.clientHeight / rowHeight) + 1);
    const rowOf = (index: number) =>
      element(
        'div',
        { className: 'row', role: 'option', ariaSelected: `${isLit(index)}`, onclick: () => onChoose(index) },
        ...cellsOf(index),
      );
    this.rows.style.paddingTop = `${first * rowHeight}px`;
    this.rows.replaceChildren(...inSight.map(rowOf));
    if (this.shown.length === 0) this.rows.append(element('p', 'quiet', 'No events match.'));
  }
}

type Child = Node | string | false | undefined;

/** An element. Its children are nodes or text, and never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: string | Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(
    document.createElement(tag),
    typeof properties === 'string' ? { className: properties } : properties,
  );
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function pane(title: string, ...children: Child[]): HTMLElement {
  return element('section', { className: 'pane', ariaLabel: title }, element('h2', '', title), ...children);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** The first position, in a sorted sequence, whose value is not below the one wanted. */
export function firstFrom(wanted: number, length: number, valueAt: (position: number) => number | undefined): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((valueAt(middle) ?? Infinity) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

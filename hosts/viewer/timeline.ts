import type { Bar, ViewData } from './data.js';
import { clamp, element } from './dom.js';
import { Scale } from './scale.js';
import { shorten } from './words.js';

const [laneHeight, axisHeight, labelWidth, margin, mostHeight] = [20, 26, 150, 24, 246];

/** The marble diagram. It is drawn on a canvas, so it costs the page nothing for each event. */
export class Timeline {
  readonly element: HTMLElement;
  private readonly canvas = element('canvas', { role: 'img' });
  private readonly data: ViewData;
  private scale: Scale;
  private chosen = 0;
  /** Of the part where marbles lie. */
  private width = 1;

  constructor(data: ViewData, isTime: boolean, onChoose: (row: number) => void) {
    const { canvas } = this;
    const height = axisHeight + data.lanes.length * laneHeight + 4;
    const content = element('div', '', canvas);
    this.data = data;
    this.scale = new Scale(data.source, isTime);
    this.element = element('div', 'timeline', content);
    content.style.height = `${height}px`;
    this.element.style.height = canvas.style.height = `${Math.min(height, mostHeight)}px`;
    canvas.ariaLabel = `Timeline: ${data.lanes
      .slice(0, 20)
      .map(({ name }) => name)
      .join(', ')}`;
    canvas.onclick = ({ offsetX, offsetY }) => onChoose(this.rowNear(offsetX, offsetY));
    canvas.addEventListener('wheel', (event) => this.wheel(event), { passive: false });
    this.element.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  rescale(isTime: boolean): void {
    this.scale = new Scale(this.data.source, isTime);
    this.draw();
  }

  choose(row: number): void {
    const share = this.scale.shareOf(row);
    if (share < 0 || share > 1) this.scale.pan(share - 0.5);
    this.chosen = row;
    this.draw();
  }

  zoom(factor: number, around = clamp(this.scale.shareOf(this.chosen), 0, 1)): void {
    this.scale.zoom(factor, around);
    this.draw();
  }

  draw(): void {
    const { canvas, scale, data } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    this.width = width - labelWidth - margin;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext('2d');
    if (!pen) return;
    const style = getComputedStyle(canvas);
    const dip = (colour: string) => {
      pen.fillStyle = style.getPropertyValue(`--${colour}`);
      return pen;
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '12px system-ui, sans-serif';
    pen.textBaseline = 'middle';

    data.lanes.forEach(({ name, bars }, position) => {
      const y = axisHeight + (position + 0.5) * laneHeight - this.element.scrollTop;
      if (y < 0 || y > height + laneHeight) return;
      dip('line').fillRect(labelWidth, y, width, 1);
      for (const bar of bars) this.drawBar(bar, y + 0.5, () => dip(bar.tone));
      dip('page').fillRect(0, y - laneHeight / 2, labelWidth - 8, laneHeight);
      dip('ink').fillText(shorten(name, 19), 14, y, labelWidth - 24);
    });
    dip('page').fillRect(0, 0, width, axisHeight);
    dip('quiet').fillText(scale.isTime ? 'time' : 'event', 14, 10);
    pen.textAlign = 'center';
    for (const [label, share] of scale.ticks()) pen.fillText(label, this.xOf(share), 10);
    data.source.forEach(({ marks }, row) => {
      const x = this.xOf(scale.shareOf(row));
      if (marks?.[0] && x >= labelWidth && x <= width) dip(marks[0].kind).fillRect(x - 2, axisHeight - 7, 4, 6);
    });
    const x = this.xOf(scale.shareOf(this.chosen));
    if (x >= labelWidth) dip('ink').fillRect(x - 0.5, axisHeight - 8, 1, height);
  }

  private drawBar({ rows }: Bar, y: number, dip: () => CanvasRenderingContext2D): void {
    const xOfRow = (row = 0) => this.xOf(this.scale.shareOf(row));
    const [from, to] = [
      Math.max(0, xOfRow(rows[0])),
      Math.min(this.width + labelWidth + 2 * margin, xOfRow(rows.at(-1))),
    ];
    if (to < from) return;
    const pen = dip();
    pen.globalAlpha = 0.3;
    pen.fillRect(from, y - 4, to - from, 8);
    pen.globalAlpha = 1;
    pen.beginPath();
    let drawn = -Infinity;
    for (const row of rows) {
      const x = xOfRow(row);
      if (x < Math.max(from, drawn + 3) || x > to) continue;
      pen.moveTo(x, y);
      pen.arc(x, y, 4, 0, 2 * Math.PI);
      drawn = x;
    }
    pen.fill();
  }

  private xOf(share: number): number {
    return labelWidth + share * this.width;
  }

  /** The marble that was clicked, or else whatever row lies there. */
  private rowNear(x: number, y: number): number {
    const lane = this.data.lanes[Math.floor((y + this.element.scrollTop - axisHeight) / laneHeight)];
    const distance = (row: number) => Math.abs(this.xOf(this.scale.shareOf(row)) - x);
    const near = lane?.bars.flatMap(({ rows }) => rows.filter((row) => distance(row) <= 8));
    return (
      near?.sort((left, right) => distance(left) - distance(right))[0] ??
      this.scale.rowAt((x - labelWidth) / this.width)
    );
  }

  private wheel(event: WheelEvent): void {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (!event.ctrlKey && !event.metaKey && sideways === 0) return;
    event.preventDefault();
    this.scale.pan(sideways / this.width);
    this.zoom(sideways === 0 ? 2 ** (-event.deltaY / 100) : 1, (event.offsetX - labelWidth) / this.width);
  }
}

import type { SourceRow } from './data.js';
import { clamp, firstFrom } from './dom.js';

/** Where each source row lies along the timeline, and which stretch of that is in sight. */
export class Scale {
  readonly isTime: boolean;
  private readonly values: readonly number[];
  private readonly whole: number;
  private start = 0;
  private span: number;

  constructor(rows: readonly SourceRow[], isTime: boolean) {
    const origin = rows.find(({ time }) => time !== undefined)?.time ?? 0;
    let latest = 0;
    this.isTime = isTime;
    // A row with no time, or one that is out of order, lies with the row before it.
    this.values = rows.map(({ time = origin }, index) => {
      latest = isTime ? Math.max(latest, time - origin) : index + 1;
      return latest;
    });
    this.whole = latest || 1;
    this.span = this.whole;
  }

  /** From 0 to 1, for a row that is in sight. */
  shareOf(row: number): number {
    return ((this.values[row] ?? 0) - this.start) / this.span;
  }

  rowAt(share: number): number {
    const { values } = this;
    const next = Math.min(
      firstFrom(this.start + share * this.span, values.length, (row) => values[row]),
      values.length - 1,
    );
    return next > 0 && share - this.shareOf(next - 1) < this.shareOf(next) - share ? next - 1 : next;
  }

  /** About eight round values, each with its share. */
  ticks(): [label: string, share: number][] {
    const rough = Math.max(1, this.span / 8);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const ticks: [string, number][] = [];
    for (let value = Math.ceil(this.start / step) * step; value <= this.start + this.span; value += step) {
      ticks.push([this.isTime ? `${value / 1000} s` : `${value}`, (value - this.start) / this.span]);
    }
    return ticks;
  }

  zoom(factor: number, around: number): void {
    const span = clamp(this.span / factor, Math.min(8, this.whole), this.whole);
    this.start += around * (this.span - span);
    this.span = span;
    this.pan(0);
  }

  pan(share: number): void {
    this.start = clamp(this.start + share * this.span, 0, this.whole - this.span);
  }
}

import { LimitError, type Limits } from '../limits.js';

/** Room for a field's name and a line ending. A record's own size is checked once it is whole. */
const allowance = 16;

/** The start of a record whose end has not come. Each character is at least one byte, which bounds it early. */
export class Pending {
  private text = '';
  private readonly limits: Limits;

  constructor(limits: Limits) {
    this.limits = limits;
  }

  get isEmpty(): boolean {
    return this.text === '';
  }

  add(piece: string): void {
    if (this.text.length + piece.length > this.limits.recordBytes + allowance) {
      throw new LimitError('recordBytes', this.limits);
    }
    this.text += piece;
  }

  take(rest = ''): string {
    const whole = this.text + rest;
    this.text = '';
    return whole;
  }
}

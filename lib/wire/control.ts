export type Control =
  /** The `[DONE]` marker of an SSE stream. */
  | { readonly kind: 'done' }
  /** The input stopped in the middle of a record. */
  | { readonly kind: 'cut' }
  /** A record that is not JSON, with more input after it. */
  | { readonly kind: 'malformed'; readonly line: number }
  /** Text in an SSE body that is outside any event, which is how some providers report a failure. */
  | { readonly kind: 'unframed'; readonly text: string }
  /** A response whose status is not a success. */
  | { readonly kind: 'http-error'; readonly status: number; readonly text: string };

/** Something that `readEvents` met which is not an event. Being a class, it cannot be forged by a stream's JSON. */
export class ControlRecord {
  readonly control: Control;

  constructor(control: Control) {
    this.control = control;
  }
}

export interface IsolationOptions {
  /** Receives what an isolated listener throws or rejects with. Without it that is dropped. */
  readonly onListenerError?: (error: unknown) => void;
}

/** Calls a listener without waiting for it. Neither its throw nor its rejection goes any further. */
export function isolate(call: () => unknown, { onListenerError }: IsolationOptions): void {
  const report = (error: unknown) => onListenerError && isolate(() => onListenerError(error), {});
  try {
    const result = call();
    if (result !== undefined) Promise.resolve(result).catch(report);
  } catch (error) {
    report(error);
  }
}

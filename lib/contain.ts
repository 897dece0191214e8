/** Makes a call without waiting for it. Its throw or rejection goes to `onError`, and that hook's own goes nowhere. */
export function contain(call: () => unknown, onError?: (error: unknown) => unknown): void {
  const report = (error: unknown) => onError && contain(() => onError(error));
  try {
    const result = call();
    if (result !== undefined) Promise.resolve(result).catch(report);
  } catch (error) {
    report(error);
  }
}

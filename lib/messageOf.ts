/** The text of whatever was thrown, which may be an error of another realm, a bare `{message}`, or have no text at all. */
export function messageOf(error: unknown): string {
  try {
    const message = Reflect.get(Object(error), 'message');
    return typeof message === 'string' ? message : String(error);
  } catch {
    return 'An error with no message.';
  }
}

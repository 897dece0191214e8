/** A run was asked of an agent that is in the middle of another. Nothing was started. */
export class BusyError extends Error {
  override readonly name = 'BusyError';
  readonly code = 'busy';

  constructor() {
    super('The agent is busy: it is already running a prompt. Wait for that run to end, or abort it.');
  }
}

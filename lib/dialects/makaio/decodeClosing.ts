import { aborted, completed, type Ending, failed, failureMessage, type Notes } from '../../kit.js';
import { notesOn } from './notes.js';
import type { MakaioEvent, MessageOutcome } from './schema.js';

/** One of the three reports of how a user message ended. */
export type Closing = Extract<
  MakaioEvent,
  { subject: 'agent.turn.completed' | 'agent.user_message.completed' | 'agent.complete' }
>;

/** What any of the three may state. */
interface Stated {
  readonly outcome?: MessageOutcome;
  readonly error?: string;
  readonly errorCategory?: string;
  readonly message?: string;
  readonly mergedInto?: string;
  readonly supersededBy?: string;
}

type Report = Stated & { readonly outcome: MessageOutcome };

export function reportOf({ payload }: { readonly payload: Stated }): Report {
  const { error, errorCategory, message, mergedInto, supersededBy } = payload;
  const { outcome = error === undefined ? 'completed' : 'error' } = payload;
  return { outcome, error, errorCategory, message, mergedInto, supersededBy };
}

export function endingOf({ outcome, error, errorCategory }: Report): Ending {
  return outcome === 'completed' ? completed : outcome === 'error' ? failed(error, errorCategory) : aborted;
}

/** What lets a report be written again. Whatever the run's ending has `said`, or its text `repeats`, is not kept twice. */
export function notesOnClosing(event: Closing, said: Ending | undefined, repeats: 'last' | 'all' | undefined): Notes {
  const { subject, payload } = event;
  const { error, errorCategory, message, mergedInto, supersededBy } = reportOf(event);
  const fails = said?.outcome === 'error' || said?.outcome === 'truncated';
  const repeatsError = (fails && error === failureMessage(said)) || undefined;
  return notesOn(
    payload,
    { subject, outcome: payload.outcome, repeats, repeatsError },
    {
      mergedInto,
      supersededBy,
      errorCategory: errorCategory === said?.error?.code ? undefined : errorCategory,
      error: repeatsError ? undefined : error,
      message: repeats ? undefined : message,
    },
  );
}

import type { Expect, Rows, Rules } from '../../kit.js';
import { endsAudio } from './decodeDelta.js';
import type { Delta, openaiChatEvent } from './schema.js';

/** Only what every compatible provider keeps to. */
export function openaiChatRules(expect: Expect): Rules<Rows<typeof openaiChatEvent>> {
  /** For each choice of the latest response, whether it has finished. */
  const choices = new Map<number, boolean>();
  /** The calls that have begun, by choice and index, and whether each has been named. */
  const calls = new Map<string, boolean>();
  let response: string | null | undefined;
  let awaited = false;

  const reset = () => {
    choices.clear();
    calls.clear();
    awaited = false;
  };
  const allFinished = () => choices.size > 0 && ![...choices.values()].includes(false);
  const checkCalls = (choice: number, { tool_calls }: Delta) => {
    for (const call of tool_calls ?? []) {
      const key = `${choice}/${call.index ?? 0}`;
      const named = calls.get(key) || !!(call.function?.name || call.custom?.name);
      expect(named || !(call.function?.arguments || call.custom?.input), 'a call is named before its arguments');
      calls.set(key, named);
    }
  };

  return {
    on: {
      chunk: (chunk) => {
        if (chunk.id && chunk.id !== response && chunk.choices?.length && allFinished()) reset();
        response = chunk.id || response;
        awaited = true;
        for (const { index, delta, finish_reason } of chunk.choices ?? []) {
          const finished = choices.get(index ?? 0) ?? false;
          expect(!finished || !(delta?.content || delta?.tool_calls?.length), 'no content follows a finish reason');
          if (delta) checkCalls(index ?? 0, delta);
          choices.set(index ?? 0, finished || !!finish_reason || endsAudio(delta?.audio));
        }
        if (chunk.error || chunk.x_groq?.error) reset();
      },
      error: reset,
    },
    done: reset,
    end: () => expect(!awaited || allFinished(), 'a response ends with a finish reason, [DONE] or an error'),
  };
}

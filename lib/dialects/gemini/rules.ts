import type { Expect, Rows, Rules } from '../../kit.js';
import type { geminiEvent, Part } from './schema.js';

export function geminiRules(expect: Expect): Rules<Rows<typeof geminiEvent>> {
  const ending = 'a response ends with a finish reason, a blocked prompt or an error';
  let response: string | undefined;
  let awaited = false;
  let resumable = false;
  let streaming = false;
  let programs = 0;

  function checkPart({ functionCall: call, functionResponse, executableCode, codeExecutionResult }: Part): void {
    if (call) {
      expect(!!call.name || streaming, 'a call is named before its arguments');
      streaming = !!call.willContinue || !!call.partialArgs?.some((piece) => piece.willContinue);
    }
    if (executableCode) programs++;
    if (codeExecutionResult && expect(programs > 0, 'code comes before its result')) programs--;
    if (functionResponse) response = undefined;
  }

  return {
    on: {
      chunk: ({ responseId = response ?? '', candidates = [], promptFeedback }) => {
        if (responseId !== response) {
          if (response) expect(!awaited || resumable, ending);
          resumable &&= awaited;
          awaited = true;
        }
        response = responseId;
        for (const { index, content, finishReason, continuationToken } of candidates) {
          if (index) continue;
          resumable ||= !!continuationToken;
          for (const part of content?.parts ?? []) checkPart(part);
          if (finishReason && finishReason !== 'FINISH_REASON_UNSPECIFIED') awaited = false;
        }
        if (promptFeedback?.blockReason) awaited = false;
        if (response === undefined) awaited = true;
      },
      error: () => {
        awaited = false;
      },
    },
    end: () => expect(!awaited, ending),
  };
}

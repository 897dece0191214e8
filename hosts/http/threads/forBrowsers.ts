import { textContent, withoutNative } from '../../../lib/codec/content.js';
import { type Failure, isDelta, type RunEvent } from '../../../lib/events/schema.js';
import { compact } from '../../../lib/json.js';

/** A frame of a JavaScript or Java stack, or of a Python traceback with the line of code below it. */
const stackFrame = /\n[ \t]+at [^\n]*|\n[ \t]+File "[^\n]*(?:\n {4}[^\n]*)?/g;

/** What a browser may see of an event, if anything. The log holds only this, so no viewer can get more. */
export function forBrowsers(given: RunEvent, exposeErrors: boolean): RunEvent | undefined {
  if (isDelta(given.type) && !given.extra) return given;
  const { extra: _, ...event } = given;
  const shown = (text: string, standIn: string) => (exposeErrors ? text.replace(stackFrame, '') : standIn);
  const failure = (error: Failure | undefined) =>
    error &&
    compact({ message: shown(error.message, 'The run failed.'), code: /^[\w.-]{1,40}$/.exec(error.code ?? '')?.[0] });

  switch (event.type) {
    case 'native':
    case 'echo':
      return undefined;
    case 'run.start':
      return compact({ ...event, session: undefined, dialect: undefined, takes: undefined });
    case 'input':
      return event.role === 'user' && event.run !== undefined
        ? { ...event, content: withoutNative(event.content) }
        : undefined;
    case 'response.end':
    case 'run.end':
      return compact({ ...event, error: failure(event.error) });
    case 'notice':
      // A warning is usually a provider's error that is being retried.
      return event.level === 'info' || exposeErrors
        ? { ...event, text: event.text.replace(stackFrame, '') }
        : undefined;
    case 'approval.decision':
      // Unlike the user's own reason, which is not logged through here, this may be an approver's failure.
      return compact({ ...event, reason: exposeErrors ? event.reason?.replace(stackFrame, '') : undefined });
    case 'tool.progress':
      return event.text === undefined ? undefined : compact({ ...event, details: undefined });
    case 'tool.result': {
      // A tool's details are for its own host's display, and hold such things as paths on the server.
      const { details: __, data, content, ...result } = event;
      if (result.status === 'succeeded') return compact({ ...result, content: withoutNative(content), data });
      const standIn = `The tool ${result.status === 'failed' ? 'failed' : `was ${result.status}`}.`;
      const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
      return { ...result, content: textContent(shown(text || standIn, standIn)) };
    }
    default:
      return event;
  }
}

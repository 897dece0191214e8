import { ownKey, readCarried } from '../../formats/carried.js';
import { formOf, isCall, type RunWriter, type Step } from '../../kit.js';
import type { AgUiEventOf } from './schema.js';

/**
 * AG-UI's steps are whatever a framework likes, such as the nodes of a graph. Only one with our mark is a model's
 * response, and this reads it. Returns false for any other.
 */
export function readStep(event: AgUiEventOf<'STEP_STARTED' | 'STEP_FINISHED'>, runOf: () => RunWriter): boolean {
  const marks = readCarried(event.type === 'STEP_STARTED' ? 'step.start' : 'response.end', event.metadata?.[ownKey]);
  if (marks?.type === 'step.start') runOf().startStep({ ...marks, form: { stepName: event.stepName } });
  if (marks?.type === 'response.end') runOf().endResponse(marks);
  return marks !== undefined;
}

export function isMarkedStep(step: Step | undefined): boolean {
  return formOf(step?.start).stepName !== undefined;
}

/** AG-UI does not say where a response ends. A tool that runs shows that it has, unless a call is still streaming. */
export function beginTools(run: RunWriter): void {
  const blocks = run.state.responding?.blocks ?? [];
  if (blocks.some((block) => isCall(block) && block.streaming)) return;
  for (const block of blocks) if (!isCall(block)) run.parts.end(block);
  run.endResponse();
}

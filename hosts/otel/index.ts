export type { TraceOptions } from './runSpans.js';
export { traceRuns } from './traceRuns.js';

export { agUiHandler } from './agUi/agUiHandler.js';
export { aiSdkHandler } from './aiSdk/aiSdkHandler.js';
export type { Handler, HandlerOptions } from './handler.js';
export { memoryRunLog } from './threads/memoryRunLog.js';
export type { LogEntry, RunLog } from './threads/runLog.js';
export type { ThreadsOptions } from './threads/settings.js';
export { createThreads, type Threads } from './threads/threads.js';

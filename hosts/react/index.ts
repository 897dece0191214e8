export { type ScriptedModel, type ScriptedReply, scriptedModel } from './scriptedModel.js';
export { createReactSession, type ReactSession, type ReactSessionOptions } from './session.js';
export type { ReactOptions } from './setup.js';
export { createReactStrategy, type ReactInput, type ReactStrategy } from './strategy.js';
export { defineTool, type Tool, type ToolContext } from './tool.js';
export { type MutatingOptions, wrapMutating } from './wrapMutating.js';

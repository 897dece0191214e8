export type { Flow } from './flow.js';
export { fromAsyncIterable } from './fromAsyncIterable.js';
export { type IterateOptions, toAsyncIterable } from './toAsyncIterable.js';

export { decode } from './decode.js';
export { encode } from './encode.js';
export * from './modelToStrategy.js';
export * from './strategyToSession.js';
export { summarize } from './summarize.js';
export { translate } from './translate.js';

export { decode } from './decode.js';
export { encode } from './encode.js';
export { summarize } from './summarize.js';
export { translate } from './translate.js';

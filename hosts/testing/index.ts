export { assertEmits, assertRun } from './checks/asynchronous.js';
export { atEveryEvent } from './checks/interruptions.js';
export { assertValid } from './checks/valid.js';
export type { Expectation, MarbleHelpers } from './diagram/helpers.js';
export { marbles } from './diagram/marbles.js';
export { like, ref } from './diagram/patterns.js';
export {
  abort,
  ask,
  call,
  callInput,
  cut,
  decide,
  emit,
  end,
  fail,
  type Move,
  progress,
  result,
  retry,
  say,
  subagent,
  think,
  usage,
  user,
} from './script/moves.js';
export { script } from './script/script.js';

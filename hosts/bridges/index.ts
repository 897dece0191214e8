export { BusyError } from './live/busyError.js';

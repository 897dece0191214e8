export * from './bridges/index.js';
export * from './bus/index.js';
export * from './react/index.js';

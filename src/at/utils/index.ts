export * as backcompat from './backcompat.js';
export * as data from './data/index.js';
export * as checkpoint from './checkpoint.js';

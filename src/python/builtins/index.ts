export * from './attributes.js';
export * from './iterables.js';
export * from './numbers.js';
export * from './statements.js';
export * from './types.js';
export * from './tensors.js';

export * from './arithmetic.js';
export * from './comparison.js';
export * from './subscripts.js';

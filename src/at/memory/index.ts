// Who keeps a storage alive. docs/memory.md states the rule.
export * from './dispose.js';
export * from './frame.js';
export * from './graphs.js';
export * from './holds.js';
export * from './lifetime.js';
export * from './pass.js';
export * from './scope.js';

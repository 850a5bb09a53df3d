export { format } from './format.js';
export * as strMethods from './methods.js';
export { print, streams } from './print.js';
export { ascii, charactersOf, isBytes, repr, str } from './repr.js';
export { percent } from './templates.js';
export * from './bytes.js';

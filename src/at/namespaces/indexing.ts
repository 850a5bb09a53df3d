export { Ellipsis, type IndexItem, None, Slice } from '../ops/subscripts/items.js';
export type { Subscript } from '../tensor/subscript.js';

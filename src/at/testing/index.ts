export { assert_close } from './assert-close.js';
export { type Comparison, type LayerComparison, compare_modules } from './compare-modules.js';
export { make_tensor } from './make-tensor.js';

export { assert_close } from './assert-close.js';
export { type Comparison, type LayerComparison, compare_modules } from './compare-modules.js';

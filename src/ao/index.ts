/** Weight-only quantization, under torchao's names. */
export { Int4WeightOnlyConfig, Int8WeightOnlyConfig } from './configs.js';
export { type ModuleFilter, quantize_ } from './quantize.js';

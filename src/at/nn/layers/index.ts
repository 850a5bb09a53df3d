export * from './activation.js';
export * from './attention.js';
export * from './cells.js';
export * from './classifiers.js';
export { Conv1d, Conv2d, Conv3d, ConvTranspose1d, ConvTranspose2d, ConvTranspose3d } from './convolution.js';
export * from './dropout.js';
export * from './embedding.js';
export * from './lazy.js';
export * from './linear.js';
export * from './loss.js';
export {
  BatchNorm1d,
  BatchNorm2d,
  BatchNorm3d,
  GroupNorm,
  InstanceNorm1d,
  InstanceNorm2d,
  InstanceNorm3d,
  LayerNorm,
  LocalResponseNorm,
  RMSNorm,
} from './normalization.js';
export * from './padding.js';
export * from './parallel.js';
export * from './pooling.js';
export * from './recurrent.js';
export * from './reshaping.js';
export * from './transformer.js';

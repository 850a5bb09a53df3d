export * as bias from './bias.js';
export { SDPBackend, sdpa_kernel } from './kernels.js';
export * as flex_attention from './flex/index.js';

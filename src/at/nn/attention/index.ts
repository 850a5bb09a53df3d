export * as bias from './bias.js';
export { SDPBackend, sdpa_kernel } from './kernels.js';

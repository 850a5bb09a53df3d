/** `torchvision.transforms`. */
export * from './transforms.js';
export * as functional from './functional.js';
export * as v2 from './v2.js';
export { InterpolationMode } from './geometry.js';

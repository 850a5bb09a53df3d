/** The `tfjs-aten/einops` entry: the functions of einops, and the layers of `einops.layers.torch`. */
export { einsum } from './einsum.js';
export { parse_shape, rearrange, reduce, repeat } from './functions.js';
export { EinMix, type EinMixKeywords, Rearrange, Reduce } from './layers.js';
export { pack, unpack } from './packing.js';
export { EinopsError } from './pattern.js';
export type { AxesLengths, Reduction } from './plan.js';

import type { StandIns } from './stand-in.js';

/** Python's standard library, and the packages around a training loop. */
export const STDLIB: StandIns = {
  einops: { from: 'tfjs-aten/einops', kinds: { Tensor: 'rearrange reduce repeat einsum' } },
  'einops.layers.torch': { from: 'tfjs-aten/einops' },
};

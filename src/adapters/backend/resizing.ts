import type { ResizeBilinearAttrs } from '@tensorflow/tfjs-core';
import type { Primitives } from '../../at/core/primitives/index.js';
import { type Shape, range } from '../../at/core/shape.js';
import type { Tensor } from '../../at/core/tensor.js';
import { interpolate } from '../host/simd/arena/passes.js';
import { narrowed } from '../host/views.js';
import type { FastKernel } from './kernel.js';
import { fresh } from './results.js';

/** Where the `i`th new row or column lies among the old ones. `scale` is the old length over the new. */
type Sampler = (scale: number, i: number, attrs: ResizeBilinearAttrs) => number;

export const bilinear: Sampler = (scale, i, { halfPixelCenters }) =>
  halfPixelCenters ? scale * (i + 0.5) - 0.5 : scale * i;

export const nearest: Sampler = (scale, i, { halfPixelCenters, alignCorners }) =>
  (alignCorners ? Math.round : Math.floor)(scale * (halfPixelCenters ? i + 0.5 : i));

/** What `interpolate` does or, backwards, its gradient. */
function mix(host: Primitives, out: Tensor, x: Tensor, dim: number, places: Shape, isBackwards: boolean): void {
  const pairs = places.flatMap((place, i) =>
    [...new Set([Math.floor(place), Math.ceil(place)])].map((old) => [i, old]),
  );
  const [to, from] = (isBackwards ? [1, 0] : [0, 1]).map((side) => Int32Array.from(pairs, (pair) => pair[side]));
  const weights = Float64Array.from(pairs, ([i, old]) => 1 - Math.abs(places[i] - old));
  if (host.mix(out, x, dim, { to, from, weights })) return;
  host.fill(out, 0);
  weights.forEach((weight, i) => {
    const sum = narrowed(out, dim, to[i], 1);
    host.fused(sum, 'add_scaled', [sum, narrowed(x, dim, from[i], 1)], weight);
  });
}

/** Resizes the width, and then the height. Given `dy`, it runs backwards, and like tfjs ignores `halfPixelCenters`. */
export const resize =
  (sample: Sampler): FastKernel<ResizeBilinearAttrs> =>
  ({ images, dy }, given, host) => {
    const attrs = dy ? { ...given, halfPixelCenters: false } : given;
    let x = dy ?? images;
    for (const dim of [2, 1]) {
      const [before, after] = [images.sizes[dim], dy?.sizes[dim] ?? attrs.size[dim - 1]];
      if (!Number.isInteger(after) || after <= 0) return null;
      const scale = attrs.alignCorners && after > 1 ? (before - 1) / (after - 1) : before / after;
      const places = range(after).map((i) => Math.min(Math.max(sample(scale, i, attrs), 0), before - 1));
      const out = fresh(x.sizes.with(dim, dy ? before : after));
      if (dy || !interpolate(out, x, dim, places)) mix(host, out, x, dim, places, !!dy);
      x = out;
    }
    return x;
  };

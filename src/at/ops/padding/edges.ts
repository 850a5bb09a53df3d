// Padding with a tensor's own edges, mirrored or repeated.
import { type MemoryFormat, type Tensor, castTo, computeType, copyOf } from '../../core/index.js';
import { laidOut } from '../resampling/images.js';
import type { LinearMap } from '../resampling/linear-map.js';
import { cat } from '../shapes/join.js';

export type Edge = 'reflection' | 'replication';
export type Sides = [before: number, after: number];

/** The part of `x` from which the margin on one side is made. */
function sourceOf(edge: Edge, x: Tensor, dim: number, side: number, width: number): Tensor {
  const [skipped, length] = edge === 'reflection' ? [1, width] : [0, 1];
  return x.narrow(dim, side === 0 ? skipped : x.sizes[dim] - skipped - length, length);
}

function widened(edge: Edge, x: Tensor, dim: number, sides: Sides): Tensor {
  const [first, last] = sides.map((width, side) => {
    const source = sourceOf(edge, x, dim, side, Math.max(width, 0));
    return edge === 'reflection' ? source.flip([dim]) : source.expand(x.sizes.with(dim, Math.max(width, 0)));
  });
  return cat([first, x, last], dim).narrow(dim, Math.max(-sides[0], 0), sides[0] + x.sizes[dim] + sides[1]);
}

/** The transpose of `widened`. */
function folded(edge: Edge, grad: Tensor, dim: number, sides: Sides): Tensor {
  const [first, last] = sides.map((width) => grad.new_zeros(grad.sizes.with(dim, Math.max(-width, 0))));
  const whole = Math.min(...sides) < 0 ? cat([first, grad, last], dim) : grad;
  const [before, after] = sides.map((width) => Math.max(width, 0));
  const [left, middle, right] = whole.split_with_sizes([before, whole.sizes[dim] - before - after, after], dim);
  const total = copyOf(middle);
  [left, right].forEach((margin, side) => {
    const share = edge === 'reflection' ? margin.flip([dim]) : margin.sum(dim, true);
    sourceOf(edge, total, dim, side, margin.sizes[dim]).add_(share);
  });
  return total;
}

/** Pads the last dimensions, one for each entry of `sides`. A negative width crops. */
export function edgeMap(edge: Edge, sides: readonly Sides[], format: MemoryFormat): LinearMap {
  const run = (step: typeof widened, start: Tensor): Tensor =>
    sides.reduce((part, each, d) => step(edge, part, start.ndim - sides.length + d, each), start);
  return {
    forward: (input) => laidOut(run(widened, input), format, input.dtype),
    adjoint: (grad) => laidOut(run(folded, castTo(grad, computeType(grad.dtype))), format, grad.dtype),
  };
}

import {
  type DType,
  type Shape,
  type Tensor,
  castTo,
  check,
  checkIndex,
  computeType,
  int64,
  isIntegralOrBool,
  newTensor,
  numelOf,
  prims,
  range,
  viewOf,
  wrapDim,
  wrapDims,
} from '../../core/index.js';
import type { Described } from '../../dispatch/index.js';
import { gatherAlong, scatterAlong, sizeAlong } from '../indexing/access.js';
import { type LinearMap, applyMap } from '../resampling/linear-map.js';

/** The sorted dimensions that a reduction runs over. None named means all. */
export function reducedDims(dims: Shape | null, rank: number): number[] {
  if (dims === null || dims.length === 0) return range(rank);
  check(rank <= 64, 'only tensors with up to 64 dims are supported');
  const wrapped = wrapDims(dims, rank);
  return rank === 0 ? [] : wrapped.sort((a, b) => a - b);
}

export function keptSizes(sizes: Shape, dims: Shape): number[] {
  return sizes.map((size, dim) => (dims.includes(dim) ? 1 : size));
}

/** A reduction's result without the dimensions that it ran over, unless they are to be kept. */
export function dropDims(result: Tensor, dims: Shape, keepdim: boolean): Tensor {
  const isLeft = (_: number, dim: number): boolean => !dims.includes(dim);
  return keepdim ? result : viewOf(result, result.sizes.filter(isLeft), result.strides.filter(isLeft));
}

/** Reduces the input as `dtype`. Widening loses nothing, so that is left to the primitive. */
export function reduce(
  op: 'sum' | 'prod' | 'max' | 'min',
  input: Tensor,
  dims: Shape,
  keepdim: boolean,
  dtype = input.dtype,
): Tensor {
  const out = newTensor(keptSizes(input.sizes, dims), dtype);
  const widens = dtype === (isIntegralOrBool(input.dtype) ? int64 : computeType(input.dtype));
  prims.reduce(out, op, widens ? input : castTo(input, dtype), dims);
  return dropDims(out, dims, keepdim);
}

/** A reduction's result or gradient in a shape that broadcasts against the input. */
export function restoreDims(reduced: Tensor, sizes: Shape, dims: Shape | null): Tensor {
  return reduced.reshape(keptSizes(sizes, reducedDims(dims, sizes.length)));
}

/** The gradient of a sum over `dim`. */
export function spread(g: Tensor, { self, dim }: { self: Described; dim?: Shape | null }): Tensor {
  return (g.ndim === 0 ? g : restoreDims(g, self.sizes, dim ?? null)).expand(self.sizes);
}

/** How many elements go into each element of a reduction's result. */
export function countOver(sizes: Shape, dims: Shape | null): number {
  return numelOf(reducedDims(dims, sizes.length).map((dim) => sizes[dim]));
}

/** The dtype that a call asks for: its `dtype` argument, or else that of `out`. */
export function requestedType({ dtype, out }: { dtype: DType | null; out?: Tensor | null }): DType | null {
  return dtype ?? out?.dtype ?? null;
}

/** For reductions that have no value over nothing. `name` opens the message, which spells `dim` as given. */
export function checkNonEmpty(name: string, self: Tensor, dim: number): void {
  const size = sizeAlong(self, wrapDim(dim, self.ndim));
  checkIndex(size > 0, () => `${name}: Expected reduction dim ${dim} to have non-zero size.`);
}

/** `dim` as a position, after `checkNonEmpty`. */
export function nonEmptyDim(name: string, self: Tensor, dim: number): number {
  const at = wrapDim(dim, self.ndim);
  checkNonEmpty(name, self, at);
  return at;
}

/** The result of an op that chooses one element along `dim`, from positions that keep that dimension. */
export function chosen(self: Tensor, dim: number, positions: Tensor, keepdim: boolean): [Tensor, Tensor] {
  return [dropDims(gatherAlong(self, dim, positions), [dim], keepdim), dropDims(positions, [dim], keepdim)];
}

interface Choice {
  readonly self: Described;
  readonly dim: number;
  readonly result: readonly Described[];
}

function toChosen([g]: readonly Tensor[], { self, dim, result }: Choice): Tensor {
  const withDim = (tensor: Tensor): Tensor => (tensor.ndim < self.sizes.length ? tensor.unsqueeze(dim) : tensor);
  const positions = withDim(result[1] as Tensor);
  const along = wrapDim(dim, self.sizes.length);
  // Unlike `scatter_add`, this does not check the positions, for which it would have to wait for a GPU.
  const spread: LinearMap = {
    forward: (values) => scatterAlong(newTensor(self.sizes, values.dtype), along, positions, values, 'sum'),
    adjoint: (grad) => gatherAlong(grad, along, positions),
    reads: positions,
  };
  return applyMap('scatter', spread, withDim(g).resolve_neg());
}
// The indices alone are saved, so that the values may be changed in place.
toChosen.saves = ['result[1]'];

/** The derivative of every op that returns elements along `dim` and their indices. */
export const chosenBackward = { self: toChosen };

/** `g` over the number of ties along `dim`, which a 16-bit float could not count. */
export function perTie(g: Tensor, isTied: Tensor, dim: Shape | null): Tensor {
  const dtype = computeType(g.dtype);
  return g
    .to(dtype)
    .div(isTied.sum(dim, true, { dtype }))
    .to(g.dtype);
}

/** The gradient of a value that one or more elements hold, shared evenly among them. */
export function shareAmongTies(g: Tensor, self: Tensor, result: Tensor, dim: Shape | null): Tensor {
  const [grad, value] = [g, result].map((tensor) => restoreDims(tensor, self.sizes, dim));
  const isTied = self.eq(value);
  return perTie(grad, isTied, dim).mul(isTied);
}

/** `shareAmongTies` for the reduction of a whole tensor, in which NaNs tie too. */
export function shareEvenly(g: Tensor, { self, result }: { self: Tensor; result: Tensor }): Tensor {
  const isTied = self.eq(result).logical_or_(self.isnan().logical_and_(result.isnan()));
  return perTie(g, isTied, null).where(isTied, 0);
}

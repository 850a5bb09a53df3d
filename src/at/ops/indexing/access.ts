// Unchecked reads and writes by index, for the bodies of ops. Autograd records none of them.
import {
  type Combine,
  type Shape,
  type Tensor,
  broadcastView,
  checkNoInternalOverlap,
  checkNoOverlap,
  contiguousStrides,
  copyOf,
  mayOverlap,
  newTensor,
  prims,
  viewOf,
  viewStrides,
} from '../../core/index.js';

/** A 0-d tensor as a 1-d one, which is how ops that take a `dim` see it. */
export function withRank(tensor: Tensor): Tensor {
  return tensor.ndim > 0 ? tensor : viewOf(tensor, [1], [1]);
}

export function sizeAlong({ sizes }: { readonly sizes: Shape }, dim: number): number {
  return sizes[dim] ?? 1;
}

function toFront(tensor: Tensor, dim: number): Tensor {
  const moved = (values: Shape): Shape => [values[dim] ?? 1, ...values.toSpliced(dim, 1)];
  return viewOf(tensor, moved(tensor.sizes), moved(tensor.strides));
}

/** The corner of a tensor that `index` reaches: of its shape, apart from `wholeDim`. */
function corner(tensor: Tensor, index: Tensor, wholeDim = -1): Tensor {
  const { sizes, strides } = withRank(tensor);
  return viewOf(
    tensor,
    sizes.map((size, dim) => (dim === wholeDim ? size : sizeAlong(index, dim))),
    strides,
  );
}

export function gatherAlong(input: Tensor, dim: number, index: Tensor): Tensor {
  const out = newTensor(index.sizes, input.dtype);
  if (index.numel() > 0) prims.gather(withRank(out), corner(input, index, dim), dim, withRank(index));
  return out;
}

const apartFrom = (target: Tensor, input: Tensor): Tensor => (mayOverlap(target, input) ? copyOf(input) : input);

/** `values` is 0-d, or at least as large as `index`. */
export function scatterAlong(target: Tensor, dim: number, index: Tensor, values: Tensor, combine: Combine): Tensor {
  if (index.numel() === 0) return target;
  const positions = withRank(apartFrom(target, index));
  const source = apartFrom(target, values);
  const written = source.ndim === 0 ? broadcastView(source, positions.sizes) : corner(source, index);
  prims.scatter(corner(target, index, dim), dim, positions, written, combine);
  return target;
}

/** The slices along `dim` that a vector of indices names. */
export function takeSlices(input: Tensor, dim: number, index: Tensor): Tensor {
  const out = newTensor(input.ndim > 0 ? input.sizes.with(dim, index.numel()) : [], input.dtype);
  prims.take(toFront(out, dim), toFront(input, dim), [withRank(index)]);
  return out;
}

/** The inverse of `takeSlices`, in place. A 0-d `values` fills the slices. */
export function putSlices(target: Tensor, dim: number, index: Tensor, values: Tensor, combine: Combine): Tensor {
  const slices = toFront(target, dim);
  const source = broadcastView(toFront(apartFrom(target, values), dim), slices.sizes.with(0, index.numel()));
  prims.put(slices, [withRank(apartFrom(target, index))], source, combine);
  return target;
}

/** The check on a tensor that is written by index, in place or as `out`. */
export function checkApart(target: Tensor | undefined, ...inputs: (Tensor | null)[]): void {
  if (target === undefined) return;
  checkNoInternalOverlap(target);
  for (const input of inputs) if (input !== null) checkNoOverlap(target, input);
}

/** What an op that writes by index writes to: `target` in an in-place call, and otherwise a contiguous copy. */
export function destination(self: Tensor, target: Tensor | undefined): Tensor {
  return target ?? copyOf(self, self.dtype, contiguousStrides(self.sizes));
}

/** The coordinates, one tensor for each dimension, of row-major positions within `sizes`. */
export function coordinatesOf(positions: Tensor, sizes: Shape): Tensor[] {
  return contiguousStrides(sizes).map((step, dim) => {
    const whole = step === 1 ? positions : positions.floor_divide(step);
    return dim === 0 ? whole : whole.remainder(sizes[dim] || 1);
  });
}

/** A tensor and indices into it that stand for row-major positions, whatever its strides. */
function flatSelection(tensor: Tensor, positions: Tensor): [Tensor, Tensor[]] {
  const numel = tensor.numel();
  const strides = viewStrides(tensor, [numel]);
  if (strides !== null) return [viewOf(tensor, [numel], strides), [positions]];
  return [tensor, coordinatesOf(positions.remainder(numel), tensor.sizes)];
}

/** The elements at row-major positions, in the shape of `positions`. */
export function takeFlat(input: Tensor, positions: Tensor): Tensor {
  const out = newTensor(positions.sizes, input.dtype);
  if (out.numel() > 0) prims.take(out, ...flatSelection(input, positions));
  return out;
}

/** The inverse of `takeFlat`, in place. */
export function putFlat(target: Tensor, positions: Tensor, values: Tensor, combine: Combine): Tensor {
  if (values.numel() === 0) return target;
  prims.put(...flatSelection(target, apartFrom(target, positions)), apartFrom(target, values), combine);
  return target;
}

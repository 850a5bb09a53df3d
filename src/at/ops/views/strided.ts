import {
  type Geometry,
  type Shape,
  type Tensor,
  aliasOf,
  check,
  formatShape,
  iota,
  isDense,
  range,
  spanOf,
  viewOf,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';

export function checkInStorage(tensor: Tensor, sizes: Shape, strides: Shape, offset: number): void {
  const { itemsize } = tensor.dtype;
  const span = spanOf(sizes, strides);
  const needed = (span + offset) * itemsize;
  check(
    span === 0 || needed <= tensor.storage.nbytes,
    () =>
      `setStorage: sizes ${formatShape(sizes)}, strides ${formatShape(strides)}, storage offset ${offset}, and itemsize ` +
      `${itemsize} requiring a storage size of ${needed} are out of bounds for storage of size ${tensor.storage.nbytes}`,
  );
}

/** The arguments of `as_strided`. */
export interface Striding {
  readonly self: Tensor;
  readonly size: Shape;
  readonly stride: Shape;
  readonly storage_offset: number | null;
}

/** Throws, in the words of `vmap`, if the result would start before `self` or end after it. */
export function checkWithinSelf({ self, size, stride, storage_offset }: Striding, transform: string): void {
  const offset = storage_offset ?? self.offset;
  const [span, room] = [spanOf(size, stride), spanOf(self.sizes, self.strides)];
  if (size.length !== stride.length || span <= 0) return;
  check(offset >= self.offset && offset + span <= self.offset + room, () => {
    const reason =
      room === 0
        ? '`tensor` has no storage but the passed-in (size, stride, storage_offset) imply a result with some storage'
        : `\`result\` can access some memory in range [${offset}, ${offset + span}], but \`tensor\` can only access some memory in range [${self.offset}, ${self.offset + room}]`;
    return (
      `result = tensor.as_strided(${formatShape(size)}, ${formatShape(stride)}, ${offset}) can access memory outside of \`tensor\`. ${reason}. ` +
      `This is not supported inside of ${transform}, please try to rewrite the \`as_strided\` call as a sequence of PyTorch view operations`
    );
  });
}

/** Whether two elements might share a location: some dimension steps by less than the ones inside it span. */
function mayRepeat({ sizes, strides }: Geometry): boolean {
  let reach = 0;
  for (const dim of range(sizes.length).sort((a, b) => strides[a] - strides[b])) {
    if (sizes[dim] > 1 && strides[dim] <= reach) return true;
    reach += strides[dim] * (sizes[dim] - 1);
  }
  return false;
}

/** Adds `values` into a flat tensor at the places that a geometry names. */
function addAt(flat: Tensor, geometry: Geometry, values: Tensor): Tensor {
  const { sizes, strides, offset } = geometry;
  if (mayRepeat(geometry)) {
    const positions = viewOf(iota(flat.numel()), sizes, strides, offset);
    return flat.index_add_(0, positions.reshape(-1), values.reshape(-1));
  }
  flat.as_strided(sizes, strides, offset).copy_(values);
  return flat;
}

/** Lays the gradient out in a stand-in for the storage, and reads that as the input did. */
function asStridedBackward(grad: Tensor, input: Geometry, output: Geometry): Tensor {
  if (grad.numel() === 0 || input.sizes.includes(0)) return grad.new_zeros(input.sizes);
  const start = Math.min(input.offset, output.offset);
  const [from, to] = [input, output].map(({ sizes, strides, offset }) => ({ sizes, strides, offset: offset - start }));
  const length = Math.max(...[from, to].map(({ sizes, strides, offset }) => offset + spanOf(sizes, strides)));
  const repeated = range(to.sizes.length).filter((dim) => to.strides[dim] === 0 && to.sizes[dim] > 1);
  const summed = repeated.length > 0 ? grad.sum(repeated, true) : grad;
  let flat = addAt(grad.new_zeros([length]), { ...to, sizes: summed.sizes }, summed);
  // Input elements that share a location share its gradient.
  if (!isDense(from) && mayRepeat(from))
    flat = flat.div(addAt(grad.new_zeros([length]), from, grad.new_ones(from.sizes)));
  return flat.as_strided(from.sizes, from.strides, from.offset);
}

/** A view of the tensor's storage with the given sizes, strides and offset. */
export const as_strided: Sig.as_strided = op(
  aten('as_strided(Tensor(a) self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor(a)', {
    forms: ['function', 'method', 'inplace', 'function_'],
    forward({ self, size, stride, storage_offset }) {
      const offset = storage_offset ?? self.offset;
      check(size.length === stride.length, 'mismatch in length of strides and shape');
      check(
        stride.every((step) => step >= 0),
        () => `as_strided: Negative strides are not supported at the moment, got strides: ${formatShape(stride)}`,
      );
      check(
        size.every((length) => length >= 0),
        () => `Storage size calculation overflowed with sizes=${formatShape(size)} and strides=${formatShape(stride)}`,
      );
      check(offset >= 0, () => `Tensor: invalid storage offset ${offset}`);
      checkInStorage(self, size, stride, offset);
      return viewOf(self, size, stride, offset);
    },
    backward: { self: (g, { self, result }) => asStridedBackward(g, self, result) },
  }),
);

/** A view of the whole tensor. */
export const aliasView: Sig.aliasView = op(
  aten('alias(Tensor(a) self) -> Tensor(a)', {
    forms: [],
    forward: ({ self }) => aliasOf(self),
    backward: { self: (g) => g },
  }),
);

/** The same memory as a tensor that autograd does not follow. */
export const detach: Sig.detach = op(
  aten('detach(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self }) => aliasOf(self),
    backward: null,
  }),
);

/** Marks a constant in an exported program, and returns it. */
export const lift_fresh: Sig.lift_fresh = op(
  aten('lift_fresh(Tensor(a) self) -> Tensor(a)', { forms: [], forward: ({ self }) => self }),
);

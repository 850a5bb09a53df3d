import {
  type Shape,
  type Tensor,
  check,
  checkValue,
  formatShape,
  formatSize,
  formatTuple,
  fromNumbers,
  int64,
  range,
} from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { formatAsInCpp } from '../../printing/cpp.js';
import { stack } from './join.js';

function grids({ tensors, indexing }: { tensors: readonly Tensor[]; indexing?: string | null }): Tensor[] {
  check(tensors.length > 0, 'meshgrid expects a non-empty TensorList');
  check(
    tensors.every(({ dtype }) => dtype === tensors[0].dtype),
    'meshgrid expects all tensors to have the same dtype',
  );
  check(
    !indexing || indexing === 'ij' || indexing === 'xy',
    () => `torch.meshgrid: indexing must be one of "xy" or "ij", but received: ${indexing}`,
  );
  const dimOf = (position: number): number =>
    indexing === 'xy' && tensors.length > 1 && position < 2 ? 1 - position : position;
  const sizes = tensors.map((_, dim) => {
    const axis = tensors[dimOf(dim)];
    check(
      axis.ndim <= 1,
      () => `torch.meshgrid: Expected 0D or 1D tensor in the tensor list but got: ${formatAsInCpp(axis)}`,
    );
    return axis.numel();
  });
  return tensors.map((axis, position) =>
    axis.view(sizes.map((size, dim) => (dim === dimOf(position) ? size : 1))).expand(sizes),
  );
}

/** Views that repeat each vector along the others' dimensions. With `indexing: 'xy'` the first two dimensions swap. */
export const meshgrid: Sig.meshgrid = op(
  python('meshgrid(Tensor... tensors, *, str? indexing=None) -> Tensor[]', { takesLazyViews: true, forward: grids }),
  aten('meshgrid(Tensor[] tensors) -> Tensor[]', { forms: [], takesLazyViews: true, forward: grids }),
  aten('meshgrid.indexing(Tensor[] tensors, *, str indexing) -> Tensor[]', {
    forms: [],
    takesLazyViews: true,
    forward: grids,
  }),
);

function checkVector({ sizes }: Tensor): void {
  check(sizes.length === 1, () => `Expect a 1D vector, but got shape ${formatShape(sizes)}`);
}

function product({ tensors }: { tensors: readonly Tensor[] }): Tensor {
  tensors.forEach(checkVector);
  return tensors.length === 1
    ? tensors[0]
    : stack(
        grids({ tensors }).map((grid) => grid.flatten()),
        1,
      );
}

/** A row for each way to pick one element from every vector. */
export const cartesian_prod: Sig.cartesian_prod = op(
  python('cartesian_prod(Tensor... tensors) -> Tensor', { forward: product }),
  aten('cartesian_prod(Tensor[] tensors) -> Tensor', { forms: [], forward: product }),
);

/** Every run of `length` positions below `count` that rises by at least `rise`, in order, end to end. */
function risingRuns(count: number, length: number, rise: number): number[] {
  const positions: number[] = [];
  const run = range(length).map((i) => i * rise);
  for (let moved = run[length - 1] < count ? 0 : -1; moved >= 0; ) {
    positions.push(...run);
    moved = run.findLastIndex((position, i) => position + (length - 1 - i) * rise < count - 1);
    if (moved >= 0) for (let i = moved, next = run[i] + 1; i < length; i++, next += rise) run[i] = next;
  }
  return positions;
}

/** A row for each way to choose `r` of a vector's elements, in their order. */
export const combinations: Sig.combinations = op(
  aten('combinations(Tensor self, int r=2, bool with_replacement=False) -> Tensor', {
    forward({ self, r, with_replacement }) {
      checkVector(self);
      check(r >= 0, () => `Expect a non-negative number, but got ${r}`);
      if (r === 0) return self.new_empty([0]);
      const positions = risingRuns(self.numel(), r, with_replacement ? 0 : 1);
      return self.index_select(0, fromNumbers(positions, [positions.length], int64)).view([positions.length / r, r]);
    },
  }),
);

/** A frozen array is a tensor's `shape`, which Python prints as a `torch.Size`. */
function commonShape(shapes: readonly Shape[]): number[] {
  const common = range(Math.max(0, ...shapes.map(({ length }) => length))).fill(1);
  shapes.forEach((shape, position) => {
    for (let back = 1; back <= shape.length; back++) {
      const [size, dim] = [shape[shape.length - back], common.length - back];
      if (common[dim] === 1) {
        checkValue(size >= 0, 'Attempting to broadcast a dimension with negative length!');
        common[dim] = size;
      }
      check(
        size === 1 || size === common[dim],
        () =>
          `Attempting to broadcast a dimension of length ${size} at ${-back}! Mismatching argument at index ${position} ` +
          `had ${Object.isFrozen(shape) ? formatSize(shape) : formatTuple(shape)}; but expected shape should be broadcastable to ${formatShape(common)}`,
      );
    }
  });
  return common;
}

/** The shape that tensors of the given shapes broadcast to. */
export function broadcast_shapes(...shapes: (number | readonly number[])[]): number[] {
  const lists = shapes.map((shape) => (Array.isArray(shape) ? shape : [shape]));
  const wrong = lists.findIndex((list) => !list.every(Number.isInteger));
  check(
    wrong < 0,
    () => `Input shapes should be of type ints, a tuple of ints, or a list of ints, got ${shapes[wrong]}`,
  );
  return commonShape(lists);
}

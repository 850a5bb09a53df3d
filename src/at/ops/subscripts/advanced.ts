import {
  type Shape,
  type Tensor,
  bool,
  broadcastView,
  castTo,
  check,
  checkIndex,
  checkNoOverlap,
  copyOf,
  formatShape,
  infer_size,
  int32,
  int64,
  is_expandable_to,
  mayOverlap,
  newTensor,
  numbersOf,
  numelOf,
  permuted,
  prims,
  range,
  uint8,
  viewOf,
  warn,
} from '../../core/index.js';
import { inplaceFunction } from '../../dispatch/declare.js';
import { type Sig, alias, aten, op, saving } from '../../dispatch/index.js';
import { firstOutside } from '../indexing/bounds.js';

type Indices = readonly (Tensor | null)[];

export const isMask = ({ dtype }: Tensor): boolean => dtype === bool || dtype === uint8;

function checkMaskShape(mask: Tensor, sizes: Shape, start: number): void {
  mask.sizes.forEach((size, dim) => {
    checkIndex(
      size === sizes[start + dim],
      () =>
        `The shape of the mask ${formatShape(mask.sizes)} at index ${dim} does not match the shape of the indexed ` +
        `tensor ${formatShape(sizes)} at index ${start + dim}`,
    );
  });
}

/** One index or null for each leading dimension, with every mask turned into the positions that it selects. */
function withoutMasks(self: Tensor, indices: Indices): (Tensor | null)[] {
  checkIndex(
    indices.length <= self.ndim,
    () => `too many indices for tensor of dimension ${self.ndim} (got ${indices.length})`,
  );
  checkIndex(
    indices.every((index) => index === null || isMask(index) || index.dtype === int64 || index.dtype === int32),
    'tensors used as indices must be long, int, byte or bool tensors',
  );
  const positions: (Tensor | null)[] = [];
  for (const index of indices) {
    if (index === null || !isMask(index)) {
      positions.push(index);
      continue;
    }
    if (index.dtype === uint8)
      warn('indexing with dtype torch.uint8 is now deprecated, please use a dtype torch.bool instead.');
    checkMaskShape(index, self.sizes, positions.length);
    positions.push(...index.nonzero().unbind(1));
  }
  checkIndex(positions.length <= self.ndim, () => `too many indices for tensor of dimension ${self.ndim}`);
  return positions;
}

function broadcastIndexShape(indices: readonly Tensor[]): Shape {
  const sizes = indices.reduce<Shape | null>((shape, { sizes: next }) => {
    const fits = shape?.every((size, dim) => [1, size].includes(next.at(dim - shape.length) ?? 1) || size === 1);
    return shape && fits ? infer_size(shape, next) : null;
  }, []);
  checkIndex(
    sizes,
    () =>
      'shape mismatch: indexing tensors could not be broadcast together with shapes ' +
      indices.map((index) => formatShape(index.sizes)).join(', '),
  );
  return sizes;
}

/** An advanced subscript in the form that `take` and `put` want: the indexed dimensions first. */
class Selection {
  /** The shape of what is selected. */
  readonly sizes: Shape;
  private readonly given: readonly Tensor[];
  private readonly order: Shape;
  private readonly indexSizes: Shape;
  /** Where the indices' dimensions stand in `sizes`: in place if they were adjacent, and otherwise first. */
  private readonly position: number;

  constructor(
    private readonly self: Tensor,
    indices: Indices,
  ) {
    const positions = withoutMasks(self, indices);
    const indexed = range(positions.length).filter((dim) => positions[dim] !== null);
    const rest = range(self.ndim).filter((dim) => !indexed.includes(dim));
    checkIndex(indexed.length > 0, 'at least one index must be provided');
    this.given = indexed.map((dim) => positions[dim] as Tensor);
    this.order = [...indexed, ...rest];
    this.indexSizes = broadcastIndexShape(this.given);
    this.position = indexed.every((dim, i) => dim === indexed[0] + i) ? indexed[0] : 0;
    this.sizes = rest.map((dim) => self.sizes[dim]).toSpliced(this.position, 0, ...this.indexSizes);
    checkIndex(
      this.indexSizes.includes(0) || indexed.every((dim) => self.sizes[dim] > 0),
      'index is out of bounds for dimension with size 0',
    );
  }

  /** The indices, broadcast and known to be in range. */
  checkedIndices(): Tensor[] {
    const { given, indexSizes, self, order } = this;
    const isOutside = (which: number) => (index: number) =>
      index < -self.sizes[order[which]] || index >= self.sizes[order[which]];
    const strays = (index: Tensor, which: number): boolean =>
      firstOutside(index, -self.sizes[order[which]], self.sizes[order[which]]) !== undefined;
    if (numelOf(this.sizes) > 0 && given.some(strays)) {
      // PyTorch reports the first bad element, and counts only the indexed dimensions.
      const values = given.map((index) => numbersOf(broadcastView(index, indexSizes)));
      const firsts = values.map((all, which) => all.findIndex(isOutside(which)));
      const first = Math.min(...firsts.filter((found) => found >= 0));
      const which = firsts.indexOf(first);
      checkIndex(
        false,
        `index ${values[which][first]} is out of bounds for dimension ${which} with size ${self.sizes[order[which]]}`,
      );
    }
    return given.map((index) => broadcastView(index, indexSizes));
  }

  /** A view of a tensor shaped like the indexed one. */
  ofSource(tensor: Tensor): Tensor {
    return permuted(tensor, this.order);
  }

  /** A view of a tensor shaped like the selection. */
  ofSelected(tensor: Tensor): Tensor {
    const order = range(tensor.ndim);
    return permuted(tensor, [...order.splice(this.position, this.indexSizes.length), ...order]);
  }
}

/** The elements that index tensors and masks select. A null leaves its dimension whole. */
export const index: Sig.index = op(
  aten('index.Tensor(Tensor self, Tensor?[] indices) -> Tensor', {
    forms: [],
    forward({ self, indices }) {
      const selection = new Selection(self, indices);
      const checked = selection.checkedIndices();
      const out = newTensor(selection.sizes, self.dtype);
      if (out.numel() > 0) prims.take(selection.ofSelected(out), selection.ofSource(self), checked);
      return out;
    },
    backward: {
      self: saving('indices', (g, { self, indices }) => putInPlace(g.new_zeros(self.sizes), indices, g, true)),
    },
  }),
);

/** `index` under the name that decomposed graphs use. It checks its indices all the same. */
export const _unsafe_index: Sig._unsafe_index = alias('_unsafe_index', index);

/** The mask, shaped to broadcast, where a subscript is one mask and nothing else. */
function loneMask(self: Tensor, indices: Indices): Tensor | null {
  const start = indices.findIndex((one) => one !== null);
  const mask = indices[start];
  if (!mask || mask.dtype !== bool || indices.slice(start + 1).some(Boolean)) return null;
  const trailing = self.ndim - start - mask.ndim;
  if (trailing < 0) return null;
  checkMaskShape(mask, self.sizes, start);
  const ones = range(trailing).map(() => 1);
  return viewOf(mask, [...mask.sizes, ...ones], [...mask.strides, ...ones]);
}

/** Writes `values` to the elements that index tensors and masks select, or adds them there with `accumulate`. */
export const index_put: Sig.index_put = op(
  aten('index_put(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor', {
    forms: ['function', 'method', 'function_'],
    forward({ self, indices, values, accumulate }, target = copyOf(self)) {
      const undisturbed = (input: Tensor): Tensor => (mayOverlap(target, input) ? copyOf(input) : input);
      const mask = !accumulate && values.numel() === 1 ? loneMask(self, indices) : null;
      if (mask !== null) {
        prims.where(target, undisturbed(mask), undisturbed(castTo(viewOf(values, [], []), self.dtype)), target);
        return target;
      }
      for (const input of [values, ...indices]) if (input !== null) checkNoOverlap(target, input);
      const selection = new Selection(self, indices);
      check(
        is_expandable_to(values.sizes, selection.sizes),
        () =>
          `shape mismatch: value tensor of shape ${formatShape(values.sizes)} cannot be broadcast to indexing result ` +
          `of shape ${formatShape(selection.sizes)}`,
      );
      check(
        values.dtype === self.dtype,
        () =>
          `Index put requires the source and destination dtypes match, got ${self.dtype.scalarName} for the ` +
          `destination and ${values.dtype.scalarName} for the source.`,
      );
      const checked = selection.checkedIndices().map(undisturbed);
      const source = selection.ofSelected(broadcastView(undisturbed(values), selection.sizes));
      if (source.numel() > 0) prims.put(selection.ofSource(target), checked, source, accumulate ? 'sum' : 'replace');
      return target;
    },
    backward: {
      self: saving('indices', (g, { indices, accumulate }) => (accumulate ? g : g.index_put(indices, g.new_zeros([])))),
      values: saving('indices', (g, { indices }) => index(g, indices)),
    },
  }),
);

/** `index_put` under the name that decomposed graphs use. It checks its indices all the same. */
export const _unsafe_index_put: Sig._unsafe_index_put = alias('_unsafe_index_put', index_put, []);

export const putInPlace: Sig.index_put_inplace = inplaceFunction(index_put);

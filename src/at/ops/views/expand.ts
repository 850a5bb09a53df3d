import {
  type Shape,
  type Tensor,
  check,
  typeString,
  formatShape,
  infer_size,
  is_expandable_to,
  range,
  sameShape,
  viewOf,
} from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { namesOf } from '../../dispatch/names.js';

function expanded(self: Tensor, target: Shape): Tensor {
  const lead = target.length - self.ndim;
  check(
    lead >= 0,
    () =>
      `expand(${typeString(self.dtype)}{${formatShape(self.sizes)}}, size=${formatShape(target)}): the number of ` +
      `sizes provided (${target.length}) must be greater or equal to the number of dimensions in the tensor (${self.ndim})`,
  );
  const sizes = target.slice();
  const strides = target.map(() => 0);
  for (let dim = target.length - 1; dim >= 0; dim--) {
    const isNew = dim < lead;
    const size = isNew ? 1 : self.sizes[dim - lead];
    if (target[dim] === -1) {
      check(
        !isNew,
        () => `The expanded size of the tensor (-1) isn't allowed in a leading, non-existing dimension ${dim}`,
      );
      sizes[dim] = size;
    }
    check(
      size === sizes[dim] || size === 1,
      () =>
        `The expanded size of the tensor (${sizes[dim]}) must match the existing size (${size}) at non-singleton ` +
        `dimension ${dim}.  Target sizes: ${formatShape(target)}.  Tensor sizes: ${formatShape(self.sizes)}`,
    );
    if (size !== sizes[dim] || self.ndim === 0) continue;
    strides[dim] = isNew ? sizes[dim + 1] * strides[dim + 1] : self.strides[dim - lead];
  }
  check(
    sizes.every((size) => size >= 0),
    'numel: integer multiplication overflow',
  );
  return viewOf(self, sizes, strides);
}

/**
 * A view that repeats dimensions of size 1, and adds leading ones, without allocating. Sizes align from the right, and
 * `-1` keeps one. `implicit` changes nothing.
 */
export const expand: Sig.expand = op(
  aten('expand(Tensor(a) self, SymInt[] size, *, bool implicit=False) -> Tensor(a)', {
    forms: ['function', 'method'],
    names: ({ self, size }) => [...size.slice(self.ndim).map(() => null), ...namesOf(self)],
    forward: ({ self, size }) => expanded(self, size),
    backward: { self: (g, { self }) => sum_to(g, self.sizes) },
  }),
);

/** `expand` to another tensor's shape. */
export const expand_as: Sig.expand_as = op(
  aten('expand_as(Tensor(a) self, Tensor other) -> Tensor(a)', {
    forms: ['method'],
    forward: ({ self, other }) => self.expand(other.sizes),
  }),
);

/** The sum that undoes a broadcast from `size`. */
export const sum_to_size: Sig.sum_to_size = op(
  aten('sum_to_size(Tensor self, SymInt[] size) -> Tensor', {
    forms: ['method'],
    forward({ self, size }) {
      check(
        is_expandable_to(size, self.sizes),
        () => `size {${formatShape(size)}} is not expandable to size {${formatShape(self.sizes)}}.`,
      );
      if (size.length === 0) return self.sum();
      if (sameShape(size, self.sizes)) return self;
      const lead = self.ndim - size.length;
      const dims = range(self.ndim).filter((dim) => dim < lead || size[dim - lead] !== self.sizes[dim]);
      const summed = self.sum(dims, true);
      return lead > 0 ? summed.view(size) : summed;
    },
  }),
);

/** The sum that undoes a broadcast from `shape`, under ATen's name. */
export const sum_to: Sig.sum_to = op(
  python('sum_to(Tensor tensor, int[] shape) -> Tensor', { forward: ({ tensor, shape }) => tensor.sum_to_size(shape) }),
);

/** `expand` under NumPy's name. */
export const broadcast_to: Sig.broadcast_to = op(
  aten('broadcast_to(Tensor(a) self, SymInt[] size) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self, size }) => self.expand(size),
  }),
);

function broadcastTogether({ tensors }: { tensors: readonly Tensor[] }): Tensor[] {
  const common = tensors.reduce<Shape>((sizes, tensor) => infer_size(sizes, tensor.sizes), []);
  return tensors.map((tensor) => (sameShape(tensor.sizes, common) ? tensor : tensor.expand(common)));
}

/** Views of the tensors in the shape that they all broadcast to. */
export const broadcast_tensors: Sig.broadcast_tensors = op(
  python('broadcast_tensors(Tensor... tensors) -> Tensor[]', { takesLazyViews: true, forward: broadcastTogether }),
  aten('broadcast_tensors(Tensor[] tensors) -> Tensor[]', {
    forms: [],
    takesLazyViews: true,
    forward: broadcastTogether,
  }),
);

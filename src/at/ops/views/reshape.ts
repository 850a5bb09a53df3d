import {
  type DType,
  Flag,
  type Tensor,
  aliasOf,
  check,
  contiguous_format,
  inferShape,
  isContiguous,
  isContiguousIn,
  preserve_format,
  viewOf,
  viewStrides,
  wrapDim,
} from '../../core/index.js';
import { type Described, type Sig, aten, op } from '../../dispatch/index.js';

/** The derivative of every op that changes nothing but the shape. */
export const reshapeBackward = { self: (g: Tensor, { self }: { self: Described }): Tensor => g.reshape(self.sizes) };

/** The same bytes as elements of another dtype. Where those differ in size, the last dimension makes up for it. */
function reinterpreted(self: Tensor, dtype: DType): Tensor {
  const { sizes, strides, offset, flags } = self;
  if (dtype === self.dtype) return aliasOf(self);
  const refusal = (kind: string): string =>
    `torch.Tensor.view is not supported for ${kind} when converting to a different dtype.`;
  check(!(flags & Flag.conjugate), refusal('conjugate view tensors'));
  check(!(flags & Flag.negative), refusal('tensors with negative bit set'));
  const ratio = dtype.itemsize / self.dtype.itemsize;
  if (ratio === 1) return viewOf(self, sizes, strides, offset, dtype);
  const purpose = `to view ${self.dtype.scalarName} as ${dtype.scalarName} (different element sizes)`;
  const scaled = (name: string, count: number): number => {
    check(count % ratio === 0, `self.${name} must be divisible by ${ratio} ${purpose}, but got ${count}`);
    return count / ratio;
  };
  check(self.ndim > 0, `self.dim() cannot be 0 ${purpose}`);
  check(self.stride(-1) === 1, `self.stride(-1) must be 1 ${purpose}, but got ${self.stride(-1)}`);
  const [last, start] = [scaled('size(-1)', self.size(-1)), scaled('storage_offset()', offset)];
  const outer = strides
    .slice(0, -1)
    .reduceRight<number[]>((inner, stride, dim) => [scaled(`stride(${dim})`, stride), ...inner], [1]);
  return viewOf(self, sizes.with(-1, last), outer, start, dtype);
}

/**
 * The same memory in another shape, of which one size may be `-1`, or as another dtype.
 * Throws where the strides do not allow it.
 */
export const view: Sig.view = op(
  aten('view(Tensor(a) self, SymInt[] size) -> Tensor(a)', {
    forms: ['method'],
    forward({ self, size }) {
      const sizes = inferShape(size, self.numel());
      const strides = viewStrides(self, sizes);
      check(
        strides,
        "view size is not compatible with input tensor's size and stride (at least one dimension spans across two " +
          'contiguous subspaces). Use .reshape(...) instead.',
      );
      return viewOf(self, sizes, strides);
    },
    backward: reshapeBackward,
  }),
  aten('view.dtype(Tensor(a) self, ScalarType dtype) -> Tensor(a)', {
    forms: ['method'],
    forward: ({ self, dtype }) => reinterpreted(self, dtype),
    backward: null,
  }),
);

/** `view` for a temporary that nothing else holds, so that the result need not count as a view. */
export const _unsafe_view: Sig._unsafe_view = op(
  aten('_unsafe_view(Tensor self, SymInt[] size) -> Tensor', {
    forms: [],
    takesLazyViews: true,
    forward: ({ self, size }) => self.view(size),
    backward: reshapeBackward,
  }),
);

/** The same elements in another shape, of which one size may be `-1`: a view where possible, and otherwise a copy. */
export const reshape: Sig.reshape = op(
  aten('reshape(Tensor(a) self, SymInt[] shape) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward({ self, shape }) {
      if (isContiguous(self)) return self.view(shape);
      const sizes = inferShape(shape, self.numel());
      return viewStrides(self, sizes) ? self.view(sizes) : _unsafe_view(self.clone(contiguous_format), sizes);
    },
  }),
);

/** The tensor itself where its elements lie in order in memory, and otherwise such a copy. */
export const contiguous: Sig.contiguous = op(
  aten('contiguous(Tensor(a) self, *, MemoryFormat memory_format=contiguous_format) -> Tensor(a)', {
    forms: ['method'],
    forward({ self, memory_format }) {
      if (isContiguousIn(self, memory_format)) return self;
      check(memory_format !== preserve_format, 'preserve memory format is unsupported by the contiguous operator');
      return self.clone(memory_format);
    },
  }),
);

/** Whether the elements lie in order in memory, without gaps. */
export const is_contiguous: Sig.is_contiguous = op(
  aten('is_contiguous(Tensor self, *, MemoryFormat memory_format=contiguous_format) -> bool', {
    forms: ['method'],
    takesLazyViews: true,
    takesNames: true,
    forward: ({ self, memory_format }) => isContiguousIn(self, memory_format),
  }),
);

/** A view with a dimension of size 1 inserted at `dim`. */
export const unsqueeze: Sig.unsqueeze = op(
  aten('unsqueeze(Tensor(a) self, int dim) -> Tensor(a)', {
    forms: ['function', 'method', 'inplace'],
    forward({ self, dim }) {
      const { sizes, strides } = self;
      const at = wrapDim(dim, sizes.length + 1);
      const stride = at < sizes.length ? sizes[at] * strides[at] : 1;
      return viewOf(self, sizes.toSpliced(at, 0, 1), strides.toSpliced(at, 0, stride));
    },
    backward: reshapeBackward,
  }),
);

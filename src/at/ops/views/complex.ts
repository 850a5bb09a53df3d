import {
  Flag,
  type Tensor,
  aliasOf,
  check,
  checkImplemented,
  contiguous_format,
  float16,
  float32,
  float64,
  viewOf,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';

function toggled(tensor: Tensor, flag: number): Tensor {
  const view = aliasOf(tensor);
  view.flags ^= flag;
  return view;
}

/** A view that reads as the conjugate. */
export const _conj: Sig._conj = op(
  aten('_conj(Tensor(a) self) -> Tensor(a)', {
    forms: [],
    forward: ({ self }) => toggled(self, Flag.conjugate),
    backward: { self: (g) => g.conj() },
  }),
);

/** A view that reads as the negative. */
export const _neg_view: Sig._neg_view = op(
  aten('_neg_view(Tensor(a) self) -> Tensor(a)', {
    forms: ['method'],
    forward: ({ self }) => toggled(self, Flag.negative),
    backward: { self: (g) => g.mul(-1) },
  }),
);

/** The complex conjugate, as a view. A real tensor is its own. */
export const conj: Sig.conj = op(
  aten('conj(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self }) => (self.dtype.is_complex ? _conj(self) : self),
  }),
);

/** A copy of a conjugate view that stores what it shows. Any other tensor is returned as it is. */
export const resolve_conj: Sig.resolve_conj = op(
  aten('resolve_conj(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self }) => (self.flags & Flag.conjugate ? self.clone() : self),
  }),
);

/** A copy of a negative view that stores what it shows. Any other tensor is returned as it is. */
export const resolve_neg: Sig.resolve_neg = op(
  aten('resolve_neg(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'method'],
    forward: ({ self }) => (self.flags & Flag.negative ? self.clone() : self),
  }),
);

/** A complex tensor as a real view, with a last dimension that holds the two parts. */
export const view_as_real: Sig.view_as_real = op(
  aten('view_as_real(Tensor(a) self) -> Tensor(a)', {
    forward({ self }) {
      const { sizes, strides, offset, dtype, flags } = self;
      check(
        !(flags & Flag.conjugate),
        "view_as_real doesn't work on unresolved conjugated tensors.  To resolve the conjugate tensor so you can view " +
          'it as real, use self.resolve_conj(); however, be warned that the resulting tensor will NOT alias the original.',
      );
      check(dtype.is_complex, 'view_as_real is only supported for complex tensors');
      return viewOf(self, [...sizes, 2], [...strides.map((stride) => 2 * stride), 1], 2 * offset, dtype.to_real());
    },
    backward: { self: (g) => view_as_complex(g.clone(contiguous_format)) },
  }),
);

/** A real tensor whose last dimension holds two parts, as a complex view. */
export const view_as_complex: Sig.view_as_complex = op(
  aten('view_as_complex(Tensor(a) self) -> Tensor(a)', {
    forward({ self }) {
      const { sizes, strides, offset, dtype } = self;
      checkImplemented(dtype !== float16, 'torch.complex32 is not implemented in tfjs-aten');
      check(
        dtype === float32 || dtype === float64,
        'view_as_complex is only supported for half, float and double tensors, but got a tensor of scalar type: ' +
          dtype.scalarName,
      );
      check(sizes.length > 0, 'Input tensor must have one or more dimensions');
      check(sizes.at(-1) === 2, 'Tensor must have a last dimension of size 2');
      check(strides.at(-1) === 1, 'Tensor must have a last dimension with stride 1');
      const outer = strides.slice(0, -1);
      check(
        outer.every((stride, dim) => stride % 2 === 0 || sizes[dim] === 1),
        'Tensor must have a stride divisible by 2 for all but last dimension',
      );
      check(offset % 2 === 0, 'Tensor must have a storage_offset divisible by 2');
      return viewOf(
        self,
        sizes.slice(0, -1),
        outer.map((stride) => Math.floor(stride / 2)),
        offset / 2,
        dtype.to_complex(),
      );
    },
    backward: { self: (g) => view_as_real(g.resolve_conj()) },
  }),
);

const storedParts = (tensor: Tensor): Tensor => view_as_real(tensor.flags & Flag.conjugate ? _conj(tensor) : tensor);

/** The real part, as a view. */
export const real: Sig.real = op(
  aten('real(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'property'],
    forward: ({ self }) => (self.dtype.is_complex ? storedParts(self).select(-1, 0) : self),
  }),
);

/** The imaginary part of a complex tensor, as a view. */
export const imag: Sig.imag = op(
  aten('imag(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'property'],
    forward({ self }) {
      check(self.dtype.is_complex, 'imag is not implemented for tensors with non-complex dtypes.');
      const stored = storedParts(self).select(-1, 1);
      return self.flags & Flag.conjugate ? stored._neg_view() : stored;
    },
  }),
);

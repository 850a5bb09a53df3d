import {
  type DType,
  type ScalarLike,
  type Shape,
  type Tensor,
  check,
  checkFits,
  contiguousStrides,
  formatShape,
  get_default_dtype,
  newTensor,
  prims,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';

export function checkSizes(sizes: Shape): void {
  for (const size of sizes) {
    check(size >= 0, () => `Trying to create tensor with negative dimension ${size}: ${formatShape(sizes)}`);
  }
}

export function filled(
  sizes: Shape,
  value: ScalarLike,
  dtype: DType,
  strides: Shape = contiguousStrides(sizes),
): Tensor {
  checkSizes(sizes);
  checkFits(value, dtype);
  const out = newTensor(sizes, dtype, strides);
  prims.fill(out, value);
  return out;
}

/** A tensor of zeros. */
export const zeros: Sig.zeros = op(
  aten(
    'zeros(SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor',
    {
      forms: ['function', 'out'],
      forward: ({ size, dtype }) => filled(size, 0, dtype ?? get_default_dtype()),
      backward: null,
    },
  ),
);

/** A tensor of ones. */
export const ones: Sig.ones = op(
  aten(
    'ones(SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor',
    {
      forms: ['function', 'out'],
      forward: ({ size, dtype }) => filled(size, 1, dtype ?? get_default_dtype()),
      backward: null,
    },
  ),
);

/** A tensor of zeros, by default of this tensor's dtype. */
export const new_zeros: Sig.new_zeros = op(
  aten(
    'new_zeros(Tensor self, SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor',
    { forms: ['method'], forward: ({ self, size, dtype }) => filled(size, 0, dtype ?? self.dtype), backward: null },
  ),
);

/** A tensor of ones, by default of this tensor's dtype. */
export const new_ones: Sig.new_ones = op(
  aten(
    'new_ones(Tensor self, SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor',
    { forms: ['method'], forward: ({ self, size, dtype }) => filled(size, 1, dtype ?? self.dtype), backward: null },
  ),
);

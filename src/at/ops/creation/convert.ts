import {
  type DType,
  type MemoryFormat,
  type Tensor,
  copyOf,
  isContiguousIn,
  preserve_format,
} from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { stridesLike, warnIfImaginaryIsLost } from './copy.js';

/** The copy that `to` makes when it has to. */
export const _to_copy: Sig._to_copy = op(
  aten(
    '_to_copy(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, bool non_blocking=False, MemoryFormat? memory_format=None) -> Tensor',
    {
      forms: [],
      takesLazyViews: true,
      forward({ self, dtype, memory_format }) {
        warnIfImaginaryIsLost(self, dtype ?? self.dtype);
        return copyOf(self, dtype ?? self.dtype, stridesLike(self, memory_format));
      },
      backward: { self: (g) => g },
    },
  ),
);

interface Conversion {
  readonly self: Tensor;
  readonly dtype?: DType | null;
  readonly copy?: boolean;
  readonly memory_format?: MemoryFormat | null;
}

export function converted({ self, dtype, copy, memory_format }: Conversion): Tensor {
  const isLaidOut = !memory_format || memory_format === preserve_format || isContiguousIn(self, memory_format);
  return !copy && isLaidOut && (dtype ?? self.dtype) === self.dtype ? self : _to_copy(self, { dtype, memory_format });
}

/** The tensor in another dtype or memory format, or itself where nothing changes. A device is accepted and moves nothing. */
export const to: Sig.to = op(
  aten(
    'to.dtype(Tensor(a) self, ScalarType dtype, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)',
    { forms: ['method'], forward: converted },
  ),
  aten(
    'to.other(Tensor(a) self, Tensor other, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)',
    { forms: ['method'], forward: (args) => converted({ ...args, dtype: args.other.dtype }) },
  ),
  python(
    'to(Tensor(a) self, Device? device=None, ScalarType? dtype=None, bool non_blocking=False, bool copy=False, *, MemoryFormat? memory_format=None) -> Tensor(a)',
    { forms: ['method'], forward: converted },
  ),
  aten(
    'to.device(Tensor(a) self, Device device, ScalarType dtype, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)',
    { forms: [], forward: converted },
  ),
  aten(
    'to.dtype_layout(Tensor(a) self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)',
    { forms: [], forward: converted },
  ),
);

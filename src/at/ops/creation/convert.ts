import {
  CPU,
  type DType,
  type Device,
  type MemoryFormat,
  type Tensor,
  bfloat16,
  bool,
  complex128,
  complex64,
  copyOf,
  float16,
  float32,
  float64,
  int16,
  int32,
  int64,
  int8,
  isContiguousIn,
  preserve_format,
  uint8,
} from '../../core/index.js';
import { type Overload, type Sig, aten, op, python, pythonOf } from '../../dispatch/index.js';
import { isMetaDevice } from '../../dispatch/meta.js';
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
  readonly device?: Device | null;
  readonly copy?: boolean;
  readonly memory_format?: MemoryFormat | null;
}

export function converted({ self, dtype, device, copy, memory_format }: Conversion): Tensor {
  const isLaidOut = !memory_format || memory_format === preserve_format || isContiguousIn(self, memory_format);
  const stays = !device || isMetaDevice(device) === self.is_meta;
  const isAsWanted = !copy && isLaidOut && stays && (dtype ?? self.dtype) === self.dtype;
  return isAsWanted ? self : _to_copy(self, { dtype, device, memory_format });
}

/** The tensor in another dtype or memory format, or itself where nothing changes. Of the devices, only `meta` changes anything. */
export const to: Sig.to = op(
  aten(
    'to.dtype(Tensor(a) self, ScalarType dtype, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)',
    { forms: ['method'], forward: converted },
  ),
  aten(
    'to.other(Tensor(a) self, Tensor other, bool non_blocking=False, bool copy=False, MemoryFormat? memory_format=None) -> Tensor(a)',
    {
      forms: ['method'],
      forward: (args) => converted({ ...args, dtype: args.other.dtype, device: args.other.device }),
    },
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

/** `to` another tensor's dtype. */
export const type_as: Sig.type_as = op(
  aten('type_as(Tensor self, Tensor other) -> Tensor', {
    forms: ['method'],
    takesLazyViews: true,
    forward: ({ self, other }) => converted({ self, dtype: other.dtype, device: other.device }),
  }),
);

function conversion(name: string, dtype: DType | null): Overload {
  return pythonOf<Conversion>(`${name}(Tensor(a) self, *, MemoryFormat? memory_format=None) -> Tensor(a)`, {
    forms: ['method'],
    forward: ({ self, memory_format }) => converted({ self, dtype, device: dtype ? null : CPU, memory_format }),
  });
}

/** The tensor as float32, or itself where it is. */
export const toFloat: Sig.toFloat = op(conversion('float', float32));

/** The tensor as float64, or itself where it is. */
export const toDouble: Sig.toDouble = op(conversion('double', float64));

/** The tensor as float16, or itself where it is. */
export const toHalf: Sig.toHalf = op(conversion('half', float16));

/** The tensor as bfloat16, or itself where it is. */
export const toBfloat16: Sig.toBfloat16 = op(conversion('bfloat16', bfloat16));

/** The tensor as int64, or itself where it is. */
export const toLong: Sig.toLong = op(conversion('long', int64));

/** The tensor as int32, or itself where it is. */
export const toInt: Sig.toInt = op(conversion('int', int32));

/** The tensor as int16, or itself where it is. */
export const toShort: Sig.toShort = op(conversion('short', int16));

/** The tensor as int8, or itself where it is. */
export const toChar: Sig.toChar = op(conversion('char', int8));

/** The tensor as uint8, or itself where it is. */
export const toByte: Sig.toByte = op(conversion('byte', uint8));

/** The tensor as bool, or itself where it is. */
export const toBool: Sig.toBool = op(conversion('bool', bool));

/** The tensor as complex64, or itself where it is. */
export const toCfloat: Sig.toCfloat = op(conversion('cfloat', complex64));

/** The tensor as complex128, or itself where it is. */
export const toCdouble: Sig.toCdouble = op(conversion('cdouble', complex128));

/** The tensor itself: tfjs decides where work runs. */
export const cpu: Sig.cpu = op(conversion('cpu', null));

/** The tensor itself: tfjs decides where work runs. */
export const cuda: Sig.cuda = op(
  python(
    'cuda(Tensor(a) self, Device? device=None, bool non_blocking=False, *, MemoryFormat? memory_format=None) -> Tensor(a)',
    {
      forms: ['method'],
      forward: (args) => converted({ ...args, device: CPU }),
    },
  ),
);

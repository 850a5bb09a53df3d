/** NumPy's dtypes and rules of promotion, over tensors. The files of this folder compute with tensors; `array.ts` wraps them. */
import * as at from '../../../../index.js';
import { Range, float, int } from '../../../builtins/index.js';
import {
  type Dynamic,
  ValueError,
  hasMethod,
  isComplex,
  isFloat,
  isNone,
  isReal,
  typeName,
  unsupported,
} from '../../../core/index.js';
import { asIndex, bool } from '../../../operators/index.js';
import { repr } from '../../../text/index.js';
import { deque } from '../deque.js';

const { bool: boolean, uint8, int8, int16, int32, int64, float16, float32, float64, complex64, complex128 } = at;

export const DTYPES: Readonly<Record<string, at.DType>> = {
  bool: boolean,
  uint8,
  int8,
  int16,
  int32,
  int64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
};

const ALIASES = new Map<unknown, at.DType>([
  [float, float64],
  ['float', float64],
  ['double', float64],
  ['f8', float64],
  ['f4', float32],
  [int, int64],
  ['int', int64],
  ['i8', int64],
  ['i4', int32],
  [bool, boolean],
]);

export const nameOf = (dtype: at.DType): string => String(dtype).slice('torch.'.length);

/** Reads a `dtype` argument. */
export function dtypeOf(given: Dynamic): at.DType | undefined {
  if (isNone(given)) return undefined;
  return ALIASES.get(given) ?? given.stored ?? DTYPES[given] ?? unsupported(`NumPy's dtype ${repr(given)}`);
}

export const isInexact = (dtype: at.DType): boolean => dtype.is_floating_point || dtype.is_complex;

/** Unlike PyTorch, NumPy widens a float until it can hold the integer. */
export function promote(a: at.DType, b: at.DType): at.DType {
  if (isInexact(a) === isInexact(b)) return at.promote_types(a, b);
  const [exact, inexact] = isInexact(a) ? [b, a] : [a, b];
  return at.promote_types(inexact, [float16, float32][exact.itemsize - 1] ?? float64);
}

/** What an array, or one of NumPy's scalars, holds. */
const heldBy = (value: Dynamic): at.Tensor | undefined =>
  hasMethod(value as unknown, '__as_tensor__') ? value.tensor : undefined;

const isPython = (value: unknown): boolean => (isReal(value) || isComplex(value)) && heldBy(value) === undefined;

function dtypeOfNumbers(values: readonly unknown[]): at.DType {
  if (values.some(isComplex)) return complex128;
  if (values.length === 0 || values.some(isFloat)) return float64;
  return values.every((value) => typeof value === 'boolean') ? boolean : int64;
}

/** `np.asarray`: an array's own tensor, or a new one. */
export function toTensor(value: Dynamic, dtype?: at.DType): at.Tensor {
  const held = value instanceof at.Tensor ? detached(value) : heldBy(value);
  if (held) return dtype ? held.to(dtype) : held;
  if (isReal(value?._value_)) return toTensor(value._value_, dtype);
  if (isPython(value)) return toTensor([value], dtype).reshape([]);
  if (value instanceof Uint8Array) return at.tensor(value, { dtype });
  if (!(Array.isArray(value) || value instanceof Range || value instanceof deque)) {
    unsupported(`a NumPy array of ${typeName(value)}`);
  }
  const items = [...value];
  if (items.every(isPython))
    return at.tensor(items, { dtype: dtypeOfNumbers(items) }).to(dtype ?? dtypeOfNumbers(items));
  const rows = common(items);
  if (rows.some(({ shape }) => String(shape) !== String(rows[0].shape))) {
    throw new ValueError('setting an array element with a sequence. The requested array has an inhomogeneous shape.');
  }
  return at.stack(rows).to(dtype ?? rows[0].dtype);
}

export function detached(tensor: at.Tensor): at.Tensor {
  // For PyTorch's own refusal of a tensor that NumPy cannot take.
  if ((tensor.requires_grad && at.is_grad_enabled()) || tensor.dtype === at.bfloat16) tensor.numpy();
  return tensor.detach();
}

/** Tensors of one dtype. */
export function common(values: Iterable<Dynamic>): at.Tensor[] {
  const tensors = Array.from(values, (value) => toTensor(value));
  if (tensors.length === 0) throw new ValueError('need at least one array to concatenate');
  const dtype = tensors.map((tensor) => tensor.dtype).reduce(promote);
  return tensors.map((tensor) => tensor.to(dtype));
}

const rankOf = (dtype: at.DType): number =>
  dtype.is_complex ? 3 : dtype.is_floating_point ? 2 : Number(dtype !== boolean);

export const shapeText = (shape: readonly number[]): string => `(${shape}${shape.length === 1 ? ',' : ''})`;

/** As `common`, except that a Python number adopts the arrays' dtype where that is of its kind or a wider one. */
export function operands(...values: Dynamic[]): at.Tensor[] {
  const tensors = values.map((value) => toTensor(value));
  const [strong, weak] = [false, true].map((kind) =>
    tensors.filter((_, i) => isPython(values[i]) === kind).map(({ dtype }) => dtype),
  );
  const widen = (dtype: at.DType, other: at.DType) => {
    if (rankOf(other) <= rankOf(dtype)) return dtype;
    return dtype === float32 ? complex64 : other;
  };
  const dtype = weak.reduce(widen, strong.reduce(promote, boolean));
  try {
    at.broadcast_shapes(...tensors.map(({ shape }) => shape));
  } catch {
    throw new ValueError(
      `operands could not be broadcast together with shapes ${tensors.map(({ shape }) => shapeText(shape)).join(' ')} `,
    );
  }
  return tensors.map((tensor) => tensor.to(dtype));
}

/** Integers become float64. */
export const inexact = (tensor: at.Tensor): at.Tensor => (isInexact(tensor.dtype) ? tensor : tensor.double());

/** A shape or some axes, given as one int or as several. */
export const intsOf = (value: Dynamic): number[] => (isReal(value) ? [asIndex(value)] : Array.from(value, asIndex));

export const numbersOf = (value: Dynamic): number[] => toTensor(value, float64).flatten().tolist() as number[];

/** The array and the axis to work along. Without an axis, NumPy works on the flattened array. */
export const along = (value: Dynamic, axis: number | null | undefined): [at.Tensor, number] =>
  isNone(axis) ? [toTensor(value).flatten(), 0] : [toTensor(value), axis];

import {
  DTYPES,
  DType,
  Tensor,
  type TensorData,
  bfloat16,
  bool,
  checkType,
  checkValue,
  extendTensor,
  float16,
  float32,
  float64,
  get_default_dtype,
  installConstructor,
  int16,
  int32,
  int64,
  int8,
  isScalar,
  typeName,
  uint8,
} from '../core/index.js';
import { aliasView } from '../ops/views/strided.js';
import { emptyOf } from '../ops/creation/filled.js';
import { fromData } from '../ops/creation/from-data.js';

/** Sizes for an empty tensor, or its data. */
export type LegacyArguments = number[] | [data: Exclude<TensorData, number>];

/** One of PyTorch's older constructors, such as `FloatTensor`. It works with or without `new`, and with `instanceof`. */
export interface TensorType {
  (...args: LegacyArguments): Tensor;
  new (...args: LegacyArguments): Tensor;
  readonly dtype: DType;
}

function construct(dtype: DType, args: readonly unknown[]): Tensor {
  if (args.every(Number.isInteger)) return emptyOf(args.length === 0 ? [0] : (args as number[]), dtype);
  const [data] = args;
  checkType(args.length === 1, () => `new() takes sizes or one sequence, but got (${args.map(typeName).join(', ')})`);
  checkType(!isScalar(data), () => `new(): data must be a sequence (got ${typeName(data)})`);
  if (!(data instanceof Tensor)) return fromData(data, dtype);
  checkType(data.dtype === dtype, () => `expected a tensor of ${dtype} (got ${data.dtype})`);
  return aliasView(data);
}

installConstructor((args) => construct(args[0] instanceof Tensor ? args[0].dtype : get_default_dtype(), args));

function typeOf(dtype: DType): TensorType {
  function create(...args: unknown[]): Tensor {
    return construct(dtype, args);
  }
  const isInstance = (value: unknown): boolean => value instanceof Tensor && value.dtype === dtype;
  return Object.defineProperties(create, {
    dtype: { value: dtype },
    [Symbol.hasInstance]: { value: isInstance },
  }) as TensorType;
}

/** Makes float32 tensors from sizes or from data. */
export const FloatTensor: TensorType = typeOf(float32);

/** Makes float64 tensors from sizes or from data. */
export const DoubleTensor: TensorType = typeOf(float64);

/** Makes float16 tensors from sizes or from data. */
export const HalfTensor: TensorType = typeOf(float16);

/** Makes bfloat16 tensors from sizes or from data. */
export const BFloat16Tensor: TensorType = typeOf(bfloat16);

/** Makes int64 tensors from sizes or from data. */
export const LongTensor: TensorType = typeOf(int64);

/** Makes int32 tensors from sizes or from data. */
export const IntTensor: TensorType = typeOf(int32);

/** Makes int16 tensors from sizes or from data. */
export const ShortTensor: TensorType = typeOf(int16);

/** Makes int8 tensors from sizes or from data. */
export const CharTensor: TensorType = typeOf(int8);

/** Makes uint8 tensors from sizes or from data. */
export const ByteTensor: TensorType = typeOf(uint8);

/** Makes bool tensors from sizes or from data. */
export const BoolTensor: TensorType = typeOf(bool);

const nameOf = (dtype: DType): string => `torch.${dtype.scalarName}Tensor`;

declare module '../core/tensor.js' {
  interface Tensor {
    /** A tensor of this one's dtype, from sizes or from data. */
    'new'(...args: LegacyArguments): Tensor;
    /** The older name of the tensor's dtype, such as `torch.FloatTensor`. */
    type(): string;
    /** The tensor in a dtype, which may be given by its older name or constructor. */
    type(dtype: DType | TensorType | string): Tensor;
  }
}

extendTensor({
  new(...args: unknown[]): Tensor {
    return construct(this.dtype, args);
  },

  type(wanted?: DType | TensorType | string): Tensor | string {
    if (wanted === undefined || wanted === null) return nameOf(this.dtype);
    if (typeof wanted !== 'string') {
      const dtype = wanted instanceof DType ? wanted : wanted.dtype;
      checkType(dtype instanceof DType, 'dtype must be a type, str, or dtype object');
      return this.to(dtype);
    }
    const named = DTYPES.find((dtype) => nameOf(dtype) === wanted.replace('.cuda.', '.'));
    checkValue(named, `invalid type: '${wanted}'`);
    return this.to(named);
  },
});

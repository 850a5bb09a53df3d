import { Constant } from './constants.js';
import { NotImplementedError, check, checkType } from './errors.js';
import type { Element, ScalarLike } from './scalar.js';
import type { Tensor } from './tensor.js';

export type DTypeName =
  | 'bool'
  | 'uint8'
  | 'int8'
  | 'int16'
  | 'int32'
  | 'int64'
  | 'float16'
  | 'bfloat16'
  | 'float32'
  | 'float64'
  | 'complex64'
  | 'complex128'
  | 'float8_e4m3fn'
  | 'float8_e5m2'
  | 'uint16'
  | 'uint32'
  | 'uint64';

export type NumberArray = Uint8Array | Int8Array | Int16Array | Uint16Array | Int32Array | Float32Array | Float64Array;
export type ElementArray = NumberArray | BigInt64Array;

export interface ElementArrayConstructor {
  new (length: number): ElementArray;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): ElementArray;
  readonly BYTES_PER_ELEMENT: number;
}

/** Kinds of number, in the order in which promotion widens them. */
export const Category = { bool: 0, integer: 1, floating: 2, complex: 3 } as const;
export type Category = (typeof Category)[keyof typeof Category];

/** How a storage dtype, such as `uint16`, lies in the bits of an ordinary one. `encoded/` has them all. */
export interface Encoding {
  readonly bits: DType;
  /** The largest finite value of a floating one. */
  readonly largest?: number;
  /** The few kernels that PyTorch has for it. */
  readonly kernels: RegExp;
  /** Called for each tensor of the dtype, before a primitive can see it. */
  prepare(): void;
  read(raw: number | bigint): Element;
  write(value: ScalarLike): number | bigint;
  /** A tensor of an ordinary dtype that casts to `target` as `source` would. */
  decode(source: Tensor, target: DType): Tensor;
  /** A tensor that gives the encoded elements when it is cast to `bits`. */
  encode(source: Tensor): Tensor;
  promote(a: DType, b: DType): DType;
}

/** The type of a tensor's elements, such as `at.float32`. */
export class DType extends Constant<DTypeName> {
  /** Bytes per element. */
  readonly itemsize: number;
  readonly is_floating_point: boolean;
  readonly is_complex: boolean;
  readonly is_signed: boolean;
  /** @internal */
  readonly category: Category;
  /** @internal Holds the elements: the two 16-bit floats as raw bits, complex numbers as interleaved parts. */
  readonly ArrayType: ElementArrayConstructor;
  /** @internal ATen's name in messages, such as `Long`. */
  readonly scalarName: string;
  /** @internal The C++ type's name in messages, such as `long int`. */
  readonly cppName: string;
  /** @internal */
  readonly encoding: Encoding | undefined;

  /** @internal */
  constructor(
    name: DTypeName,
    category: Category,
    ArrayType: ElementArrayConstructor,
    scalarName: string,
    cppName: string,
    encoding?: Encoding,
  ) {
    super(name);
    this.is_floating_point = category === Category.floating;
    this.is_complex = category === Category.complex;
    this.is_signed = name !== 'bool' && !name.startsWith('uint');
    this.itemsize = ArrayType.BYTES_PER_ELEMENT * (this.is_complex ? 2 : 1);
    this.category = category;
    this.ArrayType = ArrayType;
    this.scalarName = scalarName;
    this.cppName = cppName;
    this.encoding = encoding;
  }

  /** The dtype of this dtype's real part. */
  to_real(): DType {
    return this === complex64 ? float32 : this === complex128 ? float64 : this;
  }

  /** The complex dtype whose parts hold this dtype. */
  to_complex(): DType {
    return this.to_real() === float64 ? complex128 : complex64;
  }
}

const { integer, floating, complex } = Category;
export const bool: DType = new DType('bool', Category.bool, Uint8Array, 'Bool', 'bool');
export const uint8: DType = new DType('uint8', integer, Uint8Array, 'Byte', 'unsigned char');
export const int8: DType = new DType('int8', integer, Int8Array, 'Char', 'signed char');
export const int16: DType = new DType('int16', integer, Int16Array, 'Short', 'short int');
export const int32: DType = new DType('int32', integer, Int32Array, 'Int', 'int');
export const int64: DType = new DType('int64', integer, BigInt64Array, 'Long', 'long int');
export const float16: DType = new DType('float16', floating, Uint16Array, 'Half', 'c10::Half');
export const bfloat16: DType = new DType('bfloat16', floating, Uint16Array, 'BFloat16', 'c10::BFloat16');
export const float32: DType = new DType('float32', floating, Float32Array, 'Float', 'float');
export const float64: DType = new DType('float64', floating, Float64Array, 'Double', 'double');
export const complex64: DType = new DType('complex64', complex, Float32Array, 'ComplexFloat', 'c10::complex<float>');
export const complex128: DType = new DType(
  'complex128',
  complex,
  Float64Array,
  'ComplexDouble',
  'c10::complex<double>',
);

export const DTYPES: readonly DType[] = [
  bool,
  uint8,
  int8,
  int16,
  int32,
  int64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
];

/** A set of dtypes that a kernel takes. */
export type DTypeSet = (dtype: DType) => boolean;

export const isIntegralOrBool: DTypeSet = (dtype) => dtype.category <= integer;
export const isIntegral: DTypeSet = (dtype) => dtype.category === integer;
export const isFloating: DTypeSet = (dtype) => dtype.is_floating_point;
export const isFloatingOrComplex: DTypeSet = (dtype) => dtype.category >= floating;
export const isReducedFloat: DTypeSet = (dtype) => dtype === float16 || dtype === bfloat16;
export const isReal: DTypeSet = (dtype) => !dtype.is_complex;
export const isRealNumber: DTypeSet = (dtype) => dtype !== bool && !dtype.is_complex;
export const isNumber: DTypeSet = (dtype) => dtype !== bool;

/** For an error that wanted floats: the usual reason why it got int64. */
export const wholeFloatHint = (found: DType): string | undefined =>
  found === int64
    ? '1.0 is an int in JavaScript, so at.tensor([1.0]) is int64: name the dtype, or call .float()'
    : undefined;

/** The error of a PyTorch kernel that was not compiled for a dtype. */
export function checkKernel(kernel: string, dtype: DType, supports: DTypeSet): void {
  if (supports(dtype) && dtype.encoding?.kernels.test(kernel) !== false) return;
  throw new NotImplementedError(`"${kernel}" not implemented for '${dtype.scalarName}'`, wholeFloatHint(dtype));
}

/** The error of a kernel that reads one tensor as the dtype of another. */
export function checkScalarType(found: DType, expected: DType): void {
  check(found === expected, () => `expected scalar type ${expected.scalarName} but found ${found.scalarName}`);
}

/** The dtype in which PyTorch does the arithmetic of a dtype: float32 for the 16-bit floats. */
export function computeType(dtype: DType): DType {
  return isReducedFloat(dtype) ? float32 : dtype;
}

let defaultDType: DType = float32;

/** The dtype that floats take where none is named. It starts as `float32`. */
export function get_default_dtype(): DType {
  return defaultDType;
}

/** Sets the dtype that floats take where none is named. */
export function set_default_dtype(dtype: DType): void {
  checkType(
    dtype instanceof DType,
    'invalid dtype object: only floating-point types are supported as the default type',
  );
  checkType(dtype.is_floating_point, 'only floating-point types are supported as the default type');
  checkType(!dtype.encoding, `couldn't find storage object ${dtype.scalarName}Storage`);
  defaultDType = dtype;
}

/** A tensor's type in messages. Python rewrites ATen's `CPUFloatType` as `torch.FloatTensor`, but not the newer dtypes. */
export function typeString(dtype: DType): string {
  const isRewritten = dtype !== bool && dtype !== bfloat16 && !dtype.is_complex && !dtype.encoding;
  return isRewritten ? `torch.${dtype.scalarName}Tensor` : `CPU${dtype.scalarName}Type`;
}

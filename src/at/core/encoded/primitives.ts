// Adapters never see a storage dtype. From the first such tensor on, the primitives are wrapped: those that only move
// elements get the bits, a few compute in float32, and the rest raise the error of PyTorch's missing kernel.
import { type DType, type Encoding, float32 } from '../dtype.js';
import { writeElement } from '../elements.js';
import { NotImplementedError } from '../errors.js';
import { type Primitives, installPrimitives, prims } from '../primitives/index.js';
import type { ScalarLike } from '../scalar.js';
import { Tensor, newTensor, viewOf } from '../tensor.js';
import { copyOf, scalarTensor } from '../values.js';

type Primitive = (...args: unknown[]) => unknown;

const encodingOf = (value: unknown): Encoding | undefined =>
  value instanceof Tensor ? value.dtype.encoding : undefined;

export function bitsOf(tensor: Tensor): Tensor {
  return viewOf(tensor, tensor.sizes, tensor.strides, tensor.offset, tensor.dtype.encoding?.bits ?? tensor.dtype);
}

function mapEncoded(value: unknown, change: (tensor: Tensor) => Tensor): unknown {
  if (Array.isArray(value)) return value.map((item) => mapEncoded(item, change));
  return encodingOf(value) ? change(value as Tensor) : value;
}

function bitsOfScalar(value: ScalarLike, dtype: DType): ScalarLike {
  const cell = new dtype.ArrayType(1);
  writeElement(cell, dtype, 0, value);
  return cell[0];
}

function cast(out: Tensor, source: Tensor): void {
  const [to, from] = [out.dtype.encoding, source.dtype.encoding];
  const plain = from ? from.decode(source, out.dtype) : source;
  prims.copy(bitsOf(out), to ? to.encode(plain) : plain);
}

/** Flipping the top bit orders unsigned numbers as signed ones. */
function sortKeys(input: Tensor): Tensor {
  const bits = bitsOf(input);
  const keys = newTensor(bits.sizes, bits.dtype);
  prims.binary(keys, 'bitwise_xor', bits, scalarTensor(-(1n << BigInt(8 * bits.dtype.itemsize - 1)), bits.dtype));
  return keys;
}

function inFloat32(primitive: Primitive, [out, ...inputs]: [Tensor, ...unknown[]]): void {
  const wide = out.dtype.encoding ? newTensor(out.sizes, float32) : out;
  primitive(wide, ...(mapEncoded(inputs, (tensor) => copyOf(tensor, float32)) as unknown[]));
  if (wide !== out) cast(out, wide);
}

const MOVES = /^(copy|concat|flip|where|take|gather|(put|scatter):replace)$/;
/** On unsigned numbers, these give the bits that they give on signed ones. */
const SIGNLESS = /^(binary:(mul|eq|ne|bitwise_(and|or|xor))|unary:(isnan|floor|ceil|round|trunc)|integers)$/;
const OF_FLOAT8 = /^(binary:(mul|eq|ne)|unary:(isnan|abs)|matmul)$/;

/** PyTorch's names for the kernels that are not `NAME_cpu`. */
const KERNELS: Readonly<Record<string, string>> = {
  add: 'add_stub',
  sub: 'add_stub',
  add_scaled: 'add_stub',
  iota: 'arange_cpu',
  matmul: 'addmm_impl_cpu_',
};

const VECTOR_MATH = /^(a?(sin|cos|tan)|tanh|log(2|10|1p)?|exp(m1)?|erf(c|inv)?|sqrt|ceil|floor|round|trunc)$/;

function refuse(kernel: string, { scalarName }: DType): never {
  throw new NotImplementedError(
    `"${kernel}" not implemented for '${scalarName}'`,
    'convert it with .float() or .long()',
  );
}

function callEncoded(name: string, primitive: Primitive, args: unknown[], dtype: DType): unknown {
  const [out, second] = args as [Tensor, Tensor];
  const op = args.find((value) => typeof value === 'string');
  const key = op === undefined ? name : `${name}:${op}`;
  const isFloat = dtype.is_floating_point;
  const tensors = args.flat().filter((value) => value instanceof Tensor);
  if (name === 'evaluate') return false;
  if (name === 'copy' && out.dtype !== second.dtype) return cast(out, second);
  if (name === 'fill' || name === 'pad') {
    return primitive(
      ...(mapEncoded(args.with(-1, bitsOfScalar(args.at(-1) as ScalarLike, dtype)), bitsOf) as unknown[]),
    );
  }
  if (name === 'argSort' && !isFloat) return primitive(...args.with(1, sortKeys(second)));
  if (name === 'reduce' && !out.dtype.encoding) return primitive(...args.with(2, copyOf(args[2] as Tensor, out.dtype)));
  if (name === 'where' && tensors.slice(2).some((one) => one.dtype !== out.dtype)) {
    return prims.where(out, second, copyOf(tensors[2], out.dtype), copyOf(tensors[3], out.dtype));
  }
  const isScaling = key === 'binary:mul' && isFloat && tensors[2].ndim < tensors[1].ndim && tensors[2].ndim === 0;
  if (isScaling) refuse('mul_cpu_reduced_float', dtype);
  if (MOVES.test(key) || (!isFloat && SIGNLESS.test(key))) return primitive(...(mapEncoded(args, bitsOf) as unknown[]));
  if (isFloat && OF_FLOAT8.test(key) && !(name === 'matmul' && args[3]))
    return inFloat32(primitive, [out, ...args.slice(1)]);
  const stem = op ?? name;
  return refuse(KERNELS[stem] ?? `${stem}${VECTOR_MATH.test(stem) ? '_vml' : ''}_cpu`, dtype);
}

let wrapped: Primitives | undefined;

export function wrapPrimitives(): void {
  if (prims === wrapped) return;
  const entries = Object.entries(prims).map(([name, primitive]: [string, Primitive]) => [
    name,
    (...args: unknown[]): unknown => {
      for (const value of args) {
        const found: unknown = Array.isArray(value) ? value.find(encodingOf) : value;
        if (encodingOf(found)) return callEncoded(name, primitive, args, (found as Tensor).dtype);
      }
      return primitive(...args);
    },
  ]);
  installPrimitives((wrapped = Object.fromEntries(entries) as Primitives));
}

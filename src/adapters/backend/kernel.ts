import { type TensorInfo, util } from '@tensorflow/tfjs-core';
import { type DType, float32 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import { type Shape, range } from '../../at/core/shape.js';
import { isContiguous } from '../../at/core/strides.js';
import type { Tensor } from '../../at/core/tensor.js';
import { firstElement, scalarTensor } from '../../at/core/values.js';
import { folded } from '../host/simd/arena/passes.js';
import { fresh } from './results.js';

/** A kernel's tensors by their names, or by their positions where it takes a list. */
export type Inputs = Readonly<Record<string, Tensor>>;

/**
 * A tfjs kernel for inputs that are contiguous and not empty. Each result is contiguous too, and shares memory with no
 * other tensor. It returns null to leave a call, such as one that must fail in tfjs's words, to the stock kernel.
 */
export type FastKernel<Attrs = never> = (inputs: Inputs, attrs: Attrs, host: Primitives) => Tensor | Tensor[] | null;

/** The shape of each of a kernel's tensors. */
export type Shapes = Readonly<Record<string, Shape>>;

/** More layers than a model has. Inputs of ever new shapes must not fill the memory. */
const MAX_PLANS = 1024;

/**
 * A kernel that works out once whatever shapes and attributes decide. A model calls each layer too seldom for the engine
 * to optimise that work. `plan` must not keep the attributes' arrays, which the caller may change.
 */
export function planned<Attrs>(plan: (shapes: Shapes, attrs: Attrs) => FastKernel<Attrs> | null): FastKernel<Attrs> {
  const plans = new Map<string, FastKernel<Attrs> | null>();
  return (inputs, attrs, host) => {
    let key = '';
    for (const name in inputs) key += `${name} ${inputs[name].sizes};`;
    for (const name in attrs) key += `${name} ${attrs[name]};`;
    let kernel = plans.get(key);
    if (kernel === undefined) {
      if (plans.size === MAX_PLANS) plans.clear();
      const shapes = Object.entries(inputs).map(([name, { sizes }]) => [name, [...sizes]]);
      plans.set(key, (kernel = plan(Object.fromEntries(shapes), attrs)));
    }
    return kernel && kernel(inputs, attrs, host);
  };
}

export const scalar = (value: number): Tensor => scalarTensor(value, float32);

/** A new tensor that `write` fills. */
export function made(sizes: Shape, dtype: DType, write: (out: Tensor) => void): Tensor {
  const out = fresh(sizes, dtype);
  write(out);
  return out;
}

export const copied = (host: Primitives, source: Tensor, dtype = source.dtype): Tensor =>
  made(source.sizes, dtype, (out) => host.copy(out, source));

/** One reduction of all elements. A NaN among them shows in it. */
export function total(host: Primitives, op: 'sum' | 'min' | 'max', x: Tensor): number {
  const inPlace = isContiguous(x) ? folded(op, x) : undefined;
  if (inPlace !== undefined) return inPlace;
  const result = fresh(
    x.sizes.map(() => 1),
    x.dtype,
  );
  host.reduce(result, op, x, range(x.ndim));
  return firstElement(result) as number;
}

/** Stock kernels add up in float64, so a sum that has overflowed here is left to them. */
export function unlessOverflowed(host: Primitives, out: Tensor): Tensor | null {
  const values = out.storage.read(out.dtype) as Float32Array;
  const isFinite = values.length < 256 ? values.every(Number.isFinite) : Number.isFinite(total(host, 'sum', out));
  return isFinite ? out : null;
}

export const hasOneDType = ([first, ...others]: readonly Tensor[]): boolean =>
  others.every(({ dtype }) => dtype === first.dtype);

export const dimsOf = (axis: number | number[], { sizes }: Tensor): number[] =>
  util.parseAxisParam(axis, sizes as number[]);

/** For tfjs's helpers that need only a shape. */
export const infoOf = ({ sizes }: Tensor): TensorInfo => ({ shape: sizes }) as TensorInfo;

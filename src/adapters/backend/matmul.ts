import {
  BatchMatMul,
  type BatchMatMulAttrs,
  type EinsumAttrs,
  type KernelFunc,
  type TensorInfo,
  backend_util,
  engine,
} from '@tensorflow/tfjs-core';
import { float32 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import type { Epilogue } from '../../at/core/primitives/network.js';
import { numelOf, range } from '../../at/core/shape.js';
import { broadcastStrides } from '../../at/core/strides.js';
import { type Tensor, permuted, viewOf } from '../../at/core/tensor.js';
import { planSlide, unpadded } from '../host/simd/arena/windows.js';
import { reshaped, transposed } from '../host/views.js';
import type { AtenBackend } from './backend.js';
import { type Fusion, finishFor, finished, isPerChannel } from './fusion.js';
import { type FastKernel, copied, infoOf, made, planned } from './kernel.js';
import { fresh } from './results.js';

type ProductAttrs = BatchMatMulAttrs & Fusion;

const anyProduct: FastKernel<ProductAttrs> = (inputs, attrs, host) => {
  if (inputs.a.ndim < 2 || inputs.b.ndim < 2) return null;
  const a = attrs.transposeA ? transposed(inputs.a) : inputs.a;
  const b = attrs.transposeB ? transposed(inputs.b) : inputs.b;
  if (a.size(-1) !== b.size(-2)) return null;
  const batch = backend_util.assertAndGetBroadcastShape(a.sizes.slice(0, -2), b.sizes.slice(0, -2));
  const expanded = (matrices: Tensor): Tensor => {
    const sizes = [...batch, ...matrices.sizes.slice(-2)];
    return viewOf(matrices, sizes, broadcastStrides(matrices, sizes));
  };
  const out = fresh([...batch, a.size(-2), b.size(-1)]);
  const { bias, ...others } = inputs;
  const addsBias = bias && isPerChannel(bias.sizes, out.sizes);
  host.matmul(out, expanded(a), expanded(b), addsBias ? { alpha: 1, beta: 1, addend: bias } : undefined);
  return finished(out, addsBias ? others : inputs, attrs, host);
};

/** Up to this many weights are packed faster than a product is cut into blocks. */
const FEW_WEIGHTS = 2 ** 16;

/** A small dense layer is a convolution whose window is one place. */
export const batchMatMul = planned<ProductAttrs>((shapes, attrs) => {
  const { a, b } = shapes;
  const [depth, columns] = b.slice(-2);
  const isLayer = b.length > 1 && a.length >= b.length && a.at(-1) === depth && numelOf(b) === depth * columns;
  if (!isLayer || attrs.transposeA || attrs.transposeB || numelOf(b) > FEW_WEIGHTS) return anyProduct;
  const [sizes, rows] = [a.with(-1, columns), numelOf(a) / depth];
  const slide = planSlide('dense', [1, rows, 1, columns], [1, rows, 1, depth], unpadded([1, 1]));
  const finish = finishFor(sizes, shapes, attrs);
  if (!slide || !finish) return anyProduct;
  return (inputs, given) => made(sizes, float32, (out) => slide(out, inputs.a, inputs.b, finish(inputs, given)));
});

/** For two operands that share each dimension that is summed. tfjs numbers the dimensions, the result's first. */
export const einsum: FastKernel<EinsumAttrs> = (inputs, { equation }, host) => {
  const operands = Object.values(inputs);
  const { allDims, summedDims, idDims } = backend_util.decodeEinsumEquation(equation, operands.length);
  backend_util.checkEinsumDimSizes(allDims.length, idDims, operands.map(infoOf) as never);
  const [left, right] = idDims;
  const kept = range(allDims.length - summedDims.length);
  const isShared = (id: number): boolean => left.includes(id) && right.includes(id);
  if (operands.length !== 2 || !summedDims.every(isShared) || idDims.some((ids, i) => ids.length !== operands[i].ndim))
    return null;
  const batch = kept.filter(isShared);
  const [rows, columns] = [right, left].map((other) => kept.filter((id) => !other.includes(id)));
  const sizeOf = (id: number): number => operands[0].sizes[left.indexOf(id)] ?? operands[1].sizes[right.indexOf(id)];
  const matrices = (x: Tensor, ...groups: number[][]): Tensor =>
    reshaped(
      x,
      groups.map((ids) => numelOf(ids.map(sizeOf))),
    );
  const ordered = (x: Tensor, from: number[], to: number[]): Tensor =>
    copied(
      host,
      permuted(
        x,
        to.map((id) => from.indexOf(id)),
      ),
    );
  const [a, b] = [
    [batch, rows, summedDims],
    [batch, summedDims, columns],
  ].map((groups, i) => matrices(ordered(operands[i], idDims[i], groups.flat()), ...groups));
  const ids = [...batch, ...rows, ...columns];
  const product = made(ids.map(sizeOf), float32, (out) => host.matmul(matrices(out, batch, rows, columns), a, b));
  return ordered(product, ids, kept);
};

/**
 * The attributes of a `BatchMatMul` on our own tensors. Their `dataId`s are the tensors themselves, so that strides
 * and cached weights reach the kernel as they are.
 */
interface LentProduct {
  readonly out: Tensor;
  readonly epilogue: Epilogue | undefined;
}

/** Lets a `BatchMatMul` kernel take our own tensors too. */
export function takingLent(kernel: KernelFunc, host: Primitives): KernelFunc {
  return (args) => {
    const { out, epilogue } = args.attrs as Partial<LentProduct>;
    if (out === undefined) return kernel(args);
    const { a, b } = args.inputs as Record<string, TensorInfo>;
    host.matmul(out, a.dataId as Tensor, b.dataId as Tensor, epilogue);
    return (args.backend as AtenBackend).makeTensorInfo(
      out.sizes as number[],
      'float32',
      out.storage.read(float32) as Float32Array,
    );
  };
}

/** Runs a float32 product as a tfjs kernel, which `tf.profile` then lists. The `aten` backend must be active. */
export function matmulAsKernel(out: Tensor, a: Tensor, b: Tensor, epilogue?: Epilogue): void {
  const lend = (tensor: Tensor): TensorInfo => ({ dataId: tensor, shape: tensor.sizes as number[], dtype: 'float32' });
  const inputs = { a: lend(a), b: lend(b) };
  const attrs: LentProduct = { out, epilogue };
  const result = engine().runKernel(BatchMatMul, inputs as never, attrs as never);
  if (!Array.isArray(result)) result.dispose();
}

import { BatchMatMul, type BatchMatMulAttrs, type TensorInfo, backend_util, engine } from '@tensorflow/tfjs-core';
import { float32 } from '../../at/core/dtype.js';
import type { Epilogue } from '../../at/core/primitives/network.js';
import { broadcastStrides } from '../../at/core/strides.js';
import { type Tensor, viewOf } from '../../at/core/tensor.js';
import { transposed } from '../host/views.js';
import { type Call, type FastKernel, floats, fused } from './kernel.js';

const batchMatMul: FastKernel<BatchMatMulAttrs> = ({ inputs, attrs, backend, host }) => {
  const a = attrs.transposeA ? transposed(backend.borrow(inputs.a)) : backend.borrow(inputs.a);
  const b = attrs.transposeB ? transposed(backend.borrow(inputs.b)) : backend.borrow(inputs.b);
  if (a.ndim < 2 || b.ndim < 2 || a.size(-1) !== b.size(-2)) return null;
  const batch = backend_util.assertAndGetBroadcastShape(a.sizes.slice(0, -2), b.sizes.slice(0, -2));
  const expanded = (matrices: Tensor): Tensor => {
    const sizes = [...batch, ...matrices.sizes.slice(-2)];
    return viewOf(matrices, sizes, broadcastStrides(matrices, sizes));
  };
  const out = floats([...batch, a.size(-2), b.size(-1)]);
  host.matmul(out, expanded(a), expanded(b));
  return backend.handOver(out);
};

export const matmulKernels = { BatchMatMul: batchMatMul, _FusedMatMul: fused(batchMatMul) };

/**
 * The attributes of a `BatchMatMul` on our own tensors. Their `dataId`s are the tensors themselves, so that strides
 * and cached weights reach the kernel as they are.
 */
export interface LentProduct {
  readonly out: Tensor;
  readonly epilogue: Epilogue | undefined;
}

export function multiplyLent({ inputs, attrs: { out, epilogue }, backend, host }: Call<LentProduct>): TensorInfo {
  host.matmul(out, inputs.a.dataId as Tensor, inputs.b.dataId as Tensor, epilogue);
  return backend.makeTensorInfo(out.sizes as number[], 'float32', out.storage.read(float32) as Float32Array);
}

/** Runs a float32 product as a tfjs kernel, which `tf.profile` then lists. The `aten` backend must be active. */
export function matmulAsKernel(out: Tensor, a: Tensor, b: Tensor, epilogue?: Epilogue): void {
  const lend = (tensor: Tensor): TensorInfo => ({ dataId: tensor, shape: tensor.sizes as number[], dtype: 'float32' });
  const inputs = { a: lend(a), b: lend(b) };
  const attrs: LentProduct = { out, epilogue };
  const result = engine().runKernel(BatchMatMul, inputs as never, attrs as never);
  if (!Array.isArray(result)) result.dispose();
}

/** Complex and integer products, made of the real ones that have kernels. */
import { type DType, float64, int64 } from '../../../at/core/dtype.js';
import type { Epilogue } from '../../../at/core/primitives/network.js';
import { type Tensor, newTensor } from '../../../at/core/tensor.js';
import { partOf } from '../views.js';
import { matmul } from './matmul.js';
import { copy } from './movement.js';

export function complexMatmul(out: Tensor, a: Tensor, b: Tensor, epilogue?: Epilogue): void {
  const { alpha = 1, beta = 0, addend = null } = epilogue ?? {};
  for (const part of [0, 1] as const) {
    const target = partOf(out, part);
    matmul(target, partOf(a, 0), partOf(b, part), { alpha, beta, addend: addend && partOf(addend, part) });
    matmul(target, partOf(a, 1), partOf(b, part ? 0 : 1), { alpha: part ? alpha : -alpha, beta: 1, addend: target });
  }
}

function converted(tensor: Tensor, dtype: DType): Tensor {
  const result = newTensor(tensor.sizes, dtype);
  copy(result, tensor);
  return result;
}

function largestSize({ storage }: Tensor): number {
  const values = storage.read(float64) as Float64Array;
  let largest = 0;
  for (let i = 0; i < values.length; i++) largest = Math.max(largest, Math.abs(values[i]));
  return largest;
}

/** Returns false where a sum might pass the integers that float64 holds exactly. */
export function integerMatmul(out: Tensor, a: Tensor, b: Tensor): boolean {
  const [left, right] = [converted(a, float64), converted(b, float64)];
  if (largestSize(left) * largestSize(right) * a.size(-1) >= 2 ** 53) return false;
  const sums = newTensor(out.sizes, float64);
  matmul(sums, left, right);
  // By way of int64, so that a sum too large for `out` wraps around.
  copy(out, converted(sums, int64));
  return true;
}

/** WebAssembly SIMD kernels for float32, laid over the plain loops. */
import { float32 } from '../../../at/core/dtype.js';
import type { Primitives } from '../../../at/core/primitives/index.js';
import type { Convolution, PoolWindow } from '../../../at/core/primitives/network.js';
import { numelOf } from '../../../at/core/shape.js';
import { Storage } from '../../../at/core/storage.js';
import { isContiguous } from '../../../at/core/strides.js';
import { Tensor } from '../../../at/core/tensor.js';
import type { ThreadPool } from '../../../at/core/threads.js';
import { narrowed } from '../views.js';
import { MAX_FEATURES, attention } from './attention.js';
import { conv, convInputGrad, convWeightGrad, windowOf } from './conv.js';
import { copy, elementwise } from './elementwise.js';
import { FORMULAS } from './formulas.js';
import { BLOCK, FIRST, createHeap, isShared } from './heap.js';
import { matmul } from './matmul.js';
import { fill } from './rearrange.js';
import { reduce } from './reduce.js';
import { normalize, softmax } from './rows.js';
import { MAX_TAPS, maxPool } from './stencil.js';
import { resizePool } from './threads.js';
import { writing } from './view.js';
import { spanOfWindow } from './windows.js';

let isSupported: boolean | undefined;

/** Whether kernels can run here. The engine may lack WebAssembly or its SIMD, and a page's policy may forbid it. */
function hasSimd(): boolean {
  if (isSupported !== undefined) return isSupported;
  try {
    createHeap(false);
    fill(FIRST, 1, 0);
    return (isSupported = true);
  } catch {
    return (isSupported = false);
  }
}

export const threadPool: ThreadPool = {
  resize: (count) => ((count > 1 || isShared) && hasSimd() ? resizePool(count) : 1),
};

/** A sum over each window is a depthwise convolution with these weights. */
function onesFor(image: Tensor, { kernel }: PoolWindow): Tensor {
  const sizes = [image.sizes[1], 1, ...kernel];
  return new Tensor(
    Storage.of(Float32Array.of(1), float32),
    float32,
    sizes,
    sizes.map(() => 0),
    0,
  );
}

const perChannel = (image: Tensor, window: PoolWindow): Convolution => ({ ...window, groups: image.sizes[1] });

/** `threshold` is the number of elementwise steps from which a kernel repays the copies into the heap and out. */
export function withSimd(plain: Primitives, threshold = 256): Primitives {
  const pays = (input: Tensor, steps: number): boolean => steps > threshold && input.dtype === float32 && hasSimd();
  // Planning a strided pass costs about as much as a few thousand steps.
  const paysToPlan = (input: Tensor, steps = input.numel()): boolean => pays(input, steps / 8);
  const paysToSlide = (input: Tensor, out: Tensor, window: PoolWindow, channels = 1): boolean =>
    paysToPlan(input, input.numel() && out.numel() * numelOf(window.kernel) * channels) &&
    spanOfWindow(window) <= BLOCK;

  const copyEitherWay: Primitives['copy'] = (out, source) =>
    (paysToPlan(out) && source.dtype === float32 ? copy : plain.copy)(out, source);

  return {
    ...plain,
    copy: copyEitherWay,
    concat(out, inputs, dim) {
      // No single part covers the result, so none would know that it need not be zeroed first.
      if (paysToPlan(out)) writing(out);
      let start = 0;
      for (const input of inputs) {
        copyEitherWay(narrowed(out, dim, start, input.sizes[dim]), input);
        start += input.sizes[dim];
      }
    },
    unary(out, op, input) {
      if (pays(input, 4 * out.numel()) && op in FORMULAS) elementwise(out, op, [input]);
      else plain.unary(out, op, input);
    },
    binary(out, op, a, b) {
      if (pays(a, out.numel()) && b.dtype === float32 && op in FORMULAS) elementwise(out, op, [a, b]);
      else plain.binary(out, op, a, b);
    },
    fused(out, op, inputs, scale) {
      if (pays(out, out.numel()) && op in FORMULAS) elementwise(out, op, inputs, scale);
      else plain.fused(out, op, inputs, scale);
    },
    where(out, condition, a, b) {
      if (paysToPlan(out)) elementwise(out, 'where', [condition, a, b]);
      else plain.where(out, condition, a, b);
    },
    reduce(out, op, input, dims) {
      if (paysToPlan(input) && op !== 'prod') reduce(out, op, input, dims);
      else plain.reduce(out, op, input, dims);
    },
    softmax(out, input, dim, log) {
      const fits = pays(input, 8 * input.numel()) && input.sizes[dim] <= BLOCK;
      (fits ? softmax : plain.softmax)(out, input, dim, log);
    },
    normalize(out, mean, rstd, input, weight, bias, eps) {
      const fits = pays(input, 8 * input.numel()) && input.sizes[1] <= BLOCK;
      (fits ? normalize : plain.normalize)(out, mean, rstd, input, weight, bias, eps);
    },
    matmul(out, a, b, epilogue) {
      const [rows, depth, columns] = [a.size(-2), a.size(-1), b.size(-1)];
      // The plain loop converts both operands first, and the kernel has a fixed cost for each matrix of a batch.
      const steps = out.numel() && depth * (rows * columns + 3 * (rows + columns));
      (pays(a, out.numel() === rows * columns ? steps / 2 : steps / 8) ? matmul : plain.matmul)(out, a, b, epilogue);
    },
    attention(out, query, key, value, how) {
      const steps = out.numel() && query.numel() * key.size(-2);
      const fits =
        pays(query, steps) && key.size(-2) <= BLOCK && Math.max(key.size(-1), value.size(-1)) <= MAX_FEATURES;
      (fits ? attention : plain.attention)(out, query, key, value, how);
    },
    conv(out, input, weight, bias, how) {
      const fits = paysToSlide(input, out, windowOf(weight, how), weight.sizes[1]);
      (fits ? conv : plain.conv)(out, input, weight, bias, how);
    },
    convInputGrad(out, grad, weight, how) {
      const fits = paysToSlide(out, grad, windowOf(weight, how), weight.sizes[1]);
      (fits ? convInputGrad : plain.convInputGrad)(out, grad, weight, how);
    },
    convWeightGrad(out, grad, input, how) {
      const fits = paysToSlide(input, grad, windowOf(out, how), out.sizes[1]);
      (fits ? convWeightGrad : plain.convWeightGrad)(out, grad, input, how);
    },
    maxPool(out, indices, input, window) {
      const fits = paysToSlide(input, out, window) && numelOf(window.kernel) <= MAX_TAPS;
      const isDone = fits && (indices === null || isContiguous(indices)) && maxPool(out, indices, input, window);
      if (!isDone) plain.maxPool(out, indices, input, window);
    },
    sumPool(out, input, window) {
      if (paysToSlide(input, out, window)) conv(out, input, onesFor(input, window), null, perChannel(input, window));
      else plain.sumPool(out, input, window);
    },
    sumPoolGrad(out, grad, window) {
      if (paysToSlide(out, grad, window)) convInputGrad(out, grad, onesFor(out, window), perChannel(out, window));
      else plain.sumPoolGrad(out, grad, window);
    },
  };
}

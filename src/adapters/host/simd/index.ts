/** WebAssembly SIMD kernels for float32, laid over the plain loops. */
import { float32 } from '../../../at/core/dtype.js';
import type { Primitives } from '../../../at/core/primitives/index.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { narrowed } from '../views.js';
import { copy, elementwise } from './elementwise.js';
import { FORMULAS } from './formulas.js';
import { BLOCK } from './heap.js';
import { networkKernels } from './network.js';
import { reduce } from './reduce.js';
import { normalize, softmax } from './rows.js';
import { hasSimd } from './support.js';
import { writing } from './view.js';

/** `threshold` is the number of elementwise steps from which a kernel repays the copies into the heap and out. */
export function withSimd(plain: Primitives, threshold = 256): Primitives {
  const pays = (input: Tensor, steps: number): boolean => steps > threshold && input.dtype === float32 && hasSimd();
  // Planning a strided pass costs about as much as a few thousand steps.
  const paysToPlan = (input: Tensor, steps = input.numel()): boolean => pays(input, steps / 8);

  const copyEitherWay: Primitives['copy'] = (out, source) =>
    (paysToPlan(out) && source.dtype === float32 ? copy : plain.copy)(out, source);

  return {
    ...plain,
    ...networkKernels(plain, threshold),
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
  };
}

/** Sends products, attention, convolution and pooling to their kernels, where those pay. */
import { computeType, float32, float64 } from '../../../at/core/dtype.js';
import type { Primitives } from '../../../at/core/primitives/index.js';
import type { Convolution, PoolWindow } from '../../../at/core/primitives/network.js';
import { numelOf } from '../../../at/core/shape.js';
import { isContiguous } from '../../../at/core/strides.js';
import { type Tensor, newTensor, viewOf } from '../../../at/core/tensor.js';
import { scalarTensor } from '../../../at/core/values.js';
import { MAX_FEATURES, attention } from './attention.js';
import { conv, convInputGrad, convWeightGrad, windowOf } from './conv.js';
import { BLOCK } from './heap.js';
import { matmul } from './matmul.js';
import { copy } from './movement.js';
import { complexMatmul, integerMatmul } from './other-products.js';
import { MAX_TAPS, maxPool } from './stencil.js';
import { hasSimd } from './support.js';
import { spanOfWindow } from './windows.js';

/** A sum over each window is a depthwise convolution with these weights. */
function onesFor(image: Tensor, { kernel }: PoolWindow): Tensor {
  const sizes = [image.sizes[1], 1, ...kernel];
  return viewOf(
    scalarTensor(1, image.dtype),
    sizes,
    sizes.map(() => 0),
  );
}

const perChannel = (image: Tensor, window: PoolWindow): Convolution => ({ ...window, groups: image.sizes[1] });

/** `threshold` is the number of elementwise steps from which a kernel repays the copies into the heap and out. */
export function networkKernels(plain: Primitives, threshold: number): Partial<Primitives> {
  const pays = ({ dtype }: Tensor, steps: number): boolean =>
    steps > threshold && (computeType(dtype) === float32 || dtype === float64) && hasSimd();
  // Planning the windows costs about as much as a few thousand steps.
  const paysToSlide = (input: Tensor, out: Tensor, window: PoolWindow, channels = 1): boolean =>
    pays(input, input.numel() && (out.numel() * numelOf(window.kernel) * channels) / 8) &&
    spanOfWindow(window) <= BLOCK / 2;

  return {
    matmul(out, a, b, epilogue) {
      const [rows, depth, columns] = [a.size(-2), a.size(-1), b.size(-1)];
      // The plain loop converts both operands first.
      const steps = out.numel() && out.numel() * depth * (1 + 3 / rows + 3 / columns);
      if (pays(a, steps / 2)) return matmul(out, a, b, epilogue);
      // The other dtypes take several passes.
      if (steps / 16 > threshold && hasSimd()) {
        if (a.dtype.is_complex) return complexMatmul(out, a, b, epilogue);
        if (!epilogue && integerMatmul(out, a, b)) return;
      }
      plain.matmul(out, a, b, epilogue);
    },
    attention(out, query, key, value, how) {
      const steps = out.numel() && query.numel() * key.size(-2);
      const fits = key.size(-2) <= BLOCK / 2 && Math.max(key.size(-1), value.size(-1)) <= MAX_FEATURES;
      (fits && pays(query, steps) ? attention : plain.attention)(out, query, key, value, how);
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
      const positions = fits && indices && !isContiguous(indices) ? newTensor(indices.sizes, indices.dtype) : indices;
      if (!fits || !maxPool(out, positions, input, window)) plain.maxPool(out, indices, input, window);
      else if (positions !== indices) copy(indices as Tensor, positions as Tensor);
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

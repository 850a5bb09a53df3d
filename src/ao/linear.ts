import { type Quantization, multiplyQuantized } from '../adapters/host/simd/quantized.js';
import { type Tensor, check, float64, isContiguous, newTensor, numelOf, viewOf } from '../at/core/index.js';
import { op, pythonOf, saving } from '../at/dispatch/index.js';
import { dequantize } from './formats.js';

interface Arguments extends Quantization {
  readonly input: Tensor;
  readonly packed: Tensor;
}

/** The last dimension of `tensor` as the rows of a matrix. */
function asRows(tensor: Tensor): Tensor {
  const dense = isContiguous(tensor) ? tensor : tensor.contiguous();
  return viewOf(dense, [numelOf(tensor.sizes.slice(0, -1)), tensor.size(-1)], [tensor.size(-1), 1]);
}

/** `input @ weight.T` for a quantized weight. */
const quantizedProduct = op<(input: Tensor, packed: Tensor, format: Quantization) => Tensor>(
  pythonOf<Arguments>('quantized_mm(Tensor input, Tensor packed, *, int bits, int groupSize, int features) -> Tensor', {
    forward(args) {
      const { input, packed } = args;
      const out = newTensor(input.sizes.with(-1, packed.sizes[0]), input.dtype);
      if (input.dtype !== float64 && multiplyQuantized(asRows(out), asRows(input), packed, args)) return out;
      return input.matmul(dequantize(packed, args, input.dtype).t());
    },
    backward: { input: saving('packed', (g, args) => g.matmul(dequantize(args.packed, args, g.dtype))), packed: null },
  }),
);

/** `F.linear` with a quantized weight. The result has the input's dtype. */
export function quantizedLinear(input: Tensor, packed: Tensor, format: Quantization, bias: Tensor | null): Tensor {
  check(input.is_floating_point(), () => `a quantized linear layer takes floating-point input, but got ${input.dtype}`);
  check(input.size(-1) === format.features, () => {
    const [left, right] = [asRows(input).sizes.join('x'), `${format.features}x${packed.size(0)}`];
    return `mat1 and mat2 shapes cannot be multiplied (${left} and ${right})`;
  });
  const product = quantizedProduct(input, packed, format);
  return bias === null ? product : product.add(bias).to(input.dtype);
}

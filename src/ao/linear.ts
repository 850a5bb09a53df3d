import { type Quantization, multiplyQuantized } from '../adapters/host/simd/quantized.js';
import { type Tensor, check, float64, newTensor } from '../at/core/index.js';
import { op, pythonOf, saving } from '../at/dispatch/index.js';
import { dequantize } from './formats.js';

interface Arguments extends Quantization {
  readonly input: Tensor;
  readonly packed: Tensor;
}

/** `input @ weight.T` for a matrix of inputs and a quantized weight. */
const quantizedProduct = op<(input: Tensor, packed: Tensor, format: Quantization) => Tensor>(
  pythonOf<Arguments>('quantized_mm(Tensor input, Tensor packed, *, int bits, int groupSize, int features) -> Tensor', {
    forward(args) {
      const { input, packed } = args;
      const out = newTensor([input.sizes[0], packed.sizes[0]], input.dtype);
      if (input.dtype !== float64 && multiplyQuantized(out, input, packed, args)) return out;
      return input.mm(dequantize(packed, args, input.dtype).t());
    },
    backward: { input: saving('packed', (g, args) => g.mm(dequantize(args.packed, args, g.dtype))), packed: null },
  }),
);

/** `F.linear` with a quantized weight. The result has the input's dtype. */
export function quantizedLinear(input: Tensor, packed: Tensor, format: Quantization, bias: Tensor | null): Tensor {
  check(input.is_floating_point(), () => `a quantized linear layer takes floating-point input, but got ${input.dtype}`);
  const rows = input.unsqueeze(0).flatten(0, -2);
  check(
    rows.size(1) === format.features,
    () =>
      `mat1 and mat2 shapes cannot be multiplied (${rows.sizes.join('x')} and ${format.features}x${packed.size(0)})`,
  );
  const product = quantizedProduct(rows, packed, format).view(input.sizes.with(-1, packed.sizes[0]));
  return bias === null ? product : product.add(bias).to(input.dtype);
}

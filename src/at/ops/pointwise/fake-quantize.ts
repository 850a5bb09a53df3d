// Rounding to a quantized grid in floating point, for training a model that will be quantized.
import {
  type Shape,
  type Tensor,
  bfloat16,
  check,
  checkKernel,
  computeType,
  float16,
  float32,
  int32,
  isFloating,
  scalarTensor,
  wrapDim,
} from '../../core/index.js';
import { type Sig, aten, op, python, savingLater } from '../../dispatch/index.js';

interface Limits {
  readonly quant_min: number;
  readonly quant_max: number;
}

/** The rounded values, and which of them needed no clamping. The gradient passes through those unchanged. */
export const _fake_quantize: Sig._fake_quantize = op(
  python(
    '_fake_quantize(Tensor self, Tensor scale, Tensor zero_point, int quant_min, int quant_max, str kind) -> (Tensor, Tensor)',
    {
      forms: [],
      node: ({ kind }) => `FakeQuantizePer${kind}AffineCachemaskBackward0`,
      forward({ self, scale, zero_point, quant_min, quant_max }) {
        checkKernel('fake_quantize_tensor_cachemask_kernel_type_handling', self.dtype, isFloating);
        const steps = self.to(computeType(self.dtype)).mul(scale.float().reciprocal());
        const level = zero_point.is_floating_point() ? steps.add(zero_point).round() : steps.round().add(zero_point);
        const clamped = level.nan_to_num(quant_min).clamp(quant_min, quant_max);
        return [clamped.sub(zero_point).mul(scale).to(self.dtype), clamped.eq(level)];
      },
      backward: {
        self: savingLater('result', ([g], { result: [, passes] }) => g.mul(passes)),
        scale: null,
        zero_point: null,
      },
    },
  ),
);

function quantized(self: Tensor, scale: Tensor, zero: Tensor, { quant_min, quant_max }: Limits, kind: string): Tensor {
  check(quant_min <= quant_max, '`quant_min` should be less than or         equal to `quant_max`.');
  check(
    zero.is_floating_point() || zero.ge(quant_min).logical_and(zero.le(quant_max)).all().item<boolean>(),
    '`zero_point` must be between `quant_min` and `quant_max`.',
  );
  return _fake_quantize(self, scale, zero, quant_min, quant_max, kind)[0];
}

/** `(clamp(round(input / scale) + zero_point, quant_min, quant_max) - zero_point) * scale`. */
export const fake_quantize_per_tensor_affine: Sig.fake_quantize_per_tensor_affine = op(
  aten(
    'fake_quantize_per_tensor_affine.tensor_qparams(Tensor self, Tensor scale, Tensor zero_point, int quant_min, int quant_max) -> Tensor',
    { forward: (args) => quantized(args.self, args.scale.reshape([]), args.zero_point.reshape([]), args, 'Tensor') },
  ),
  aten(
    'fake_quantize_per_tensor_affine(Tensor self, float scale, int zero_point, int quant_min, int quant_max) -> Tensor',
    {
      forward: (args) =>
        quantized(args.self, scalarTensor(args.scale, float32), scalarTensor(args.zero_point, int32), args, 'Tensor'),
    },
  ),
);

/** `fake_quantize_per_tensor_affine` with a scale and a zero point for each position along `axis`. */
export const fake_quantize_per_channel_affine: Sig.fake_quantize_per_channel_affine = op(
  aten(
    'fake_quantize_per_channel_affine(Tensor self, Tensor scale, Tensor zero_point, int axis, int quant_min, int quant_max) -> Tensor',
    {
      forward({ self, scale, zero_point, axis, ...limits }) {
        check(
          [float32, bfloat16].includes(scale.dtype),
          `Scale must be Float or BFloat16, found ${scale.dtype.scalarName}`,
        );
        check(
          [int32, float32, float16].includes(zero_point.dtype),
          `Zero-point must be Int32, Float or Half, found ${zero_point.dtype.scalarName}`,
        );
        check(scale.ndim === 1, 'scale should be a 1-D tensor');
        check(zero_point.ndim === 1, 'zero point should be a 1-D tensor');
        check(scale.numel() === zero_point.numel(), 'scale and zero-point need to have the same dimensions');
        check(
          scale.numel() === self.sizes[wrapDim(axis, self.ndim)],
          'dimensions of scale and zero-point are not consistent with input tensor',
        );
        check(axis >= 0, '`axis` must be between 0 and number of dimensions of input');
        const along: Shape = self.sizes.map((size, dim) => (dim === axis ? size : 1));
        return quantized(self, scale.view(along), zero_point.view(along), limits, 'Channel');
      },
    },
  ),
);

import { Tensor, float32, formatShape, promoteTypes, typeName } from '../core/index.js';

/** How a tensor of the port differs from PyTorch's. */
export interface Difference {
  readonly how: 'shape' | 'dtype' | 'values' | 'missing' | null;
  /** The largest absolute error, where values could be compared. */
  readonly error: number | null;
  readonly detail: string;
}

export interface Tolerance {
  readonly rtol: number | null;
  readonly atol: number;
}

/** Above what rounding adds up to over many layers, and below the gap between the two GELUs. */
const RTOL: Readonly<Record<string, number>> = { float64: 1e-9, float32: 5e-5, float16: 1e-2, bfloat16: 5e-2 };
/** Attention masks use values from this size on, which say nothing of the others. */
const MASK_SIZE = 1e4;

export function differenceOf(actual: unknown, expected: Tensor, { rtol, atol }: Tolerance): Difference {
  const unlike = (how: Difference['how'], here: unknown, there: unknown): Difference => ({
    how,
    error: null,
    detail: `${here} here and ${there} in PyTorch`,
  });
  if (!(actual instanceof Tensor)) return unlike('missing', typeName(actual), 'a Tensor');
  const [shape, expectedShape] = [actual, expected].map(({ sizes }) => formatShape(sizes));
  if (shape !== expectedShape) return unlike('shape', shape, expectedShape);
  if (actual.dtype !== expected.dtype) return unlike('dtype', actual.dtype, expected.dtype);

  const isSame = actual.eq(expected).logical_or(actual.isnan().logical_and(expected.isnan()));
  if (isSame.all().item<boolean>()) return { how: null, error: 0, detail: '' };
  const [got, wanted] = [actual, expected].map((tensor) => tensor.to(promoteTypes(tensor.dtype, float32)));
  const errors = got.sub(wanted).abs().masked_fill(isSame, 0);
  // A small element that is a sum of larger ones carries their rounding, so the tensor's usual size counts too.
  const sizes = wanted.abs().nan_to_num(0, 0);
  const usual = sizes.masked_select(sizes.lt(MASK_SIZE)).mean().item() || 0;
  const relative = RTOL[expected.dtype.to_real().name];
  const isRight =
    relative === undefined
      ? isSame
      : errors.le(
          sizes
            .add(usual)
            .mul(rtol ?? relative)
            .add(atol),
        );
  const wrong = isRight.logical_not().sum().item();
  const error = errors.max().item();
  if (wrong === 0) return { how: null, error, detail: '' };
  const isTransposed = got.ndim >= 2 && got.size(-1) === got.size(-2) && got.mT.allclose(wanted);
  const detail = `${wrong} of ${isRight.numel()} elements are off, by up to ${error.toExponential(1)}`;
  return { how: 'values', error, detail: isTransposed ? `${detail}; it is the transpose of PyTorch's` : detail };
}

import { type DType, type Tensor, bool, checkValue, float32, formatNumber, numelOf } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { isKeywords } from '../dispatch/signature.js';
import { empty, randint, view_as_real } from '../generated/namespaces/torch.js';
import { finfo, iinfo } from '../ops/creation/limits.js';

const bind = signature(
  'make_tensor',
  `int[] shape, *, ScalarType dtype, Device device, float? low=None, float? high=None, bool requires_grad=False,
   bool noncontiguous=False, bool exclude_zero=False, MemoryFormat? memory_format=None`,
);

const isWhole = (dtype: DType): boolean => !dtype.is_floating_point && !dtype.is_complex;

/** The half-open range of a dtype's values. */
function limitsOf(dtype: DType): [number, number] {
  if (dtype === bool) return [0, 2];
  if (!isWhole(dtype)) return [finfo(dtype).min, finfo(dtype).max];
  return [Number(iinfo(dtype).min), Number(iinfo(dtype).max) + 1];
}

/** The wanted range, cut to what the dtype holds. */
function rangeOf(dtype: DType, wantedLow: number | null, wantedHigh: number | null): number[] {
  const [least, most] = limitsOf(dtype);
  const [low, high] = [
    wantedLow ?? (dtype === bool ? 0 : -9),
    wantedHigh ?? (dtype === bool ? 2 : isWhole(dtype) ? 10 : 9),
  ];
  const [from, to] = [low, high].map((bound) => formatNumber(bound));
  checkValue(
    !Number.isNaN(low) && !Number.isNaN(high),
    `\`low\` and \`high\` cannot be NaN, but got low=${from} and high=${to}`,
  );
  checkValue(
    low < high || (low === high && !isWhole(dtype)),
    `\`low\` must be less than \`high\`, but got ${from} >= ${to}`,
  );
  checkValue(
    high >= least && low < most,
    `The value interval specified by \`low\` and \`high\` is [${from}, ${to}), but ${dtype} only supports ` +
      `[${formatNumber(least)}, ${formatNumber(most)})`,
  );
  return [low, high].map((bound) => Math.min(Math.max(bound, least), most));
}

type Options = Extract<Values<'make_tensor'>, [unknown, object]>[1];

/** A tensor for a test, uniform in `[low, high)`: by default between -9 and 9. */
export function make_tensor(
  ...values: [...sizes: number[], options: Options] | [shape: readonly number[], options: Options]
): Tensor {
  const sizes = values.filter((value) => !isKeywords(value)).flat();
  const { shape, dtype, device, low, high, ...wishes } = bind([sizes, ...values.filter(isKeywords)]);
  const { requires_grad, noncontiguous, exclude_zero, memory_format } = wishes;
  checkValue(
    !noncontiguous || !memory_format,
    'The parameters `noncontiguous` and `memory_format` are mutually exclusive, but got noncontiguous=True and ' +
      `memory_format=${memory_format}`,
  );
  checkValue(
    !requires_grad || !isWhole(dtype),
    `\`requires_grad=True\` is not supported for boolean and integral dtypes, but got dtype=${dtype}`,
  );
  const hasGaps = noncontiguous && numelOf(shape) > 1;
  const drawn = hasGaps ? [...shape.slice(0, -1), 2 * shape[shape.length - 1]] : shape;
  const [from, to] = rangeOf(dtype, low, high);
  let result: Tensor;
  if (isWhole(dtype)) result = randint(Math.ceil(from), Math.ceil(to), drawn, { dtype, device });
  else {
    result = empty(drawn, { dtype: dtype.itemsize === 1 ? float32 : dtype, device });
    // A range wider than the largest number is drawn at half its size.
    const scale = to - from >= finfo(result.dtype).max ? 2 : 1;
    (dtype.is_complex ? view_as_real(result) : result).uniform_(from / scale, to / scale).mul_(scale);
    result = result.to(dtype);
  }
  if (hasGaps) result = result.index`..., 1::2`;
  else if (memory_format) result = result.clone({ memory_format });
  if (exclude_zero) result.masked_fill_(result.eq(0), isWhole(dtype) ? 1 : finfo(dtype).tiny);
  return result.requires_grad_(requires_grad);
}

import {
  Category,
  type DType,
  type ScalarLike,
  type Tensor,
  categoryOf,
  check,
  checkFits,
  checkKernel,
  float64,
  formatDouble,
  get_default_dtype,
  int64,
  isIntegral,
  isRealNumber,
  newTensor,
  prims,
  toNumber,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { OPTIONS } from './filled.js';

const isWhole = (value: ScalarLike): boolean => categoryOf(value) <= Category.integer;

function checkBounds(start: number, end: number, step: number): void {
  check(Math.abs(step) > 0, 'step must be nonzero');
  check(
    Number.isFinite(start) && Number.isFinite(end),
    () => `unsupported range: ${formatDouble(start)} -> ${formatDouble(end)}`,
  );
  check(step > 0 ? end >= start : end <= start, 'upper bound and lower bound inconsistent with step sign');
}

function asLong(value: ScalarLike): bigint {
  checkFits(value, int64);
  return typeof value === 'bigint' ? value : BigInt(Math.trunc(toNumber(value)));
}

function progression(count: number, start: ScalarLike, step: ScalarLike, dtype: DType): Tensor {
  check(count >= 0 && count <= 2 ** 63, 'invalid size, possible overflow?');
  const out = newTensor([count + 0], dtype);
  const [first, rise] = [toNumber(start), toNumber(step)];
  if (!isIntegral(dtype)) prims.iota(out, first, rise);
  else if (Math.abs(first) + Math.abs(rise) * count < 2 ** 31) prims.iota(out, Math.trunc(first), Math.trunc(rise));
  else prims.iota(out, asLong(start), asLong(step));
  return out;
}

function halfOpen(start: ScalarLike, end: ScalarLike, step: ScalarLike, wanted: DType | null): Tensor {
  const bounds = [start, end, step];
  const dtype = wanted ?? (bounds.every(isWhole) ? int64 : get_default_dtype());
  checkKernel('arange_cpu', dtype, isRealNumber);
  for (const bound of bounds) checkFits(bound, float64);
  const [from, to, by] = bounds.map(toNumber);
  checkBounds(from, to, by);
  if (dtype !== int64 || !bounds.every(isWhole)) return progression(Math.ceil((to - from) / by), start, step, dtype);
  const [first, last, rise] = bounds.map(asLong);
  return progression(Number((last - first + rise - (rise > 0n ? 1n : -1n)) / rise), start, step, dtype);
}

/** The numbers from `start` up to, and without, `end`. Whole numbers give int64, even when written `1.0`. */
export const arange: Sig.arange = op(
  aten(`arange(Scalar end, *, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: ({ end, dtype }) => halfOpen(0, end, 1, dtype),
    backward: null,
  }),
  aten(`arange.start(Scalar start, Scalar end, *, ${OPTIONS}) -> Tensor`, {
    forms: [],
    forward: ({ start, end, dtype }) => halfOpen(start, end, 1, dtype),
    backward: null,
  }),
  aten(`arange.start_step(Scalar start, Scalar end, Scalar step=1, *, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: ({ start, end, step, dtype }) => halfOpen(start, end, step, dtype),
    backward: null,
  }),
);

/** The numbers from `start` to `end`, both included, as floats. PyTorch deprecates it in favour of `arange`. */
export const closedRange: Sig.closedRange = op(
  aten(`range.step(Scalar start, Scalar end, Scalar step=1, *, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    also: ['default'],
    forward({ start, end, step, dtype: wanted }) {
      const dtype = wanted ?? get_default_dtype();
      checkKernel('range_cpu', dtype, isRealNumber);
      const [from, to, by] = [start, end, step]
        .map(toNumber)
        .map((bound) => (isIntegral(dtype) ? Math.trunc(bound) : bound));
      checkBounds(from, to, by);
      return progression(Math.floor((to - from) / by + 1), start, step, dtype);
    },
    backward: null,
  }),
);

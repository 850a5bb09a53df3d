import {
  type DType,
  type Generator,
  type ScalarLike,
  type Tensor,
  bfloat16,
  bool,
  check,
  checkFits,
  checkKernel,
  checkType,
  float64,
  int64,
  isReal,
  isRealNumber,
  prims,
  typeName,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { LIKE_OPTIONS, OPTIONS, emptyLike, emptyOf } from '../creation/filled.js';
import { finfo, iinfo } from '../creation/limits.js';
import { GENERATOR, drawInto, inDrawOrder, inplaceDraw } from './fill.js';
import { sourceOf } from './state.js';

// The bounds are declared as Scalars where ATen has ints, so that a bigint keeps all its digits.

function boundOf(value: ScalarLike): bigint {
  checkType(
    typeof value === 'bigint' || Number.isInteger(value),
    () => `a bound of random integers must be int, not ${typeName(value)}`,
  );
  return BigInt(value as number | bigint);
}

const digitsOf = (dtype: DType): number => 1 - Math.log2(finfo(dtype).eps);

/** The highest integer up to which a dtype holds them all. */
function highestOf(dtype: DType): bigint {
  return dtype === bool ? 1n : BigInt(dtype.is_floating_point ? 2 ** digitsOf(dtype) : iinfo(dtype).max);
}

function checkHolds(dtype: DType, name: string, value: bigint): void {
  check(isReal(dtype), 'check_random_bounds handles only integral, floating-point and boolean types');
  const { min, max } = dtype === bool ? { min: 0, max: 1 } : dtype.is_floating_point ? finfo(dtype) : iinfo(dtype);
  check(value >= min && value <= max, () => `${name} is out of bounds for ${dtype.cppName}`);
}

/** The integer that a floating dtype stores for `value`, and its distance from the next one that the dtype holds. */
function stored(value: bigint, dtype: DType): [bigint, bigint] {
  const shift = BigInt(Math.max((value < 0n ? -value : value).toString(2).length - digitsOf(dtype), 0));
  const [spacing, below] = [1n << shift, (value >> shift) << shift];
  const excess = 2n * (value - below) - spacing;
  const roundsUp = excess > 0n || (excess === 0n && (value >> shift) % 2n !== 0n);
  return [roundsUp ? below + spacing : below, spacing];
}

/** Narrows [`from`, `to`) so that rounding to a floating dtype takes no number out of it. */
function withinRounding(from: bigint, to: bigint, dtype: DType): [bigint, bigint] {
  const [[low, lowSpacing], [high, highSpacing]] = [stored(from + 1n, dtype), stored(to - 1n, dtype)];
  const [start, end] = [low < from ? low + lowSpacing : from, high >= to ? high - highSpacing : to];
  check(
    start < end,
    () =>
      `random_ expects 'from' casted to dtype to be less than 'to' casted to dtype, but got from=${start} >= to=${end}`,
  );
  return [start, end];
}

function fillIntegers(target: Tensor, low: ScalarLike, high: ScalarLike | null, generator: Generator | null): Tensor {
  const { dtype } = target;
  check(high !== null || isReal(dtype), 'random_from_to_impl handles only integral, floating-point and boolean types');
  let [from, to] = [boundOf(low), high === null ? highestOf(dtype) + 1n : boundOf(high)];
  check(from < to, () => `random_ expects 'from' to be less than 'to', but got from=${from} >= to=${to}`);
  checkHolds(dtype, 'from', from);
  checkHolds(dtype, 'to - 1', to - 1n);
  if (dtype.is_floating_point) [from, to] = withinRounding(from, to, dtype);
  const count = to - from;
  // All 64 bits are read as they come.
  const start = count === 2n ** 64n ? 0n : from;
  prims.integers(inDrawOrder(target), sourceOf(generator), start, count, count >= 2n ** 28n);
  return target;
}

/** Fills the tensor with integers drawn evenly from [`from`, `to`). Without `to`, up to the highest that its dtype counts to. */
export const random: Sig.random = op(
  inplaceDraw<{ from: ScalarLike; to: ScalarLike | null }>(
    'random.from(Tensor self, Scalar from, Scalar? to)',
    (target, { from, to, generator }) => fillIntegers(target, from, to, generator),
  ),
  inplaceDraw<{ to: ScalarLike }>('random.to(Tensor self, Scalar to)', (target, { to, generator }) =>
    fillIntegers(target, 0, to, generator),
  ),
  inplaceDraw('random(Tensor self)', (target, { generator }) =>
    drawInto(target, 'random_kernel_cpu', isReal, (out) =>
      prims.integers(
        out,
        sourceOf(generator),
        0n,
        highestOf(out.dtype) + 1n,
        out.dtype === int64 || out.dtype === float64,
      ),
    ),
  ),
);

/** Integers drawn evenly from [`low`, `high`), by default as int64. */
export const randint: Sig.randint = op(
  aten(`randint(Scalar high, SymInt[] size, *, ${GENERATOR}, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    also: ['generator'],
    forward: ({ high, size, dtype, generator }) => fillIntegers(emptyOf(size, dtype ?? int64), 0, high, generator),
    backward: null,
  }),
  aten(`randint.low(Scalar low, Scalar high, SymInt[] size, *, ${GENERATOR}, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    also: ['low_generator'],
    forward: ({ low, high, size, dtype, generator }) =>
      fillIntegers(emptyOf(size, dtype ?? int64), low, high, generator),
    backward: null,
  }),
);

/** `randint` with a tensor's shape and dtype. */
export const randint_like: Sig.randint_like = op(
  aten(`randint_like(Tensor self, Scalar high, *, ${GENERATOR}, ${LIKE_OPTIONS}) -> Tensor`, {
    also: ['generator', 'Tensor', 'Tensor_generator'],
    forward: (args) => fillIntegers(emptyLike(args), 0, args.high, args.generator),
    backward: null,
  }),
  aten(`randint_like.low_dtype(Tensor self, Scalar low, Scalar high, *, ${GENERATOR}, ${LIKE_OPTIONS}) -> Tensor`, {
    also: ['low_generator_dtype'],
    forward: (args) => fillIntegers(emptyLike(args), args.low, args.high, args.generator),
    backward: null,
  }),
);

/** The integers from 0 to `n - 1` in a random order. */
export const randperm: Sig.randperm = op(
  aten(`randperm(SymInt n, *, ${GENERATOR}, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    also: ['generator'],
    forward({ n, dtype: wanted, generator }) {
      const out = emptyOf([n], wanted ?? int64);
      const { dtype } = out;
      checkKernel('randperm', dtype, isRealNumber);
      if (dtype.is_floating_point && dtype !== bfloat16) {
        check(
          n <= highestOf(dtype) + 1n,
          () => `n cannot be greater than ${highestOf(dtype) + 1n} for ${dtype.scalarName} type.`,
        );
      } else if (n > 0) checkFits(n - 1, dtype);
      prims.permutation(out, sourceOf(generator));
      return out;
    },
    backward: null,
  }),
);

/** The format of each real dtype, and casts between them as C++ does them on x86. */
import { type DType, bool, int64, uint8 } from '../../../at/core/dtype.js';
import { loopWithTail, unrolled } from './wasm/control.js';
import { BF16, F16 } from './wasm/halves.js';
import { Kernel, variants } from './wasm/kernel.js';
import { F32, F64, type Format, I32, I64, type Lanes, U8, integersOf } from './wasm/lanes.js';
import { Int, Pointer, type Vec } from './wasm/values.js';

const FORMATS: Record<string, Format> = {
  float16: F16,
  bfloat16: BF16,
  float32: F32,
  float64: F64,
  bool: U8,
  uint8: U8,
};

export const formatOf = (dtype: DType): Format => FORMATS[dtype.name] ?? integersOf(dtype.itemsize);

/** How many elements a flat kernel takes in each step. They fill whole vectors in every lane type. */
export const STEP = 16;

export function loadStep(from: Pointer): Vec[] {
  const { bytes, lanes, widenAll } = from.format;
  return unrolled(bytes, (v) => from.as(lanes).load(v * lanes.count)).flatMap((packed) => widenAll?.(packed) ?? packed);
}

export function storeStep(to: Pointer, values: readonly Vec[]): void {
  const { lanes, narrow } = to.format;
  (narrow ? inPairs(values, narrow) : values).forEach((value, v) => to.as(lanes).store(value, v * lanes.count));
}

const inPairs = (values: readonly Vec[], join: (a: Vec, b: Vec) => Vec): Vec[] =>
  unrolled(values.length / 2, (i) => join(values[2 * i], values[2 * i + 1]));

/** The same elements in lanes of twice the width. */
const spread = (values: Vec[], lanes: Lanes): Vec[] =>
  values.flatMap((x) => [x.to(lanes), x.shuffle([1, 1]).to(lanes)]);

/** Integers or masks in lanes of another width. Those that do not fit wrap around. */
export function resized(values: Vec[], bytes: number): Vec[] {
  const { lanes } = values[0];
  if (lanes.bytes === bytes) return values;
  if (lanes.bytes < bytes) return resized(spread(values, integersOf(2 * lanes.bytes)), bytes);
  const half = integersOf(lanes.bytes / 2);
  const evens = unrolled(half.count, (i) => 2 * i);
  return resized(
    inPairs(values, (a, b) => a.as(half).shuffle(evens, b)),
    bytes,
  );
}

export const boolsOf = (masks: Vec[]): Vec[] => resized(masks, 1).map((mask) => mask.as(U8).and(1));

/** Adding this to a whole float64 below 2^51 leaves the same integer in its low bits. */
const SHIFTER = 1.5 * 2 ** 52;
export const smallToInt64 = (whole: Vec): Vec => whole.add(SHIFTER).as(I64).sub(whole.like(SHIFTER));
export const smallToFloat64 = (x: Vec): Vec => x.add(x.as(F64).like(SHIFTER)).as(F64).sub(SHIFTER);

function toInt64(x: Vec): Vec {
  const whole = x.trunc();
  const high = whole.mul(2 ** -32).floor();
  const exact = smallToInt64(high)
    .shiftLeft(32)
    .add(smallToInt64(whole.sub(high.mul(2 ** 32))));
  return x
    .abs()
    .lt(2 ** 63)
    .select(exact, -(2n ** 63n));
}

const toFloat64 = (x: Vec): Vec =>
  smallToFloat64(x.shiftRight(32))
    .mul(2 ** 32)
    .add(smallToFloat64(x.and(2 ** 32 - 1)));

/** To floats from any lanes. */
function floatsOf(values: Vec[], lanes: Lanes): Vec[] {
  const from = values[0].lanes;
  if (from === I64) return floatsOf(values.map(toFloat64), lanes);
  if (from.bytes < 4) return floatsOf(resized(values, 4), lanes);
  if (from.bytes === lanes.bytes) return values.map((x) => x.to(lanes));
  return lanes === F64 ? spread(values, F64) : inPairs(values, (a, b) => a.to(F32).shuffle([0, 2], b.to(F32)));
}

/** A step of elements as another dtype. */
export function cast(values: Vec[], dtype: DType): Vec[] {
  const [from, to] = [values[0].lanes, formatOf(dtype).lanes];
  if (dtype === bool) return boolsOf(values.map((x) => x.ne(0)));
  if (to.isFloat) return floatsOf(values, to);
  if (!from.isFloat) return resized(values, to.bytes);
  // uint8 is reached through int64, and the other small types through int32. What does not fit there is the lowest.
  if (dtype === int64 || (dtype === uint8 && from === F64))
    return resized(floatsOf(values, F64).map(toInt64), to.bytes);
  const whole = values.map((x) =>
    x
      .abs()
      .lt(2 ** 31)
      .select(x, -(2 ** 31))
      .to(I32),
  );
  return resized(from === F32 ? whole : inPairs(whole, (a, b) => a.shuffle([0, 2], b)), to.bytes);
}

/** Takes a target, a source and a count, and writes nothing past it. */
export const castKernel = variants((to: DType) =>
  variants(
    (from: DType) =>
      new Kernel([Pointer, Pointer, Int], (target, source, count) =>
        loopWithTail(count, STEP, (i, width) => {
          const [out, input] = [target.as(formatOf(to)).plus(i), source.as(formatOf(from)).plus(i)];
          if (width === STEP) storeStep(out, cast(loadStep(input), to));
          else out.storeLane(cast(loadStep(input), to)[0]);
        }),
      ),
  ),
);

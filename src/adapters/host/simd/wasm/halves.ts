/** The 16-bit floats, computed in float32 lanes. Narrowing rounds as PyTorch does: to the nearest, and ties to even. */
import { type Format, F32, I16 } from './lanes.js';
import { type Vec, intVec } from './values.js';

/** Two vectors of float32, from the low and the high 16 bits of their eight elements. */
const joined = (low: Vec, high: Vec): Vec[] =>
  [0, 4].map((start) =>
    low.as(F32).shuffle(
      [0, 8, 1, 9, 2, 10, 3, 11].map((lane) => lane + start),
      high,
    ),
  );

/** The high 16 bits, rounded, with their sign. */
const upperHalf = (x: Vec): Vec => x.add(x.shiftRight(16).and(1)).add(0x7fff).shiftRight(16);

export interface HalfFormat extends Format {
  widen(packed: Vec): Vec;
  widenAll(packed: Vec): Vec[];
  narrow(values: Vec, more?: Vec): Vec;
}

/** `narrow` gives eight elements from two vectors. */
function halfFormat(widenAll: (packed: Vec) => Vec[], narrow: (low: Vec, high: Vec) => Vec): HalfFormat {
  return {
    bytes: 2,
    lanes: F32,
    widen: (packed) => widenAll(packed)[0],
    widenAll,
    narrow: (values, more = values) => narrow(values, more),
  };
}

/** 16-bit lanes that are set for each NaN. */
const nansOf = (low: Vec, high: Vec): Vec => low.ne(low).pack(high.ne(high), I16);

export const BF16 = halfFormat(
  (packed) => joined(intVec(0), packed),
  (low, high) => nansOf(low, high).select(0x7fc0, upperHalf(low.bits()).pack(upperHalf(high.bits()), I16)),
);

/** The float16 bits of a magnitude. NaN counts as infinity. */
function magnitudeBits(x: Vec): Vec {
  const size = x
    .abs()
    .bits()
    .min(x.like(2 ** 16));
  const power = size.and(0x7f800000).max(x.like(2 ** -14));
  // Beside a number 2^13 times as large, the addition rounds to the spacing of a float16.
  const shifter = power.add(13 << 23);
  const digits = size.as(F32).add(shifter).bits().sub(shifter);
  return digits.add(power.sub(113 << 23).shiftRight(13));
}

/** A float16's fields, read as a float32, are too small by this factor, since the exponents' biases differ. */
export const F16_SHORTFALL = 2 ** 112;

/** Eight finite float16 values, each divided by `F16_SHORTFALL`. */
export const shrunkenHalves = (packed: Vec): Vec[] =>
  joined(packed.as(I16).shiftLeft(13), packed.as(I16).shiftRight(3).and(0x8fff));

/** Float16 values that are known to be finite. They are quicker to widen. */
export const FINITE_F16: Format = {
  bytes: 2,
  lanes: F32,
  widen: (packed) => shrunkenHalves(packed)[0].mul(F16_SHORTFALL),
  widenAll: (packed) => shrunkenHalves(packed).map((x) => x.mul(F16_SHORTFALL)),
};

export const F16 = halfFormat(
  (packed) => {
    const bits = packed.as(I16);
    // The exponent's three new bits start as ones. They stay so only where all its others are, and a carry gets through.
    const high = bits.shiftRight(3).or(0x7000);
    return joined(bits.shiftLeft(13), high.xor(high.add(0x80).and(0x7000))).map((x) => x.mul(F16_SHORTFALL));
  },
  (low, high) => {
    const signs = low.pack(high, I16).and(0x8000);
    return magnitudeBits(low).pack(magnitudeBits(high), I16).or(signs).or(nansOf(low, high).and(0x200));
  },
);

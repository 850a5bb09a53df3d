/** The 16-bit floats, computed in float32 lanes. Narrowing rounds as PyTorch does: to the nearest, and ties to even. */
import { F32, type Format, I16, I32, U16, U32 } from './lanes.js';
import { type Vec, intVec } from './values.js';

/** Two vectors of float32, from the low and the high 16 bits of their eight elements. */
const joined = (low: Vec, high: Vec): Vec[] =>
  [0, 4].map((start) =>
    low.as(F32).shuffle(
      [0, 8, 1, 9, 2, 10, 3, 11].map((lane) => lane + start),
      high,
    ),
  );

/** Drops the low `bits` of 32-bit integers. */
const roundedOff = (x: Vec, bits: number): Vec =>
  x
    .add(x.shiftRight(bits).and(1))
    .add(2 ** (bits - 1) - 1)
    .shiftRight(bits);

export interface HalfFormat extends Format {
  widen(packed: Vec): Vec;
  widenAll(packed: Vec): Vec[];
  /** With `more`, gives a whole vector of elements. */
  narrow(values: Vec, more?: Vec): Vec;
}

function halfFormat(widenAll: (packed: Vec) => Vec[], narrow: (x: Vec) => Vec): HalfFormat {
  return {
    bytes: 2,
    lanes: F32,
    widen: (packed) => widenAll(packed)[0],
    widenAll,
    narrow(values, more) {
      const first = narrow(values);
      return first.pack(more ? narrow(more) : first, U16);
    },
  };
}

export const BF16 = halfFormat(
  (packed) => joined(intVec(0), packed),
  (x) => x.eq(x).select(roundedOff(x.as(U32), 16), 0x7fc0),
);

/** What the exponent's bias differs by, in its place in a float32. */
const REBIAS = (127 - 15) << 23;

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
  (x) => {
    const size = x.abs();
    const normal = roundedOff(
      size
        .atMost(2 ** 16)
        .as(I32)
        .sub(REBIAS),
      13,
    );
    // Below 2^-14 the spacing is 2^-24, as it is for a float32 just above one half.
    const subnormal = size.add(0.5).as(I32).sub(x.like(0.5));
    const sign = x.as(I32).shiftRight(16).and(0x8000);
    return x.eq(x).select(
      size
        .lt(2 ** -14)
        .select(subnormal, normal)
        .or(sign),
      0x7e00,
    );
  },
);

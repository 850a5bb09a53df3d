/** The 16-bit floats, computed in float32 lanes. Narrowing rounds as PyTorch does: to the nearest, and ties to even. */
import { F32, type Format, I32, U16, U32 } from './lanes.js';
import { type Vec, intVec } from './values.js';

/** Four of the eight 16-bit lanes, the first or the last, each as the top half of a 32-bit one. */
const raised = (packed: Vec, start: number): Vec =>
  intVec(0).shuffle(
    [0, 8, 1, 9, 2, 10, 3, 11].map((lane) => lane + start),
    packed,
  );

/** Drops the low `bits` of 32-bit integers. */
const roundedOff = (x: Vec, bits: number): Vec =>
  x
    .add(x.shiftRight(bits).and(1))
    .add(2 ** (bits - 1) - 1)
    .shiftRight(bits);

export interface HalfFormat extends Format {
  /** `start` is 4 for the second half of a whole vector of elements. */
  widen(packed: Vec, start?: number): Vec;
  /** With `more`, gives a whole vector of elements. */
  narrow(values: Vec, more?: Vec): Vec;
}

function halfFormat(widen: (top: Vec) => Vec, narrow: (x: Vec) => Vec): HalfFormat {
  return {
    bytes: 2,
    lanes: F32,
    widen: (packed, start = 0) => widen(raised(packed, start)),
    narrow(values, more) {
      const first = narrow(values);
      return first.pack(more ? narrow(more) : first, U16);
    },
  };
}

export const BF16 = halfFormat(
  (top) => top.as(F32),
  (x) => x.eq(x).select(roundedOff(x.as(U32), 16), 0x7fc0),
);

/** What the exponent's bias differs by, in its place in a float32. */
const REBIAS = (127 - 15) << 23;

export const F16 = halfFormat(
  (top) => {
    const fields = top.and(0x7fff0000).shiftRight(3);
    const normal = fields.add(REBIAS).as(F32);
    // A subnormal has no leading one, which makes it the lesser of the two readings.
    const size = normal.atMost(normal.add(normal).sub(2 ** -14));
    return size.or(fields.gt(0x7bff << 13).and(0x7f800000)).or(top.and(1 << 31));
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

/** Trigonometric functions and their inverses, on float32 or float64 lanes. */
import { byPrecision, factorial, inDoubles, polynomial, withSignOf } from './math.js';
import { unrolled } from './wasm/control.js';
import type { Vec } from './wasm/values.js';

/** `π / 2` in three parts. The first two have 33 bits, so their products with a count of up to 2^20 are exact. */
const QUARTER_TURN = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21];

/** `sin` and `cos` are right for angles up to this. */
export const LARGEST_ANGLE = 1e6;

/** The sine of `x` plus a whole number of quarter turns. */
export function sine(x: Vec, ahead: number): Vec {
  const turns = x.mul(2 / Math.PI).round();
  const rest = inDoubles((angle, n) => QUARTER_TURN.reduce((left, part) => left.sub(n.mul(part)), angle), x, turns);
  const square = rest.mul(rest);
  const series = (first: number): Vec =>
    polynomial(
      square,
      unrolled(byPrecision(x, 6 - first, 9), (k) => (-1) ** k / factorial(2 * k + first)),
    );
  const quadrant = turns.add(byPrecision(x, 1.5 * 2 ** 23, 1.5 * 2 ** 52) + ahead).bits();
  const value = quadrant
    .and(1)
    .eq(0)
    .select(x.eq(0).select(x, rest.mul(series(1))), series(0));
  return value.xor(quadrant.and(2).shiftLeft(8 * x.lanes.bytes - 2));
}

/** The angle from 0 to `π / 2` whose tangent is `rise / run`, neither of which is negative. */
function slopeAngle(rise: Vec, run: Vec): Vec {
  const isSteep = rise.gt(run);
  // Two zeros are level, and two infinities are a diagonal.
  const ratio = rise.eq(run).select(rise.ne(0).and(1), isSteep.select(run, rise).div(isSteep.select(rise, run)));
  const isFar = ratio.gt(Math.SQRT2 - 1);
  const t = isFar.select(ratio.sub(1).div(ratio.add(1)), ratio);
  const series = unrolled(byPrecision(t, 9, 21), (k) => (-1) ** k / (2 * k + 1));
  const angle = t.mul(polynomial(t.mul(t), series)).add(isFar.and(Math.PI / 4));
  return isSteep.select(angle.neg().add(Math.PI / 2), angle);
}

export function atan2(y: Vec, x: Vec): Vec {
  const angle = slopeAngle(y.abs(), x.abs());
  return withSignOf(y, x.bits().lt(0).select(angle.neg().add(Math.PI), angle));
}

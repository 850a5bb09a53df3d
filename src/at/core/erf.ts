// Within TABLE_END, erf and erfc are Taylor series around the nearest point of a grid. The table is built on first use.

const POINTS_PER_UNIT = 64;
const TABLE_END = 6;
const TERMS = 9;
/** Each point holds its erf, its erfc and the coefficients of h, h², and so on. */
const WIDTH = 2 + TERMS;
const SLOPE_AT_ZERO = 2 / Math.sqrt(Math.PI);

let table: Float64Array | undefined;

function gaussian(x: number): number {
  // The square of the leading bits is exact, which keeps the precision far out in the tail.
  const leading = Math.fround(x);
  return Math.exp(-leading * leading) * Math.exp((leading - x) * (leading + x));
}

function erfBySeries(x: number): number {
  let sum = 1;
  for (let n = 30; n > 0; n--) sum = 1 + (sum * 2 * x * x) / (2 * n + 1);
  return SLOPE_AT_ZERO * gaussian(x) * x * sum;
}

function erfcxByContinuedFraction(x: number): number {
  let denominator = x;
  for (let n = x < TABLE_END ? 250 : 16; n > 0; n--) denominator = x + n / 2 / denominator;
  return SLOPE_AT_ZERO / 2 / denominator;
}

const erfcByContinuedFraction = (x: number): number => (x > 28 ? 0 : gaussian(x) * erfcxByContinuedFraction(x));

function buildTable(): Float64Array {
  const entries = new Float64Array((TABLE_END * POINTS_PER_UNIT + 1) * WIDTH);
  for (let at = 0; at < entries.length; at += WIDTH) {
    const x = at / WIDTH / POINTS_PER_UNIT;
    entries[at] = x < 1 ? erfBySeries(x) : 1 - erfcByContinuedFraction(x);
    entries[at + 1] = x < 1 ? 1 - entries[at] : erfcByContinuedFraction(x);
    // The slope y satisfies y' = -2xy, which gives each of its coefficients from the two before.
    for (let n = 1, previous = 0, current = SLOPE_AT_ZERO * gaussian(x); n <= TERMS; n++) {
      entries[at + 1 + n] = current / n;
      [previous, current] = [current, (-2 * (x * current + previous)) / n];
    }
  }
  return entries;
}

function fromTable(x: number, complement: boolean): number {
  const entries = (table ??= buildTable());
  const point = (x * POINTS_PER_UNIT + 0.5) | 0;
  const at = point * WIDTH;
  const h = x - point / POINTS_PER_UNIT;
  let rise = 0;
  for (let n = WIDTH - 1; n > 1; n--) rise = (rise + entries[at + n]) * h;
  return complement ? entries[at + 1] - rise : entries[at] + rise;
}

export function erf(x: number): number {
  const size = Math.abs(x);
  return Math.sign(x) * (size < TABLE_END ? fromTable(size, false) : 1);
}

export function erfc(x: number): number {
  if (x < 0) return 1 - erf(x);
  return x < TABLE_END ? fromTable(x, true) : erfcByContinuedFraction(x);
}

/** `exp(x²) * erfc(x)`. */
export function erfcx(x: number): number {
  if (x < -28) return Infinity;
  return x < TABLE_END ? erfc(x) / gaussian(x) : erfcxByContinuedFraction(x);
}

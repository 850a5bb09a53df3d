/** The digits of floats. JavaScript rounds a tie away from zero and Python to the even digit, so these use integers. */

/** A finite float as an exact fraction. */
export function ratioOf(value: number): [numerator: bigint, denominator: bigint] {
  let [scaled, denominator] = [value, 1n];
  while (!Number.isInteger(scaled)) [scaled, denominator] = [scaled * 2, denominator * 2n];
  return [BigInt(scaled), denominator];
}

/** The digits of `magnitude * 10 ** places`, rounded to a whole number. */
function scaledDigits(magnitude: number, places: number): string {
  let [top, bottom] = ratioOf(magnitude);
  if (places >= 0) top *= 10n ** BigInt(places);
  else bottom *= 10n ** BigInt(-places);
  const [whole, twiceRest] = [top / bottom, 2n * (top % bottom)];
  return String(twiceRest > bottom || (twiceRest === bottom && whole % 2n === 1n) ? whole + 1n : whole);
}

/** Digits with the point after the first, and the power of ten. */
export type Decimal = [digits: string, exponent: number];

/** The first `count` significant digits. Without a count, the fewest that tell the float from its neighbours. */
export function significant(magnitude: number, count?: number): Decimal {
  const [mantissa, power] = magnitude.toExponential(count === undefined ? undefined : 100).split('e');
  const exponent = Number(power);
  if (count === undefined) return [mantissa.replace('.', ''), exponent];
  const digits = scaledDigits(magnitude, count - 1 - exponent).padStart(count, '0');
  return [digits.slice(0, count), exponent + digits.length - count];
}

export function fixed(magnitude: number, places: number): string {
  const digits = scaledDigits(magnitude, places).padStart(places + 1, '0');
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

export function scientific([digits, exponent]: Decimal): string {
  const mantissa = digits.length > 1 ? `${digits[0]}.${digits.slice(1)}` : digits;
  return `${mantissa}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

export function positional([digits, exponent]: Decimal): string {
  if (exponent < 0) return `0.${'0'.repeat(-exponent - 1)}${digits}`;
  if (digits.length <= exponent + 1) return digits.padEnd(exponent + 1, '0');
  return `${digits.slice(0, exponent + 1)}.${digits.slice(exponent + 1)}`;
}

/** Positional from 1e-4 up to `10 ** limit`, and scientific elsewhere. */
export const general = (decimal: Decimal, limit: number): string =>
  decimal[1] >= -4 && decimal[1] < limit ? positional(decimal) : scientific(decimal);

export const withPointZero = (text: string): string => (/^\d+$/.test(text) ? `${text}.0` : text);

export const isNegative = (value: number): boolean => value < 0 || Object.is(value, -0);

/** The sign, and then `inf`, `nan` or what `spell` makes of the magnitude. */
export function signed(value: number, spell: (magnitude: number) => string): string {
  if (Number.isNaN(value)) return 'nan';
  return (isNegative(value) ? '-' : '') + (Number.isFinite(value) ? spell(Math.abs(value)) : 'inf');
}

/** A float as Python prints it: `2.0`, `1e-05`, `inf`. */
export const floatRepr = (value: number): string =>
  signed(value, (magnitude) => withPointZero(general(significant(magnitude), 16)));

export function complexRepr(real: number, imag: number): string {
  const [first, second] = [real, imag].map((part) => floatRepr(part).replace(/\.0$/, ''));
  return Object.is(real, 0) ? `${second}j` : `(${first}${second.startsWith('-') ? '' : '+'}${second}j)`;
}

/** Enough further digits to tell an exact tie from a near one. */
const EXTRA_DIGITS = 40;
const TIE_AFTER_EVEN_DIGIT = new RegExp(`([02468])\\.?50{${EXTRA_DIGITS - 1}}(?=e|$)`);

/** JavaScript rounds a tie away from zero, and Python to the even digit. */
function formatted(value: number, digits: number, spell: (magnitude: number, digits: number) => string): string {
  if (Number.isNaN(value)) return 'nan';
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  const magnitude = Math.abs(value);
  if (magnitude === Infinity) return `${sign}inf`;
  const long = spell(magnitude, digits + EXTRA_DIGITS);
  return sign + (TIE_AFTER_EVEN_DIGIT.test(long) ? long.replace(TIE_AFTER_EVEN_DIGIT, '$1') : spell(magnitude, digits));
}

/** Python's `f'{value:.{digits}f}'`. */
export function formatFixed(value: number, digits: number): string {
  // From 1e21 on, `toFixed` switches to an exponent.
  return formatted(value, digits, (magnitude, count) =>
    magnitude < 1e21 ? magnitude.toFixed(count) : BigInt(magnitude) + (0).toFixed(count).slice(1),
  );
}

/** Python's `f'{value:.{digits}e}'`. */
export function formatScientific(value: number, digits: number): string {
  return formatted(value, digits, (magnitude, count) => magnitude.toExponential(count)).replace(/(?<=e[+-])\d$/, '0$&');
}

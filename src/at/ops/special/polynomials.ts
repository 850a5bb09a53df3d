import { float32, floatingType, prims } from '../../core/index.js';
import { type Sig, op } from '../../dispatch/index.js';
import { FUNCTION_ONLY, type Rule, pointwiseOf } from '../pointwise/rule.js';
import { isFullFloat } from './family.js';

/** A family's member of a degree `n >= 1`. `isSingle` says whether the result is float32. */
type Polynomial = (x: number, n: number, isSingle: boolean) => number;

/** Runs a three-term recurrence from degrees 0 and 1. It is rounded at each step, so it overflows where PyTorch's does. */
function climb(
  first: number,
  n: number,
  isSingle: boolean,
  next: (k: number, current: number, previous: number) => number,
): number {
  let [previous, current] = [1, first];
  for (let k = 1; k < n && !Number.isNaN(current); k++) {
    const value = next(k, current, previous);
    previous = current;
    current = isSingle ? Math.fround(value) : value;
  }
  return current;
}

/** The four kinds share a recurrence, and differ in their member of degree 1. */
const chebyshev =
  (slope: number, offset: number): Polynomial =>
  (x, n, isSingle) => {
    const first = slope * x + offset;
    if (n <= 8 || Math.abs(x) > 1)
      return climb(first, n, isSingle, (_, current, previous) => 2 * x * current - previous);
    const angle = Math.acos(x);
    const secondKind = (k: number): number =>
      Math.abs(x) === 1 ? (k + 1) * x ** k : Math.sin((k + 1) * angle) / Math.sin(angle);
    return first * secondKind(n - 1) - secondKind(n - 2);
  };

const shiftedChebyshev =
  (slope: number, offset: number): Polynomial =>
  (x, n, isSingle) =>
    chebyshev(slope, offset)(2 * x - 1, n, isSingle);

const hermite =
  (scale: number): Polynomial =>
  (x, n, isSingle) =>
    n > (isSingle ? 128 : 512)
      ? NaN
      : climb(scale * x, n, isSingle, (k, current, previous) => scale * (x * current - k * previous));

const laguerre: Polynomial = (x, n, isSingle) =>
  x === 0
    ? 1
    : climb(1 - x, n, isSingle, (k, current, previous) => ((2 * k + 1 - x) * current - k * previous) / (k + 1));

const legendre: Polynomial = (x, n, isSingle) =>
  Math.abs(x) === 1
    ? x ** n
    : climb(x, n, isSingle, (k, current, previous) => ((2 * k + 1) * x * current - k * previous) / (k + 1));

function family<Signatures>(name: string, polynomial: Polynomial): Signatures {
  const rule: Rule<unknown> = {
    forms: FUNCTION_ONLY,
    promote: floatingType,
    kernel: [`${name}_cpu`, isFullFloat],
    compute(out, operands) {
      const isSingle = out.dtype === float32;
      // The degree is cut to an int64, in which NaN and whatever does not fit are negative.
      const member = (x: number, n: number): number =>
        !(n > -1 && n < 2 ** 63) ? 0 : n < 1 ? 1 : polynomial(x, Math.trunc(n), isSingle);
      prims.map(out, member, operands);
      return out;
    },
    backward: null,
  };
  return op(
    pointwiseOf(`special_${name}(Tensor x, Tensor n) -> Tensor`, { ...rule, takesNumbers: 'n', also: ['n_scalar'] }),
    pointwiseOf(`special_${name}.x_scalar(Tensor x, Tensor n) -> Tensor`, { ...rule, takesNumbers: 'x' }),
  );
}

/** Chebyshev's polynomial of the first kind, of degree `n`. */
export const special_chebyshev_polynomial_t: Sig.special_chebyshev_polynomial_t = family(
  'chebyshev_polynomial_t',
  chebyshev(1, 0),
);

/** `chebyshev_polynomial_t` at `2 * x - 1`. */
export const special_shifted_chebyshev_polynomial_t: Sig.special_shifted_chebyshev_polynomial_t = family(
  'shifted_chebyshev_polynomial_t',
  shiftedChebyshev(1, 0),
);

/** Chebyshev's polynomial of the second kind, of degree `n`. */
export const special_chebyshev_polynomial_u: Sig.special_chebyshev_polynomial_u = family(
  'chebyshev_polynomial_u',
  chebyshev(2, 0),
);

/** `chebyshev_polynomial_u` at `2 * x - 1`. */
export const special_shifted_chebyshev_polynomial_u: Sig.special_shifted_chebyshev_polynomial_u = family(
  'shifted_chebyshev_polynomial_u',
  shiftedChebyshev(2, 0),
);

/** Chebyshev's polynomial of the third kind, of degree `n`. */
export const special_chebyshev_polynomial_v: Sig.special_chebyshev_polynomial_v = family(
  'chebyshev_polynomial_v',
  chebyshev(2, -1),
);

/** `chebyshev_polynomial_v` at `2 * x - 1`. */
export const special_shifted_chebyshev_polynomial_v: Sig.special_shifted_chebyshev_polynomial_v = family(
  'shifted_chebyshev_polynomial_v',
  shiftedChebyshev(2, -1),
);

/** Chebyshev's polynomial of the fourth kind, of degree `n`. */
export const special_chebyshev_polynomial_w: Sig.special_chebyshev_polynomial_w = family(
  'chebyshev_polynomial_w',
  chebyshev(2, 1),
);

/** `chebyshev_polynomial_w` at `2 * x - 1`. */
export const special_shifted_chebyshev_polynomial_w: Sig.special_shifted_chebyshev_polynomial_w = family(
  'shifted_chebyshev_polynomial_w',
  shiftedChebyshev(2, 1),
);

/** The physicists' Hermite polynomial of degree `n`. */
export const special_hermite_polynomial_h: Sig.special_hermite_polynomial_h = family(
  'hermite_polynomial_h',
  hermite(2),
);

/** The probabilists' Hermite polynomial of degree `n`. */
export const special_hermite_polynomial_he: Sig.special_hermite_polynomial_he = family(
  'hermite_polynomial_he',
  hermite(1),
);

/** Laguerre's polynomial of degree `n`. */
export const special_laguerre_polynomial_l: Sig.special_laguerre_polynomial_l = family(
  'laguerre_polynomial_l',
  laguerre,
);

/** Legendre's polynomial of degree `n`. */
export const special_legendre_polynomial_p: Sig.special_legendre_polynomial_p = family(
  'legendre_polynomial_p',
  legendre,
);

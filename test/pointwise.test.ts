import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { at } from '#at';

const seeded = { seed: 1, numRuns: 200 };
const double = (value) => at.tensor([value], { dtype: at.float64 });
const between = (min, max) => fc.double({ min, max, noNaN: true });
const relativeError = (got, wanted) => Math.abs(got.item() / wanted - 1);

describe('special functions hold their identities to double precision', () => {
  const { special } = at;
  const check = (numbers, error, limit = 1e-13) =>
    fc.assert(
      fc.property(numbers, (value) => error(double(value), value) < limit),
      seeded,
    );
  const steps = (from, to) => fc.integer({ min: from * 997, max: to * 997 }).map((n) => n / 997);

  test('erfinv undoes erf', () =>
    check(between(1e-300, 0.999999), (y, value) => relativeError(y.erfinv().erf(), value)));

  test('ndtri undoes log_ndtr far into the tail', () =>
    check(between(1e-300, 0.5), (p, value) => relativeError(special.log_ndtr(special.ndtri(p)), Math.log(value))));

  test("lgamma follows Legendre's duplication formula", () =>
    check(steps(1, 30), (x, value) => {
      const excess = x.lgamma().add(x.add(0.5).lgamma()).sub(x.mul(2).lgamma());
      return Math.abs(excess.item() - (1 - 2 * value) * Math.LN2 - Math.log(Math.PI) / 2) / value;
    }));

  test('digamma rises by the reciprocal', () =>
    check(steps(1, 30), (x, value) => relativeError(x.add(1).digamma().sub(x.digamma()), 1 / value)));

  test('igammac of shape one half is erfc', () =>
    check(steps(0, 40), (x) => relativeError(double(0.5).igammac(x), x.sqrt().erfc().item())));

  test('J and Y have their Wronskian', () =>
    check(steps(1, 40), (x, value) => {
      const [j0, j1, y0, y1] = ['j0', 'j1', 'y0', 'y1'].map((name) => special[`bessel_${name}`](x));
      return relativeError(j1.mul(y0).sub(j0.mul(y1)), 2 / (Math.PI * value));
    }));

  test('I and K have their Wronskian', () =>
    check(steps(1, 40), (x, value) => {
      const [k0, k1] = [special.scaled_modified_bessel_k0(x), special.scaled_modified_bessel_k1(x)];
      return relativeError(special.i0e(x).mul(k1).addcmul(special.i1e(x), k0), 1 / value);
    }));

  test("Ai solves y'' = x y", () =>
    check(
      steps(-14, 6),
      (x, value) => {
        const [a, b, c, d, e] = [-2, -1, 0, 1, 2].map((k) => special.airy_ai(x.add(k / 256)).item());
        return Math.abs(((16 * (b + d) - 30 * c - a - e) * 256 ** 2) / 12 - value * c);
      },
      1e-8,
    ));
});

test('ldexp undoes frexp exactly', () => {
  fc.assert(
    fc.property(fc.double(), (value) => Object.is(at.ldexp(...double(value).frexp()).item(), value)),
    seeded,
  );
});

test.each([at.float16, at.bfloat16, at.float32, at.float64])('nextafter moves one step and back in %s', (dtype) => {
  const { eps, tiny } = at.finfo(dtype);
  const x = at.tensor([1, -1, 0], { dtype });
  const next = x.nextafter(at.full([], 2, { dtype }));
  expect(next.tolist()).toEqual([1 + eps, -1 + eps / 2, tiny * eps]);
  expect(next.nextafter(x).equal(x)).toBe(true);
});

test('a call that fails leaves its target as it was', () => {
  const x = at.tensor([4, 6]);
  expect(() => x.remainder_(at.tensor([3, 0]))).toThrow('ZeroDivisionError');
  expect(() => x.clamp_(5, 2n ** 70n)).toThrow('overflow');
  expect(x.tolist()).toEqual([4, 6]);
});

describe('dimension names', () => {
  const named = (...names) =>
    at.ones(
      names.map(() => 2),
      { names },
    );

  test('pass through ops of one tensor', () => {
    const x = named('N', 'C');
    const F = at.nn.functional;
    for (const y of [x.exp(), x.pow(2), x.gt(0), x.clamp(0), F.gelu(x), F.elu(x), at.special.i0e(x), x.exp().neg_()]) {
      expect(y.names).toEqual(['N', 'C']);
    }
  });

  test('are unified from the right', () => {
    expect(named('N', null).add(named('C')).names).toEqual(['N', 'C']);
    expect(at.where(named('C').gt(0), named('N', null), 0).names).toEqual(['N', 'C']);
    expect(named(null, null, null).addcmul_(named('A', null, null), named('B', 'C')).names).toEqual(['A', 'B', 'C']);
  });

  test('must match', () => {
    expect(() => named('A', 'B').add(named('C'))).toThrow(
      "Error when attempting to broadcast dims ['A', 'B'] and dims ['C']: dim 'B' and dim 'C' are at the same " +
        'position from the right but do not match.',
    );
  });
});

describe('the legacy switches', () => {
  const { broadcast_warning, pointwise_fallback } = at.utils.backcompat;
  const FALLING_BACK = 'have the same number of elements.  Falling back to deprecated pointwise behavior.';
  const count = (...shape) => at.arange(6, { dtype: at.float32 }).view(shape);
  let warnings;

  beforeEach(() => {
    warnings = [];
    at.set_warning_handler((message) => warnings.push(message));
  });

  afterEach(() => {
    broadcast_warning.enabled = pointwise_fallback.enabled = false;
    at.set_warning_handler(null);
  });

  test('start off, and take booleans alone', () => {
    count(6, 1).add(count(6));
    expect(() => count(2, 3).add(count(3, 2))).toThrow('must match the size');
    expect(warnings).toEqual([]);
    expect(() => (broadcast_warning.enabled = 'yes')).toThrow(at.TypeError);
  });

  test('warn once of a broadcast between equal counts', () => {
    broadcast_warning.enabled = true;
    expect(count(6, 1).copysign(count(6)).shape).toEqual([6, 6]);
    count(1, 6).mul_(count(6));
    count(2, 3).add(at.ones(3)).sum().view(1).add(1);
    const rest =
      ' do not have the same shape, but are broadcastable, and have the same number of elements.  Changing behavior ' +
      'in a backwards incompatible manner to broadcasting rather than viewing as 1-dimensional.';
    expect(warnings).toEqual([`other and self${rest}`, `self and other${rest}`]);
  });

  test('fall back to flat operands, in the shape of the first', () => {
    pointwise_fallback.enabled = true;
    expect(count(2, 3).add(count(3, 2)).equal(count(2, 3).mul(2))).toBe(true);
    expect(count(2, 3).addcmul(count(6), count(3, 2)).shape).toEqual([2, 3]);
    expect(count(6).sub_(count(6, 1)).tolist()).toEqual([0, 0, 0, 0, 0, 0]);
    expect(warnings).toEqual([
      `self and other not broadcastable, but ${FALLING_BACK}`,
      `self, tensor1, and tensor2 not broadcastable, but ${FALLING_BACK}`,
      `other is not broadcastable to self, but they ${FALLING_BACK}`,
    ]);
  });

  test('carry gradients through the fallback', () => {
    pointwise_fallback.enabled = true;
    const other = at.ones([3, 2], { requires_grad: true });
    count(2, 3).mul(other).sum().backward();
    expect(other.grad.equal(count(3, 2))).toBe(true);
  });

  test('still refuse unequal counts, and refuse to expand an empty tensor', () => {
    pointwise_fallback.enabled = true;
    expect(() => count(6).add(at.ones(4))).toThrow('must match the size');
    expect(() => at.ones(2, 1).add(at.ones(0))).toThrow("can't expand empty tensor other");
  });
});

test.each([
  ['amax', (x) => x.amax(0)],
  ['max', (x) => x.max()],
  ['min', (x) => x.min()],
  ['the infinity norm', (x) => at.linalg.vector_norm(x, Infinity)],
])('%s shares its gradient among more ties than float16 can count', (_, extreme) => {
  const x = at.ones([2 ** 17], { dtype: at.float16, requires_grad: true });
  extreme(x).backward();
  expect(x.grad.unique().tolist()).toEqual([2 ** -17]);
});

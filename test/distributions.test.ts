import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { at } from '#at';

const D = at.distributions;
const slopes = JSON.parse(readFileSync('test/distributions/slopes.json', 'utf8'));
const double = (value) => at.tensor(value, { dtype: at.float64 });
const { assert_close } = at.testing;

describe('the gradient of a sample', () => {
  function expectSlope(got, exact, approximate) {
    expect(Math.abs(got / exact - 1)).toBeLessThan(1e-6);
    expect(Math.abs(got / approximate - 1)).toBeLessThan(5e-3);
  }

  test('is exact for a gamma distribution', () => {
    for (const [a, x, ...wanted] of slopes.gamma)
      expectSlope(at._standard_gamma_grad(double(a), double(x)).item(), ...wanted);
  });

  test('is exact for a beta distribution', () => {
    for (const [a, b, x, ...wanted] of slopes.beta) {
      expectSlope(at._dirichlet_grad(double(x), double(a), double(a + b)).item() * (1 - x), ...wanted);
    }
  });

  test.each([
    ['Gamma', (t) => new D.Gamma(t, t.sqrt())],
    ['Beta', (t) => new D.Beta(t, t.square())],
    ['Chi2', (t) => new D.Chi2(t)],
    ['InverseGamma', (t) => new D.InverseGamma(t.add(4), t.square())],
    ['FisherSnedecor', (t) => new D.FisherSnedecor(t, t.add(9))],
    ['Wishart', (t) => new D.Wishart(t.add(3), t.view(-1, 1).expand(-1, 2).diag_embed())],
  ])('averages to that of the mean of %s', (_, make) => {
    at.manual_seed(0);
    const t = double(2).expand([1000]).clone().requires_grad_();
    const [each] = at.autograd.grad(make(t).rsample().sum(), [t]);
    const [wanted] = at.autograd.grad(make(t).mean.sum(), [t]);
    const standardError = each.std().item() / Math.sqrt(each.numel());
    assert_close(each.mean(), wanted.mean(), { rtol: 0, atol: 3 * standardError });
  });
});

describe('a subclass', () => {
  class Waiting extends D.ExponentialFamily {
    static arg_constraints = { rate: D.constraints.positive };
    static support = D.constraints.nonnegative;

    constructor(rate) {
      super(rate.shape, { validate_args: true });
      this.rate = rate;
    }

    get _natural_params() {
      return [this.rate.neg()];
    }

    get _mean_carrier_measure() {
      return 0;
    }

    _log_normalizer(theta) {
      return theta.neg().log().neg();
    }
  }
  const [a, b] = [double([0.5, 3]), double([2, 1])];

  test('of ExponentialFamily gets its entropy and divergence', () => {
    assert_close(new Waiting(a).entropy(), new D.Exponential(a).entropy());
    const wanted = D.kl_divergence(new D.Exponential(a), new D.Exponential(b));
    assert_close(D.kl_divergence(new Waiting(a), new Waiting(b)), wanted);
  });

  test('expands and prints the fields that it constrains', () => {
    expect(String(new Waiting(a).expand([3, 2]))).toBe('Waiting(rate: torch.Size([3, 2]))');
  });

  test('gets the narrowest formula, in whatever order they were registered', () => {
    class Narrow extends Waiting {}
    class Narrower extends Narrow {}
    D.register_kl(Narrower, Narrow, () => a);
    D.register_kl(Narrow, Narrow)(() => b);
    expect(D.kl_divergence(new Narrower(a), new Narrower(a))).toBe(a);
    expect(D.kl_divergence(new Narrow(a), new Narrower(a))).toBe(b);
  });

  test('of Transform and of Constraint work with the built-in ones', () => {
    class Negative extends D.constraints.Constraint {
      check(value) {
        return value.lt(0);
      }
    }
    class NegativeExp extends D.Transform {
      domain = D.constraints.real;
      codomain = new Negative();
      bijective = true;
      sign = -1;
      _call = (x) => x.exp().neg();
      _inverse = (y) => y.neg().log();
      log_abs_det_jacobian = (x) => x;
    }
    D.biject_to.register(Negative, () => new NegativeExp());
    const mirrored = new D.TransformedDistribution(new D.Normal(a, b), [D.biject_to(new Negative()).with_cache()]);
    assert_close(mirrored.log_prob(a.neg()), new D.LogNormal(a, b).log_prob(a));
    assert_close(mirrored.cdf(a.neg()), new D.LogNormal(a, b).cdf(a).neg().add(1));
    expect(() => mirrored.log_prob(a)).toThrow('within the support (Negative())');
  });
});

test('a dependent constraint says only what it was told', () => {
  const { dependent, is_dependent, real } = D.constraints;
  const told = dependent({ event_dim: 1 });
  expect([told.event_dim, is_dependent(told), is_dependent(real)]).toEqual([1, true, false]);
  expect(() => told.is_discrete).toThrow(at.NotImplementedError);
  expect(() => told.check(at.ones(1))).toThrow(at.ValueError);
});

test('a whole float may be marked as one, as translated code does', () => {
  const [one, two] = [1, 2].map(at.Scalar.float);
  const value = at.tensor([0.25, 0.5]);
  for (const build of [
    (a, b) => new D.Normal(a, b),
    (a, b) => new D.Beta({ concentration1: a, concentration0: b }),
    (a, b) => new D.StudentT(b, a, b),
    (a, b) => new D.RelaxedBernoulli(b, { logits: a }),
    (a, b) => new D.TransformedDistribution(new D.Normal(a, b), new D.AffineTransform(a, b)),
  ]) {
    assert_close(build(one, two).log_prob(value), build(1, 2).log_prob(value));
  }
});

test('what a distribution works out or caches in one scope serves it in the next', () => {
  const logits = at.tensor([0.5, -1], { requires_grad: true });
  const counts = new D.NegativeBinomial(3, { probs: logits.sigmoid() });
  at.scope(() => void counts.logits);
  at.scope(() => counts.logits.sum().backward());
  assert_close(logits.grad, at.ones(2));

  const squashed = new D.TransformedDistribution(new D.Normal(30, 1), new D.TanhTransform({ cache_size: 1 }));
  const samples = [0, 1].map(() => at.scope(() => squashed.sample([2])));
  expect(at.scope(() => squashed.log_prob(samples[1]).isfinite().all().item())).toBe(true);
  expect(samples[0].tolist()).toEqual([1, 1]);
});

import type { Tensor } from '../../core/index.js';
import { Distribution } from '../distribution.js';
import { EULER, LOG_TWO_PI, type Operand, logBeta, oneMinus } from '../formulas.js';
import { Gumbel, Laplace, Normal, standardized } from '../families/location-scale.js';
import { Beta, Uniform } from '../families/bounded.js';
import { Exponential, Gamma } from '../families/gamma.js';
import { Pareto } from '../families/tails.js';
import { Bernoulli, ContinuousBernoulli } from '../families/bernoulli.js';
import { Binomial, Poisson } from '../families/counts.js';
import { type Kind, type Rule, infiniteWhere, rule } from './rule.js';

// The divergence between families: the mean of `-log q` under `p`, less the entropy of `p`. Each family of `q` has one
// formula, which asks `p` for the few means that it needs.

/** The mean of `log x` between two bounds. */
const meanLogBetween = (low: Tensor, high: Tensor): Tensor =>
  high.xlogy(high).sub(low.xlogy(low)).div(high.sub(low)).sub(1);

/** The mean of `log x`. */
function meanLog(p: Beta | Exponential | Pareto | Uniform): Tensor {
  if (p instanceof Beta) return p.pair.meanLog.select(-1, 0);
  if (p instanceof Exponential) return p.rate.log().add(EULER).neg();
  return p instanceof Pareto ? p.scale.log().add(p.alpha.reciprocal()) : meanLogBetween(p.low, p.high);
}

/** The mean of `exp(-z)`, where `z` is a sample of `p` in the units of `q`. */
function meanDecay(p: Exponential | Gamma | Normal | Uniform, q: Gumbel): Tensor {
  const decayAt = (x: Tensor): Tensor => standardized(q, x).neg().exp();
  if (p instanceof Uniform) return decayAt(p.low).sub(decayAt(p.high)).mul(q.scale).div(p.width);
  if (p instanceof Normal) return decayAt(p.loc.sub(p.variance.div(q.scale).div(2)));
  const logFactor = p.rate.mul(q.scale).reciprocal().log1p();
  return q.loc
    .div(q.scale)
    .sub(p instanceof Gamma ? logFactor.mul(p.concentration) : logFactor)
    .exp();
}

/** Makes the divergence infinite where `p` is uniform and starts below `bound`. */
const fromBound = (p: Distribution, bound: Operand, divergence: Tensor): Tensor =>
  p instanceof Uniform ? infiniteWhere(divergence, p.low.lt(bound as Tensor)) : divergence;

function against<Q extends Distribution, const Kinds extends readonly Kind<Distribution>[]>(
  target: Kind<Q>,
  sources: Kinds,
  crossEntropy: (p: Kinds[number] extends Kind<infer P> ? P : never, q: Q) => Tensor,
): Rule[] {
  return sources.map((source) => rule(source, target, (p, q) => crossEntropy(p as never, q).sub(p.entropy())));
}

/** Pairs in which `p` always has values that `q` excludes. */
const beyond = (sources: readonly Kind<Distribution>[], targets: readonly Kind<Distribution>[]): Rule[] =>
  sources.flatMap((source) =>
    targets.map((target) => rule(source, target, (p) => p.mean.new_full(p.batch_shape, Infinity))),
  );

export const ACROSS_FAMILIES: readonly Rule[] = [
  against(Normal, [Beta, ContinuousBernoulli, Exponential, Gamma, Gumbel, Laplace, Pareto, Uniform], (p, q) => {
    const meanSquare = p.variance.add(p.mean.sub(q.loc).square()).div(q.variance);
    return meanSquare.add(LOG_TWO_PI).div(2).add(q.scale.log());
  }),
  against(Exponential, [Beta, ContinuousBernoulli, Gamma, Pareto, Uniform], (p, q) =>
    fromBound(p, 0, q.rate.mul(p.mean).sub(q.rate.log())),
  ),
  against(Gamma, [Beta, Exponential, Pareto, Uniform], (p, { concentration, rate }) => {
    const logNormalizer = concentration.lgamma().sub(concentration.mul(rate.log()));
    return fromBound(p, 0, logNormalizer.add(oneMinus(concentration).mul(meanLog(p))).add(rate.mul(p.mean)));
  }),
  against(Gumbel, [Exponential, Gamma, Normal, Uniform], (p, q) =>
    standardized(q, p.mean).add(meanDecay(p, q)).add(q.scale.log()),
  ),
  against(Laplace, [Normal], (p, q) => {
    const z = standardized(p, q.loc);
    const meanDistance = z
      .square()
      .div(-2)
      .exp()
      .mul(Math.sqrt(2 / Math.PI))
      .add(z.mul(z.div(Math.SQRT2).erf()));
    return meanDistance.mul(p.scale).div(q.scale).add(q.scale.mul(2).log());
  }),
  against(Pareto, [Uniform], (p, { alpha, scale }) =>
    fromBound(p, scale, alpha.add(1).mul(meanLog(p)).sub(alpha.log()).sub(alpha.mul(scale.log()))),
  ),
  against(Beta, [Uniform], (p, { concentration1: a, concentration0: b }) => {
    const ofFailures = oneMinus(b).mul(meanLogBetween(oneMinus(p.high), oneMinus(p.low)));
    return infiniteWhere(
      logBeta(a, b)
        .add(oneMinus(a).mul(meanLog(p)))
        .add(ofFailures),
      p.low.lt(0).logical_or(p.high.gt(1)),
    );
  }),
  // Between `Uniform` and `ContinuousBernoulli`, PyTorch counts a shared bound as lying outside.
  against(ContinuousBernoulli, [Beta, Uniform], (p, q) => {
    const inside = p.mean.mul(q.logits).add(q.logDensityAtZero).neg();
    return p instanceof Uniform ? infiniteWhere(inside, p.low.le(0).logical_or(p.high.ge(1))) : inside;
  }),
  against(Uniform, [ContinuousBernoulli], (_, q) => infiniteWhere(q.width.log(), q.low.ge(0).logical_or(q.high.le(1)))),
  against(Uniform, [Beta], (_, q) => infiniteWhere(q.width.log(), q.low.gt(0).logical_or(q.high.lt(1)))),
  against(Poisson, [Bernoulli], (p, q) => q.rate.sub(p.probs.mul(q.rate.log()))),
  beyond([Gumbel, Laplace, Normal], [Exponential, Gamma]),
  beyond([Gumbel, Laplace, Normal, Exponential, Gamma, Pareto], [Beta, ContinuousBernoulli, Uniform]),
  beyond([Gumbel, Laplace, Normal, Exponential, Gamma, Beta, ContinuousBernoulli], [Pareto]),
  beyond([Poisson], [Bernoulli, Binomial]),
].flat();

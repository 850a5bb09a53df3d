import { type Tensor, checkImplemented, checkValue, sameShape } from '../../core/index.js';
import { softplus } from '../../generated/namespaces/nn.js';
import { ExponentialFamily, bregmanDivergence } from '../exponential-family.js';
import { EULER, logFactorial, oneMinus, solveLower } from '../formulas.js';
import { Cauchy, Gumbel, Laplace, Normal, standardized } from '../families/location-scale.js';
import { Beta, Dirichlet, Uniform, logMultiBeta } from '../families/bounded.js';
import { Exponential, Gamma } from '../families/gamma.js';
import { HalfNormal } from '../families/from-normal.js';
import { Pareto } from '../families/tails.js';
import { Bernoulli, ContinuousBernoulli } from '../families/bernoulli.js';
import { Binomial, Geometric, Poisson } from '../families/counts.js';
import { Categorical, OneHotCategorical } from '../families/categorical.js';
import { Gaussian, LowRankMultivariateNormal, MultivariateNormal } from '../families/multivariate-normal.js';
import { Wishart } from '../families/matrices.js';
import { type Rule, infiniteWhere, rule } from './rule.js';

// The divergence between two members of one family. These formulas keep their precision as the two get close.

/** One outcome's share: nothing where `p` excludes it, and infinite where only `q` does. */
function share(p: Tensor, q: Tensor, logRatio: Tensor): Tensor {
  return p.mul(logRatio).masked_fill(q.eq(0), Infinity).masked_fill(p.eq(0), 0);
}

/** `r - 1 - log(r)`: the divergence between exponential distributions whose rates have this ratio. */
const ofRatio = (ratio: Tensor): Tensor => ratio.sub(1).sub(ratio.log());

function ofNormals(p: Pick<Normal, 'loc' | 'scale'>, q: Pick<Normal, 'loc' | 'scale'>): Tensor {
  return ofRatio(p.scale.div(q.scale).square()).add(standardized(q, p.loc).square()).div(2);
}

const ofCategoricals = (p: Categorical, q: Categorical): Tensor =>
  share(p.probs, q.probs, p.logits.sub(q.logits)).sum(-1);

function ofDirichlets(p: Dirichlet, q: Dirichlet): Tensor {
  const change = p.concentration.sub(q.concentration).mul(p.meanLog).sum(-1);
  return logMultiBeta(q.concentration).sub(logMultiBeta(p.concentration)).add(change);
}

/** `rank` is what the error calls the pair. */
const ofGaussians =
  (rank: string) =>
  (p: Gaussian, q: Gaussian): Tensor => {
    checkValue(
      sameShape(p.event_shape, q.event_shape),
      `KL-divergence between two ${rank}Multivariate Normals with${' '.repeat(26)}different event shapes cannot be computed`,
    );
    const { root, diagonal } = p.parts;
    const trace = q
      .squaredLengths(root)
      .sum(-1)
      .add(diagonal?.mul(q.precisions).sum(-1) ?? 0);
    const spread = trace.add(q.mahalanobis(q.loc.sub(p.loc))).sub(p.event_shape[0]);
    return q.logVolume.sub(p.logVolume).add(spread.div(2));
  };

export const WITHIN_FAMILIES: readonly Rule[] = [
  rule(ExponentialFamily, ExponentialFamily, bregmanDivergence),
  rule(Bernoulli, Bernoulli, (p, q) => {
    const ofOne = share(p.probs, q.probs, softplus(q.logits.neg()).sub(softplus(p.logits.neg())));
    return ofOne.add(share(oneMinus(p.probs), oneMinus(q.probs), softplus(q.logits).sub(softplus(p.logits))));
  }),
  rule(Beta, Beta, (p, q) => ofDirichlets(p.pair, q.pair)),
  rule(Binomial, Binomial, (p, q) => {
    checkImplemented(
      !p.total_count.lt(q.total_count).any().item(),
      'KL between Binomials where q.total_count > p.total_count is not implemented',
    );
    const ofTrial = p.probs.mul(p.logits.sub(q.logits)).add(p.probs.neg().log1p()).sub(q.probs.neg().log1p());
    return infiniteWhere(p.total_count.mul(ofTrial), p.total_count.gt(q.total_count));
  }),
  rule(Categorical, Categorical, ofCategoricals),
  rule(Cauchy, Cauchy, (p, q) => {
    const distance = p.scale.sub(q.scale).square().add(p.loc.sub(q.loc).square());
    return distance.div(p.scale.mul(q.scale).mul(4)).log1p();
  }),
  rule(ContinuousBernoulli, ContinuousBernoulli, (p, q) =>
    p.mean.mul(p.logits.sub(q.logits)).add(p.logDensityAtZero).sub(q.logDensityAtZero),
  ),
  rule(Dirichlet, Dirichlet, ofDirichlets),
  rule(Exponential, Exponential, (p, q) => ofRatio(q.rate.div(p.rate))),
  rule(Gamma, Gamma, (p, q) => {
    const [a, b] = [p.concentration, q.concentration];
    const ofShapes = b.lgamma().sub(a.lgamma()).add(a.sub(b).mul(a.digamma()));
    return ofShapes.add(b.mul(p.rate.div(q.rate).log())).add(q.rate.sub(p.rate).mul(p.mean));
  }),
  rule(Geometric, Geometric, (p, q) => p.entropy().add(q.probs.neg().log1p().div(p.probs)).add(q.logits).neg()),
  rule(Gumbel, Gumbel, (p, q) => {
    const [ratio, shift] = [p.scale.div(q.scale), standardized(q, p.loc)];
    return shift.sub(ratio.log()).add(ratio.sub(1).mul(EULER)).add(logFactorial(ratio).sub(shift).expm1());
  }),
  rule(HalfNormal, HalfNormal, (p, q) => ofNormals(p.base_dist, q.base_dist)),
  rule(Laplace, Laplace, (p, q) => {
    const [ratio, gap] = [p.scale.div(q.scale), p.loc.sub(q.loc).abs()];
    return gap
      .div(q.scale)
      .add(ratio.mul(gap.div(p.scale).neg().exp()))
      .sub(1)
      .sub(ratio.log());
  }),
  rule(MultivariateNormal, MultivariateNormal, ofGaussians('')),
  rule(MultivariateNormal, LowRankMultivariateNormal, ofGaussians('(Low Rank) ')),
  rule(LowRankMultivariateNormal, MultivariateNormal, ofGaussians('(Low Rank) ')),
  rule(LowRankMultivariateNormal, LowRankMultivariateNormal, ofGaussians('Low Rank ')),
  rule(Normal, Normal, ofNormals),
  rule(OneHotCategorical, OneHotCategorical, (p, q) => ofCategoricals(p.categorical, q.categorical)),
  rule(Pareto, Pareto, (p, q) =>
    infiniteWhere(ofRatio(q.alpha.div(p.alpha)).add(q.alpha.mul(p.scale.div(q.scale).log())), p.scale.lt(q.scale)),
  ),
  rule(Poisson, Poisson, (p, q) => p.rate.mul(p.rate.log().sub(q.rate.log())).sub(p.rate.sub(q.rate))),
  rule(Uniform, Uniform, (p, q) =>
    infiniteWhere(q.width.div(p.width).log(), q.low.gt(p.low).logical_or(q.high.lt(p.high))),
  ),
  rule(Wishart, Wishart, (p, q) => {
    const excess = solveLower(q.factor, p.factor).square().sum([-2, -1]).sub(p.event_shape[1]);
    const means = p.df.sub(q.df).mul(p.meanLogDeterminant).add(p.df.mul(excess));
    return means.div(2).add(q.logNormalizer).sub(p.logNormalizer);
  }),
];

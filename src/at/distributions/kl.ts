import { type Tensor, checkImplemented, checkType, checkValue, sameShape } from '../core/index.js';
import { typeName } from '../dispatch/signature.js';
import { solve_triangular } from '../generated/namespaces/linalg.js';
import { softplus } from '../nn/functional.js';
import { Normal, Uniform } from './continuous.js';
import { Bernoulli, Categorical } from './discrete.js';
import { Distribution } from './distribution.js';
import { Independent, sumLast } from './independent.js';
import { MultivariateNormal, halfLogDeterminant, mahalanobis } from './multivariate-normal.js';

type Kind<Instance> = abstract new (...args: never) => Instance;
type Rule = readonly [Kind<Distribution>, Kind<Distribution>, (p: never, q: never) => Tensor];

const rules: Rule[] = [];

/** Tells `kl_divergence` the formula for a pair of classes. Of the formulas that fit a call, the latest is used. */
export function register_kl<P extends Distribution, Q extends Distribution>(
  type_p: Kind<P>,
  type_q: Kind<Q>,
  formula: (p: P, q: Q) => Tensor,
): void {
  checkType(
    [type_p, type_q].every((kind) => kind?.prototype instanceof Distribution) && typeof formula === 'function',
    'register_kl() takes two subclasses of Distribution and a function',
  );
  rules.push([type_p, type_q, formula]);
}

/** The Kullback-Leibler divergence of `p` from `q`, for each distribution in the batch. */
export function kl_divergence(p: Distribution, q: Distribution): Tensor {
  const rule = rules.findLast(([P, Q]) => p instanceof P && q instanceof Q);
  checkImplemented(rule, () => `No KL(p || q) is implemented for p type ${typeName(p)} and q type ${typeName(q)}`);
  return rule[2](p as never, q as never);
}

/** One outcome's share: nothing where `p` excludes it, and infinite where only `q` does. */
function share(p: Tensor, q: Tensor, logRatio: Tensor): Tensor {
  return p.mul(logRatio).masked_fill(q.eq(0), Infinity).masked_fill(p.eq(0), 0);
}

register_kl(Bernoulli, Bernoulli, (p, q) => {
  const ofOne = share(p.probs, q.probs, softplus(q.logits.neg()).sub(softplus(p.logits.neg())));
  return ofOne.add(share(p.probs.neg().add(1), q.probs.neg().add(1), softplus(q.logits).sub(softplus(p.logits))));
});

register_kl(Categorical, Categorical, (p, q) => share(p.probs, q.probs, p.logits.sub(q.logits)).sum(-1));

register_kl(Normal, Normal, (p, q) => {
  const ratio = p.scale.div(q.scale).square();
  return ratio.add(p.loc.sub(q.loc).div(q.scale).square()).sub(1).sub(ratio.log()).mul(0.5);
});

register_kl(Normal, Uniform, (p) => p.loc.new_full(p.loc.sizes, Infinity));

register_kl(Uniform, Uniform, (p, q) =>
  q.width
    .div(p.width)
    .log()
    .masked_fill(q.low.gt(p.low).logical_or(q.high.lt(p.high)), Infinity),
);

register_kl(Uniform, Normal, (p, q) => {
  const spread = p.variance.add(p.mean.sub(q.loc).square()).div(q.variance).mul(0.5);
  return q.scale
    .mul(Math.sqrt(2 * Math.PI))
    .div(p.width)
    .log()
    .add(spread);
});

register_kl(MultivariateNormal, MultivariateNormal, (p, q) => {
  checkValue(
    sameShape(p.event_shape, q.event_shape),
    `KL-divergence between two Multivariate Normals with${' '.repeat(26)}different event shapes cannot be computed`,
  );
  const trace = solve_triangular(q.factor, p.factor, { upper: false }).square().sum([-2, -1]);
  const spread = trace
    .add(mahalanobis(q.factor, q.loc.sub(p.loc)))
    .sub(p.event_shape[0])
    .mul(0.5);
  return halfLogDeterminant(q.factor).sub(halfLogDeterminant(p.factor)).add(spread);
});

register_kl<Independent, Independent>(Independent, Independent, (p, q) => {
  const count = p.reinterpreted_batch_ndims;
  checkImplemented(count === q.reinterpreted_batch_ndims, 'the two distributions must reinterpret as many dimensions');
  return sumLast(kl_divergence(p.base_dist, q.base_dist), count);
});

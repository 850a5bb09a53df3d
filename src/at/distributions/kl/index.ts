import { type Tensor, checkImplemented, checkType, sameShape, typeName } from '../../core/index.js';
import { withSignature } from '../../dispatch/python-signature.js';
import { Distribution } from '../distribution.js';
import { sumLast } from '../formulas.js';
import { Independent } from '../independent.js';
import { TransformedDistribution } from '../transformed.js';
import { sameTransforms } from '../transforms/transform.js';
import { type Kind, type Rule, rule } from './rule.js';
import { WITHIN_FAMILIES } from './within.js';
import { ACROSS_FAMILIES } from './across.js';

const rules: Rule[] = [
  ...WITHIN_FAMILIES,
  ...ACROSS_FAMILIES,
  rule<Independent, Independent>(Independent, Independent, (p, q) => {
    const count = p.reinterpreted_batch_ndims;
    checkImplemented(
      count === q.reinterpreted_batch_ndims,
      'the two distributions must reinterpret as many dimensions',
    );
    return sumLast(kl_divergence(p.base_dist, q.base_dist), count);
  }),
  rule(TransformedDistribution, TransformedDistribution, (p, q) => {
    checkImplemented(
      sameTransforms(p.transforms, q.transforms) && sameShape(p.event_shape, q.event_shape),
      'the two distributions must have the same transforms and event shape',
    );
    return kl_divergence(p.base_dist, q.base_dist);
  }),
];

type Formula<P, Q> = (p: P, q: Q) => Tensor;

/** Tells `kl_divergence` the formula for a pair of classes. Without the formula, it gives a function that takes it. */
export function register_kl<P extends Distribution, Q extends Distribution>(
  type_p: Kind<P>,
  type_q: Kind<Q>,
  formula: Formula<P, Q>,
): void;
export function register_kl<P extends Distribution, Q extends Distribution>(
  type_p: Kind<P>,
  type_q: Kind<Q>,
): (formula: Formula<P, Q>) => Formula<P, Q>;
export function register_kl(type_p: Rule[0], type_q: Rule[1], given?: Rule[2]): unknown {
  function register(formula: Rule[2]): Rule[2] {
    checkType(
      [type_p, type_q].every((kind) => isWithin(kind, Distribution)) && typeof formula === 'function',
      'register_kl() takes two subclasses of Distribution and a function',
    );
    rules.push([type_p, type_q, formula]);
    return formula;
  }
  return given === undefined ? register : register(given);
}

const isWithin = (kind: Kind<unknown>, parent: Kind<unknown>): boolean =>
  kind === parent || kind?.prototype instanceof parent;

/** Of two rules that fit a call, the one with the narrower class for `p`, then for `q`, and then the later one. */
function closer(earlier: Rule, later: Rule): Rule {
  const side = earlier[0] === later[0] ? 1 : 0;
  return isWithin(later[side], earlier[side]) ? later : earlier;
}

/** The Kullback-Leibler divergence of `p` from `q`, for each distribution in the batch. */
export const kl_divergence = withSignature(
  'kl_divergence',
  'Any<Distribution> p, Any<Distribution> q',
  ({ p, q }): Tensor => {
    const fitting = rules.filter(([P, Q]) => p instanceof P && q instanceof Q);
    checkImplemented(
      fitting.length > 0,
      () => `No KL(p || q) is implemented for p type ${typeName(p)} and q type ${typeName(q)}`,
    );
    return fitting.reduce(closer)[2](p as never, q as never);
  },
);

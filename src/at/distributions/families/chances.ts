import { type Shape, type Tensor, checkValue } from '../../core/index.js';
import { binary_cross_entropy_with_logits } from '../../generated/namespaces/nn.js';
import { real, real_vector, simplex, unit_interval } from '../constraints.js';
import { type ArgConstraints, Distribution } from '../distribution.js';
import { broadcast_all, probs_to_logits } from '../utils.js';

// What the distributions that take `probs` or `logits` share.

export type Expand = boolean | { expand: boolean };

export const OF_ONE_TRIAL: ArgConstraints = { probs: unit_interval, logits: real };
export const OF_CATEGORIES: ArgConstraints = { probs: simplex, logits: real_vector };

/** Checks that exactly one of the two was given. */
export function withEither<Args extends { probs: unknown; logits: unknown }>(args: Args): Args {
  checkValue(
    (args.probs === null) !== (args.logits === null),
    'Either `probs` or `logits` must be specified, but not both.',
  );
  return args;
}

/** Values along the first dimension, followed by the batch's dimensions and their own. */
export function enumerated(values: Tensor, batch: Shape, expand: Expand): Tensor {
  const event = values.sizes.slice(1);
  const column = values.view([-1, ...batch.map(() => 1), ...event]);
  return (typeof expand === 'object' ? expand.expand : expand) ? column.expand([-1, ...batch, ...event]) : column;
}

/** `-log p(target)` for a trial with these log-odds. */
export function surprise(logits: Tensor, target: Tensor): Tensor {
  const [odds, outcomes] = broadcast_all(logits, target);
  return binary_cross_entropy_with_logits(odds, outcomes, { reduction: 'none' });
}

/** A distribution built on trials that each succeed with probability `probs`, whose log-odds are `logits`. */
export abstract class Trials extends Distribution {
  static override readonly arg_constraints: ArgConstraints = OF_ONE_TRIAL;

  get probs(): Tensor {
    return this.lazy('probs', () => this.logits.sigmoid());
  }

  get logits(): Tensor {
    return this.lazy('logits', () => probs_to_logits(this.probs, true));
  }

  get param_shape(): readonly number[] {
    return this.batch_shape;
  }
}

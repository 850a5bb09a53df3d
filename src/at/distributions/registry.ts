import { Tensor, checkImplemented, checkType } from '../core/index.js';
import { Constraint } from './constraint.js';
import * as constraints from './constraints.js';
import { type Operand, times } from './formulas.js';
import * as transforms from './transforms/index.js';
import type { Transform } from './transforms/transform.js';

/** A constraint, or the class or function that makes those of its kind. */
type Kind<Made> = Made | (new (...args: never) => Made);

/** Gives a transform from unconstrained values to those that a constraint allows. */
export interface ConstraintRegistry {
  (constraint: Constraint): Transform;
  /** Says how to make the transform for every constraint of one kind. */
  register<Made extends Constraint>(constraint: Kind<Made>, factory: (constraint: Made) => Transform): void;
}

const keyOf = (kind: Kind<Constraint>): unknown =>
  Object(kind).kind ?? (typeof kind === 'function' ? kind : kind.constructor);

function stretched(first: Transform, loc: Operand, scale: Operand): Transform {
  return new transforms.ComposeTransform([first, new transforms.AffineTransform(loc, scale)]);
}

function toInterval({ lower_bound: low, upper_bound: high }: ReturnType<typeof constraints.interval>): Transform {
  const [sigmoid, negated] = [new transforms.SigmoidTransform(), times(low, -1)];
  if (low === 0 && high === 1) return sigmoid;
  if (high instanceof Tensor) return stretched(sigmoid, low, high.sub(low));
  return stretched(sigmoid, low, negated instanceof Tensor ? negated.add(high) : negated + high);
}

/** A registry with the entries that `biject_to` and `transform_to` share, and then those that `complete` adds. */
function registry(complete: (register: ConstraintRegistry['register']) => void): ConstraintRegistry {
  const factories = new Map<unknown, (constraint: never) => Transform>();
  function lookUp(constraint: Constraint): Transform {
    const factory = factories.get(keyOf(constraint));
    const name = (): string => (constraint.kind ? `_${constraint.kind}` : constraint.constructor.name);
    checkImplemented(factory, () => `Cannot transform ${name()} constraints`);
    return factory(constraint as never);
  }
  const register: ConstraintRegistry['register'] = (kind, factory) => {
    checkType(
      Object(kind).kind !== undefined || (typeof kind === 'function' ? kind.prototype : kind) instanceof Constraint,
      `Expected constraint to be either a Constraint subclass or instance, but got ${kind}`,
    );
    checkType(typeof factory === 'function', 'register() takes a constraint and a function');
    factories.set(keyOf(kind), factory);
  };
  register(constraints.real, () => transforms.identity_transform);
  register(
    constraints.independent,
    (one) => new transforms.IndependentTransform(lookUp(one.base_constraint), one.reinterpreted_batch_ndims),
  );
  for (const kind of [constraints.greater_than, constraints.greater_than_eq]) {
    register(kind, ({ lower_bound }) => stretched(new transforms.ExpTransform(), lower_bound, 1));
  }
  register(constraints.less_than, ({ upper_bound }) => stretched(new transforms.ExpTransform(), upper_bound, -1));
  register(constraints.interval, toInterval);
  register(constraints.half_open_interval, toInterval);
  register(constraints.corr_cholesky, () => new transforms.CorrCholeskyTransform());
  register(constraints.cat, ({ cseq, dim, lengths }) => new transforms.CatTransform(cseq.map(lookUp), dim, lengths));
  register(constraints.stack, ({ cseq, dim }) => new transforms.StackTransform(cseq.map(lookUp), dim));
  complete(register);
  return Object.assign(lookUp, { register });
}

/** A one-to-one transform from unconstrained values onto a constraint, with its Jacobian. For sampling. */
export const biject_to: ConstraintRegistry = registry((register) =>
  register(constraints.simplex, () => new transforms.StickBreakingTransform()),
);

/** A transform from unconstrained values onto a constraint, which need not be one to one. For optimizing. */
export const transform_to: ConstraintRegistry = registry((register) => {
  register(constraints.simplex, () => new transforms.SoftmaxTransform());
  register(constraints.lower_cholesky, () => new transforms.LowerCholeskyTransform());
  register(constraints.positive_definite, () => new transforms.PositiveDefiniteTransform());
  register(constraints.positive_semidefinite, () => new transforms.PositiveDefiniteTransform());
});

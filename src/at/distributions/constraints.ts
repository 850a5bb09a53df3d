import { Scalar, type Tensor, checkAssertion, checkImplemented, checkValue, range, typeName } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { cholesky_ex, eigvalsh, vector_norm } from '../generated/namespaces/linalg.js';
import { cat as concatenated, stack as stacked } from '../generated/namespaces/torch.js';
import { finfo } from '../ops/creation/limits.js';
import {
  type Bounded,
  type Constraint,
  type Constraints,
  type Family,
  bounded,
  builtIn,
  checkDim,
  eventDimOf,
  family,
  isConstraint,
  lengthsOf,
} from './constraint.js';
import { diagonalOf } from './formulas.js';

export { Constraint } from './constraint.js';

type Above = Family<Values<'above'>, Bounded<'lower_bound'>>;
type Below = Family<Values<'below'>, Bounded<'upper_bound'>>;
type Between = Family<Values<'between'>, Bounded<'lower_bound' | 'upper_bound'>>;

const above = signature('above', 'Tensor|Scalar lower_bound');
const below = signature('below', 'Tensor|Scalar upper_bound');
const between = signature('between', 'Tensor|Scalar lower_bound, Tensor|Scalar upper_bound');

/** Values above a bound. */
export const greater_than: Above = family('GreaterThan', above, (args) => bounded(args, { lower_bound: 'gt' }));
/** Values at or above a bound. */
export const greater_than_eq: Above = family('GreaterThanEq', above, (args) => bounded(args, { lower_bound: 'ge' }));
/** Values below a bound. */
export const less_than: Below = family('LessThan', below, (args) => bounded(args, { upper_bound: 'lt' }));
/** Values between two bounds, both included. */
export const interval: Between = family('Interval', between, (args) =>
  bounded(args, { lower_bound: 'ge', upper_bound: 'le' }),
);
/** Values between two bounds, without the upper one. */
export const half_open_interval: Between = family('HalfOpenInterval', between, (args) =>
  bounded(args, { lower_bound: 'ge', upper_bound: 'lt' }),
);
/** Whole numbers between two bounds, both included. */
export const integer_interval: Between = family('IntegerInterval', between, (args) =>
  bounded(args, { lower_bound: 'ge', upper_bound: 'le' }, true),
);
/** Vectors of counts that add up to at most a bound. */
export const multinomial: Below = family('Multinomial', below, ({ upper_bound }) => ({
  upper_bound: upper_bound as Tensor,
  is_discrete: true,
  event_dim: 1,
  check: (value: Tensor) =>
    nonnegative
      .check(value)
      .all(-1)
      .logical_and(value.sum(-1).le(upper_bound as Tensor)),
}));

const allOfLast = (valid: Tensor, count: number): Tensor => range(count).reduce((rest) => rest.all(-1), valid);

function checkRank({ ndim }: Tensor, rank: number): void {
  checkValue(ndim >= rank, `Expected value.dim() >= ${rank} but got ${ndim}`);
}

function wrapping(base: unknown): { base_constraint: Constraint; is_discrete?: boolean } {
  checkAssertion(isConstraint(base), () => `base_constraint must be a Constraint, got ${typeName(base)}`);
  return { base_constraint: base, is_discrete: base.is_discrete };
}

/** Events of more dimensions, all of whose parts satisfy `base_constraint`. */
export const independent: Family<
  Values<'independent'>,
  { readonly base_constraint: Constraint; readonly reinterpreted_batch_ndims: number; readonly event_dim: number }
> = family(
  'IndependentConstraint',
  signature('independent', 'Any<Constraint> base_constraint, int reinterpreted_batch_ndims'),
  ({ base_constraint: base, reinterpreted_batch_ndims: count }) => {
    checkAssertion(count >= 0, `reinterpreted_batch_ndims must be >= 0, got ${count}`);
    return {
      ...wrapping(base),
      reinterpreted_batch_ndims: count,
      event_dim: eventDimOf(base) + count,
      check(value: Tensor) {
        checkRank(value, eventDimOf(base) + count);
        return allOfLast(base.check(value), count);
      },
      toString: () => `IndependentConstraint(${base}, ${count})`,
    };
  },
);

/** Values that every component of a mixture allows. */
export const MixtureSameFamilyConstraint: Family<
  Values<'MixtureSameFamilyConstraint'>,
  { readonly base_constraint: Constraint; readonly event_dim: number }
> = family(
  'MixtureSameFamilyConstraint',
  signature('MixtureSameFamilyConstraint', 'Any<Constraint> base_constraint'),
  ({ base_constraint: base }) => ({
    ...wrapping(base),
    event_dim: eventDimOf(base),
    check(value: Tensor) {
      checkRank(value, eventDimOf(base));
      const valid = base.check(value.unsqueeze(-1 - eventDimOf(base)));
      return valid.reshape([...valid.sizes.slice(0, value.ndim - eventDimOf(base)), -1]).all(-1);
    },
    toString: () => `MixtureSameFamilyConstraint(${base})`,
  }),
);

interface Joined {
  readonly cseq: Constraints;
  readonly dim: number;
  readonly event_dim: number;
  readonly is_discrete: boolean;
}

function joined(cseq: Constraints, dim: number): Joined {
  checkAssertion(Array.isArray(cseq) && cseq.every(isConstraint), 'All elements of cseq must be Constraint instances');
  const is_discrete = cseq.some((one) => one.is_discrete);
  return { cseq: [...cseq], dim, is_discrete, event_dim: Math.max(...cseq.map(eventDimOf)) };
}

/** One constraint for each stretch of a dimension. */
export const cat: Family<Values<'constraints.cat'>, Joined & { readonly lengths: readonly number[] }> = family(
  'Cat',
  signature('constraints.cat', 'Any<Constraints> cseq, int dim=0, int[]? lengths=None'),
  ({ cseq, dim, lengths: given }) => {
    const [members, lengths] = [joined(cseq, dim), lengthsOf(cseq, given, 'cseq')];
    function check(value: Tensor): Tensor {
      checkDim(dim, value, 'value');
      let end = 0;
      const stretches = lengths.map((length) => value.narrow(dim, (end += length) - length, length));
      return concatenated(
        stretches.map((stretch, i) => cseq[i].check(stretch)),
        dim,
      );
    }
    return { ...members, lengths, check };
  },
);

/** One constraint for each position along a dimension. */
export const stack: Family<Values<'constraints.stack'>, Joined> = family(
  'Stack',
  signature('constraints.stack', 'Any<Constraints> cseq, int dim=0'),
  ({ cseq, dim }) => {
    const members = joined(cseq, dim);
    function check(value: Tensor): Tensor {
      checkDim(dim, value, 'value');
      const slices = value.unbind(dim).slice(0, cseq.length);
      return stacked(
        slices.map((slice, i) => cseq[i].check(slice)),
        dim,
      );
    }
    return { ...members, event_dim: members.event_dim + Number(dim + members.event_dim < 0), check };
  },
);

type Traits = Pick<Constraint, 'is_discrete' | 'event_dim'>;
type Dependent = Constraint & ((traits?: Traits) => Dependent);

function dependentWith(traits: Traits): Dependent {
  function trait<Name extends keyof Traits>(name: Name): Traits[Name] {
    checkImplemented(traits[name] !== undefined, `.${name} cannot be determined statically`);
    return traits[name];
  }
  const members = builtIn('Dependent', {
    get is_discrete() {
      return trait('is_discrete');
    },
    get event_dim() {
      return trait('event_dim');
    },
    check(value: Tensor) {
      checkValue(false, 'Cannot determine validity of dependent constraint');
      return value;
    },
  });
  return Object.setPrototypeOf((more?: Traits) => dependentWith({ ...traits, ...more }), members);
}

/** Stands for a constraint that depends on other values, and so cannot be checked. Call it to say what is known. */
export const dependent: Dependent = dependentWith({});

/** Whether a constraint is a `dependent` one. */
export const is_dependent = (constraint: unknown): boolean => Object(constraint).kind === 'Dependent';

/** Python's decorator for a `support` that depends on the parameters. A getter needs none, so it is given back. */
export function dependent_property<Getter extends (...args: never[]) => Constraint>(getter: Getter): Getter;
export function dependent_property(traits?: Traits): <Getter>(getter: Getter) => Getter;
export function dependent_property(given?: unknown): unknown {
  return typeof given === 'function' ? given : (getter: unknown) => getter;
}

const integersFrom = (lower_bound: number): Constraint & Bounded<'lower_bound'> =>
  builtIn('IntegerGreaterThan', bounded({ lower_bound }, { lower_bound: 'ge' }, true));

/** Anything but NaN. */
export const real: Constraint = builtIn('Real', { check: (value) => value.eq(value) });
/** Vectors without NaN. */
export const real_vector: Constraint = independent(real, 1);
/** Values above 0. */
export const positive: Constraint = greater_than(Scalar.float(0));
/** Values from 0 up. */
export const nonnegative: Constraint = greater_than_eq(Scalar.float(0));
/** Values from 0 to 1. */
export const unit_interval: Constraint = interval(Scalar.float(0), Scalar.float(1));
/** Whole numbers from 0 up. */
export const nonnegative_integer: Constraint = integersFrom(0);
/** Whole numbers from 1 up. */
export const positive_integer: Constraint = integersFrom(1);
/** 0 and 1. */
export const boolean: Constraint = builtIn('Boolean', {
  is_discrete: true,
  check: (value) => value.eq(0).logical_or(value.eq(1)),
});
/** Vectors with one 1 among zeros. */
export const one_hot: Constraint = builtIn('OneHot', {
  is_discrete: true,
  event_dim: 1,
  check: (value) => boolean.check(value).all(-1).logical_and(value.sum(-1).eq(1)),
});
/** Vectors of probabilities that add up to 1. */
export const simplex: Constraint = builtIn('Simplex', {
  event_dim: 1,
  check: (value) => value.ge(0).all(-1).logical_and(value.sum(-1).sub(1).abs().lt(1e-6)),
});

const matrices = (kind: string, check: (value: Tensor) => Tensor): Constraint => builtIn(kind, { event_dim: 2, check });

/** Matrices that pass `test`, which is tried only if the whole batch satisfies `first`. */
const among = (first: Constraint, kind: string, test: (value: Tensor) => Tensor): Constraint =>
  matrices(kind, (value) => {
    const valid = first.check(value);
    return valid.all().item() ? test(value.detach()) : valid;
  });

/** Matrices with zeros above the diagonal. */
export const lower_triangular: Constraint = matrices('LowerTriangular', (value) =>
  allOfLast(value.tril().eq(value), 2),
);
/** Lower triangular matrices with a positive diagonal. */
export const lower_cholesky: Constraint = matrices('LowerCholesky', (value) =>
  lower_triangular.check(value).logical_and(diagonalOf(value).gt(0).all(-1)),
);
/** Cholesky factors of correlation matrices, whose rows have length 1. */
export const corr_cholesky: Constraint = matrices('CorrCholesky', (value) => {
  const errors = vector_norm(value.detach(), 2, -1).sub(1).abs();
  return lower_cholesky.check(value).logical_and(errors.le(10 * value.size(-1) * finfo(value.dtype).eps).all(-1));
});
/** Matrices with as many rows as columns. */
export const square: Constraint = matrices('Square', (value) =>
  value.new_full(value.sizes.slice(0, -2), value.size(-1) === value.size(-2)).bool(),
);
/** Matrices that equal their transposes. */
export const symmetric: Constraint = among(square, 'Symmetric', (value) =>
  allOfLast(value.isclose(value.mT, { atol: 1e-6 }), 2),
);
/** Symmetric matrices with no negative eigenvalue. */
export const positive_semidefinite: Constraint = among(symmetric, 'PositiveSemidefinite', (value) =>
  eigvalsh(value).ge(0).all(-1),
);
/** Symmetric matrices whose eigenvalues are positive. */
export const positive_definite: Constraint = among(symmetric, 'PositiveDefinite', (value) =>
  cholesky_ex(value).info.eq(0),
);

import { type Tensor, formatFloat } from '../core/index.js';
import { cholesky_ex } from '../generated/namespaces/linalg.js';
import { formatted } from './text.js';

/** The values that a parameter or a sample may have. */
export interface Constraint {
  /** Whether each event in `value` is allowed. */
  check(value: Tensor): Tensor;
  toString(): string;
}

type Bound = Tensor | number;

const shown = (bound: Bound): string => (typeof bound === 'number' ? formatFloat(bound) : formatted(bound));
const between = (value: Tensor, lower: Bound, upper: Bound): Tensor =>
  value.ge(lower as Tensor).logical_and(value.le(upper as Tensor));
const everyEntry = (matrices: Tensor): Tensor => matrices.all(-1).all(-1);

/** Values above a bound. */
export const greater_than = (lower_bound: Bound): Constraint => ({
  check: (value) => value.gt(lower_bound as Tensor),
  toString: () => `GreaterThan(lower_bound=${shown(lower_bound)})`,
});

/** Values below a bound. */
export const less_than = (upper_bound: Bound): Constraint => ({
  check: (value) => value.lt(upper_bound as Tensor),
  toString: () => `LessThan(upper_bound=${shown(upper_bound)})`,
});

/** Values between two bounds, both included. */
export const interval = (lower_bound: Bound, upper_bound: Bound): Constraint => ({
  check: (value) => between(value, lower_bound, upper_bound),
  toString: () => `Interval(lower_bound=${shown(lower_bound)}, upper_bound=${shown(upper_bound)})`,
});

/** Whole numbers between two bounds, both included. */
export const integer_interval = (lower_bound: number, upper_bound: number): Constraint => ({
  check: (value) =>
    value
      .remainder(1)
      .eq(0)
      .logical_and(between(value, lower_bound, upper_bound)),
  toString: () => `IntegerInterval(lower_bound=${lower_bound}, upper_bound=${upper_bound})`,
});

/** Events of several dimensions, all of whose elements satisfy `base`. */
export const independent = (base: Constraint, reinterpreted_batch_ndims: number): Constraint => ({
  check: (value) =>
    Array.from({ length: reinterpreted_batch_ndims }).reduce<Tensor>((valid) => valid.all(-1), base.check(value)),
  toString: () => `IndependentConstraint(${base}, ${reinterpreted_batch_ndims})`,
});

/** Anything but NaN. */
export const real: Constraint = { check: (value) => value.eq(value), toString: () => 'Real()' };
/** Vectors without NaN. */
export const real_vector: Constraint = independent(real, 1);
/** Values above 0. */
export const positive: Constraint = greater_than(0);
/** Values from 0 to 1. */
export const unit_interval: Constraint = interval(0, 1);
/** 0 and 1. */
export const boolean: Constraint = {
  check: (value) => value.eq(0).logical_or(value.eq(1)),
  toString: () => 'Boolean()',
};

/** Vectors of probabilities that add up to 1. */
export const simplex: Constraint = {
  check: (value) => value.ge(0).all(-1).logical_and(value.sum(-1).sub(1).abs().lt(1e-6)),
  toString: () => 'Simplex()',
};

/** Lower triangular matrices with a positive diagonal. */
export const lower_cholesky: Constraint = {
  check: (value) => everyEntry(value.tril().eq(value)).logical_and(value.diagonal(0, -2, -1).gt(0).all(-1)),
  toString: () => 'LowerCholesky()',
};

/** Symmetric matrices whose eigenvalues are positive. */
export const positive_definite: Constraint = {
  check(value) {
    if (value.size(-1) !== value.size(-2)) return value.new_zeros(value.sizes.slice(0, -2)).bool();
    return everyEntry(value.isclose(value.mT, { atol: 1e-6 })).logical_and(cholesky_ex(value.detach()).info.eq(0));
  },
  toString: () => 'PositiveDefinite()',
};

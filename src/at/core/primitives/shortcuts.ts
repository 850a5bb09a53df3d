import type { Shape } from '../shape.js';
import type { Tensor } from '../tensor.js';

type OfOne =
  | 'abs'
  | 'neg'
  | 'sign'
  | 'floor'
  | 'trunc'
  | 'reciprocal'
  | 'sqrt'
  | 'rsqrt'
  | 'exp'
  | 'expm1'
  | 'log'
  | 'log1p'
  | 'sigmoid'
  | 'tanh'
  | 'relu';

/** An element in a formula. Each method is the tensor's method of that name, so tensors can stand for terms. */
export interface Term
  extends Record<OfOne, () => Term>,
    Record<'add' | 'sub' | 'mul' | 'div', (other: Term | number) => Term>,
    Record<'eq' | 'ne' | 'lt' | 'le' | 'gt' | 'ge', (other: Term | number) => Condition> {
  isnan(): Condition;
  clamp(low: number, high: number): Term;
  clamp(low: Term, high: Term): Term;
  /** This term where the condition holds, and `other` elsewhere. */
  where(condition: Condition, other: Term | number): Term;
}

export type Condition = { [Name in 'bitwise_and' | 'bitwise_or']: (other: Condition) => Condition };

/** A function of up to eight elements. It may be called only once, to be compiled, so it must depend on nothing else. */
export type Formula = (...operands: Term[]) => Term;

/** A sparse matrix: each entry adds slice `from[i]`, times `weights[i]` or else 1, to slice `to[i]`. */
export interface Mixing {
  /** On either side, the position just past the end stands for a slice of zeros. */
  readonly to: Int32Array;
  readonly from: Int32Array;
  readonly weights: Float64Array | null;
}

/**
 * Faster ways to do what other primitives can do in several steps. Unlike those, a shortcut may write nothing and return
 * false, and the caller then takes the steps.
 */
export interface Shortcuts {
  /**
   * Computes a formula in one pass over real inputs that broadcast to `sizes`, in the compute type of a floating `out`.
   * The results are summed over any dimension in which `out` has size 1.
   */
  evaluate(out: Tensor, formula: Formula, inputs: readonly Tensor[], sizes: Shape): boolean;
  /** Sets the slices of `out` along `dim` to weighted sums of those of `input`. */
  mix(out: Tensor, input: Tensor, dim: number, mixing: Mixing): boolean;
}

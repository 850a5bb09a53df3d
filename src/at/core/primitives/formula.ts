import type { Shape } from '../shape.js';
import type { Tensor } from '../tensor.js';

type OfOne =
  | 'abs'
  | 'neg'
  | 'sign'
  | 'floor'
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

export interface FormulaPrimitives {
  /**
   * Computes a formula in one pass over real inputs that broadcast to `sizes`, in the compute type of a floating `out`.
   * The results are summed over any dimension in which `out` has size 1.
   * Unlike other primitives this is only a shortcut. An adapter that lacks it writes nothing and returns false.
   */
  evaluate(out: Tensor, formula: Formula, inputs: readonly Tensor[], sizes: Shape): boolean;
}

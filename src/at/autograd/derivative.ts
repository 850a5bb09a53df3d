import { type Tensor, broadcastView, scalarTensor } from '../core/index.js';
import type { Described } from './node.js';

export type { Described };

type Unsaved<Value> = Value extends Tensor
  ? Described
  : Value extends readonly (infer Item)[]
    ? readonly Unsaved<Item>[]
    : Value;

/** What a formula can read: the tensors that it asked to have saved, the shapes of the rest, and all other arguments. */
export type Visible<Scope, Kept extends keyof Scope = never> = {
  readonly [Name in keyof Scope]: Name extends Kept ? Scope[Name] : Unsaved<Scope[Name]>;
};

/** Which arguments want a gradient. */
export type Needs<Scope> = { readonly [Name in keyof Scope]?: boolean };

export interface Derivative<Scope, Grad, Returned> {
  (grad: Grad, saved: Visible<Scope>, needs: Needs<Scope>): Returned;
  readonly saves?: readonly string[];
}

type GradientOf<Value> = Value extends readonly unknown[] ? readonly (Tensor | null)[] : Tensor | null;
type ScopeOf<Args, Result> = Args & { result: Result };

/**
 * A formula for each tensor argument, or one formula that returns all the gradients. The engine sums a gradient that
 * was broadcast and casts it to its input's dtype. `null` marks an argument through which no gradient flows; for one
 * that is left out, `backward` says that the derivative is not implemented.
 */
export type Backward<Args, Result> =
  | { readonly [Name in keyof Args]?: Derivative<ScopeOf<Args, Result>, Result, GradientOf<Args[Name]>> | null }
  | Derivative<ScopeOf<Args, Result>, Result, { readonly [Name in keyof Args]?: GradientOf<Args[Name]> }>;

/** A formula that reads tensors: arguments, or `result`. They are kept, and checked for later in-place changes. */
export function saving<Scope, Grad, Returned, Kept extends keyof Scope & string>(
  names: Kept | readonly Kept[],
  formula: (grad: Grad, saved: Visible<Scope, Kept>, needs: Needs<Scope>) => NoInfer<Returned>,
): Derivative<Scope, Grad, Returned> {
  // Wrapped, since one function may serve several ops that save different tensors.
  const derivative = (grad: Grad, saved: unknown, needs: Needs<Scope>): Returned =>
    formula(grad, saved as Visible<Scope, Kept>, needs);
  derivative.saves = typeof names === 'string' ? [names] : names;
  return derivative;
}

/** `saving` for a formula that reads an op's later results and not its first, which may then be changed in place. */
export function savingLater<Scope, Grad, Returned, Kept extends keyof Scope & string>(
  ...args: Parameters<typeof saving<Scope, Grad, Returned, Kept>>
): Derivative<Scope, Grad, Returned> {
  const derivative = saving<Scope, Grad, Returned, Kept>(...args);
  const saves = derivative.saves?.flatMap((name) => (name === 'result' ? ['result[1]', 'result[2]'] : name));
  return Object.assign(derivative, { saves });
}

/** The derivative of a step function, for an argument that broadcasts to the result. */
export function zeroGradient(grad: Tensor): Tensor {
  return grad.new_zeros(grad.sizes);
}

const absent = new WeakSet<Tensor>();

/** Zeros that take no memory, for an output that no gradient reached. */
export function absentGradient({ sizes, dtype }: Described): Tensor {
  const zeros = broadcastView(scalarTensor(0, dtype), sizes);
  absent.add(zeros);
  return zeros;
}

/** Whether one of an op's several outputs was unused, so that a formula can skip its term. */
export function isAbsent(grad: Tensor): boolean {
  return absent.has(grad);
}

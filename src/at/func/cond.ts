import { type Dynamic, Flag, Tensor, check, leavesOf, withLeaves } from '../core/index.js';

/** `true_fn(...operands)` if `pred` holds, and otherwise `false_fn(...operands)`. Inside `vmap`, each example chooses. */
export function cond<Operands extends Dynamic[], Result>(
  pred: boolean | number | Tensor,
  true_fn: (...operands: Operands) => Result,
  false_fn: (...operands: Operands) => Result,
  operands: readonly [...Operands] = [] as Dynamic,
): Result {
  check(
    !(pred instanceof Tensor) || pred.numel() === 1,
    () => `Expected pred to be bool or single-element tensor, but got ${pred}.`,
  );
  if (!(pred instanceof Tensor && pred.flags & Flag.batched)) {
    return ((pred instanceof Tensor ? pred.is_nonzero() : pred) ? true_fn : false_fn)(...operands);
  }
  const [first, second] = [true_fn(...operands), leavesOf(false_fn(...operands))];
  const holds = pred.reshape([]).bool();
  return withLeaves(
    first,
    leavesOf(first).map((leaf, i) => (leaf as Tensor).where(holds, second[i] as Tensor)),
  ) as Result;
}

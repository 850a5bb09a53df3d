// Matching one tree of arguments to another, and describing trees as PyTorch's errors do.
import { Tensor, childrenOf, leavesOf, typeName } from '../core/index.js';

/**
 * The leaves of `given`, in the order of `tree`'s, or null if their shapes differ. With `spreads`, a leaf of `given`
 * stands for a whole branch.
 */
export function leavesLike(given: unknown, tree: unknown, spreads = false): unknown[] | null {
  const [ours, theirs] = [childrenOf(given), childrenOf(tree)];
  if (ours === null) return spreads || theirs === null ? leavesOf(tree).map(() => given) : null;
  if (theirs === null || ours.size !== theirs.size) return null;
  const parts = [...theirs].map(([key, child]) => (ours.has(key) ? leavesLike(ours.get(key), child, spreads) : null));
  return parts.includes(null) ? null : parts.flat();
}

/** A tree as Python prints it, with `leaf`'s text for each leaf. */
export function formatTree(tree: unknown, leaf: (value: unknown) => string = () => '*'): string {
  const children = childrenOf(tree);
  if (children === null) return leaf(tree);
  if (!Array.isArray(tree)) {
    return `{${[...children].map(([key, child]) => `'${key}': ${formatTree(child, leaf)}`).join(', ')}}`;
  }
  return `(${tree.map((child) => formatTree(child, leaf)).join(', ')}${tree.length === 1 ? ',' : ''})`;
}

/** The text of PyTorch's `TreeSpec`. */
export function formatSpec(tree: unknown): string {
  const children = childrenOf(tree);
  if (children === null) return '*';
  const kind = Array.isArray(tree)
    ? 'tuple, None'
    : `dict, [${[...children.keys()].map((key) => `'${key}'`).join(', ')}]`;
  return `TreeSpec(${kind}, [${[...children.values()].map(formatSpec).join(',\n  ')}])`;
}

/** Python's `str(type(value))`. */
export function classOf(value: unknown): string {
  const name = Array.isArray(value) ? 'tuple' : childrenOf(value) ? 'dict' : typeName(value);
  return `<class '${value instanceof Tensor ? 'torch.Tensor' : name}'>`;
}

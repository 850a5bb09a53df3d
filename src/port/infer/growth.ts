/** Finds the arithmetic whose ints may pass 2^53, and so needs the runtime's bigints. Sizes and counts never do. */
import { type Node, descendants, isName, ownNodes, placesIn } from '../parse/index.js';
import type { Program } from '../resolve/index.js';

const isProduct = (node: Node): boolean => node.type === 'binary' && /^(\*\*?|<<)$/.test(node.operator);

export function growingIn(program: Program, nodes: readonly Node[]): Node[] {
  const mentions = (root: Node, names: readonly Node[]): boolean =>
    descendants(root).some(
      (one) => isName(one) && names.some((name) => program.variableOf(name) === program.variableOf(one)),
    );
  /** `total = total * i`, or `a, b = b, a + b`. */
  const feedsItself = (node: Node): Node[] => {
    if (node.type !== 'assign' || !node.value) return [];
    const targets = node.targets.flatMap(placesIn).filter(isName);
    return descendants(node.value).filter((one) => {
      const sides = one.type === 'binary' ? [one.left, one.right].filter((side) => mentions(side, targets)) : [];
      return sides.length > (isProduct(one) ? 0 : 1);
    });
  };
  return nodes.flatMap((node) => {
    if (node.type === 'for' || node.type === 'while') return ownNodes(node.body).flatMap(feedsItself);
    // Modular arithmetic, as in a hash.
    if (node.type === 'binary' && (node.operator === '%' || node.operator === '&'))
      return descendants(node.left).filter(isProduct);
    return node.type === 'binary' && node.operator === '**' && node.right.type !== 'number' ? [node] : [];
  });
}

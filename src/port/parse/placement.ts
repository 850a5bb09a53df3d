/** What Python's compiler refuses, though its grammar allows it. */
import { BadSyntax } from '../problems.js';
import type { Node } from './tree.js';
import { childrenOf, opensScope } from './walk.js';

const repeatedIn = (names: readonly (string | undefined)[]): string | undefined =>
  names.find((name, i) => name !== undefined && names.indexOf(name) < i);

function faultOf(node: Node, isInFunction: boolean, isInLoop: boolean): string | undefined {
  const { type } = node;
  if (type === 'return' || type === 'yield') return isInFunction ? undefined : `'${type}' outside function`;
  if (type === 'break' || type === 'continue') return isInLoop ? undefined : `'${type}' outside loop`;
  const keyword = node.type === 'call' && repeatedIn(node.keywords.map(({ name }) => name));
  if (keyword) return `keyword argument repeated: ${keyword}`;
  const parameter = 'parameters' in node && repeatedIn(node.parameters.map(({ target }) => target.id));
  return parameter ? `duplicate argument '${parameter}' in function definition` : undefined;
}

export function checkPlacement(nodes: readonly Node[], isInFunction = false, isInLoop = false): void {
  for (const node of nodes) {
    const fault = faultOf(node, isInFunction, isInLoop);
    if (fault) throw new BadSyntax(node.line, fault);
    if (opensScope(node)) checkPlacement(childrenOf(node), node.type !== 'class', false);
    else if (node.type !== 'for' && node.type !== 'while') checkPlacement(childrenOf(node), isInFunction, isInLoop);
    else {
      checkPlacement(node.body, isInFunction, true);
      checkPlacement([node.type === 'for' ? node.iterable : node.test, ...node.otherwise], isInFunction, isInLoop);
    }
  }
}

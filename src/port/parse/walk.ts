import type { Expression, Name, Node, Statement } from './tree.js';

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null && 'type' in value;

/** Annotations are never evaluated, so they are no part of the program. */
const isEvaluated = (field: string): boolean => field !== 'annotation' && field !== 'returns';

/** The nodes directly inside one. */
export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (const [field, value] of Object.entries(node)) {
    if (Array.isArray(value)) for (const item of value.filter(isNode)) children.push(item);
    else if (isNode(value) && isEvaluated(field)) children.push(value);
  }
  return children;
}

/** Replaces each child of a node. In a list, one may become several or none. */
export function replaceChildren(node: Node, replace: (child: Node) => Node | Node[]): void {
  const fields = node as unknown as Record<string, unknown>;
  for (const [field, value] of Object.entries(node)) {
    if (Array.isArray(value)) fields[field] = value.flatMap((item) => (isNode(item) ? replace(item) : item));
    else if (isNode(value) && isEvaluated(field)) fields[field] = replace(value);
  }
}

export const opensScope = ({ type }: Node): boolean => type === 'def' || type === 'lambda' || type === 'class';

/** The nodes and all inside them, parents first. Those for which `isClosed` holds are listed but not entered. */
export function descendants(roots: Node | readonly Node[], isClosed?: (node: Node) => boolean): Node[] {
  const found: Node[] = [];
  const visit = (node: Node): void => {
    found.push(node);
    if (!isClosed?.(node)) childrenOf(node).forEach(visit);
  };
  [roots].flat().forEach(visit);
  return found;
}

/** The nodes that run as part of these, which leaves out the insides of functions and classes. */
export const ownNodes = (roots: Node | readonly Node[]): Node[] => descendants(roots, opensScope);

/** The lists of statements directly inside a compound statement of the same scope. */
export function blocksOf(statement: Statement): Statement[][] {
  switch (statement.type) {
    case 'if':
    case 'while':
    case 'for':
      return [statement.body, statement.otherwise];
    case 'with':
      return [statement.body];
    case 'try':
      return [statement.body, ...statement.handlers.map(({ body }) => body), statement.otherwise, statement.cleanup];
    default:
      return [];
  }
}

/** The places that an assignment to `target` fills. */
export function placesIn(target: Expression): Expression[] {
  if (target.type === 'starred') return placesIn(target.value);
  return target.type === 'tuple' || target.type === 'list' ? target.items.flatMap(placesIn) : [target];
}

/** What a node assigns to. */
export function targetsOf(node: Node): Expression[] {
  if (node.type === 'assign') return node.value ? node.targets.flatMap(placesIn) : [];
  if (node.type === 'delete') return node.targets.flatMap(placesIn);
  return 'target' in node && node.target ? placesIn(node.target) : [];
}

export const isName = (node: Node | undefined): node is Name => node?.type === 'name';

export const isNoneLiteral = (node: Node | undefined): boolean => node?.type === 'constant' && node.value === null;

/** The text of a string literal. */
export const stringIn = (node: Node | undefined): string | undefined =>
  node?.type === 'constant' && typeof node.value === 'string' ? node.value : undefined;

/** The value of an int or float literal, which may have a minus sign. */
export function numberIn(node: Node | undefined): number | undefined {
  if (node?.type === 'number') return node.kind === 'imaginary' ? undefined : Number(node.text);
  const size = node?.type === 'unary' && node.operator === '-' ? numberIn(node.operand) : undefined;
  return size === undefined ? undefined : -size;
}

/** The name at the left end of `a.b[c].d`. */
export function rootOf(node: Expression): Expression {
  return node.type === 'attribute' || node.type === 'subscript' ? rootOf(node.object) : node;
}

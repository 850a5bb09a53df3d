/** Which expressions may be moved or repeated. */
import { type Expression, type Node, descendants, numberIn, ownNodes } from '../parse/index.js';
import type { Writer } from './context.js';

/** Whether writing it twice is as short and as safe as a temporary. */
export function isRepeatable(node: Expression): boolean {
  if (node.type === 'attribute') return isRepeatable(node.object);
  if (node.type === 'subscript') return isRepeatable(node.object) && numberIn(node.index) !== undefined;
  if (node.type === 'tuple') return node.items.every(isRepeatable);
  if (node.type === 'slice') return [node.start, node.stop, node.step].every((bound) => !bound || isRepeatable(bound));
  return ['name', 'constant', 'ellipsis'].includes(node.type) || numberIn(node) !== undefined;
}

const WITHOUT_EFFECTS = /^(len|int|float|abs|min|max|range|str|math\..*)$/;

export const hasEffects = ({ program }: Writer, node: Expression): boolean =>
  descendants(node).some((one) =>
    one.type === 'call'
      ? !WITHOUT_EFFECTS.test(program.pathOf(one.callee))
      : one.type === 'walrus' || one.type === 'yield',
  );

/** Whether some code awaits or yields, and so cannot be moved into an arrow function. */
export const suspends = ({ asynchrony }: Pick<Writer, 'asynchrony'>, nodes: Node | readonly Node[]): boolean =>
  ownNodes(nodes).some((node) => node.type === 'yield' || asynchrony.isAwaited(node));

/** An expression that evaluates a node into a temporary, which stands for the node from then on. */
export function store(writer: Writer, node: Expression): string {
  const [name, value] = [writer.temporary(), writer.value(node)];
  writer.stored.set(node, name);
  return `(${name} = ${value})`;
}

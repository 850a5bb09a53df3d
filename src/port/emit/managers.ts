/** The `with` blocks of the tensor library, which are functions that take the block as a last argument. */
import type { Expression } from '../parse/index.js';
import type { External } from '../resolve/index.js';
import { BLOCKS, GRAD_MODES, TORCH_ENTRY } from '../tables/torch.js';
import { argumentsOf } from './arguments.js';
import type { Writer } from './context.js';
import { array } from './text.js';

const shortName = ({ access }: External): string => access.replace(/.*\./, '');

export const isGradMode = (open: External): boolean => shortName(open) in GRAD_MODES;

/** The function that an expression names or calls, if it is one of those. */
export function blockFunction({ program }: Pick<Writer, 'program'>, node: Expression): External | undefined {
  const meaning = program.meanings.get(node.type === 'call' ? node.callee : node);
  const isBlock = meaning?.is === 'external' && meaning.from === TORCH_ENTRY && meaning.exported.form === 'function';
  return isBlock && BLOCKS.has(shortName(meaning)) ? meaning : undefined;
}

/** A grad mode's one argument is given by position, since the block follows it. */
export function blockArguments(writer: Writer, node: Expression, open: External): string[] {
  if (node.type !== 'call') return [];
  const given = [...node.args, ...node.keywords.map(({ value }) => value)];
  return isGradMode(open) ? given.map((arg) => writer.value(arg)) : argumentsOf(writer, node);
}

/** Such a block as a value, which can be stored, entered or used as a decorator. */
export function modeOf(writer: Writer, node: Expression): string | undefined {
  const open = blockFunction(writer, node);
  if (open === undefined) return undefined;
  const args = blockArguments(writer, node, open);
  const rule = GRAD_MODES[shortName(open)];
  const gradients = rule === 'argument' ? args[0] : rule === 'negated' ? (args[0] ? `!${args[0]}` : 'false') : rule;
  const rest = gradients === undefined ? [array(args)] : [array(args), String(gradients)];
  const name = writer.file.torch(open.access);
  if (node.type === 'call') return writer.file.call('mode', name, ...rest);
  return writer.file.call('opener', name, ...(rule === undefined ? [] : [JSON.stringify(rule)]));
}

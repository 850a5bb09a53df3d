/** `with` and `try`. */
import {
  type Assign,
  type Handler,
  type Node,
  type Statement,
  type Try,
  type With,
  descendants,
  opensScope,
  ownNodes,
} from '../parse/index.js';
import { assign, assignment } from './assignments.js';
import type { Writer } from './context.js';
import { isPattern } from './declarations.js';
import { blockArguments, blockFunction, isGradMode } from './managers.js';
import { suspends } from './purity.js';
import { braced, grouped, lines, listed } from './text.js';

/** The body of a `with`, where it can be written as `const y = torch.no_grad(() => …)`. */
export function onlyAssignment(
  writer: Pick<Writer, 'program' | 'asynchrony'>,
  statement: Statement,
): Assign | undefined {
  const [only, ...others] =
    statement.type === 'with' && !statement.target && blockFunction(writer, statement.manager) ? statement.body : [];
  const isSimple =
    only?.type === 'assign' && others.length === 0 && !only.comments?.length && only.targets.length === 1;
  return isSimple && only.value && isPattern(only.targets[0]) && !suspends(writer, only) ? only : undefined;
}

/** Whether a block has a `break` or a `continue` for a loop around it. */
function leavesLoop(body: readonly Statement[]): boolean {
  const isClosed = (node: Node): boolean => opensScope(node) || node.type === 'for' || node.type === 'while';
  return descendants(body, isClosed).some(
    (node) =>
      node.type === 'break' ||
      node.type === 'continue' ||
      ((node.type === 'for' || node.type === 'while') && leavesLoop(node.otherwise)),
  );
}

function alwaysLeaves(body: readonly Statement[]): boolean {
  const last = body.at(-1);
  if (last?.type === 'if') return alwaysLeaves(last.body) && alwaysLeaves(last.otherwise);
  return last?.type === 'with' ? alwaysLeaves(last.body) : last?.type === 'return' || last?.type === 'raise';
}

function entered(writer: Writer, { manager, target, body }: With): string {
  const { file } = writer;
  const [block, error] = [file.fresh('block'), file.spare('error')];
  return lines([
    `const ${block} = ${file.call('enter', writer.value(manager))};`,
    `try ${braced(lines([target && assign(writer, target, `${block}.value`), writer.block(body)]))}`,
    `catch (${error}) { ${block}.fail(${error}); } finally { ${block}.exit(); }`,
  ]);
}

/** Most of the library's blocks can only be run as functions. This one says how it was left, and the code after it goes on so. */
function enclosed(writer: Writer, { manager, body }: With, returns: boolean): string {
  const { file, frame } = writer;
  const left = file.fresh('left');
  const inside = writer.within({ isEnclosed: true, exit: "return 'break';", resume: "return 'continue';" }).block(body);
  return lines([
    `const ${left} = ${file.call('within', writer.value(manager), `() => ${braced(inside)}`)};`,
    leavesLoop(body) && `if (${left} === 'break') ${frame.exit ?? 'break;'}`,
    leavesLoop(body) && `if (${left} === 'continue') ${frame.resume ?? 'continue;'}`,
    returns && `if (${left}) return ${frame.isEnclosed ? left : `${left}[0]`};`,
  ]);
}

export function withStatement(writer: Writer, node: With): string {
  const { manager, target, body } = node;
  const { file } = writer;
  const returns = ownNodes(body).some(({ type }) => type === 'return');
  const open = target ? undefined : blockFunction(writer, manager);
  // Any other manager may swallow an error, and then the function goes on.
  const leaves = leavesLoop(body) || (returns && !(open && alwaysLeaves(body)));
  const canBeEntered = target !== undefined || (open !== undefined && isGradMode(open));
  if (suspends(writer, body) || (leaves && canBeEntered)) return entered(writer, node);
  if (leaves) return enclosed(writer, node, returns);
  if (open === undefined) {
    const [first, value] = [writer.value(manager), file.spare('entered')];
    const inside = lines([
      target && assign(writer, target, value),
      writer.within({ isGuarded: writer.frame.isGuarded || /suppress|raises/i.test(first) }).block(body),
    ]);
    return `${file.call('within', first, `(${target ? value : ''}) => ${braced(inside)}`)};`;
  }
  const args = blockArguments(writer, manager, open);
  const around = (code: string): string => `${file.torch(open.access)}(${listed([...args, `() => ${code}`])})`;
  const only = onlyAssignment(writer, node);
  if (only) return assignment(writer, only, node, (code) => around(grouped(code)));
  return `${returns ? 'return ' : ''}${around(braced(writer.block(body)))};`;
}

function handled(writer: Writer, handlers: readonly Handler[], error: string): string {
  const { file } = writer;
  const inner = writer.within({ caught: error });
  const branches = handlers.map(({ exception, target, body }) => {
    const test = file.call(
      'isinstance',
      error,
      exception ? writer.value(exception, 'items') : file.py('BaseException'),
    );
    return `if (${test}) ${braced(lines([target && assign(writer, target, error), inner.block(body)]))}`;
  });
  return [...branches, `throw ${error};`].join(' else ');
}

export function tryStatement(writer: Writer, { body, handlers, otherwise, cleanup }: Try): string {
  const { file, frame } = writer;
  const ending = cleanup.length > 0 || handlers.length === 0 ? ` finally ${braced(writer.block(cleanup))}` : '';
  if (handlers.length === 0) return `try ${braced(writer.block(body))}${ending}`;
  const error = frame.caught ? file.fresh('error') : file.spare('error');
  const attempt = `try ${braced(writer.within({ isGuarded: true }).block(body))} catch (${error})`;
  if (otherwise.length === 0) return `${attempt} ${braced(handled(writer, handlers, error))}${ending}`;
  const label = file.fresh('attempt');
  const whole = `${label}: ${braced(lines([`${attempt} ${braced(`${handled(writer, handlers, error)}\nbreak ${label};`)}`, writer.block(otherwise)]))}`;
  return ending ? `try ${braced(whole)}${ending}` : whole;
}

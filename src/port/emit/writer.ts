/** Sends each node to the part of the emitter that writes it. */
import { type Asynchrony, type Kind, type Knowledge, isArray } from '../infer/index.js';
import type { Expression, Node, Statement } from '../parse/index.js';
import type { Program } from '../resolve/index.js';
import { assign } from './assignments.js';
import { call } from './calls.js';
import { comprehension } from './comprehensions.js';
import { compare, logical, test } from './conditions.js';
import type { Frame, Mode, Tally, Writer } from './context.js';
import type { File } from './file.js';
import { lambda } from './functions.js';
import { bytes, dict, display, formatString, number } from './literals.js';
import { attribute, named } from './names.js';
import { binary, unary } from './operators.js';
import { statement } from './statements.js';
import { slice, subscript } from './subscripts.js';
import type { Survey } from './survey.js';
import { grouped, lines, quoted } from './text.js';

export interface Shared {
  readonly program: Program;
  readonly knowledge: Knowledge;
  readonly asynchrony: Asynchrony;
  readonly survey: Survey;
  readonly tally: Tally;
  readonly stored: Map<Node, string>;
}

function expression(writer: Writer, node: Expression, mode: Mode): string {
  const { file } = writer;
  switch (node.type) {
    case 'number':
      return number(writer, node, mode);
    case 'constant':
      return typeof node.value === 'string' ? quoted(node.value) : String(node.value);
    case 'ellipsis':
      return file.py('Ellipsis');
    case 'bytes':
      return bytes(node.value);
    case 'fstring':
      return formatString(writer, node);
    case 'attribute':
      return attribute(writer, node, mode);
    case 'subscript':
      return subscript(writer, node, mode);
    case 'slice':
      return slice(writer, node);
    case 'call':
      return call(writer, node, mode);
    case 'unary':
      return unary(writer, node, mode);
    case 'binary':
      return binary(writer, node, mode);
    case 'logical':
      return logical(writer, node, mode);
    case 'compare':
      return compare(writer, node);
    case 'conditional':
      return grouped(
        `${writer.test(node.test)} ? ${writer.value(node.body, mode)} : ${writer.value(node.otherwise, mode)}`,
      );
    case 'walrus':
      return grouped(assign(writer, node.target, writer.value(node.value)).slice(0, -1));
    case 'list':
    case 'tuple':
    case 'set':
      return display(writer, node, mode);
    case 'dict':
      return dict(writer, node);
    case 'comprehension':
      return comprehension(writer, node);
    case 'lambda':
      return lambda(writer, node);
    case 'yield':
      return grouped(
        node.value && node.delegates
          ? `yield* ${writer.iterable(node.value)}`
          : `yield ${node.value ? writer.value(node.value) : 'null'}`,
      );
    default:
      return file.refuse(
        node,
        node.type === 'unsupported' ? node.cause : 'this expression is not translated. Write it in another way',
      );
  }
}

/** Whether JavaScript's loop over a value gives what Python's does, and may be left and taken up again. */
function iteratesNatively({ program }: Writer, node: Expression, kind: Kind): boolean {
  if (kind.is === 'iterator')
    return (
      node.type !== 'name' &&
      node.type !== 'attribute' &&
      program.pathOf(node.type === 'call' ? node.callee : node) !== 'iter'
    );
  return isArray(kind) || ['str', 'tensor', 'set'].includes(kind.is) || /List$|Sequential$/.test(kind.name ?? '');
}

export function createWriter(shared: Shared, file: File, frame: Frame): Writer {
  const { program, knowledge, stored, tally } = shared;
  const writer: Writer = {
    ...shared,
    file,
    frame,
    kind: (node) => knowledge.of(node),
    value(node, mode = 'exact') {
      const meaning = program.meanings.get(node);
      return stored.get(node) ?? (meaning ? named(writer, node, meaning, mode) : expression(writer, node, mode));
    },
    present(node, mode) {
      const [{ is, isOptional }, code] = [knowledge.of(node), writer.value(node, mode)];
      return is === 'none' && node.type !== 'constant'
        ? `(${code} as ${file.dynamic})`
        : isOptional
          ? `${code}!`
          : code;
    },
    test: (node) => test(writer, node),
    iterable(node) {
      const kind = knowledge.of(node);
      const view =
        node.type === 'call' && node.callee.type === 'attribute' && /^(keys|values|items)$/.test(node.callee.name)
          ? node.callee
          : undefined;
      const owner = knowledge.of(view?.object);
      if (view && owner.is === 'dict' && !owner.isClaimed) return `${writer.present(view.object)}.${view.name}()`;
      return iteratesNatively(writer, node, kind)
        ? writer.present(node, 'items')
        : file.call('iter', writer.present(node, 'items'));
    },
    block: (statements: readonly Statement[]) => lines(statements.map((one) => statement(writer, one))),
    within: (changes) => createWriter(shared, file, { ...frame, ...changes }),
    temporary() {
      frame.temporaries.push(file.fresh('held'));
      return frame.temporaries.at(-1) as string;
    },
    dispatch(name, ...args) {
      tally.atRunTime++;
      return file.call(name, ...args);
    },
  };
  return writer;
}

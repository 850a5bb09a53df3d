/** The calls of built-in functions and methods that JavaScript has a way of its own to write. */
import { isArray, isNumeric } from '../infer/index.js';
import {
  type Attribute,
  type Call,
  type Expression,
  type Node,
  descendants,
  numberIn,
  stringIn,
} from '../parse/index.js';
import { argumentsOf } from './arguments.js';
import type { Mode, Writer } from './context.js';
import { hasEffects } from './purity.js';
import { array, grouped, listed } from './text.js';

/** Those that use up their argument at once. */
const EAGER = /^(list|tuple|set|frozenset|dict|sorted|sum|min|max)$/;

/** Those that only go through their arguments, and so take an array for a tuple. */
const ITERATING = /^(list|tuple|set|frozenset|dict|sorted|sum|zip|enumerate|reversed|any|all|len)$/;

const SPECIAL_FLOATS: Readonly<Record<string, string>> = { inf: 'Infinity', '-inf': '(-Infinity)', nan: 'NaN' };

function typesIn(node: Expression): Expression[] {
  if (node.type === 'binary' && node.operator === '|') return [node.left, node.right].flatMap(typesIn);
  return node.type === 'tuple' ? node.items.flatMap(typesIn) : [node];
}

/**
 * The tensor library gives a plain array for a tuple, and so does hand-written JavaScript. This names the arrays that
 * count as tuples, unless the code asks for lists too.
 */
function otherTuples({ survey, frame, program }: Writer, subject: Expression, kind = ''): string | undefined {
  const asksForLists = (node: Node): boolean =>
    node.type === 'call' &&
    program.pathOf(node.callee) === 'isinstance' &&
    node.args.length === 2 &&
    typesIn(node.args[1]).some((type) => program.pathOf(type) === 'list');
  if (kind === 'list' || subject.type === 'list' || descendants(frame.definition?.body ?? []).some(asksForLists))
    return undefined;
  return survey.isScript ? 'tensors' : 'list';
}

function isinstance(writer: Writer, subject: Expression, given: Expression): string {
  const types = typesIn(given);
  const paths = new Set(types.map((type) => writer.program.pathOf(type)));
  const value = writer.value(subject);
  const names = types.map((type) =>
    type.type === 'starred' ? `...${writer.iterable(type.value)}` : writer.value(type),
  );
  const others = paths.has('tuple') && !paths.has('list') && otherTuples(writer, subject, writer.kind(subject).is);
  if (others) names.push(writer.file.py(others));
  return writer.file.call(
    'isinstance',
    value,
    names.length === 1 && types[0].type !== 'starred' ? names[0] : array(names),
  );
}

function natively(writer: Writer, name: string, args: readonly Expression[], mode: Mode): string | undefined {
  const [first] = args;
  const kinds = args.map((arg) => writer.kind(arg));
  const loosely = (): string => listed(args.map((arg) => writer.present(arg, 'loose')));
  const areNumbers = kinds.every((kind) => kind.is === 'int' || (isNumeric(kind) && mode === 'loose'));
  if (args.length === 2 && name === 'isinstance') return isinstance(writer, first, args[1]);
  if (args.length > 1)
    return (name === 'min' || name === 'max') && areNumbers ? `Math.${name}(${loosely()})` : undefined;
  if (name === 'len' && isArray(kinds[0]) && !kinds[0].isClaimed) return `${writer.present(first, 'items')}.length`;
  if (name === 'abs' && areNumbers) return `Math.abs(${loosely()})`;
  if (name === 'int' && isNumeric(kinds[0])) return writer.file.call('int', loosely());
  if (name === 'float' && isNumeric(kinds[0]))
    return mode === 'loose' && numberIn(first) !== undefined ? loosely() : writer.file.call('float', loosely());
  const special = name === 'float' ? stringIn(first)?.toLowerCase() : undefined;
  if (special !== undefined) return Object.hasOwn(SPECIAL_FLOATS, special) ? SPECIAL_FLOATS[special] : undefined;
  return name === 'list' && first.type === 'comprehension' && first.form === 'generator'
    ? writer.value({ ...first, form: 'list' })
    : undefined;
}

export function builtInCall(writer: Writer, name: string, call: Call, mode: Mode): string {
  const { args, keywords } = call;
  const isSimple = args.length > 0 && keywords.length === 0 && !args.some(({ type }) => type === 'starred');
  const native = isSimple ? natively(writer, name, args, mode) : undefined;
  if (native) return native;
  const [first] = args;
  const stopsHarmlessly =
    /^(any|all)$/.test(name) &&
    first?.type === 'comprehension' &&
    !hasEffects(writer, first.element) &&
    !descendants(first.element).some(({ type }) => type === 'subscript');
  const given = argumentsOf(writer, call, {
    mode: ITERATING.test(name) ? 'items' : 'exact',
    isEager: EAGER.test(name) || stopsHarmlessly,
  });
  // Some of PyTorch's iterators, such as `parameters()`, are arrays here.
  if (
    name === 'next' &&
    first?.type === 'call' &&
    writer.kind(first).is !== 'iterator' &&
    first.callee.type === 'attribute'
  ) {
    given[0] = writer.file.call('iter', given[0]);
  }
  const callee = writer.value(call.callee);
  return /^[A-Z]|^object$/.test(name) ? grouped(`new ${callee}(${listed(given)})`) : `${callee}(${listed(given)})`;
}

const STRING_METHODS: Readonly<Record<string, string>> = { startswith: 'startsWith', endswith: 'endsWith' };

/** A method of a string or a container whose kind is sure. `isUsed` says whether anything reads the result. */
export function containerMethod(
  writer: Writer,
  { object, name }: Attribute,
  call: Call,
  isUsed: boolean,
): string | undefined {
  const { is, isClaimed } = writer.kind(object);
  const [first, ...others] = call.args;
  const written = (method: string): string =>
    `${writer.present(object)}.${method}(${listed(argumentsOf(writer, call))})`;
  const hasOne = first !== undefined && first.type !== 'starred' && others.length + call.keywords.length === 0;
  if (is === 'str' && hasOne && Object.hasOwn(STRING_METHODS, name) && stringIn(first) !== undefined)
    return written(STRING_METHODS[name]);
  if (isClaimed) return undefined;
  if (is === 'list' && hasOne && !isUsed && name === 'append') return written('push');
  if (is === 'dict' && /^(get|pop|update|setdefault|copy)$/.test(name)) return written(name);
  return is === 'set' && /^(add|update|discard|remove|union|intersection|difference)$/.test(name)
    ? written(name)
    : undefined;
}

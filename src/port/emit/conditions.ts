/** Truth, comparisons, `and` and `or`. */
import { type Kind, isArray, isNumeric, isVague } from '../infer/index.js';
import {
  type Compare,
  type CompareOperator,
  type Expression,
  type Logical,
  isNoneLiteral,
  numberIn,
  stringIn,
} from '../parse/index.js';
import { DTYPE_NAMES, TORCH_ENTRY } from '../tables/torch.js';
import type { Mode, Writer } from './context.js';
import { suitsTensor } from './operators.js';
import { hasEffects, isRepeatable, store, suspends } from './purity.js';
import { grouped } from './text.js';

const METHODS: Partial<Record<CompareOperator, string>> = {
  '==': 'eq',
  '!=': 'ne',
  '<': 'lt',
  '<=': 'le',
  '>': 'gt',
  '>=': 'ge',
};

/** Whether JavaScript and Python agree on which values of a kind are true. */
function hasNativeTruth({ is, isClaimed, of, name }: Kind): boolean {
  if (is === 'instance')
    return of?.isPlain === true && ['__len__', '__bool__'].every((method) => of.overloads(method).length === 0);
  if (is === 'layer') return name !== undefined && !/(List|Dict|Sequential)$/.test(name);
  return is === 'int' ? !isClaimed : ['bool', 'str', 'none', 'function', 'class'].includes(is);
}

export function test(writer: Writer, node: Expression): string {
  const kind = writer.kind(node);
  if (!writer.stored.has(node)) {
    if (node.type === 'logical')
      return grouped(`${writer.test(node.left)} ${node.operator === 'and' ? '&&' : '||'} ${writer.test(node.right)}`);
    if (node.type === 'compare') return compare(writer, node, true);
  }
  if (hasNativeTruth(kind)) return writer.value(node);
  if (isArray(kind) && !kind.isOptional && !kind.isClaimed) return grouped(`${writer.value(node, 'items')}.length > 0`);
  return writer.file.call('bool', writer.value(node));
}

export function logical(writer: Writer, { operator, left, right }: Logical, mode: Mode): string {
  if (hasNativeTruth(writer.kind(left)))
    return grouped(`${writer.value(left)} ${operator === 'and' ? '&&' : '||'} ${writer.value(right, mode)}`);
  if (!isRepeatable(left) && !suspends(writer, right))
    return writer.file.call(operator, writer.value(left), `() => (${writer.value(right)})`);
  const truth = isRepeatable(left) ? writer.test(left) : writer.file.call('bool', store(writer, left));
  const sides =
    operator === 'and'
      ? [writer.value(right, mode), writer.value(left, mode)]
      : [writer.present(left, mode), writer.value(right, mode)];
  return grouped(`${truth} ? ${sides.join(' : ')}`);
}

function identity(writer: Writer, left: Expression, isEqual: boolean, right: Expression): string {
  const sign = isEqual ? '=' : '!';
  if (isNoneLiteral(right)) return grouped(`${writer.value(left, 'loose')} ${sign}= null`);
  const [a, b] = [writer.kind(left), writer.kind(right)];
  const widened =
    isVague(a) || isVague(b) || (a.is === b.is && a.is !== 'class' && a.is !== 'bool') ? '' : ' as unknown';
  return grouped(`(${writer.value(left)}${widened}) ${sign}== ${writer.value(right)}`);
}

function membership(writer: Writer, item: Expression, holder: Expression): string {
  const [kind, holding] = [writer.kind(item), writer.kind(holder)];
  const options = 'items' in holder ? holder.items : undefined;
  const areStrings =
    options?.every((one) => stringIn(one) !== undefined || isNoneLiteral(one)) &&
    (kind.is === 'str' || !options.some((one) => writer.survey.mayMimic(stringIn(one) ?? '')));
  const areInts = kind.is === 'int' && !kind.isClaimed && options?.every((one) => Number.isInteger(numberIn(one)));
  if (options?.length && (areStrings || areInts)) {
    const choices = options.map((one) => writer.value(one, 'loose')).join(', ');
    return `[${choices}].includes(${options.some(isNoneLiteral) ? writer.value(item) : writer.present(item)})`;
  }
  if (holding.is === 'str' && kind.is === 'str') return `${writer.present(holder)}.includes(${writer.present(item)})`;
  if ((holding.is === 'dict' || holding.is === 'set') && !holding.isClaimed)
    return `${writer.present(holder)}.has(${writer.present(item)})`;
  const first =
    hasEffects(writer, item) && hasEffects(writer, holder) && !writer.stored.has(item) && store(writer, item);
  const code = writer.dispatch('contains', writer.value(holder, 'items'), writer.value(item));
  return first ? grouped(`${first}, ${code}`) : code;
}

/** The sign of a remainder does not matter to whether it is zero. */
function isDivisibility(writer: Writer, left: Expression, right: Expression): left is Expression & { type: 'binary' } {
  const isRemainder = left.type === 'binary' && left.operator === '%' && !writer.frame.isGuarded;
  return (
    isRemainder && numberIn(right) === 0 && isNumeric(writer.kind(left.left)) && isNumeric(writer.kind(left.right))
  );
}

/** A dtype or a class of the library's equals nothing but itself. */
function isUnique({ program }: Writer, node: Expression): boolean {
  const meaning = program.meanings.get(node);
  if (meaning?.is !== 'external' || meaning.from !== TORCH_ENTRY) return false;
  return meaning.exported.form === 'class' || DTYPE_NAMES.test(meaning.access);
}

function natively(writer: Writer, left: Expression, operator: CompareOperator, right: Expression): string | undefined {
  const [a, b] = [writer.kind(left), writer.kind(right)];
  const isEquality = operator === '==' || operator === '!=';
  if (isEquality && isDivisibility(writer, left, right)) {
    return grouped(`${writer.present(left.left, 'loose')} % ${writer.present(left.right, 'loose')} ${operator}= 0`);
  }
  if (isNumeric(a) && isNumeric(b)) {
    if (!isEquality) return grouped(`${writer.present(left, 'loose')} ${operator} ${writer.present(right, 'loose')}`);
    const isPlain = (node: Expression, { is, isClaimed }: Kind): boolean =>
      (is === 'int' && !isClaimed) || numberIn(node) !== undefined;
    const [x, y] = [writer.value(left, 'loose'), writer.value(right, 'loose')];
    if (isPlain(left, a) && isPlain(right, b)) return grouped(`${x} ${operator}= ${y}`);
    // `==` reads a marked float, as long as the other side is a plain number.
    if (isPlain(left, a) || isPlain(right, b)) return grouped(`${x} ${operator} ${y}`);
    return b.isOptional ? undefined : grouped(`${x} ${operator} +${y}`);
  }
  if (isEquality && [left, right].some((side) => isUnique(writer, side)))
    return identity(writer, left, operator === '==', right);
  // The runtime lets a list equal a tuple, since hand-written JavaScript has one array for both.
  const areUnlike = [a.is, b.is].sort().join() === 'list,tuple' && !a.isClaimed && !b.isClaimed && !a.isOptional;
  if (isEquality && areUnlike) return identity(writer, left, operator === '==', right);
  const isText = a.is === 'str' || b.is === 'str';
  const areAlike = a.is === b.is && (a.is === 'str' || a.is === 'bool');
  const mayMislead =
    writer.survey.mayMimic(stringIn(left) ?? stringIn(right)) &&
    [a, b].some((kind) => kind.is !== 'str' || kind.isClaimed);
  return isEquality && (isText ? !mayMislead : areAlike) ? identity(writer, left, operator === '==', right) : undefined;
}

function pair(writer: Writer, left: Expression, operator: CompareOperator, right: Expression, isTest: boolean): string {
  const method = METHODS[operator];
  if (operator.startsWith('is')) return identity(writer, left, operator === 'is', right);
  writer.tally.operators++;
  if (method === undefined)
    return operator === 'in' ? membership(writer, left, right) : grouped(`!${membership(writer, left, right)}`);
  const native = natively(writer, left, operator, right);
  if (native) return native;
  const [a, b] = [writer.kind(left), writer.kind(right)];
  const isOfTensor =
    a.is === 'tensor' && !a.isOptional && suitsTensor(b) && (b.is !== 'unknown' || !/[=!]=/.test(operator));
  const code = isOfTensor
    ? `${writer.value(left)}.${method}(${writer.present(right, 'loose')})`
    : writer.dispatch(method, writer.value(left), writer.value(right));
  const givesBool =
    [a, b].some((kind) => kind.is === 'str' || kind.is === 'none') ||
    [a, b].every((kind) => isNumeric(kind) || isArray(kind));
  return isTest && !givesBool ? writer.file.call('bool', code) : code;
}

export function compare(writer: Writer, node: Compare, isTest = false): string {
  const { operators, operands } = node;
  if (operators.length === 1) return pair(writer, operands[0], operators[0], operands[1], isTest);
  const pairs = operators.map((operator, i) => {
    const isLast = i === operators.length - 1;
    const kept =
      isLast || isRepeatable(operands[i + 1])
        ? []
        : operands.slice(i, i + 2).filter((one) => !isRepeatable(one) && !writer.stored.has(one));
    const steps = kept.map((operand) => store(writer, operand));
    return grouped([...steps, pair(writer, operands[i], operator, operands[i + 1], isTest || !isLast)].join(', '));
  });
  return grouped(pairs.join(' && '));
}

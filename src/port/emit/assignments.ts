/** `=`, `+=` and `del`. */
import { type Kind, actsAsTensor, isArray, isTensorLike, isVague } from '../infer/index.js';
import { type Assign, type Expression, type Statement, type Update, placesIn } from '../parse/index.js';
import { spread } from './arguments.js';
import type { Mode, Writer } from './context.js';
import { isPattern } from './declarations.js';
import { attributePlace, isUnmarked, variableName } from './names.js';
import { OPERATORS, isNative, marked, modeBeside, suitsTensor } from './operators.js';
import { hasEffects, isRepeatable, store } from './purity.js';
import { assignItem } from './subscripts.js';
import { array, braced, grouped, lines, quoted } from './text.js';
import { typeOf } from './types.js';

/** A target for which `isPattern` holds. A name that it repeats, such as `_`, is bound only where it last stands. */
export function pattern(writer: Writer, target: Expression): string {
  const variables = placesIn(target).map((place) => writer.program.variableOf(place));
  let position = 0;
  const spell = (node: Expression): string => {
    if (node.type === 'starred') return `...${spell(node.value) || '[]'}`;
    if ('items' in node) return array(node.items.map(spell));
    const variable = variables[position++];
    return variable && !variables.includes(variable, position) ? variableName(writer, variable) : '';
  };
  return spell(target);
}

/** Assigns a value that has been written already. */
export function assign(writer: Writer, target: Expression, value: string): string {
  const { file, program } = writer;
  const meaning = program.meanings.get(target);
  if (meaning?.is === 'variable' && meaning.variable.scope.module === file.module) {
    const { name, scope } = meaning.variable;
    return scope.node?.type === 'class'
      ? `${file.call('setattr', 'this', quoted(name), value)};`
      : `${variableName(writer, meaning.variable)} = ${value};`;
  }
  if (meaning) return ignoredSetting(writer, target);
  if (target.type === 'subscript') return `${assignItem(writer, target, value)};`;
  if (target.type === 'attribute') {
    const place = attributePlace(writer, target);
    return place
      ? `${place} = ${value};`
      : `${file.call('setattr', writer.value(target.object), quoted(target.name), value)};`;
  }
  const { items } = target as Expression & { type: 'tuple' };
  const star = items.findIndex(({ type }) => type === 'starred');
  const parts = file.fresh('parts');
  const unpacked = file.call('unpack', value, String(items.length), ...(star < 0 ? [] : [String(star)]));
  const steps = items.map((item, i) => assign(writer, item.type === 'starred' ? item.value : item, `${parts}[${i}]`));
  return braced(lines([`const ${parts} = ${unpacked};`, ...steps]));
}

/** A module's variable cannot be set from outside. The switches of PyTorch's GPU backends change no answer here. */
function ignoredSetting({ file, program }: Writer, target: Expression): string {
  if (program.pathOf(target).startsWith('torch.backends.')) return '';
  return `${file.refuse(target, "another module's variable cannot be assigned. Give that module a function that sets it")};`;
}

const modeFor = (writer: Writer, target: Expression): Mode =>
  isUnmarked(writer, writer.program.variableOf(target)) ||
  (target.type === 'subscript' && writer.kind(target.object).is === 'tensor')
    ? 'loose'
    : 'exact';

/** Whether TypeScript would infer another type from the value than the variable needs. */
function needsType(writer: Writer, target: Expression, value: Expression, whole: Kind): boolean {
  const first = writer.kind(value);
  const type = typeOf(writer, whole);
  if (whole.item !== undefined)
    return (
      !['name', 'attribute', 'call', 'comprehension', 'subscript'].includes(value.type) ||
      typeOf(writer, first) !== type
    );
  if (type !== writer.file.dynamic) return typeOf(writer, first) !== type;
  const isReassigned = (writer.program.variableOf(target)?.writes.length ?? 0) > 1;
  return isReassigned || (isVague(whole) && value.type !== 'subscript' && value.type !== 'binary');
}

/** What stands before the `=` of a statement that may declare its target. */
export function declared(
  writer: Writer,
  statement: Statement,
  target: Expression,
  value?: Expression,
): string | undefined {
  const keyword = writer.frame.declarations.keywords.get(statement);
  if (keyword === undefined) return undefined;
  const variable = writer.program.variableOf(target);
  const whole = variable && writer.knowledge.ofVariable(variable);
  const type = whole && value && needsType(writer, target, value, whole) ? `: ${typeOf(writer, whole)}` : '';
  return `${keyword} ${pattern(writer, target)}${type}`;
}

function unpacked(writer: Writer, target: Expression, value: Expression): string {
  const kind = writer.kind(value);
  const { items } = target as Expression & { type: 'tuple' };
  const star = items.findIndex(({ type }) => type === 'starred');
  const changesType = placesIn(target).some((place) => {
    const variable = writer.program.variableOf(place);
    return variable !== undefined && variable.writes.length > 1 && isVague(writer.knowledge.ofVariable(variable));
  });
  if (!writer.frame.isGuarded && !writer.survey.catches('ValueError') && (isArray(kind) || isTensorLike(kind))) {
    const code = writer.present(value, 'items');
    return changesType && kind.is !== 'output' ? `${code} as ${writer.file.dynamic}` : code;
  }
  return star < 0 ? writer.file.call('unpack', writer.value(value), String(items.length)) : writer.iterable(value);
}

/** `wrap` puts the value inside the block of a `with`, when `statement` is that. */
export function assignment(
  writer: Writer,
  node: Assign,
  statement: Statement = node,
  wrap = (code: string): string => code,
): string {
  const { targets, value } = node;
  const [target] = targets;
  if (value === undefined) return '';
  const isInClass = writer.frame.scope.node?.type === 'class';
  if (targets.length === 1 && isPattern(target) && !isInClass) {
    const code = wrap(
      target.type === 'name' ? writer.value(value, modeFor(writer, target)) : unpacked(writer, target, value),
    );
    return `${declared(writer, statement, target, value) ?? pattern(writer, target)} = ${code};`;
  }
  const pairs =
    'items' in target && value.type === 'tuple' && value.items.length === target.items.length && targets.length === 1;
  const places = pairs
    ? target.items.map((item) =>
        item.type === 'attribute' && !writer.program.meanings.has(item)
          ? attributePlace(writer, item)
          : item.type === 'name' && !isInClass && pattern(writer, item),
      )
    : [];
  if (places.length > 0 && places.every(Boolean))
    return `${array(places as string[])} = ${writer.value(value, 'items')};`;
  // Python evaluates the value first.
  const isOrdered = targets.length === 1 && !(hasEffects(writer, target) && hasEffects(writer, value));
  const first =
    isOrdered || value.type === 'constant' || value.type === 'number' ? undefined : `${store(writer, value)};`;
  return lines([first, ...targets.map((one) => assign(writer, one, writer.value(value, modeFor(writer, one))))]);
}

function updatedNumber(writer: Writer, node: Update): string | undefined {
  const { target, operator, value } = node;
  const result = writer.kind(node);
  const isText = operator === '+' && writer.kind(target).is === 'str' && writer.kind(value).is === 'str';
  if (!isText && (result.is === 'number' || !isNative(writer, { operator, left: target, right: value }, result)))
    return undefined;
  const [before, operand] = [writer.present(target, 'loose'), writer.present(value, 'loose')];
  const mode = result.is === 'float' ? modeFor(writer, target) : 'loose';
  const variable = writer.program.variableOf(target);
  const place = variable
    ? variable.scope.node?.type !== 'class' && variable.scope.module === writer.file.module
    : target.type === 'attribute' && attributePlace(writer, target);
  const isPlace = place === true || (place && before.startsWith(place));
  if (isPlace && mode === 'loose' && operator !== '//') return `${before} ${operator}= ${operand};`;
  const code = operator === '//' ? `Math.floor(${before} / ${operand})` : grouped(`${before} ${operator} ${operand}`);
  return assign(writer, target, marked(writer, code, mode));
}

function updated(writer: Writer, node: Update): string {
  const { target, operator, value } = node;
  const [before, operand] = [writer.kind(target), writer.kind(value)];
  const { method, runtime } = OPERATORS[operator];
  const isView = target.type === 'subscript';
  if (actsAsTensor(before, operator, operand) && suitsTensor(operand) && operator !== '@') {
    const code = `${writer.present(target)}.${method}_(${writer.present(value, modeBeside({ is: 'tensor', isFloating: true }, operator))})`;
    return isView ? assign(writer, target, code) : `${code};`;
  }
  if (before.is === 'list' && !before.isClaimed && operator === '+' && !isView)
    return `${writer.present(target)}.push(...${writer.iterable(value)});`;
  if (before.is === 'tuple' && !before.isSize && operator === '+' && value.type === 'tuple') {
    const items = [`...${writer.present(target)}`, ...value.items.map((item) => spread(writer, item, 'exact'))];
    return assign(writer, target, writer.file.call('tuple', array(items)));
  }
  return (
    updatedNumber(writer, node) ??
    assign(writer, target, writer.dispatch(`i${runtime.replace('_', '')}`, writer.value(target), writer.value(value)))
  );
}

/** The target is written twice, so its parts are evaluated beforehand. */
export function update(writer: Writer, node: Update): string {
  const { target } = node;
  const partsOf = (part: Expression | undefined): Expression[] => {
    if (part?.type === 'slice') return [part.start, part.stop, part.step].flatMap(partsOf);
    if (part?.type === 'starred') return partsOf(part.value);
    return part?.type === 'tuple'
      ? part.items.flatMap(partsOf)
      : part && hasEffects(writer, part) && !isRepeatable(part)
        ? [part]
        : [];
  };
  const parts =
    target.type === 'subscript' ? [target.object, target.index] : target.type === 'attribute' ? [target.object] : [];
  writer.tally.operators++;
  return lines([...parts.flatMap(partsOf).map((part) => `${store(writer, part)};`), updated(writer, node)]);
}

/** Deleting a variable only frees memory, which JavaScript does by itself. */
export function deletion(writer: Writer, target: Expression): string {
  if (target.type === 'attribute')
    return `${writer.file.call('delattr', writer.value(target.object), quoted(target.name))};`;
  return target.type === 'subscript'
    ? `${writer.file.call('delitem', writer.value(target.object), writer.value(target.index))};`
    : '';
}

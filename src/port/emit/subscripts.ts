/** `object[index]`, read and assigned. */
import { type Kind, isArray, isNumeric, isTensorLike } from '../infer/index.js';
import { type Expression, type Slice, type Subscript, isNoneLiteral, numberIn } from '../parse/index.js';
import { spread } from './arguments.js';
import type { Mode, Writer } from './context.js';
import { array, quoted } from './text.js';

const boundsOf = ({ start, stop, step }: Slice): (Expression | undefined)[] =>
  step ? [start, stop, step] : [start, stop];

export const slice = (writer: Writer, node: Slice): string =>
  writer.file.call('slice', ...boundsOf(node).map((bound) => (bound ? writer.value(bound, 'loose') : 'null')));

/** The items of a tensor's subscript, unless its one value may itself be a tuple of them. */
function itemsOf(writer: Writer, index: Expression): Expression[] | undefined {
  if (index.type === 'tuple') return index.items.length > 0 && !writer.stored.has(index) ? index.items : undefined;
  const kind = writer.kind(index);
  const isSingle =
    isNumeric(kind) ||
    isTensorLike(kind) ||
    kind.is === 'none' ||
    (kind.is === 'list' && kind.item?.is === 'int' && !kind.isClaimed);
  return isSingle || index.type === 'slice' || index.type === 'ellipsis' ? [index] : undefined;
}

/** The subscript in Python's own spelling, with `hole` for the parts that are computed. */
function spelled(items: readonly Expression[], hole: (node: Expression) => string): string {
  const spell = (node: Expression | undefined): string => {
    if (node === undefined) return '';
    if (node.type === 'slice') return boundsOf(node).map(spell).join(':');
    if (node.type === 'ellipsis' || isNoneLiteral(node)) return node.type === 'ellipsis' ? '...' : 'None';
    return Number.isSafeInteger(numberIn(node)) ? String(numberIn(node)) : `\${${hole(node)}}`;
  };
  return items.map(spell).join(', ');
}

const hasSpread = (items: readonly Expression[]): boolean => items.some(({ type }) => type === 'starred');

const asArray = (writer: Writer, items: readonly Expression[]): string =>
  array(items.map((item) => spread(writer, item, 'loose')));

function ofTensor(writer: Writer, { object, index }: Subscript): string | undefined {
  const items = itemsOf(writer, index);
  if (items === undefined) return undefined;
  const tensor = writer.present(object);
  return hasSpread(items)
    ? `${tensor}.index(${asArray(writer, items)})`
    : `${tensor}.index\`${spelled(items, (node) => writer.value(node, 'loose'))}\``;
}

/** Whether an index out of range must raise Python's error, or else may give `undefined`. */
const mustCheck = ({ frame, survey }: Writer): boolean =>
  frame.isGuarded || survey.catches('IndexError', 'LookupError');

const isPosition = ({ is, isOptional }: Kind): boolean => (is === 'int' || is === 'number') && !isOptional;

function ofArray(writer: Writer, { object, index }: Subscript, mode: Mode): string | undefined {
  const [kind, key] = [writer.kind(object), writer.kind(index)];
  if (index.type === 'slice') {
    const bounds = [index.start, index.stop];
    const keepsKind = kind.is === 'list' || kind.is === 'layer' || mode !== 'exact' || kind.is === 'tuple';
    if (index.step || !keepsKind || !bounds.every((bound) => !bound || isPosition(writer.kind(bound))))
      return undefined;
    const owner = writer.present(object, 'items');
    const args = (index.stop ? bounds : index.start ? [index.start] : []).map((bound) =>
      bound ? writer.value(bound, 'loose') : '0',
    );
    const code = `${owner}.slice(${args.join(', ')})`;
    return kind.is === 'tuple' && mode === 'exact' ? writer.file.call(kind.isSize ? 'Size' : 'tuple', code) : code;
  }
  if (!isPosition(key) || mustCheck(writer)) return undefined;
  const [owner, position] = [writer.present(object, 'items'), writer.value(index, 'loose')];
  // A slice of a Sequential keeps the names of its layers, so those are no positions.
  if (kind.is === 'layer') return `${owner}.at(${position})`;
  return key.isNatural ? `${owner}[${position}]` : `${owner}.at(${position})!`;
}

export function subscript(writer: Writer, node: Subscript, mode: Mode): string {
  const { object, index } = node;
  const kind = writer.kind(object);
  const natively = (): string | undefined => {
    if (kind.is === 'tensor') return ofTensor(writer, node);
    if (isArray(kind) || /^nn\.(ModuleList|Sequential)$/.test(kind.name ?? '')) return ofArray(writer, node, mode);
    if (kind.is === 'dict' && !kind.isClaimed) return `${writer.present(object)}.at(${writer.present(index)})`;
    // Python counts code points. Spreading is too slow for a text that a loop goes through.
    const isShortText =
      kind.is === 'str' && object.type === 'attribute' && isPosition(writer.kind(index)) && !mustCheck(writer);
    return isShortText ? `[...${writer.present(object)}].at(${writer.value(index, 'loose')})!` : undefined;
  };
  writer.tally.operators++;
  return natively() ?? writer.dispatch('getitem', writer.value(object), writer.value(index));
}

/** A string can stand for a subscript whose computed parts are all plain ints. */
function tensorPlace(writer: Writer, items: readonly Expression[]): string {
  const parts = items.flatMap((item) => (item.type === 'slice' ? boundsOf(item) : [item]));
  const isText = (part: Expression | undefined): boolean =>
    !part ||
    part.type === 'ellipsis' ||
    isNoneLiteral(part) ||
    (writer.kind(part).is === 'int' && !writer.kind(part).isOptional);
  if (hasSpread(items) || !parts.every(isText)) return asArray(writer, items);
  const text = spelled(items, (node) => writer.value(node, 'loose'));
  return text.includes('$') ? `\`${text}\`` : quoted(text);
}

/** `object[index] = value`, where the value has been written already. */
export function assignItem(writer: Writer, { object, index }: Subscript, value: string): string {
  const [kind, key] = [writer.kind(object), writer.kind(index)];
  const items = kind.is === 'tensor' ? itemsOf(writer, index) : undefined;
  writer.tally.operators++;
  if (items) return `${writer.present(object)}.index_put_(${tensorPlace(writer, items)}, ${value})`;
  if (kind.is === 'dict' && !kind.isClaimed) return `${writer.present(object)}.set(${writer.present(index)}, ${value})`;
  if (kind.is === 'list' && !kind.isClaimed && key.isNatural && !mustCheck(writer))
    return `${writer.present(object)}[${writer.present(index)}] = ${value}`;
  return writer.dispatch('setitem', writer.value(object), writer.value(index), value);
}

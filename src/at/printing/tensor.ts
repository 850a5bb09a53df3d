import { gradFnOf } from '../autograd/history.js';
import {
  type Complex,
  type DType,
  type Element,
  Flag,
  type Tensor,
  bool,
  firstElement,
  formatTuple,
  get_default_dtype,
  int64,
  range,
  viewOf,
} from '../core/index.js';
import { formatNamesTuple, namesOf } from '../dispatch/names.js';
import { formatFixed, formatScientific } from './numbers.js';
import { printOptions } from './options.js';

const PREFIX = 'tensor(';
const GAP = Symbol('elements left out');

/** The elements that are printed, nested as they will be. */
type Shown = Element | (Shown | typeof GAP)[];

function shownElements(tensor: Tensor): Shown {
  const { edgeitems, threshold } = printOptions;
  const isSummary = tensor.numel() > threshold;
  const walk = (dim: number, offset: number): Shown => {
    if (dim === tensor.ndim) return firstElement(viewOf(tensor, [], [], offset));
    const size = tensor.sizes[dim];
    const from = (start: number, count: number): Shown[] =>
      range(count).map((i) => walk(dim + 1, offset + (start + i) * tensor.strides[dim]));
    const isCut = isSummary && size > 2 * edgeitems;
    return isCut ? [...from(0, edgeitems), GAP, ...from(size - edgeitems, edgeitems)] : from(0, size);
  };
  return walk(0, tensor.offset);
}

const leavesOf = (shown: Shown | typeof GAP): Element[] =>
  Array.isArray(shown) ? shown.flatMap(leavesOf) : shown === GAP ? [] : [shown];

/** Spells all of a tensor's elements in one notation, padded to one width. */
interface Column {
  readonly width: number;
  format(value: Element): string;
}

function column(spell: (value: Element) => string, widest: readonly Element[]): Column {
  const width = widest.reduce<number>((most, value) => Math.max(most, spell(value).length), 1);
  return { width, format: (value) => spell(value).padStart(width) };
}

function floatColumn(values: readonly number[]): Column {
  const { precision, sci_mode } = printOptions;
  const telling = values.filter((value) => Number.isFinite(value) && value !== 0);
  const largest = telling.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const smallest = telling.reduce((least, value) => Math.min(least, Math.abs(value)), Infinity);
  const isScientific =
    telling.length > 0 && (sci_mode ?? (largest / smallest > 1000 || largest > 1e8 || smallest < 1e-4));
  const isWhole = telling.every(Number.isInteger);
  return column((element) => {
    const value = element as number;
    if (isScientific) return formatScientific(value, precision);
    return isWhole && Number.isFinite(value) ? `${formatFixed(value, 0)}.` : formatFixed(value, precision);
  }, telling);
}

function columnFor(dtype: DType, values: readonly Element[]): Column {
  if (dtype.is_floating_point) return floatColumn(values as number[]);
  if (!dtype.is_complex)
    return column((value) => (dtype === bool ? (value ? 'True' : 'False') : String(value)), values);
  const [real, imag] = (['real', 'imag'] as const).map((part) => floatColumn(values.map((z) => (z as Complex)[part])));
  return {
    width: real.width + imag.width + 1,
    format(value) {
      const imaginary = imag.format((value as Complex).imag).trimStart();
      return `${real.format((value as Complex).real)}${imaginary.startsWith('-') ? '' : '+'}${imaginary}j`;
    },
  };
}

function layOut(shown: Shown, rank: number, indent: number, style: Column): string {
  if (!Array.isArray(shown)) return style.format(shown);
  const margin = ' '.repeat(indent + 1);
  if (rank > 1) {
    const blocks = shown.map((item) => (item === GAP ? '...' : layOut(item, rank - 1, indent + 1, style)));
    return `[${blocks.join(`,${'\n'.repeat(rank - 1)}${margin}`)}]`;
  }
  const cells = shown.map((item) => (item !== GAP ? style.format(item as Element) : shown.length > 1 ? ' ...' : '...'));
  const perLine = Math.max(1, Math.floor((printOptions.linewidth - indent) / (style.width + 2)));
  const lines = range(Math.ceil(cells.length / perLine)).map((line) =>
    cells.slice(line * perLine, (line + 1) * perLine),
  );
  return `[${lines.map((line) => line.join(', ')).join(`,\n${margin}`)}]`;
}

/** What the values do not tell. */
function suffixesOf(tensor: Tensor): string[] {
  const { dtype, sizes, is_meta } = tensor;
  const { sparse } = tensor.storage;
  const isEmpty = !sparse && (tensor.numel() === 0 || is_meta);
  const usual = get_default_dtype();
  const implied = isEmpty ? [usual] : [usual, usual.to_complex(), int64, bool];
  const node = gradFnOf(tensor);
  return [
    is_meta && "device='meta'",
    (is_meta || !!sparse || (isEmpty && sizes.length !== 1)) && `size=${formatTuple(sizes)}`,
    !!sparse && `nnz=${tensor._nnz()}`,
    !implied.includes(dtype) && `dtype=${dtype}`,
    !!sparse && `layout=${sparse.layout}`,
    node !== null && `grad_fn=<${node.name().split('::').at(-1)}>`,
    node === null && tensor.requires_grad && 'requires_grad=True',
    (tensor.flags & Flag.named) !== 0 && `names=${formatNamesTuple(namesOf(tensor))}`,
  ].filter((suffix) => suffix !== false);
}

function elementsText(tensor: Tensor, indent: number): string {
  if (tensor.is_meta) return '...';
  const parts = tensor.storage.sparse?.parts();
  if (parts) {
    const partText = ([name, part]: [string, Tensor]): string =>
      `${name}=${PREFIX}${elementsText(part, indent + name.length + 1 + PREFIX.length)}` +
      `${part.numel() === 0 ? `, size=${formatTuple(part.sizes)}` : ''})`;
    return Object.entries(parts)
      .map(partText)
      .join(`,\n${' '.repeat(indent)}`);
  }
  if (tensor.numel() === 0) return '[]';
  const shown = shownElements(tensor);
  return layOut(shown, tensor.ndim, indent, columnFor(tensor.dtype, leavesOf(shown)));
}

/** Python's `repr` of a tensor. */
export function formatTensor(tensor: Tensor): string {
  let text = PREFIX + elementsText(tensor, PREFIX.length);
  // After the parts of a COO tensor, a new line starts.
  let lineLength = tensor.is_sparse ? Infinity : text.length - text.lastIndexOf('\n') + 1;
  for (const suffix of suffixesOf(tensor)) {
    const fits = lineLength + suffix.length + 2 <= printOptions.linewidth;
    text += fits ? `, ${suffix}` : `,\n${' '.repeat(PREFIX.length)}${suffix}`;
    lineLength = suffix.length + (fits ? lineLength + 2 : PREFIX.length);
  }
  return `${text})`;
}

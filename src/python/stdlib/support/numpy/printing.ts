/** How NumPy prints arrays and its scalars. */
import * as at from '../../../../index.js';
import { type Keywords, def, unsupported } from '../../../core/index.js';
import {
  type Decimal,
  fixed,
  positional,
  scientific,
  signed,
  significant,
  withPointZero,
} from '../../../text/floats.js';
import { repr } from '../../../text/index.js';
import { Manager } from '../manager.js';
import { nameOf, numbersOf } from './operands.js';

const options = { precision: 8, threshold: 1000, edgeitems: 3, linewidth: 75, suppress: false };

export const set_printoptions = def(
  'set_printoptions(precision=, threshold=, edgeitems=, linewidth=, suppress=)',
  (...values: unknown[]): void => {
    Object.keys(options).forEach((name, i) => ((options as Keywords)[name] = values[i] ?? (options as Keywords)[name]));
  },
);

export function printoptions(keywords: Keywords): Manager {
  const outer = { ...options };
  return new Manager(
    () => set_printoptions(keywords),
    () => void Object.assign(options, outer),
  );
}

/** The decimal digits that a dtype always keeps. */
const digitsOf = (dtype: at.DType): number => (dtype === at.float16 ? 3 : dtype === at.float32 ? 6 : 15);

/** The fewest digits that give the value back in its dtype. */
function shortest(magnitude: number, dtype: at.DType): Decimal {
  const rounded = (value: number) =>
    dtype === at.float32 ? Math.fround(value) : at.scalar_tensor(value, { dtype }).item();
  for (let count = 1; dtype !== at.float64 && count < 10; count++) {
    const decimal = significant(magnitude, count);
    if (rounded(Number(scientific(decimal))) === magnitude) return decimal;
  }
  return significant(magnitude);
}

export const scalarText = (value: number, dtype: at.DType): string =>
  signed(value, (magnitude) => {
    const isPlain =
      magnitude === 0 || (magnitude >= 1e-4 && magnitude < 10 ** (dtype === at.float64 ? 16 : digitsOf(dtype)));
    return isPlain ? withPointZero(positional(shortest(magnitude, dtype))) : scientific(shortest(magnitude, dtype));
  });

const widest = (texts: readonly string[]): number => texts.reduce((width, text) => Math.max(width, text.length), 0);

/** Texts of one width, with their points in line. */
function floatTexts(values: readonly number[], dtype: at.DType): string[] {
  const { precision, suppress } = options;
  const sizes = values
    .filter((value) => Number.isFinite(value) && value !== 0)
    .map(Math.abs)
    .sort((a, b) => a - b);
  const [least, most] = [sizes[0], sizes[sizes.length - 1]];
  const usesExponent =
    most >= 10 ** Math.min(8, digitsOf(dtype)) || (!suppress && (least < 1e-4 || most / least > 1000));
  const spell = (magnitude: number): string => {
    const [digits, exponent] = shortest(magnitude, dtype);
    if (usesExponent)
      return scientific(digits.length - 1 > precision ? significant(magnitude, precision + 1) : [digits, exponent]);
    return digits.length - 1 - exponent > precision ? fixed(magnitude, precision) : positional([digits, exponent]);
  };
  const parts = values
    .filter(Number.isFinite)
    .map((value) => /^(-?\d+)\.?(\d*?)0*(?:e(.\d+))?$/.exec(signed(value, spell)) as string[]);
  const [before, after, power] = [1, 2, 3].map((column) => widest(parts.map((part) => part[column] ?? '')));
  let next = 0;
  const texts = values.map((value) => {
    if (!Number.isFinite(value)) return repr(value);
    const [, whole, fraction] = parts[next++];
    if (!usesExponent) return `${whole.padStart(before)}.${fraction.padEnd(after)}`;
    const [mantissa, exponent] = signed(value, (magnitude) => scientific(significant(magnitude, after + 1))).split('e');
    return `${(after === 0 ? `${mantissa}.` : mantissa).padStart(before + 1 + after)}e${exponent[0]}${exponent.slice(1).padStart(power - 1, '0')}`;
  });
  const width = widest(texts);
  return texts.map((text) => text.padStart(width));
}

function elementTexts(x: at.Tensor): string[] {
  if (x.is_complex()) unsupported('printing a complex NumPy array');
  if (x.is_floating_point()) return floatTexts(numbersOf(x), x.dtype);
  const texts = (x.flatten().tolist() as unknown[]).map(repr);
  const width = x.dtype === at.bool && x.ndim > 0 ? 'False'.length : widest(texts);
  return texts.map((text) => text.padStart(width));
}

/** The nested brackets. `indent` is the column of the first, and `width` the room for a line. */
function bracketed(x: at.Tensor, separator: string, indent: number, width: number): string {
  if (x.numel() === 0) return '[]';
  const { edgeitems: edge, threshold } = options;
  const isCut = x.shape.map((size) => x.numel() > threshold && size > 2 * edge);
  const shown = isCut.reduce(
    (kept, cut, dim) => (cut ? at.cat([kept.narrow(dim, 0, edge), kept.narrow(dim, -edge, edge)], dim) : kept),
    x,
  );
  const texts = elementTexts(shown).values();
  const block = (dim: number): string => {
    if (dim === x.ndim) return texts.next().value as string;
    const items = Array.from({ length: shown.size(dim) }, () => block(dim + 1));
    if (isCut[dim]) items.splice(edge, 0, '...');
    const margin = ' '.repeat(indent + dim + 1);
    if (dim < x.ndim - 1) return `[${items.join(separator.trimEnd() + '\n'.repeat(x.ndim - dim - 1) + margin)}]`;
    const lines = [margin];
    for (const [i, item] of items.entries()) {
      const line = lines[lines.length - 1];
      if (i > 0 && line.length + item.length > width - x.ndim) lines.splice(-1, 1, line.trimEnd(), margin);
      lines[lines.length - 1] += i < items.length - 1 ? item + separator : item;
    }
    return `[${lines.join('\n').slice(margin.length)}]`;
  };
  return block(0);
}

export function arrayText(x: at.Tensor): string {
  if (x.ndim > 0) return bracketed(x, ' ', 0, options.linewidth);
  return x.is_floating_point() ? scalarText(Number(x.item()), x.dtype) : repr(x.item());
}

export function arrayRepr(x: at.Tensor): string {
  const { linewidth, threshold } = options;
  const [opening, count] = ['array(', x.numel()];
  const text = opening + bracketed(x, ', ', opening.length, linewidth - 1);
  const extras = [
    ...((count === 0 && x.ndim > 1) || count > threshold ? [`shape=${repr(Object.freeze([...x.shape]))}`] : []),
    ...(count === 0 || ![at.float64, at.int64, at.bool].includes(x.dtype) ? [`dtype=${nameOf(x.dtype)}`] : []),
  ].join(', ');
  if (extras === '') return `${text})`;
  const fits = text.length - text.lastIndexOf('\n') + extras.length + 2 <= linewidth;
  return `${text},${fits ? ' ' : `\n${' '.repeat(opening.length)}`}${extras})`;
}

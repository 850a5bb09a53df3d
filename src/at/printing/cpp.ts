import { type Tensor, formatDouble, formatNumber, numbersOf, range } from '../core/index.js';
import { formatFixed, formatScientific } from './numbers.js';

interface Style {
  readonly width: number;
  /** A factor that is printed once, above the numbers. */
  readonly scale: number;
  spell(value: number): string;
}

const digitsOf = (size: number): number => (size > 0 && size < Infinity ? Math.floor(Math.log10(size)) + 1 : 1);

function styleOf(numbers: Float64Array): Style {
  const sizes = numbers.filter(Number.isFinite).map(Math.abs).sort();
  const [fewest, most] = [digitsOf(sizes[0]), digitsOf(sizes[sizes.length - 1])];
  const isWhole = sizes.every(Number.isInteger);
  if (isWhole ? most > 9 : most - fewest > 4)
    return { width: 11, scale: 1, spell: (value) => formatScientific(value, 4) };
  if (isWhole) return { width: most + 1, scale: 1, spell: formatDouble };
  const scale = most > 5 || most < 0 ? Number(`1e${most - 1}`) : 1;
  return { width: scale === 1 ? Math.max(most, 1) + 6 : 7, scale, spell: (value) => formatFixed(value / scale, 4) };
}

function matrixText(matrix: Tensor): string {
  const [rows, columns] = matrix.sizes;
  const numbers = numbersOf(matrix);
  const { width, scale, spell } = styleOf(numbers);
  const perLine = Math.floor(80 / (width + 1));
  const blocks = range(Math.ceil(columns / perLine)).map((block) => {
    const [first, end] = [block * perLine, Math.min((block + 1) * perLine, columns)];
    const lines = range(rows).map((row) =>
      Array.from(numbers.subarray(row * columns + first, row * columns + end), (value) =>
        spell(value).padStart(width),
      ).join(' '),
    );
    const heading =
      (perLine < columns ? `Columns ${first + 1} to ${end}` : '') + (scale === 1 ? '' : `${formatNumber(scale)} *\n`);
    return `${heading}${lines.join(scale === 1 ? '\n' : '\n ')}\n`;
  });
  return blocks.join('\n');
}

/** A tensor as PyTorch's C++ prints it in a message. The elements are shown for a small matrix alone. */
export function formatAsInCpp(tensor: Tensor): string {
  const isShown = tensor.ndim === 2 && tensor.numel() > 0 && tensor.numel() <= 1000;
  return `${isShown ? matrixText(tensor) : ''}[ ${tensor.type()}{${tensor.sizes}} ]`;
}

import type { Complex } from '../../../at/core/index.js';

export const complex = (real: number, imag = 0): Complex => ({ real, imag });
export const ZERO = complex(0);
export const ONE = complex(1);

export const conj = (z: Complex): Complex => complex(z.real, 0 - z.imag);
export const neg = (z: Complex): Complex => complex(-z.real, -z.imag);
export const add = (a: Complex, b: Complex): Complex => complex(a.real + b.real, a.imag + b.imag);
export const sub = (a: Complex, b: Complex): Complex => complex(a.real - b.real, a.imag - b.imag);
export const abs = (z: Complex): number => (z.imag === 0 ? Math.abs(z.real) : Math.hypot(z.real, z.imag));
/** The cheap magnitude by which LAPACK picks pivots. */
export const abs1 = (z: Complex): number => Math.abs(z.real) + Math.abs(z.imag);

export function mul(a: Complex, b: Complex): Complex {
  // Two reals stay real even where one is infinite.
  if (a.imag === 0 && b.imag === 0) return complex(a.real * b.real);
  return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);
}

export function div(a: Complex, b: Complex): Complex {
  if (b.imag === 0) return complex(a.real / b.real, a.imag && a.imag / b.real);
  const size = abs(b);
  return div(mul(a, complex(b.real / size, -b.imag / size)), complex(size));
}

export function sqrt(z: Complex): Complex {
  const larger = Math.sqrt((abs(z) + Math.abs(z.real)) / 2);
  const smaller = larger && z.imag / (2 * larger);
  return z.real >= 0 ? complex(larger, smaller) : complex(Math.abs(smaller), z.imag < 0 ? -larger : larger);
}

/**
 * A column-major matrix, real or complex. The algorithms see complex scalars and spend their time in the column
 * operations here, each of which has a real loop, so one algorithm serves both kinds at full speed.
 */
export class Matrix {
  constructor(
    readonly rows: number,
    readonly columns: number,
    /** Numbers per element: 1 or 2. */
    readonly width: number,
    readonly data: Float64Array = new Float64Array(rows * columns * width),
  ) {}

  private at(row: number, column: number): number {
    return (column * this.rows + row) * this.width;
  }

  get(row: number, column = 0): Complex {
    const at = this.at(row, column);
    return complex(this.data[at], this.width === 1 ? 0 : this.data[at + 1]);
  }

  set(row: number, column: number, value: Complex): void {
    const at = this.at(row, column);
    this.data[at] = value.real;
    if (this.width === 2) this.data[at + 1] = value.imag;
  }

  swap(row: number, column: number, otherRow: number, otherColumn: number): void {
    const held = this.get(row, column);
    this.set(row, column, this.get(otherRow, otherColumn));
    this.set(otherRow, otherColumn, held);
  }

  swapRows(first: number, second: number): void {
    if (first !== second) for (let j = 0; j < this.columns; j++) this.swap(first, j, second, j);
  }

  setDiagonal(value: Complex): void {
    for (let i = 0; i < Math.min(this.rows, this.columns); i++) this.set(i, i, value);
  }

  /** Column `j` becomes what column `order[j]` was. */
  reorderColumns(order: readonly number[]): void {
    const before = this.data.slice();
    order.forEach((from, j) => this.data.set(before.subarray(this.at(0, from), this.at(0, from + 1)), this.at(0, j)));
  }

  /** The first row, from `from` on, at which a column is largest. */
  largestRow(column: number, from: number, size = abs1): number {
    let best = from;
    for (let i = from + 1; i < this.rows; i++) if (size(this.get(i, column)) > size(this.get(best, column))) best = i;
    return best;
  }

  /** The length of a column from row `from` on, without overflow. */
  norm(column: number, from = 0): number {
    const part = this.data.subarray(this.at(from, column), this.at(0, column + 1));
    const largest = largestOf(part);
    if (largest === 0 || largest === Infinity) return largest;
    let total = 0;
    for (let i = 0; i < part.length; i++) total += (part[i] / largest) ** 2;
    return largest * Math.sqrt(total);
  }

  divideColumn(column: number, divisor: Complex, from = 0): void {
    for (let i = from; i < this.rows; i++) this.set(i, column, div(this.get(i, column), divisor));
  }

  /** `this[from:to, column] += factor * source[from:to, sourceColumn]`. */
  addColumn(column: number, factor: Complex, source: Matrix, sourceColumn: number, from = 0, to = this.rows): void {
    const { real, imag } = factor;
    const y = this.data;
    const x = source.data;
    const end = this.at(to, column);
    let i = this.at(from, column);
    let k = source.at(from, sourceColumn);
    if (this.width === 1) for (; i < end; i++, k++) y[i] += real * x[k];
    for (; i < end; i += 2, k += 2) {
      y[i] += real * x[k] - imag * x[k + 1];
      y[i + 1] += real * x[k + 1] + imag * x[k];
    }
  }

  /** The sum of `this[from:, column] * other[from:, otherColumn]`, with the first factor conjugated by default. */
  dot(column: number, other: Matrix, otherColumn: number, from: number, conjugate = true): Complex {
    const x = this.data;
    const y = other.data;
    const sign = conjugate ? -1 : 1;
    const end = this.at(0, column + 1);
    let i = this.at(from, column);
    let k = other.at(from, otherColumn);
    let real = 0;
    let imag = 0;
    if (this.width === 1) for (; i < end; i++, k++) real += x[i] * y[k];
    for (; i < end; i += 2, k += 2) {
      real += x[i] * y[k] - sign * x[i + 1] * y[k + 1];
      imag += x[i] * y[k + 1] + sign * x[i + 1] * y[k];
    }
    return complex(real, imag);
  }

  /** Columns `p` and `q` become `cos * p + sin * q` and `cos * q - sin * p`. */
  rotateColumns(p: number, q: number, cos: number, sin: number): void {
    const { data } = this;
    for (let i = this.at(0, p), k = this.at(0, q), end = this.at(0, p + 1); i < end; i++, k++) {
      const held = data[i];
      data[i] = cos * held + sin * data[k];
      data[k] = cos * data[k] - sin * held;
    }
  }

  /** Scales the elements by a power of two to about 1, so that their squares are safe. Returns the old scale. */
  normalize(): number {
    const { data } = this;
    const scale = 2 ** Math.floor(Math.log2(largestOf(data) || 1) - 0.5);
    for (let i = 0; i < data.length; i++) data[i] /= scale;
    return scale;
  }
}

function largestOf(values: Float64Array): number {
  let largest = 0;
  for (let i = 0; i < values.length; i++) largest = Math.max(largest, Math.abs(values[i]));
  return largest;
}

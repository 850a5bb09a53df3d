import type { Complex, Workspace } from '../../../core/index.js';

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

/** Where new matrices are put, and how much of it they have taken. */
let workspace: Workspace | null = null;
let used = 0;

/** Runs `body`, all of whose matrices must be real and made within it, in a workspace. */
export function workingIn(lent: Workspace | null, body: () => void): void {
  [workspace, used] = [lent, 0];
  try {
    body();
  } finally {
    workspace = null;
  }
}

/** Runs `body`, and takes back the room of the matrices that it made. `survivors` forget their spare columns. */
export function withScratch(survivors: readonly Matrix[], body: () => void): void {
  const before = used;
  body();
  used = before;
  if (workspace) for (const { spares } of survivors) spares.length = 0;
}

const zeros = (length: number): Float64Array =>
  workspace?.data.subarray(used, (used += length)).fill(0) ?? new Float64Array(length);

/**
 * A column-major matrix, real or complex. The algorithms see complex scalars and spend their time in the column
 * operations here, each of which has a real loop, so one algorithm serves both kinds at full speed.
 */
export class Matrix {
  /** The first element's position in the workspace. */
  private readonly start: number;
  readonly data: Float64Array;
  readonly spares: Matrix[] = [];

  constructor(
    readonly rows: number,
    readonly columns: number,
    /** Numbers per element: 1 or 2. */
    readonly width: number,
  ) {
    this.data = zeros(rows * columns * width);
    this.start = this.data.byteOffset / 8;
  }

  private at(row: number, column: number): number {
    return (column * this.rows + row) * this.width;
  }

  /** One of two spare columns, each long enough for a row or a column of this matrix. They keep their contents. */
  spare(which: 0 | 1 = 0): Matrix {
    return (this.spares[which] ??= new Matrix(Math.max(this.rows, this.columns), 1, this.width));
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
    const { data } = this;
    for (let i = this.at(row, column), k = this.at(otherRow, otherColumn), end = i + this.width; i < end; i++, k++) {
      const held = data[i];
      data[i] = data[k];
      data[k] = held;
    }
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
    for (let i = from, largest = 0; i < this.rows; i++) {
      const next = this.width === 1 ? Math.abs(this.data[this.at(i, column)]) : size(this.get(i, column));
      if (i > from && !(next > largest)) continue;
      best = i;
      largest = next;
    }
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
    this.divide(this.at(from, column), this.at(0, column + 1), this.width, divisor);
  }

  divideRow(row: number, divisor: Complex): void {
    this.divide(this.at(row, 0), this.data.length, this.at(0, 1), divisor);
  }

  private divide(start: number, end: number, step: number, divisor: Complex): void {
    const { data } = this;
    if (this.width === 1) for (let at = start; at < end; at += step) data[at] /= divisor.real;
    else
      for (let at = start; at < end; at += step)
        ({ real: data[at], imag: data[at + 1] } = div(complex(data[at], data[at + 1]), divisor));
  }

  /** A spare column that holds the negatives of a row. */
  negatedRow(row: number): Matrix {
    const { data, width } = this;
    const spare = this.spare();
    for (let to = 0, from = this.at(row, 0), step = this.at(0, 1); from < data.length; to += width, from += step) {
      spare.data[to] = -data[from];
      spare.data[to + width - 1] = -data[from + width - 1];
    }
    return spare;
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

  /** Adds `factors[j] * source[from:to, column]` to each column `j` from `first` on. */
  addOuter(first: number, factors: Matrix, source: Matrix, column: number, from: number, to = this.rows): void {
    const { rows, columns } = this;
    if (workspace)
      workspace.addScaled(
        this.start + this.at(from, first),
        rows,
        source.start + source.at(from, column),
        0,
        factors.start + first,
        columns - first,
        to - from,
      );
    else for (let j = first; j < columns; j++) this.addColumn(j, factors.get(j), source, column, from, to);
  }

  /** Adds `factors[k] * source[from:, k]` to one column, for each `k` from `first` up to `end`. */
  addCombination(column: number, factors: Matrix, source: Matrix, first: number, end: number, from: number): void {
    if (workspace)
      workspace.addScaled(
        this.start + this.at(from, column),
        0,
        source.start + source.at(from, first),
        source.rows,
        factors.start + first,
        end - first,
        source.rows - from,
      );
    else for (let k = first; k < end; k++) this.addColumn(column, factors.get(k), source, k, from, source.rows);
  }

  /** Sets `results[j]` to the `dot` of one column with each column `j` of `other` from `first` on. */
  dots(results: Matrix, column: number, other: Matrix, first: number, from: number): void {
    if (workspace)
      workspace.dots(
        results.start + first,
        this.start + this.at(from, column),
        other.start + other.at(from, first),
        other.rows,
        other.columns - first,
        this.rows - from,
      );
    else for (let j = first; j < other.columns; j++) results.set(j, 0, this.dot(column, other, j, from));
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
    const { data, start } = this;
    if (workspace) return workspace.rotate(start + this.at(0, p), start + this.at(0, q), this.rows, cos, sin);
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

// LU, Cholesky and LDL, and solving with their factors.
import type { Complex } from '../../../core/index.js';
import { type Matrix, abs, abs1, complex, conj, div, mul, neg, sub } from './matrix.js';

/** From each column `j` of `b` from `first` on, takes `b[k, j]` times the rows `from` to `to` of column `k` of `a`. */
function eliminate(b: Matrix, first: number, k: number, a: Matrix, from: number, to: number): void {
  b.addOuter(first, b.negatedRow(k), a, k, from, to);
}

/**
 * Rounding decides whether a singular matrix leaves an exact zero, and so whether an op throws. A small real matrix is
 * therefore rounded as PyTorch's LAPACK rounds it, which multiplies by a pivot's reciprocal, except at the end of the
 * smallest squares.
 */
export function lu(a: Matrix, pivots: Matrix, info: Matrix, isSingle: boolean): void {
  const { rows, columns, data } = a;
  const isSmall = a.width === 1 && Math.max(rows, columns) <= 16;
  const round = (value: number): number => (isSingle ? Math.fround(value) : value);
  function eliminateWith(k: number): void {
    if (!isSmall) return eliminate(a, k + 1, k, a, k + 1, rows);
    for (let j = k + 1; j < columns; j++) {
      for (let i = k + 1; i < rows; i++)
        data[j * rows + i] = round(data[j * rows + i] - round(data[k * rows + i] * data[j * rows + k]));
    }
  }
  function scaleBelow(j: number): void {
    if (!isSmall) return a.divideColumn(j, a.get(j, j), j + 1);
    const pivot = data[j * rows + j];
    const reciprocal = round(1 / pivot);
    const divides = !Number.isFinite(reciprocal) || (rows === columns && rows <= 4 && j === rows - 2);
    for (let at = j * rows + j + 1; at < (j + 1) * rows; at++)
      data[at] = round(divides ? data[at] / pivot : data[at] * reciprocal);
  }
  for (let j = 0; j < Math.min(rows, columns); j++) {
    const pivot = a.largestRow(j, j);
    pivots.data[j] = pivot + 1;
    a.swapRows(j, pivot);
    if (abs1(a.get(j, j)) === 0) info.data[0] ||= j + 1;
    else scaleBelow(j);
    eliminateWith(j);
  }
}

export function pivotOrder(order: Matrix, pivots: Matrix): void {
  for (let i = 0; i < order.rows; i++) order.data[i] = i;
  pivots.data.forEach((pivot, i) => order.swapRows(i, pivot - 1));
}

export function cholesky(a: Matrix, info: Matrix): void {
  for (let j = 0; j < a.columns; j++) {
    const factors = a.negatedRow(j);
    for (let k = 0; a.width === 2 && k < j; k++) factors.set(k, 0, conj(factors.get(k)));
    a.addCombination(j, factors, a, 0, j, j);
    const square = a.get(j, j).real;
    if (!(square > 0)) {
      info.data[0] = j + 1;
      return;
    }
    a.set(j, j, complex(Math.sqrt(square)));
    a.divideColumn(j, a.get(j, j), j + 1);
  }
}

export function solveTriangular(b: Matrix, a: Matrix, upper: boolean, unitDiagonal: boolean): void {
  const n = a.rows;
  for (let step = 0; step < n; step++) {
    const k = upper ? n - 1 - step : step;
    if (!unitDiagonal) b.divideRow(k, a.get(k, k));
    eliminate(b, 0, k, a, upper ? 0 : k + 1, upper ? k : n);
  }
}

/** What an element becomes across the diagonal. */
type Mirror = (z: Complex) => Complex;
const mirrorOf = (hermitian: boolean): Mirror => (hermitian ? conj : (z) => z);

/** Solves with the 2 by 2 block of D that starts at `k`. */
function solveBlock(d: Matrix, k: number, x: Complex, y: Complex, mirror: Mirror): [Complex, Complex] {
  const below = d.get(k + 1, k);
  const above = mirror(below);
  const [first, second] = [div(d.get(k, k), above), div(d.get(k + 1, k + 1), below)];
  const [p, q] = [div(x, above), div(y, below)];
  const determinant = sub(mul(first, second), complex(1));
  return [div(sub(mul(second, p), q), determinant), div(sub(mul(first, q), p), determinant)];
}

/** Bunch and Kaufman's threshold, which bounds the growth of elements. */
const GROWTH = (1 + Math.sqrt(17)) / 8;

/** The row to pivot on at step `k`, and the size of the block of D. */
function choosePivot(a: Matrix, k: number): [row: number, size: number] {
  if (k === a.rows - 1) return [k, 1];
  const row = a.largestRow(k, k + 1);
  const diagonal = abs1(a.get(k, k));
  const inColumn = abs1(a.get(row, k));
  if (!(diagonal < GROWTH * inColumn)) return [k, 1];
  let inRow = 0;
  for (let j = k; j < a.rows; j++)
    if (j !== row) inRow = Math.max(inRow, abs1(j < row ? a.get(row, j) : a.get(j, row)));
  if (diagonal >= GROWTH * inColumn * (inColumn / inRow)) return [k, 1];
  return [row, abs1(a.get(row, row)) >= GROWTH * inRow ? 1 : 2];
}

export function ldl(a: Matrix, pivots: Matrix, info: Matrix, hermitian: boolean): void {
  const n = a.rows;
  const mirror = mirrorOf(hermitian);
  for (let k = 0; k < n; ) {
    if (hermitian) for (let i = k; i < n; i++) a.set(i, i, complex(a.get(i, i).real));
    const [row, size] = choosePivot(a, k);
    const last = k + size - 1;
    if (row !== last) {
      // Swaps two rows and the same two columns, within the lower triangle of what is left.
      for (let i = row + 1; i < n; i++) a.swap(i, last, i, row);
      for (let i = last + 1; i < row; i++) {
        const held = mirror(a.get(i, last));
        a.set(i, last, mirror(a.get(row, i)));
        a.set(row, i, held);
      }
      a.set(row, last, mirror(a.get(row, last)));
      a.swap(last, last, row, row);
      if (size === 2) a.swap(last, k, row, k);
    }
    pivots.data.fill(size === 1 ? row + 1 : -row - 1, k, k + size);
    const isSingular = size === 1 && !(abs(a.get(k, k)) > 0);
    if (isSingular) info.data[0] ||= k + 1;
    for (let j = k + size; j < n && !isSingular; j++) {
      const x = mirror(a.get(j, k));
      const factors = size === 1 ? [div(x, a.get(k, k))] : solveBlock(a, k, x, mirror(a.get(j, last)), mirror);
      factors.forEach((factor, i) => a.addColumn(j, neg(factor), a, k + i, j));
      factors.forEach((factor, i) => a.set(j, k + i, mirror(factor)));
    }
    k += size;
  }
}

export function solveLdl(b: Matrix, factors: Matrix, { data: pivots }: Matrix, hermitian: boolean): void {
  const n = b.rows;
  const blocks: [first: number, last: number][] = [];
  for (let k = 0; k < n; k++) blocks.push([k, pivots[k] < 0 && k + 1 < n ? ++k : k]);
  for (const [k, last] of blocks) {
    b.swapRows(last, Math.abs(pivots[k]) - 1);
    for (let j = 0; j < b.columns; j++) {
      for (let i = k; i <= last; i++) b.addColumn(j, neg(b.get(i, j)), factors, i, last + 1);
      const x = b.get(k, j);
      const solved =
        k === last ? [div(x, factors.get(k, k))] : solveBlock(factors, k, x, b.get(last, j), mirrorOf(hermitian));
      solved.forEach((value, i) => b.set(k + i, j, value));
    }
  }
  for (const [k, last] of blocks.reverse()) {
    for (let j = 0; j < b.columns; j++) {
      for (let i = k; i <= last; i++) b.set(i, j, sub(b.get(i, j), factors.dot(i, b, j, last + 1, hermitian)));
    }
    b.swapRows(last, Math.abs(pivots[k]) - 1);
  }
}

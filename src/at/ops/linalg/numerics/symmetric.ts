// Hermitian eigenvalues and singular values, by implicitly shifted QR steps on two real diagonals.
import { range } from '../../../core/index.js';
import { type Matrix, complex, conj } from './matrix.js';
import { bidiagonalize, hessenberg } from './reflectors.js';

/** The rotation that takes `(x, y)` to `(length, 0)`. */
function rotation(x: number, y: number): [cos: number, sin: number, length: number] {
  const squares = x * x + y * y;
  // `hypot` is slow, and in a normalised matrix only a tiny element needs it.
  const length = squares > 1e-200 ? Math.sqrt(squares) : Math.hypot(x, y);
  return length === 0 ? [1, 0, 0] : [x / length, y / length, length];
}

/** The eigenvalue of `[[a, b], [b, c]]` that is nearer to `c`. */
function wilkinsonShift(a: number, b: number, c: number): number {
  const half = (a - c) / 2;
  return b === 0 ? c : c - b * (b / (half + (half < 0 ? -1 : 1) * Math.hypot(half, b)));
}

/** Below this, an element of a normalised matrix counts as zero, which keeps its fourth power from underflowing. */
const TINY = 1e-75;

/** Runs `step` on the last unreduced block until the off-diagonal `e` is gone. Returns LAPACK's `info`. */
function deflate(d: Float64Array, e: Float64Array, step: (low: number, high: number) => void): number {
  const isNegligible = (i: number): boolean =>
    Math.abs(e[i]) <= TINY + (Number.EPSILON / 2) * (Math.abs(d[i]) + Math.abs(d[i + 1]));
  for (let high = d.length - 1, stepsLeft = 60 * d.length; high > 0; ) {
    let low = high;
    while (low > 0 && !isNegligible(low - 1)) low--;
    if (low > 0) e[low - 1] = 0;
    if (low === high) high--;
    else if (stepsLeft-- === 0) return high;
    else step(low, high);
  }
  return 0;
}

function sortWith(values: Matrix, direction: number, scale: number, ...vectors: Matrix[]): void {
  const { data } = values;
  const order = range(data.length).sort((i, j) => direction * (data[i] - data[j]));
  data.set(order.map((i) => data[i] * scale));
  for (const matrix of vectors) matrix.reorderColumns(order);
}

export function eigh(a: Matrix, values: Matrix, vectors: Matrix, info: Matrix): void {
  const n = a.rows;
  for (let j = 0; j < n; j++) {
    a.set(j, j, complex(a.get(j, j).real));
    for (let i = 0; i < j; i++) a.set(i, j, conj(a.get(j, i)));
  }
  const scale = a.normalize();
  hessenberg(a, vectors, true);
  const d = values.data;
  const e = new Float64Array(n);
  for (let i = 0; i < n; i++) d[i] = a.get(i, i).real;
  for (let i = 0; i + 1 < n; i++) e[i] = a.get(i + 1, i).real;
  info.data[0] = deflate(d, e, (low, high) => {
    let x = d[low] - wilkinsonShift(d[high - 1], e[high - 1], d[high]);
    let bulge = e[low];
    for (let k = low; k < high; k++) {
      const [cos, sin, length] = rotation(x, bulge);
      if (k > low) e[k - 1] = length;
      const mixed = (d[k + 1] - d[k]) * sin + 2 * cos * e[k];
      d[k] += sin * mixed;
      d[k + 1] -= sin * mixed;
      x = e[k] = cos * mixed - e[k];
      bulge = sin * e[k + 1];
      e[k + 1] *= cos;
      vectors.rotateColumns(k, k + 1, cos, sin);
    }
  });
  sortWith(values, 1, scale, vectors);
}

export function svd(a: Matrix, u: Matrix, values: Matrix, v: Matrix, info: Matrix): void {
  const scale = a.normalize();
  const d = values.data;
  const e = bidiagonalize(a, u, d, v);

  /** A zero on the diagonal stalls the steps, so the element beside it is rotated away along its row or column. */
  function split(zero: number, low: number, high: number): void {
    const [direction, vectors, start] = zero < high ? [1, u, zero] : [-1, v, zero - 1];
    let bulge = e[start];
    d[zero] = e[start] = 0;
    for (let k = zero + direction; k >= low && k <= high; k += direction) {
      const [cos, sin, length] = rotation(d[k], bulge);
      d[k] = length;
      vectors.rotateColumns(k, zero, cos, sin);
      const next = direction > 0 ? k : k - 1;
      if (next < low) break;
      bulge = -sin * e[next];
      e[next] *= cos;
    }
  }

  info.data[0] = deflate(d, e, (low, high) => {
    for (let k = high; k >= low; k--) {
      const beside = Math.abs(e[k]) + (k > low ? Math.abs(e[k - 1]) : 0);
      if (Math.abs(d[k]) <= TINY + (Number.EPSILON / 2) * beside) return split(k, low, high);
    }
    const corner = d[high - 1] ** 2 + (high - 1 > low ? e[high - 2] ** 2 : 0);
    let x = d[low] ** 2 - wilkinsonShift(corner, d[high - 1] * e[high - 1], d[high] ** 2 + e[high - 1] ** 2);
    let bulge = d[low] * e[low];
    for (let k = low; k < high; k++) {
      const [cos, sin, length] = rotation(x, bulge);
      if (k > low) e[k - 1] = length;
      v.rotateColumns(k, k + 1, cos, sin);
      const [leftCos, leftSin, diagonal] = rotation(cos * d[k] + sin * e[k], sin * d[k + 1]);
      u.rotateColumns(k, k + 1, leftCos, leftSin);
      const above = cos * e[k] - sin * d[k];
      const next = cos * d[k + 1];
      d[k] = diagonal;
      x = e[k] = leftCos * above + leftSin * next;
      d[k + 1] = leftCos * next - leftSin * above;
      bulge = leftSin * e[k + 1];
      e[k + 1] *= leftCos;
    }
  });
  d.forEach((value, k) => {
    if (value < 0) v.divideColumn(k, complex(-1));
    d[k] = Math.abs(value);
  });
  sortWith(values, -1, scale, u, v);
}

// Eigenvalues of any square matrix, by way of its complex Schur form.
import { type Complex, range } from '../../../core/index.js';
import { Matrix, ONE, ZERO, abs, abs1, add, complex, conj, div, mul, neg, sqrt, sub } from './matrix.js';
import { hessenberg } from './reflectors.js';

/** Evens out the sizes of rows and columns with a diagonal similarity, whose powers of two are returned. */
function balance(a: Matrix): number[] {
  const scales = range(a.rows).fill(1);
  for (let pass = 0, isChanged = true; isChanged && pass < 100; pass++) {
    isChanged = false;
    for (let k = 0; k < a.rows; k++) {
      let row = 0;
      let column = 0;
      for (let i = 0; i < a.rows; i++) {
        row += abs1(a.get(k, i));
        column += abs1(a.get(i, k));
      }
      const factor = 2 ** Math.round(Math.log2(row / column) / 2);
      if (!(column * factor + row / factor < 0.9 * (column + row))) continue;
      isChanged = true;
      scales[k] *= factor;
      a.divideColumn(k, complex(1 / factor));
      for (let j = 0; j < a.rows; j++) a.set(k, j, div(a.get(k, j), complex(factor)));
    }
  }
  return scales;
}

/** Mixes `count` pairs `(x, y)` of complex elements into `(cos x + sin y, cos y - conj(sin) x)`. */
function rotate(
  data: Float64Array,
  x: number,
  y: number,
  step: number,
  count: number,
  cos: number,
  sin: Complex,
): void {
  const { real, imag } = sin;
  for (let i = 2 * x, k = 2 * y; count-- > 0; i += 2 * step, k += 2 * step) {
    const xReal = data[i];
    const xImag = data[i + 1];
    data[i] = cos * xReal + real * data[k] - imag * data[k + 1];
    data[i + 1] = cos * xImag + real * data[k + 1] + imag * data[k];
    data[k] = cos * data[k] - real * xReal - imag * xImag;
    data[k + 1] = cos * data[k + 1] - real * xImag + imag * xReal;
  }
}

/** The eigenvalue of the 2 by 2 block ending at `k` that is nearer to its last element. */
function shiftAt(h: Matrix, k: number): Complex {
  const last = h.get(k, k);
  const product = mul(h.get(k - 1, k), h.get(k, k - 1));
  const half = div(sub(h.get(k - 1, k - 1), last), complex(2));
  const root = sqrt(add(mul(half, half), product));
  const divisor = mul(half, conj(root)).real < 0 ? sub(half, root) : add(half, root);
  return abs1(divisor) === 0 ? last : sub(last, div(product, divisor));
}

/** Makes a Hessenberg matrix triangular and multiplies the rotations into `q`. Returns LAPACK's `info`. */
function schur(h: Matrix, q: Matrix): number {
  const n = h.rows;
  const isNegligible = (k: number): boolean =>
    abs1(h.get(k, k - 1)) <= Number.EPSILON * (abs1(h.get(k, k)) + abs1(h.get(k - 1, k - 1)) + Number.EPSILON);
  for (let high = n - 1, steps = 0; high > 0; ) {
    let low = high;
    while (low > 0 && !isNegligible(low)) low--;
    if (low > 0) h.set(low, low - 1, ZERO);
    if (low === high) {
      [high, steps] = [high - 1, 0];
      continue;
    }
    if (++steps > 300 + 30 * n) return high;
    // An odd shift now and then breaks the cycles that permutation matrices fall into.
    const shift = steps % 10 ? shiftAt(h, high) : add(h.get(high, high), complex(0.75 * abs1(h.get(high, high - 1))));
    for (let k = low; k < high; k++) {
      const from = Math.max(low, k - 1);
      const x = k > low ? h.get(k, from) : sub(h.get(k, k), shift);
      const y = h.get(k + 1, from);
      const length = Math.hypot(abs(x), abs(y));
      if (length === 0) continue;
      const cos = abs(x) / length;
      const sin = mul(cos === 0 ? ONE : div(x, complex(abs(x))), div(conj(y), complex(length)));
      rotate(h.data, from * n + k, from * n + k + 1, n, n - from, cos, sin);
      if (k > low) h.set(k + 1, from, ZERO);
      rotate(h.data, k * n, (k + 1) * n, 1, Math.min(k + 2, high) + 1, cos, conj(sin));
      rotate(q.data, k * n, (k + 1) * n, 1, q.rows, cos, conj(sin));
    }
  }
  return 0;
}

/** Turns the Schur vectors `q` of the triangular `t` into eigenvectors. */
function backSubstitute(t: Matrix, q: Matrix): void {
  for (let k = q.rows - 1; k > 0; k--) {
    const x = new Matrix(k + 1, 1, 2);
    const value = t.get(k, k);
    const smallest = Number.EPSILON * (abs1(value) + Number.EPSILON);
    x.set(k, 0, ONE);
    for (let i = k; i >= 0; i--) {
      const gap = sub(t.get(i, i), value);
      if (i < k) x.set(i, 0, div(x.get(i), abs1(gap) < smallest ? complex(smallest) : gap));
      if (abs1(x.get(i)) > 1e100) x.divideColumn(0, x.get(i));
      x.addColumn(0, neg(x.get(i)), t, i, 0, i);
    }
    const vector = new Matrix(q.rows, 1, 2);
    for (let i = 0; i <= k; i++) vector.addColumn(0, x.get(i), q, i);
    q.data.set(vector.data, k * vector.data.length);
  }
}

/** Gives a column length one and makes its largest element real and positive. */
function standardize(vectors: Matrix, k: number, isReal: boolean): void {
  if (vectors.rows === 0) return;
  const row = vectors.largestRow(k, 0, abs);
  vectors.divideColumn(k, vectors.get(row, k));
  for (let i = 0; i < vectors.rows; i++) if (isReal || i === row) vectors.set(i, k, complex(vectors.get(i, k).real));
  vectors.divideColumn(k, complex(vectors.norm(k)));
}

/** For a real matrix: the position of each eigenvalue's conjugate, which is its own if only rounding made it complex. */
function findConjugates(values: readonly Complex[]): number[] {
  const partners = range(values.length);
  values.forEach((value, k) => {
    if (value.imag <= 8 * values.length * Number.EPSILON) return;
    const distance = (j: number): number => abs(sub(values[j], conj(value)));
    let best = k;
    for (const j of partners.keys())
      if (partners[j] === j && values[j].imag < 0 && distance(j) < distance(best)) best = j;
    [partners[k], partners[best]] = [best, k];
  });
  return partners;
}

export function eig(a: Matrix, values: Matrix, vectors: Matrix, info: Matrix, isReal: boolean): void {
  const scales = balance(a);
  const scale = complex(a.normalize());
  hessenberg(a, vectors, false);
  info.data[0] = schur(a, vectors);
  backSubstitute(a, vectors);
  for (let j = 0; j < a.rows; j++) {
    for (let i = 0; i < vectors.rows; i++) vectors.set(i, j, mul(vectors.get(i, j), complex(scales[i])));
  }
  const found = range(a.rows).map((k) => a.get(k, k));
  const partners = isReal ? findConjugates(found) : range(a.rows);
  // A pair is listed as its upper member twice, and the second copy is then conjugated.
  const order = partners.flatMap((partner, k) => (partner === k ? [k] : found[k].imag > 0 ? [k, k] : []));
  vectors.reorderColumns(order);
  order.forEach((k, j) => {
    const isRealValue = isReal && partners[k] === k;
    const isSecond = order[j - 1] === k;
    values.set(j, 0, mul(scale, isRealValue ? complex(found[k].real) : isSecond ? conj(found[k]) : found[k]));
    standardize(vectors, j, isRealValue);
    if (isSecond) for (let i = 0; i < vectors.rows; i++) vectors.set(i, j, conj(vectors.get(i, j)));
  });
}

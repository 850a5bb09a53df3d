// Householder reflectors, and the reductions made of them.
import type { Complex } from '../../../core/index.js';
import { Matrix, ONE, ZERO, add, complex, conj, div, mul, neg, sub } from './matrix.js';

/** `I - tau v vᴴ`, where `v` is zero above row `head`, one there, and a column of `store` below. */
export class Reflector {
  readonly tau: Complex = ZERO;

  /** Finds the reflector whose adjoint turns a column into one real number at `head`, and stores both in its place. */
  constructor(
    private readonly store: Matrix,
    private readonly column: number,
    private readonly head: number,
  ) {
    const first = store.get(head, column);
    const rest = store.norm(column, head + 1);
    if (rest === 0 && first.imag === 0) return;
    const length = Math.hypot(first.real, first.imag, rest);
    const image = complex(first.real < 0 || Object.is(first.real, -0) ? length : -length);
    this.tau = div(sub(image, first), image);
    store.divideColumn(column, sub(first, image), head + 1);
    store.set(head, column, image);
  }

  /** Multiplies the columns of `target` from `from` on by the reflector or its adjoint, from the left. */
  applyLeft(target: Matrix, from: number, adjoint: boolean): void {
    const { store, column, head, tau } = this;
    if (tau === ZERO) return;
    const factor = neg(adjoint ? conj(tau) : tau);
    const changes = target.spare();
    store.dots(changes, column, target, from, head + 1);
    for (let j = from; j < target.columns; j++) {
      const change = mul(factor, add(target.get(head, j), changes.get(j)));
      target.set(head, j, add(target.get(head, j), change));
      changes.set(j, 0, change);
    }
    target.addOuter(from, changes, store, column, head + 1);
  }

  /** Multiplies the rows of `target` from `from` on by the reflector, from the right. */
  applyRight(target: Matrix, from: number): void {
    const { store, column, head, tau } = this;
    if (tau === ZERO) return;
    const [factors, image] = [target.spare(0), target.spare(1)];
    for (let j = head; j < target.columns; j++) factors.set(j, 0, j === head ? ONE : store.get(j, column));
    image.data.fill(0);
    image.addCombination(0, factors, target, head, target.columns, from);
    for (let j = head; j < target.columns; j++) factors.set(j, 0, neg(mul(tau, conj(factors.get(j)))));
    target.addOuter(head, factors, image, 0, from);
  }

  /** Writes the first columns of the product of reflectors, whose heads ascend, into zeros. */
  static multiplyInto(product: Matrix, reflectors: readonly Reflector[]): void {
    if (product.rows === 0) return;
    product.setDiagonal(ONE);
    for (const reflector of [...reflectors].reverse()) reflector.applyLeft(product, reflector.head, false);
  }
}

export function qr(a: Matrix, tau: Matrix): void {
  for (let k = 0; k < tau.rows; k++) {
    const reflector = new Reflector(a, k, k);
    reflector.applyLeft(a, k + 1, true);
    tau.set(k, 0, reflector.tau);
  }
}

/** Reduces `a` to `qᴴ a q` with one real subdiagonal. Of a Hermitian matrix, only the diagonal and below are kept. */
export function hessenberg(a: Matrix, q: Matrix, isHermitian: boolean): void {
  const reflectors: Reflector[] = [];
  for (let k = 0; k + 1 < a.rows; k++) {
    const reflector = new Reflector(a, k, k + 1);
    reflector.applyLeft(a, k + 1, true);
    reflector.applyRight(a, isHermitian ? k + 1 : 0);
    reflectors.push(reflector);
  }
  Reflector.multiplyInto(q, reflectors);
  for (let j = 0; j < a.rows; j++) for (let i = j + 2; i < a.rows; i++) a.set(i, j, ZERO);
}

/** Reduces `a` to the real `uᴴ a v` with a diagonal and a superdiagonal, which is returned. */
export function bidiagonalize(a: Matrix, u: Matrix, diagonal: Float64Array, v: Matrix): Float64Array {
  const n = a.columns;
  const above = new Float64Array(n);
  const rows = new Matrix(n, n, a.width);
  const left: Reflector[] = [];
  const right: Reflector[] = [];
  for (let k = 0; k < n; k++) {
    left.push(new Reflector(a, k, k));
    left[k].applyLeft(a, k + 1, true);
    diagonal[k] = a.get(k, k).real;
    if (k + 1 === n) break;
    for (let j = k + 1; j < n; j++) rows.set(j, k, conj(a.get(k, j)));
    right.push(new Reflector(rows, k, k + 1));
    right[k].applyRight(a, k + 1);
    above[k] = rows.get(k + 1, k).real;
  }
  Reflector.multiplyInto(u, left);
  Reflector.multiplyInto(v, right);
  return above;
}

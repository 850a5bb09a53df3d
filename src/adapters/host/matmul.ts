// Products are taken in the accumulator type, between rows of `a` and rows of the transposed `b`.
import { complex128, int64 } from '../../at/core/dtype.js';
import type { Epilogue } from '../../at/core/primitives/network.js';
import type { Geometry } from '../../at/core/strides.js';
import { type Tensor, newTensor, viewOf } from '../../at/core/tensor.js';
import { binary, fused, scalarOf } from './elementwise.js';
import { copy, packedAs } from './movement.js';
import { accumulatorType } from './reduction.js';
import { type Loop, reading, sweep, writing } from './sweep.js';
import { transposed } from './views.js';

/** Sets the [n, m] matrix at `o` to the dot products of the n rows at `i` with the m rows at `j`, all k long. */
type Product<Elements = never> = (
  out: Elements,
  o: number,
  a: Elements,
  i: number,
  b: Elements,
  j: number,
  n: number,
  m: number,
  k: number,
) => void;

/** How many elements of `b` are worked on at a time, so that they stay in the cache. */
const PANEL = 2 ** 15;

function dot(a: Float64Array, i: number, b: Float64Array, j: number, k: number): number {
  let sum = 0;
  for (let p = 0; p < k; p++) sum += a[i + p] * b[j + p];
  return sum;
}

/** Three rows by three columns, which reuses each load and still fits the registers. */
function tile(
  out: Float64Array,
  o: number,
  a: Float64Array,
  i: number,
  b: Float64Array,
  j: number,
  m: number,
  k: number,
): void {
  let [s00, s01, s02, s10, s11, s12, s20, s21, s22] = [0, 0, 0, 0, 0, 0, 0, 0, 0];
  for (const end = i + k; i < end; i++, j++) {
    const b0 = b[j];
    const b1 = b[j + k];
    const b2 = b[j + 2 * k];
    let x = a[i];
    s00 += x * b0;
    s01 += x * b1;
    s02 += x * b2;
    x = a[i + k];
    s10 += x * b0;
    s11 += x * b1;
    s12 += x * b2;
    x = a[i + 2 * k];
    s20 += x * b0;
    s21 += x * b1;
    s22 += x * b2;
  }
  out[o] = s00;
  out[o + 1] = s01;
  out[o + 2] = s02;
  out[o + m] = s10;
  out[o + m + 1] = s11;
  out[o + m + 2] = s12;
  out[o + 2 * m] = s20;
  out[o + 2 * m + 1] = s21;
  out[o + 2 * m + 2] = s22;
}

const realProduct: Product<Float64Array> = (out, o, a, i, b, j, n, m, k) => {
  const tiledRows = n - (n % 3);
  const tiledColumns = m - (m % 3);
  const width = 3 * Math.ceil(PANEL / (3 * k + 1));
  for (let first = 0; first < tiledColumns; first += width) {
    const end = Math.min(first + width, tiledColumns);
    for (let row = 0; row < tiledRows; row += 3) {
      for (let column = first; column < end; column += 3)
        tile(out, o + row * m + column, a, i + row * k, b, j + column * k, m, k);
    }
  }
  for (let row = 0; row < n; row++) {
    for (let column = row < tiledRows ? tiledColumns : 0; column < m; column++) {
      out[o + row * m + column] = dot(a, i + row * k, b, j + column * k, k);
    }
  }
};

const longProduct: Product<BigInt64Array> = (out, o, a, i, b, j, n, m, k) => {
  for (let row = 0; row < n; row++, i += k) {
    for (let column = 0; column < m; column++, o++) {
      for (let p = 0; p < k; p++)
        out[o] = BigInt.asIntN(64, out[o] + BigInt.asIntN(64, a[i + p] * b[j + column * k + p]));
    }
  }
};

const complexProduct: Product<Float64Array> = (out, o, a, i, b, j, n, m, k) => {
  for (let row = 0; row < n; row++, i += k) {
    for (let column = 0; column < m; column++, o++) {
      let real = 0;
      let imag = 0;
      for (let p = 2 * i, q = 2 * (j + column * k); p < 2 * (i + k); p += 2, q += 2) {
        real += a[p] * b[q] - a[p + 1] * b[q + 1];
        imag += a[p] * b[q + 1] + a[p + 1] * b[q];
      }
      out[2 * o] = real;
      out[2 * o + 1] = imag;
    }
  }
};

/** Contiguous matrices in the accumulator type. One that the batch repeats is converted once. */
function packMatrices(matrices: Tensor): Tensor {
  const { sizes, strides } = matrices;
  const distinct = sizes.map((size, dim) => (dim < sizes.length - 2 && strides[dim] === 0 ? 1 : size));
  return packedAs(viewOf(matrices, distinct, strides), accumulatorType(matrices.dtype));
}

/** Where each matrix of a batch starts. */
export function batchOf({ sizes, strides, offset }: Geometry): Geometry {
  return { sizes: sizes.slice(0, -2), strides: strides.slice(0, -2), offset };
}

/** The product, as a new contiguous tensor of the accumulator type. */
export function multiply(a: Tensor, b: Tensor): Tensor {
  const [n, k] = a.sizes.slice(-2);
  const m = b.sizes[b.sizes.length - 1];
  const dtype = accumulatorType(a.dtype);
  const result = newTensor(a.sizes.with(-1, m), dtype);
  if (result.numel() === 0 || k === 0) return result;
  const product: Product = dtype === int64 ? longProduct : dtype === complex128 ? complexProduct : realProduct;
  const loop: Loop = (count, out, x, y) => {
    for (let i = 0; i < count; i++) {
      product(out.array, out.at + i * out.step, x.array, x.at + i * x.step, y.array, y.at + i * y.step, n, m, k);
    }
  };
  const [rows, columns] = [a, transposed(b)].map(packMatrices).map((packed) => reading(packed, batchOf(packed)));
  sweep(loop, a.sizes.slice(0, -2), null, writing(result, batchOf(result)), rows, columns);
  return result;
}

export function matmul(out: Tensor, a: Tensor, b: Tensor, epilogue?: Epilogue): void {
  const result = multiply(a, b);
  if (epilogue) {
    const { alpha, beta, addend } = epilogue;
    if (alpha !== 1) binary(result, 'mul', result, scalarOf(alpha, result.dtype));
    if (addend && beta !== 0) fused(result, 'add_scaled', [result, addend], beta);
  }
  copy(out, result);
}

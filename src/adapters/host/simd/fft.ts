/** Fourier transforms of several lines at once, one in each lane. A point is a row of real parts and one of imaginary. */
import type { DType } from '../../../at/core/dtype.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { radicesOf, rootsOf } from '../fft/transform.js';
import { formatOf } from './convert.js';
import { BLOCK, FIRST, ROW_TABLE, THIRD, heapAs, roundUp } from './heap.js';
import { fill } from './rearrange.js';
import { load, positionOf, store } from './transfer.js';
import { CHUNK, type View, reading, restrided, writing } from './view.js';
import { loop, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { Double, Int, Pointer, type Vec, pointerTo } from './wasm/values.js';

const ROOTS = ROW_TABLE;

type Pair = Vec[];

/** The sum of complex terms times real factors. Those that are 0, 1 or -1 cost no product. */
const combined = (start: Pair, terms: Pair[], factorOf: (j: number) => number): Pair =>
  start.map((first, part) =>
    terms.reduce((sum, term, j) => {
      const [x, factor] = [term[part], factorOf(j)];
      return factor === 0 ? sum : factor === 1 ? sum.add(x) : factor === -1 ? sum.sub(x) : sum.add(x.mul(factor));
    }, first),
  );

/** The transform of a few points. Points `j` and `n - j` meet the same cosine, and opposite sines. */
function butterfly(x: Pair[]): Pair[] {
  const [n, roots] = [x.length, rootsOf(x.length)];
  const mirrored = (sign: number): Pair[] =>
    unrolled(n >> 1, (j) => combined(x[j + 1], [x[n - 1 - j]], () => (2 * j + 2 === n ? 0 : sign)));
  const [sums, gaps] = [mirrored(1), mirrored(-1)];
  const turned = gaps.map(([real, imag]) => [imag.neg(), real]);
  const results: Pair[] = [];
  for (let k = 0; 2 * k <= n; k++) {
    const root = (j: number, part: number): number => roots[2 * (((j + 1) * k) % n) + part];
    const even = combined(x[0], sums, (j) => root(j, 0));
    results[k] = combined(even, turned, (j) => root(j, 1));
    if (k > 0) results[n - k] = combined(even, turned, (j) => -root(j, 1));
  }
  return results;
}

const kernelsOf = variants((dtype: DType) => {
  const format = formatOf(dtype);
  const { count: lanes } = format.lanes;
  return {
    /** A Stockham pass, as in the plain transform. `real` is where that part lies in a point, and `imag` the other. */
    pass: variants(
      (radix: number) =>
        new Kernel([Pointer, Pointer, Int, Int, Int, Int, Int], (out, input, part, run, pitch, real, imag) => {
          const point = pitch.mul(2);
          loop(0, part, run, (start) => {
            const twiddles = unrolled(radix, (k) =>
              [0, 1].map((i) =>
                pointerTo(ROOTS, format)
                  .plus(start.mul(2 * k))
                  .loadSplat(i),
              ),
            );
            loop(0, run, 1, (q) =>
              loop(0, pitch, lanes, (lane) => {
                const parts = (base: Pointer, index: Int): Pointer[] =>
                  [real, imag].map((offset) => base.as(format).plus(index.mul(point).add(offset).add(lane)));
                const x = unrolled(radix, (j) =>
                  parts(input, start.add(q).add(part.mul(j))).map((each) => each.load()),
                );
                butterfly(x).forEach(([a, b], k) => {
                  const [cos, sin] = twiddles[k];
                  const result = k === 0 ? [a, b] : [a.mul(cos).sub(b.mul(sin)), a.mul(sin).add(b.mul(cos))];
                  parts(out, start.mul(radix).add(q).add(run.mul(k))).forEach((each, i) => each.store(result[i]));
                });
              }),
            );
          });
        }),
    ),
    /** Sets a row to a multiple of another. Adding zero turns -0 into 0, on which the sign of an angle would hang. */
    scale: new Kernel([Int, Int, Int, Double], (to, from, count, factor) => {
      const times = factor.to(format.lanes).shuffle(unrolled(lanes, () => 0));
      const heap = pointerTo(0, format);
      loop(0, count, lanes, (i) => heap.plus(to.add(i)).store(heap.plus(from.add(i)).load().mul(times).add(0)));
    }),
  };
});

/** Returns false, having written nothing, for a length that is too long or has a large prime factor. */
export function fft(out: Tensor, input: Tensor, length: number, isInverse: boolean, factor: number): boolean {
  const dtype = out.dtype.to_real();
  const [radices, lanes] = [radicesOf(length), 16 / dtype.itemsize];
  if (radices === null || 8 * length > BLOCK) return false;
  const { pass, scale } = kernelsOf(dtype);
  const rows = out.numel() / out.size(-1);
  const pitch = roundUp(Math.min(rows, 64, CHUNK / 4 / length), lanes);
  const heap = heapAs(dtype) as Float32Array;
  heap.set(rootsOf(length), positionOf(ROOTS, dtype));

  /** Moves some lines of a tensor. A complex one is taken as twice as many real numbers. */
  const move = (
    step: (at: number, lines: View, layout: number[]) => void,
    view: View,
    at: number,
    first: number,
  ): void => {
    const [width, size] = [view.dtype.is_complex ? 2 : 1, view.sizes[view.sizes.length - 1]];
    const sizes = [Math.min(pitch, rows - first), width * Math.min(size, length)];
    step(at, restrided({ ...view, dtype }, sizes, [width * size, 1], width * (view.offset + first * size)), [
      1,
      (2 * pitch) / width,
    ]);
  };
  /** Makes a spectrum exactly Hermitian, from its first half, up to `end`. */
  const mirror = (at: number, end: number): void => {
    const row = (point: number, part: number): number => positionOf(at, dtype) + (2 * point + part) * pitch;
    for (const point of length % 2 ? [0] : [0, length / 2]) heap.fill(0, row(point, 1), row(point, 2));
    for (let point = (length >> 1) + 1; point < end; point++)
      for (const part of [0, 1]) scale.run(row(point, part), row(length - point, part), pitch, 1 - 2 * part);
  };

  const [source, target] = [reading(input), writing(out)];
  for (let first = 0; first < rows; first += pitch) {
    let [from, to, run] = [FIRST, THIRD, 1];
    fill(from, 2 * length * pitch, 0, dtype);
    move(load, source, from, first);
    if (!out.dtype.is_complex) mirror(from, length);
    for (const radix of radices) {
      // With the two parts swapped, the forward transform is the inverse.
      pass(radix).run(to, from, length / radix, run, pitch, isInverse ? pitch : 0, isInverse ? 0 : pitch);
      [from, to, run] = [to, from, run * radix];
    }
    if (!input.dtype.is_complex) mirror(from, out.size(-1));
    scale.run(positionOf(from, dtype), positionOf(from, dtype), 2 * out.size(-1) * pitch, factor);
    move((at, lines, layout) => store(lines, at, layout), target, from, first);
  }
  return true;
}

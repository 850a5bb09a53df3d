// Forward transforms of any length in n log n, on interleaved complex numbers.

/** Transforms `data`, which it may overwrite, and returns the array that holds the result until the next call. */
export type Transform = (data: Float64Array) => Float64Array;

/** Writes `exp(-2πi k / n)` at a position, exactly where it lies on an axis. */
function setRoot(roots: Float64Array, position: number, k: number, n: number): void {
  const angle = (-2 * Math.PI * k) / n;
  const isOnAxis = (4 * k) % n === 0;
  roots[2 * position] = isOnAxis ? Math.round(Math.cos(angle)) : Math.cos(angle);
  roots[2 * position + 1] = isOnAxis ? Math.round(Math.sin(angle)) : Math.sin(angle);
}

/** Keeps what was made for a few short lengths, which a loop is likely to ask for again. */
export function remembering<Made>(make: (length: number) => Made): (length: number) => Made {
  const recent = new Map<number, Made>();
  return (length) => {
    const made = recent.get(length) ?? make(length);
    if (recent.size >= 8) recent.clear();
    if (length <= 2 ** 17) recent.set(length, made);
    return made;
  };
}

/** `exp(-2πi k / n)` for each `k` below `n`. */
export const rootsOf = remembering((n) => {
  const roots = new Float64Array(2 * n);
  for (let k = 0; k < n; k++) setRoot(roots, k, k, n);
  return roots;
});

/** `out[at] = (real + i imag) * factors[k]`, with positions in numbers. */
function setProduct(out: Float64Array, at: number, real: number, imag: number, factors: Float64Array, k: number): void {
  out[at] = real * factors[k] - imag * factors[k + 1];
  out[at + 1] = real * factors[k + 1] + imag * factors[k];
}

// A Stockham pass splits each of the interleaved transforms, which take `run` numbers a point, into `radix` shorter ones.

function passOfFour(out: Float64Array, x: Float64Array, roots: Float64Array, run: number): void {
  const part = x.length / 4;
  for (let start = 0; start < part; start += run) {
    for (let a = start, to = 4 * start; a < start + run; a += 2, to += 2) {
      const b = a + part;
      const c = b + part;
      const d = c + part;
      const evenReal = x[a] + x[c];
      const evenImag = x[a + 1] + x[c + 1];
      const oddReal = x[b] + x[d];
      const oddImag = x[b + 1] + x[d + 1];
      const gapReal = x[a] - x[c];
      const gapImag = x[a + 1] - x[c + 1];
      const turnedReal = x[b + 1] - x[d + 1];
      const turnedImag = x[d] - x[b];
      out[to] = evenReal + oddReal;
      out[to + 1] = evenImag + oddImag;
      setProduct(out, to + run, gapReal + turnedReal, gapImag + turnedImag, roots, start);
      setProduct(out, to + 2 * run, evenReal - oddReal, evenImag - oddImag, roots, 2 * start);
      setProduct(out, to + 3 * run, gapReal - turnedReal, gapImag - turnedImag, roots, 3 * start);
    }
  }
}

function pass(out: Float64Array, x: Float64Array, roots: Float64Array, run: number, radix: number): void {
  const { length } = x;
  const part = (length / radix) | 0;
  for (let start = 0; start < part; start += run) {
    for (let k = 0; k < radix; k++) {
      for (let a = start, to = radix * start + k * run; a < start + run; a += 2, to += 2) {
        let real = x[a];
        let imag = x[a + 1];
        for (let i = a + part, root = 0; i < length; i += part) {
          root += k * part;
          if (root >= length) root -= length;
          real += x[i] * roots[root] - x[i + 1] * roots[root + 1];
          imag += x[i] * roots[root + 1] + x[i + 1] * roots[root];
        }
        setProduct(out, to, real, imag, roots, k * start);
      }
    }
  }
}

function mixedRadix(n: number, radices: readonly number[]): Transform {
  const roots = rootsOf(n);
  const scratch = new Float64Array(2 * n);
  return (data) => {
    let [from, to, run]: [Float64Array, Float64Array, number] = [data, scratch, 2];
    for (const radix of radices) {
      if (radix === 4) passOfFour(to, from, roots, run);
      else pass(to, from, roots, run, radix);
      [from, to, run] = [to, from, run * radix];
    }
    return from;
  };
}

/** Bluestein's method: a convolution with a chirp, done at a power of two. */
function bluestein(n: number): Transform {
  const size = 2 ** Math.ceil(Math.log2(2 * n - 1));
  const transform = transformOf(size);
  const chirp = new Float64Array(2 * n);
  const padded = new Float64Array(2 * size);
  for (let k = 0, square = 0; k < n; square = (square + 2 * k++ + 1) % (2 * n)) {
    setRoot(chirp, k, square, 2 * n);
    for (const at of [2 * k, 2 * ((size - k) % size)]) {
      padded[at] = chirp[2 * k] / size;
      padded[at + 1] = -chirp[2 * k + 1] / size;
    }
  }
  const filter = transform(padded).slice();
  return (data) => {
    for (let i = 0; i < 2 * n; i += 2) setProduct(padded, i, data[i], data[i + 1], chirp, i);
    const spectrum = transform(padded.fill(0, 2 * n));
    for (let i = 0; i < 2 * size; i += 2) setProduct(padded, i, spectrum[i], spectrum[i + 1], filter, i);
    // A second forward transform is the inverse one, read backwards.
    const reversed = transform(padded);
    for (let i = 0; i < 2 * n; i += 2) {
      const at = i && 2 * size - i;
      setProduct(data, i, reversed[at], reversed[at + 1], chirp, i);
    }
    return data;
  };
}

/** Beyond this, a pass for one prime factor costs more than Bluestein's method. */
const LARGEST_RADIX = 23;

/** The passes that a length takes, or null where it has too large a prime factor. */
export function radicesOf(n: number): number[] | null {
  const radices: number[] = [];
  let rest = n;
  for (; rest % 4 === 0; rest /= 4) radices.push(4);
  for (let radix = 2; radix <= LARGEST_RADIX; radix++) for (; rest % radix === 0; rest /= radix) radices.push(radix);
  return rest === 1 ? radices : null;
}

export function transformOf(n: number): Transform {
  const radices = radicesOf(n);
  return radices ? mixedRadix(n, radices) : bluestein(n);
}

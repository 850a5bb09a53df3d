import { getFloat16, hfround } from '@petamoriken/float16';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { erf, erfc } from '../src/at/core/erf.js';
import { host } from '../src/adapters/host/index.js';
import { DTYPES, bool, complex128, float32, float64, int64, isIntegral } from '../src/at/core/dtype.js';
import { readElement, writeElement } from '../src/at/core/elements.js';
import { float16ToNumber, numberToFloat16 } from '../src/at/core/half.js';
import { numelOf, range } from '../src/at/core/shape.js';
import { newTensor, viewOf } from '../src/at/core/tensor.js';

const REAL = DTYPES.filter((dtype) => !dtype.is_complex && dtype !== bool);

/** Runs a check many times, each with its own seeded source of choices. */
function property(name, check, numRuns = 150) {
  test(name, () => {
    const run = (seed) => {
      const int = (low, high) => {
        seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
        return low + Math.floor((seed / 2 ** 32) * (high - low + 1));
      };
      const pick = (options) => options[int(0, options.length - 1)];
      const shape = (rank, low = 0) => range(rank).map(() => (int(0, 15) ? int(1, 4) : low));
      // Any order of dimensions, with gaps and an offset.
      const tensor = (sizes, dtype, value = () => int(dtype.is_signed ? -3 : 0, 3)) => {
        const strides = [];
        let span = int(1, 2);
        for (const dim of range(sizes.length).sort(() => int(-3, 1))) {
          strides[dim] = span;
          span *= sizes[dim] + int(0, 1) || 1;
        }
        const result = viewOf(newTensor([span + 2], dtype), sizes, strides, int(0, 2));
        for (const index of indicesOf(sizes))
          set(result, index, dtype.is_complex ? { real: value(), imag: value() } : value());
        return result;
      };
      check({ int, pick, shape, tensor });
    };
    fc.assert(fc.property(fc.noShrink(fc.noBias(fc.integer())), run), { seed: 1, numRuns });
  });
}

const indicesOf = (sizes) =>
  sizes.reduce((all, size) => all.flatMap((index) => range(size).map((i) => [...index, i])), [[]]);
const positionOf = (t, index) =>
  t.sizes.reduce((sum, size, d) => sum + (size > 1 ? index.at(d - t.sizes.length) * t.strides[d] : 0), t.offset);
const get = (t, index) => readElement(t.storage.read(t.dtype), t.dtype, positionOf(t, index));
const set = (t, index, value) => writeElement(t.storage.write(t.dtype), t.dtype, positionOf(t, index), value);
const list = (t) => indicesOf(t.sizes).map((index) => get(t, index));
const lineOf = (t, index, dim) => range(t.sizes[dim]).map((i) => get(t, index.with(dim, i)));
const sum = (values) => values.reduce((a, b) => a + b, 0);
const dot = (a, b) => sum(list(b).map((x, i) => x * a[i]));

function expectElements(out, formula) {
  const want = newTensor(out.sizes, out.dtype);
  for (const index of indicesOf(out.sizes)) set(want, index, formula(index));
  expect(JSON.stringify(list(out), (_, v) => (typeof v === 'object' ? v : String(v)))).toBe(
    JSON.stringify(list(want), (_, v) => (typeof v === 'object' ? v : String(v))),
  );
}

function expectClose(out, formula) {
  for (const index of indicesOf(out.sizes)) expect(get(out, index)).toBeCloseTo(formula(index), 10);
}

describe('movement', () => {
  test('every float16, and every point between two, converts as an independent library has it', () => {
    const view = new DataView(Uint16Array.from(range(2 ** 16)).buffer);
    const wrong = range(2 ** 16).filter((bits) => {
      const [value, next] = [float16ToNumber(bits), float16ToNumber(bits + 1)];
      const between = [0, 0.49, 0.5, 0.51].map((part) => Math.fround(value + part * (next - value)));
      const rounds = [value, 2 * value, ...between].every((x) =>
        Object.is(float16ToNumber(numberToFloat16(x)), hfround(x)),
      );
      return !rounds || !Object.is(value, getFloat16(view, 2 * bits, true));
    });
    expect(wrong).toEqual([]);
  });

  property(
    'copy broadcasts and casts between any two dtypes',
    ({ int, pick, shape, tensor }) => {
      const out = tensor(shape(int(0, 4)), pick(DTYPES));
      const sizes = out.sizes.slice(int(0, 2)).map((size) => pick([size, size, 1]));
      const source = tensor(sizes, pick(DTYPES), () => pick([0, 1, -2.5, 300.75, -70000]));
      host.copy(out, source);
      expectElements(out, (index) => get(source, index));
    },
    1000,
  );

  property(
    'copies longer than a chunk',
    ({ int, pick, tensor }) => {
      const [out, source] = [tensor([2100], pick(DTYPES)), tensor([pick([1, 2100])], pick(DTYPES), () => int(0, 100))];
      host.copy(out, source);
      expectElements(out, (index) => get(source, index));
    },
    30,
  );

  property('flip, pad and concat', ({ int, pick, shape, tensor }) => {
    const input = tensor(shape(int(1, 3)), pick(DTYPES));
    const { sizes, dtype } = input;
    const dim = int(0, sizes.length - 1);
    const [flipped, padded] = [
      tensor(sizes, dtype),
      tensor(
        sizes.map((size) => size + 2),
        dtype,
      ),
    ];
    const joined = tensor(sizes.with(dim, 2 * sizes[dim]), dtype);
    const value = int(0, 1);
    host.flip(flipped, input, [dim]);
    host.pad(
      padded,
      input,
      sizes.map(() => 2),
      value,
    );
    host.concat(joined, [input, flipped], dim);
    expectElements(flipped, (index) => get(input, index.with(dim, sizes[dim] - 1 - index[dim])));
    expectElements(padded, (index) =>
      index.every((i) => i >= 2)
        ? get(
            input,
            index.map((i) => i - 2),
          )
        : value,
    );
    expectElements(joined, (index) =>
      get(index[dim] < sizes[dim] ? input : flipped, index.with(dim, index[dim] % sizes[dim])),
    );
  });
});

describe('elementwise', () => {
  const floorDivide = (a, b) => a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
  const EXACT = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    div_trunc: (a, b) => a / b,
    div_floor: floorDivide,
    fmod: (a, b) => a % b,
    remainder: (a, b) => a - b * floorDivide(a, b),
    maximum: (a, b) => (a > b ? a : b),
    bitwise_xor: (a, b) => a ^ b,
    bitwise_left_shift: (a, b) => (b < 0n ? 0n : a << b),
    bitwise_right_shift: (a, b) => a >> (b < 0n ? 64n : b),
    pow: (a, b) => (b < 0n ? 1n / a ** -b : a ** b),
  };

  property(
    'integer arithmetic is exact and wraps around',
    ({ int, pick, shape, tensor }) => {
      const [op, dtype, sizes] = [pick(Object.keys(EXACT)), pick(DTYPES.filter(isIntegral)), shape(int(0, 3))];
      const large = () => pick([1n, -1n, 5n, -77n, 2n ** 31n - 1n, 2n ** 62n + 12345n, -(2n ** 60n) - 1n]);
      const b = tensor(sizes.slice(int(0, 1)), dtype, /shift|pow/.test(op) ? () => int(-2, 70) : large);
      const [out, a] = [tensor(sizes, dtype), tensor(sizes, dtype, large)];
      host.binary(out, op, a, b);
      expectElements(out, (index) => EXACT[op](BigInt(get(a, index)), BigInt(get(b, index))));
    },
    800,
  );

  property('comparisons feed where', ({ int, pick, shape, tensor }) => {
    const [dtype, sizes] = [pick(REAL), shape(int(0, 4))];
    const [a, b, mask] = [tensor(sizes, dtype), tensor(sizes.slice(1), dtype), tensor(sizes, bool)];
    const before = list(a);
    host.binary(mask, 'lt', a, b);
    host.where(a, mask, a, b);
    expectElements(a, (index) => Math.min(before.shift(), get(b, index)));
  });

  test('erf is the integral of the bell curve, and erfc keeps its precision in the tail', () => {
    const bell = (x) => (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x);
    const simpson = (from, to, n = 20000, h = (to - from) / n) =>
      (sum(range(n + 1).map((i) => bell(from + i * h) * (i % n === 0 ? 1 : 2 + 2 * (i % 2)))) * h) / 3;
    for (const x of [1e-20, 0.007, 0.3, 0.999, 1.01, 2.77, 5.99, 6.01, 9]) {
      expect(erf(-x) / simpson(0, x)).toBeCloseTo(-1, 12);
      expect(erfc(x) / simpson(x, x + Math.min(7, 20 / x))).toBeCloseTo(1, 11);
    }
  });
});

describe('along a dimension', () => {
  property('reduce and scan', ({ int, pick, shape, tensor }) => {
    const input = tensor(shape(int(1, 4), 1), pick(REAL), () => int(0, 2));
    const { sizes, dtype } = input;
    const dim = int(0, sizes.length - 1);
    const FOLDS = {
      sum,
      prod: (line) => line.reduce((a, b) => a * b),
      max: (line) => Math.max(...line),
      min: (line) => Math.min(...line),
    };
    const [op, running] = [pick(Object.keys(FOLDS)), pick(['sum', 'prod'])];
    const [reduced, total, scanned] = [
      tensor(sizes.with(dim, 1), dtype),
      tensor(
        sizes.map(() => 1),
        dtype,
      ),
      tensor(sizes, dtype),
    ];
    host.reduce(reduced, op, input, [dim]);
    host.reduce(total, 'sum', input, range(sizes.length));
    host.scan(scanned, running, input, dim);
    expectElements(reduced, (index) => FOLDS[op](lineOf(input, index, dim)));
    expectElements(total, () => sum(list(input)));
    expectElements(scanned, (index) => FOLDS[running](lineOf(input, index, dim).slice(0, index[dim] + 1)));
  });

  property(
    'sorting is stable, puts NaN on top and tells large int64 apart',
    ({ int, pick, tensor }) => {
      const [dtype, length, descending] = [pick([float32, int64]), int(1, 80), pick([true, false])];
      const value = () =>
        dtype === int64 ? 2n ** 62n + BigInt(int(0, 20)) : int(0, 12) ? int(-9, 9) : pick([NaN, Infinity, -Infinity]);
      const input = tensor([length, 2], dtype, value);
      const [order, largest] = [tensor([pick([length, int(1, length), 1]), 2], int64), tensor([1, 2], int64)];
      const rank = (x) => (Number.isNaN(x) ? 1000 : x === Infinity ? 999 : x);
      const sorted = (index, sign) => {
        const keys = lineOf(input, index, 0).map(rank);
        return range(length).sort((i, j) => sign * (keys[i] > keys[j] ? 1 : keys[i] < keys[j] ? -1 : 0));
      };
      host.argSort(order, input, 0, descending);
      host.argReduce(largest, 'max', input, 0);
      expectElements(order, (index) => sorted(index, descending ? -1 : 1)[index[0]]);
      expectElements(largest, (index) => sorted(index, -1)[0]);
    },
    80,
  );

  property('softmax', ({ int, shape, tensor }) => {
    const sizes = shape(3);
    const [out, input, dim] = [tensor(sizes, float64), tensor(sizes, float64), int(0, 2)];
    host.softmax(out, input, dim, false);
    expectClose(out, (index) => Math.exp(get(input, index)) / sum(lineOf(input, index, dim).map(Math.exp)));
  });
});

describe('indexing', () => {
  property('take and put, where the last write wins', ({ int, pick, shape, tensor }) => {
    const input = tensor(shape(int(2, 4), 1), pick(DTYPES));
    const outer = shape(int(0, 2));
    const indices = input.sizes.slice(0, int(1, 2)).map((size) => tensor(outer, int64, () => int(-size, size - 1)));
    const source = (index) => [
      ...indices.map((each, d) => (get(each, index.slice(0, outer.length)) + input.sizes[d]) % input.sizes[d]),
      ...index.slice(outer.length),
    ];
    const sizes = [...outer, ...input.sizes.slice(indices.length)];
    const [out, values] = [tensor(sizes, input.dtype), tensor(sizes, input.dtype)];
    host.take(out, input, indices);
    expectElements(out, (index) => get(input, source(index)));
    const want = new Map(indicesOf(input.sizes).map((index) => [String(index), get(input, index)]));
    for (const index of indicesOf(sizes)) want.set(String(source(index)), get(values, index));
    host.put(input, indices, values, 'replace');
    expectElements(input, (index) => want.get(String(index)));
  });

  property('gather and scatter', ({ int, pick, shape, tensor }) => {
    const input = tensor(shape(int(1, 3), 1), pick(REAL));
    const dim = int(0, input.sizes.length - 1);
    const index = tensor(input.sizes.with(dim, int(0, 9)), int64, () => int(0, input.sizes[dim] - 1));
    const out = tensor(index.sizes, input.dtype);
    host.gather(out, input, dim, index);
    expectElements(out, (at) => get(input, at.with(dim, get(index, at))));
    const before = list(input);
    host.scatter(input, dim, index, out, 'sum');
    expectElements(input, (at) => before.shift() * (1 + lineOf(index, at, dim).filter((i) => i === at[dim]).length));
  });
});

describe('network', () => {
  property(
    'a convolution too large for one tile agrees with pooling',
    ({ int, pick }) => {
      const sizes = pick([
        [2, 1, 190, 170],
        [37, 1, 31, 33],
      ]);
      const [input, convolved, pooled] = [0, 1, 2].map(() => newTensor(sizes, float64));
      const [weight, weightGrad] = [0, 1].map(() => newTensor([1, 1, 3, 3], float64));
      const how = { kernel: [3, 3], stride: [1, 1], padding: [1, 1], dilation: [1, 1], groups: 1 };
      const numbers = (t) => t.storage.write(float64);
      numbers(input).set(numbers(input).map(() => int(-3, 3)));
      host.fill(weight, 1);
      host.sumPool(pooled, input, how);
      for (const args of [
        ['conv', convolved, input, weight, null],
        ['convInputGrad', convolved, input, weight],
      ]) {
        host[args[0]](...args.slice(1), how);
        expect(String(numbers(convolved)) === String(numbers(pooled))).toBe(true);
      }
      host.convWeightGrad(weightGrad, input, input, how);
      expect(sum(numbers(weightGrad))).toBe(sum(numbers(input).map((x, i) => x * numbers(pooled)[i])));
    },
    5,
  );

  property('matmul', ({ int, pick, shape, tensor }) => {
    const [batch, dtype, n, k, m] = [shape(int(0, 2)), pick([...REAL, complex128]), int(0, 7), int(0, 5), int(1, 7)];
    const [out, a, b] = [
      tensor([...batch, n, m], dtype),
      tensor([...batch, n, k], dtype),
      tensor([...batch, k, m], dtype),
    ];
    host.matmul(out, a, b);
    expectElements(out, (index) => {
      const [row, column] = [lineOf(a, index, batch.length + 1), lineOf(b, index, batch.length)];
      const parts = (p, q) => sum(row.map((x, i) => x[p] * column[i][q]));
      if (!dtype.is_complex) return sum(row.map((x, i) => x * column[i]));
      return {
        real: parts('real', 'real') - parts('imag', 'imag'),
        imag: parts('real', 'imag') + parts('imag', 'real'),
      };
    });
  });

  /** A sliding window over an image, and for each place the pairs of a kernel position and a pixel inside the image. */
  function sliding({ int, shape }) {
    const kernel = shape(int(1, 3), 1).map((size) => Math.min(size, 2));
    const [stride, dilation, padding] = [
      [1, 2],
      [1, 2],
      [0, 1],
    ].map(([low, high]) => kernel.map(() => int(low, high)));
    const image = kernel.map(() => int(3, 4));
    const places = image.map(
      (size, d) => Math.floor((size + 2 * padding[d] - dilation[d] * (kernel[d] - 1) - 1) / stride[d]) + 1,
    );
    const taps = (place) =>
      indicesOf(kernel)
        .map((tap) => [tap, tap.map((t, d) => place[d] * stride[d] - padding[d] + t * dilation[d])])
        .filter(([, pixel]) => pixel.every((x, d) => x >= 0 && x < image[d]));
    return { how: { kernel, stride, dilation, padding }, image, places, taps };
  }

  property(
    'conv, and its gradients as its adjoints',
    (choices) => {
      const { int, pick, tensor } = choices;
      const { how, image, places, taps } = sliding(choices);
      const [dtype, batch, groups, ins, outs] = [pick([float32, int64]), int(0, 2), int(1, 2), int(1, 2), int(1, 2)];
      const [input, inputGrad] = [0, 1].map(() => tensor([batch, groups * ins, ...image], dtype));
      const [weight, weightGrad] = [0, 1].map(() => tensor([groups * outs, ins, ...how.kernel], dtype));
      const [out, grad] = [0, 1].map(() => tensor([batch, groups * outs, ...places], dtype));
      const bias = tensor([groups * outs], dtype);
      const plain = ([n, o, ...place]) =>
        sum(
          range(ins).flatMap((c) =>
            taps(place).map(
              ([tap, pixel]) => get(weight, [o, c, ...tap]) * get(input, [n, Math.floor(o / outs) * ins + c, ...pixel]),
            ),
          ),
        );
      host.conv(out, input, weight, bias, { ...how, groups });
      host.convInputGrad(inputGrad, grad, weight, { ...how, groups });
      host.convWeightGrad(weightGrad, grad, input, { ...how, groups });
      expectElements(out, (index) => plain(index) + get(bias, [index[1]]));
      const pairing = dot(indicesOf(out.sizes).map(plain), grad);
      expect([dot(list(inputGrad), input), dot(list(weightGrad), weight)]).toEqual([pairing, pairing]);
    },
    60,
  );

  property(
    'pooling',
    (choices) => {
      const { pick, tensor } = choices;
      const { how, image, places, taps } = sliding(choices);
      const dtype = pick([float32, int64]);
      const [input, spread] = [0, 1].map(() => tensor([1, 2, ...image], dtype));
      const [sums, maxima, positions] = [dtype, dtype, int64].map((each) => tensor([1, 2, ...places], each));
      const valuesAt = ([n, c, ...place]) => taps(place).map(([, pixel]) => get(input, [n, c, ...pixel]));
      host.sumPool(sums, input, how);
      host.sumPoolGrad(spread, sums, how);
      expectElements(sums, (index) => sum(valuesAt(index)));
      expect(dot(list(spread), input)).toBe(dot(list(sums), sums));
      if (indicesOf(places).some((place) => taps(place).length === 0)) return;
      host.maxPool(maxima, positions, input, how);
      expectElements(maxima, (index) => Math.max(...valuesAt(index)));
      expectElements(positions, (index) => {
        const [, pixel] = taps(index.slice(2))[valuesAt(index).indexOf(get(maxima, index))];
        return sum(pixel.map((x, d) => x * numelOf(image.slice(d + 1))));
      });
    },
    60,
  );

  property(
    'attention',
    ({ int, pick, tensor }) => {
      const [queries, keys, causal] = [int(1, 4), int(1, 4), pick([true, false])];
      const [out, query, key, value] = [queries, queries, keys, keys].map((length) => tensor([2, length, 3], float64));
      const bias = tensor([keys], float64, () => pick([0, 1, -Infinity]));
      host.attention(out, query, key, value, { scale: 0.5, causal, bias });
      expectClose(out, ([n, i, f]) => {
        const score = (j) =>
          0.5 * sum(range(3).map((e) => get(query, [n, i, e]) * get(key, [n, j, e]))) + get(bias, [j]);
        const weights = range(keys).map((j) => (causal && j > i ? 0 : Math.exp(score(j))));
        return sum(weights.map((weight, j) => weight * get(value, [n, j, f]))) / (sum(weights) || 1);
      });
    },
    60,
  );
});

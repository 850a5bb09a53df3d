// The SIMD kernels that move, map and reduce arrays, against the plain loops, in every dtype and layout.
import { describe, expect, test, vi } from 'vitest';
import { host } from '../src/adapters/host/index.js';
import {
  FOR_COMPLEX128,
  FOR_COMPLEX64,
  FOR_FLOAT32,
  FOR_FLOAT64,
  FOR_INTEGERS,
  PREDICATES,
} from '../src/adapters/host/simd/formulas.js';
import { withSimd } from '../src/adapters/host/simd/index.js';
import { writing } from '../src/adapters/host/simd/view.js';
import { narrowed } from '../src/adapters/host/views.js';
import {
  DTYPES,
  bfloat16,
  bool,
  complex128,
  complex64,
  computeType,
  float16,
  float32,
  float64,
  int32,
  int64,
  isIntegral,
  isReal,
} from '../src/at/core/dtype.js';
import { readElement, writeElement } from '../src/at/core/elements.js';
import { range } from '../src/at/core/shape.js';
import { Storage } from '../src/at/core/storage.js';
import { Tensor, newTensor, viewOf } from '../src/at/core/tensor.js';
import { broadcastView } from '../src/at/core/values.js';
import { SPECIALS, chance, expectSame, property } from './random-tensors.js';

/** With no threshold and no plain loop behind it, every call has to reach a kernel. */
const simd = withSimd({}, 0);

const REAL = DTYPES.filter(isReal);
const FLOATS = [float32, float32, float64, float16, bfloat16];
const ULP = { float32: 2 ** -23, float64: 2 ** -52, float16: 2 ** -10, bfloat16: 2 ** -7 };

const contents = (tensor) => tensor.storage.read(tensor.dtype);
const twin = (t) => new Tensor(Storage.of(contents(t).slice(), t.dtype), t.dtype, t.sizes, t.strides, t.offset);
const numbers = (t) =>
  t.dtype.itemsize === 2 ? Array.from(contents(t), (_, i) => readElement(contents(t), t.dtype, i)) : contents(t);

/** Compares whole storages, so a write outside an output shows too. Without `ulps`, even a zero's sign must match. */
function expectAsPlain(outs, run, ulps = 0, absolute = 0) {
  const twins = outs.map(twin);
  run(simd, ...outs);
  run(host, ...twins);
  outs.forEach((out, i) => {
    const [got, want, ulp] = [numbers(out), numbers(twins[i]), ULP[out.dtype.to_real().name]];
    if (ulp && ulps) return expectSame(got, want, (out.dtype.itemsize === 2 ? 1 : ulps) * ulp, absolute);
    const at = want.findIndex((value, k) => !Object.is(got[k], value));
    expect(at < 0 ? null : `${out.dtype.name} element ${at} is ${got[at]}, not ${want[at]}`).toBeNull();
  });
}

const sizesOf = ({ int, pick }) =>
  pick([[int(1, 300)], [int(1, 40), int(1, 40)], [int(1, 5), int(1, 9), int(1, 7), int(1, 9)]]);
const LARGE = [[70_001], [130, 603], [3, 60, 21, 19], [256, 9], [9000, 3]];
const shapeOf = (random) => (random.int(0, 24) ? sizesOf(random) : random.pick(LARGE));

/** Small values, with some of the oddest that the dtype has. */
function valuesFor({ int, pick, real }, dtype) {
  if (dtype === bool) return () => int(0, 1);
  if (!isIntegral(dtype)) return () => (int(0, 9) ? real() : pick(SPECIALS));
  const bits = 8 * dtype.itemsize;
  const anyOf = (width) => BigInt.asIntN(width, (BigInt(int(0, 2 ** 32 - 1)) << 32n) + BigInt(int(0, 2 ** 32 - 1)));
  return pick([
    () => int(-9, 9),
    () => anyOf(Math.min(bits, 50)),
    () => pick([anyOf(bits), -1, -(2n ** BigInt(bits - 1))]),
  ]);
}

function make(random, sizes, dtype, value = valuesFor(random, dtype), layout = undefined) {
  const tensor = random.tensor(sizes, () => (dtype === int64 ? 0n : 0), dtype, layout);
  const array = contents(tensor);
  const parts = dtype.to_real();
  for (let i = 0; i < array.length; i++) writeElement(array, parts, i, value());
  return tensor;
}

describe('elementwise', () => {
  const formulasOf = (dtype) =>
    ({ float32: FOR_FLOAT32, float64: FOR_FLOAT64 })[computeType(dtype).name] ?? FOR_INTEGERS;
  const FUSED = { add_scaled: 2, addcmul: 3, addcdiv: 3, lerp: 2, clamp: 3 };
  const FOR_BOOLS = /^(add|sub|mul|m..imum|bitwise_(not|and|or|xor)|where|eq|ne|[lg][te])$/;
  const takes = (dtype, op) =>
    dtype === bool ? FOR_BOOLS.test(op) : !(dtype.is_floating_point ? /^bitwise/ : /isnan|signbit/).test(op);

  function check(random, dtype, op, sizes) {
    const { int, pick, real } = random;
    const layout = int(0, 2) === 0 ? 0 : undefined;
    const shape = () =>
      layout === 0 ? pick([sizes, sizes, []]) : sizes.slice(int(0, 1)).map((size) => (int(0, 3) ? size : 1));
    const amount = int(0, 7);
    const second = /^(div_|remainder|fmod)/.test(op)
      ? pick([() => pick([-1, 1]) * int(1, 100), () => 7])
      : op.endsWith('shift')
        ? pick([() => amount, () => int(-2, 70)])
        : undefined;
    const [a, b, c] = [undefined, second, undefined].map((value) => make(random, shape(), dtype, value, layout));
    const [condition, scale] = [make(random, shape(), bool, undefined, layout), real()];
    const run = (prims, out) => {
      if (op === 'where') prims.where(out, condition, a, b);
      else if (op in FUSED) prims.fused(out, op, [a, b, c].slice(0, FUSED[op]), scale);
      else if (formulasOf(dtype)[op].length === 2) prims.binary(out, op, a, b);
      else prims.unary(out, op, a);
    };
    const out = make(random, sizes, op in PREDICATES ? bool : dtype, () => 1, layout);
    expectAsPlain([out], run, 8, dtype === float64 ? 1e-14 : 2e-6);
  }

  test.each(REAL)('every op on $name, with broadcasting and special values', (dtype) => {
    const random = chance(1);
    for (const op of Object.keys(formulasOf(dtype)).filter((name) => takes(dtype, name))) {
      for (let run = 0; run < 3; run++) check(random, dtype, op, sizesOf(random));
    }
  });

  test.each(REAL)('operands of $name with one value for each long row', (dtype) => {
    const random = chance(5);
    const [whole, perRow] = [
      [3, 130, 99],
      [3, 130, 1],
    ];
    const [a, b, condition] = [
      make(random, whole, dtype, undefined, 0),
      make(random, perRow, dtype),
      make(random, perRow, bool),
    ];
    expectAsPlain([newTensor(whole, dtype)], (prims, out) => prims.where(out, condition, a, b));
    expectAsPlain([newTensor(whole, bool)], (prims, out) => prims.binary(out, 'lt', b, a));
  });

  property('operands of several blocks', 20, (random) => {
    const dtype = random.pick(REAL);
    const op = random.pick([
      'mul',
      'lt',
      'where',
      dtype.is_floating_point ? 'sin' : isIntegral(dtype) ? 'remainder' : 'add',
    ]);
    check(random, dtype, op, random.pick(LARGE));
  });

  test.each([float32, float64])('functions of $name are right to a few ulp on every scale', (dtype) => {
    const random = chance(2);
    const { int, pick, real } = random;
    const [lowest, highest] = dtype === float32 ? [-149, 126] : [-1074, 1022];
    const value = (top) => () => pick([real(), 8 * real(), 55 * real(), real() * 2 ** int(lowest, top)]);
    const [wide, angles] = [highest, 18].map((top) => make(random, [8000], dtype, value(top)));
    for (const [op, formula] of Object.entries(formulasOf(dtype))) {
      if (formula.length > 1 || op in PREDICATES || !takes(dtype, op)) continue;
      // In the tails PyTorch's own formulas cancel or overflow, so there only the absolute error counts.
      const absolute = op.startsWith('gelu')
        ? 2 * ULP[dtype.name]
        : /silu|sigmoid/.test(op)
          ? 2 ** (lowest + 30)
          : 2 ** lowest;
      for (const input of /^(sin|cos|tan)$/.test(op) ? [wide, angles] : [wide]) {
        const run = () =>
          expectAsPlain([newTensor([8000], dtype)], (prims, out) => prims.unary(out, op, input), 4, absolute);
        expect(run, op).not.toThrow();
      }
    }
  });

  test.each(['pow', 'atan2', 'logaddexp', 'hypot'])('%s at its corners', (op) => {
    const corners = Float32Array.of(...SPECIALS, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 10, 2 ** 24, -(2 ** 30), 1e-40);
    const along = (strides) => new Tensor(Storage.of(corners, float32), float32, [17, 17], strides, 0);
    const run = (prims, out) => prims.binary(out, op, along([1, 0]), along([0, 1]));
    expectAsPlain([newTensor([17, 17], float32)], run, op === 'pow' ? 0 : 3, 2 ** -149);
  });

  test.each([float32, float64])('exp2 of a whole $name is exact, from underflow to overflow', (dtype) => {
    let next = -1100;
    const input = make(chance(3), [2200], dtype, () => next++, 0);
    expectAsPlain([newTensor([2200], dtype)], (prims, out) => prims.unary(out, 'exp2', input));
  });

  test('float32 powers are right to the last place or next to it', () => {
    const random = chance(4);
    const { int, pick, real } = random;
    const base = make(random, [20_000], float32, () =>
      pick([1 + real() / 1000, real() * 2 ** int(-149, 126), int(-9, 9)]),
    );
    const exponent = make(random, [20_000], float32, () => pick([real(), 30 * real(), 1e4 * real(), int(-9, 9)]));
    expectAsPlain(
      [newTensor([20_000], float32)],
      (prims, out) => prims.binary(out, 'pow', base, exponent),
      1,
      2 ** -149,
    );
  });

  property('complex numbers', 60, (random) => {
    const { int, pick, real, rarelySpecial } = random;
    const [sizes, dtype] = [shapeOf(random), pick([complex64, complex128])];
    const shape = () => sizes.slice(int(0, 1)).map((size) => (int(0, 3) ? size : 1));
    const [a, b] = [0, 1].map(() => make(random, shape(), dtype, pick([real, rarelySpecial])));
    const op = pick(Object.keys(dtype === complex64 ? FOR_COMPLEX64 : FOR_COMPLEX128));
    const run = (prims, out) => (/add|sub|mul/.test(op) ? prims.binary(out, op, a, b) : prims.unary(out, op, a));
    expectAsPlain([make(random, sizes, op === 'abs' ? float32 : dtype)], run, op === 'abs' ? 1 : 0);
  });

  property('remainders and floor division of float32 are exact', 30, (random) => {
    const { int, pick, real } = random;
    const value = pick([real, () => int(-20, 20) / 4 || 0.1, () => real() * 2 ** int(-8, 8), random.rarelySpecial]);
    const [a, b] = [0, 1].map(() => make(random, [3, 701], float32, value));
    const op = pick(['fmod', 'remainder', 'div_floor']);
    expectAsPlain([make(random, a.sizes, float32)], (prims, out) => prims.binary(out, op, a, b));
  });

  property('in place', 30, (random) => {
    const target = make(random, shapeOf(random), random.pick(REAL));
    const other = make(random, target.sizes.slice(1), target.dtype);
    expectAsPlain([target], (prims, out) => prims.binary(out, 'mul', out, other));
  });

  property('a formula, and its sum', 60, (random) => {
    const [sizes, dtype] = [shapeOf(random), random.pick(FLOATS)];
    const [a, b] = [sizes, sizes.slice(random.int(0, 1))].map((each) =>
      make(random, each, dtype, random.rarelySpecial),
    );
    const dims = range(sizes.length).filter(() => random.int(0, 2) === 0);
    const out = make(
      random,
      sizes.map((size, dim) => (dims.includes(dim) ? 1 : size)),
      dtype,
    );
    const run = (prims, result) => {
      if (prims === simd) return prims.evaluate(result, squaredDistance, [a, b], sizes);
      const [terms, second] = [newTensor(sizes, computeType(dtype)), newTensor(b.sizes, computeType(dtype))];
      prims.copy(terms, a);
      prims.copy(second, b);
      prims.binary(terms, 'sub', terms, second);
      prims.binary(terms, 'mul', terms, terms);
      prims.reduce(result, 'sum', terms, dims);
    };
    expectAsPlain([out], run, 100);
  });
  const squaredDistance = (a, b) => a.sub(b).mul(a.sub(b));
});

describe('movement', () => {
  test.each(REAL)('casts from $name', (from) => {
    const random = chance(3);
    const { int, pick, real } = random;
    const anyScale = () =>
      pick([...SPECIALS, 200 * real(), real() * 2 ** int(-30, 70), (int(-4096, 4096) + 0.5) / 1024]);
    for (const to of [...REAL, ...REAL]) {
      const source = make(random, sizesOf(random), from, from.is_floating_point ? anyScale : undefined);
      expectAsPlain([make(random, source.sizes, to)], (prims, out) => prims.copy(out, source));
    }
  });

  test.each([float16, bfloat16])('every $name widens exactly, and the float32s around it round to it', (dtype) => {
    const all = new Tensor(Storage.of(Uint16Array.from(range(2 ** 16)), dtype), dtype, [2 ** 16], [1], 0);
    const wide = newTensor([2 ** 16], float32);
    expectAsPlain([wide], (prims, out) => prims.copy(out, all));
    const bits = wide.storage.write(int32);
    for (const nudge of [(dtype === float16 ? 2 ** 12 : 2 ** 15) - 1, 1, 1]) {
      for (let i = 0; i < bits.length; i++) bits[i] += nudge;
      expectAsPlain([newTensor([2 ** 16], dtype)], (prims, out) => prims.copy(out, wide));
    }
  });

  property('copies and flips between layouts', 250, (random) => {
    const [sizes, dtype] = [shapeOf(random), random.pick(DTYPES)];
    const from = dtype.is_complex || random.int(0, 3) ? dtype : random.pick(REAL);
    const source = make(
      random,
      sizes.map((size) => (random.int(0, 5) ? size : 1)),
      from,
    );
    expectAsPlain([make(random, sizes, dtype)], (prims, out) => prims.copy(out, source));
    const [input, dims] = [make(random, sizes, dtype), range(sizes.length).filter(() => random.int(0, 1))];
    expectAsPlain([make(random, sizes, dtype)], (prims, out) => prims.flip(out, input, dims));
  });

  property('copies of windows that overlap', 30, (random) => {
    const line = make(random, [9000], random.pick(REAL), undefined, 0);
    const windows = viewOf(line, [random.int(1, 200), random.int(1, 600)], [random.int(1, 30), random.int(1, 3)]);
    expectAsPlain([make(random, windows.sizes, line.dtype)], (prims, out) => prims.copy(out, windows));
  });

  test('a view that overlaps itself is not taken to cover its storage', () => {
    const out = viewOf(newTensor([2 ** 16], float32), [256, 256], [1, 1]);
    const adopt = vi.spyOn(out.storage, 'adopt');
    writing(out);
    expect(adopt).not.toHaveBeenCalled();
  });

  property('joining and padding', 120, (random) => {
    const { int, pick } = random;
    const [sizes, dtype] = [shapeOf(random), pick(DTYPES)];
    const dim = int(0, sizes.length - 1);
    const lengths = [sizes[dim], int(0, 3), 1];
    const parts = lengths.map((length) => make(random, sizes.with(dim, length), dtype));
    const joined = make(random, sizes.with(dim, sizes[dim] + lengths[1] + 1), dtype);
    expectAsPlain([joined], (prims, out) => prims.concat(out, parts, dim));
    if (dtype.is_complex) return;
    const [before, value] = [sizes.map(() => int(0, 2)), pick([0, 1, -0])];
    const padded = make(
      random,
      sizes.map((size, each) => size + before[each] + int(0, 1)),
      dtype,
    );
    expectAsPlain([padded], (prims, out) => prims.pad(out, parts[0], before, value));
  });
});

describe('along dimensions', () => {
  const kept = (sizes, dims) => sizes.map((size, dim) => (dims.includes(dim) ? 1 : size));

  /** Floats are near 1 for a product, which would otherwise soon leave their range. */
  function inputFor(random, op, dtype) {
    const nearOne = () => 1 + random.real() / 1000;
    const floats = op === 'prod' ? nearOne : random.pick([random.real, random.rarelySpecial]);
    return make(random, shapeOf(random), dtype, isIntegral(dtype) || dtype === bool ? undefined : floats);
  }

  property('reductions', 300, (random) => {
    const op = random.pick(['sum', 'sum', 'prod', 'max', 'min']);
    const input = inputFor(random, op, random.pick(op === 'sum' ? DTYPES : REAL));
    const dims = range(input.ndim).filter(() => random.int(0, 1));
    const isWidened = op === 'sum' && input.dtype.category < 2 && random.int(0, 1);
    const out = make(random, kept(input.sizes, dims), isWidened ? int64 : input.dtype);
    const absolute = (input.dtype.to_real() === float64 ? 1e-13 : 1e-6) * Math.sqrt(input.numel() / out.numel());
    expectAsPlain([out], (prims, result) => prims.reduce(result, op, input, dims), 1000, absolute);
  });

  test.each([[[2e6, 1]], [[5e5, 4]]])('a sum down %j keeps its precision', (sizes) => {
    const { tensor } = chance(3);
    const input = tensor(sizes, () => 0.1, float32, 0);
    expectAsPlain([tensor([1, sizes[1]])], (prims, out) => prims.reduce(out, 'sum', input, [0]), 8);
  });

  property('positions of extremes', 120, (random) => {
    const dtype = random.pick(REAL);
    const input = make(random, shapeOf(random), dtype, random.pick([undefined, () => random.int(0, 1)]));
    const [dim, op] = [random.int(0, input.ndim - 1), random.pick(['max', 'min'])];
    expectAsPlain([make(random, kept(input.sizes, [dim]), int64)], (prims, out) =>
      prims.argReduce(out, op, input, dim),
    );
  });

  property('running totals', 120, (random) => {
    const op = random.pick(['sum', 'prod']);
    const input = inputFor(random, op, random.pick(REAL.filter((dtype) => dtype !== bool)));
    const dim = random.int(0, input.ndim - 1);
    expectAsPlain([make(random, input.sizes, input.dtype)], (prims, out) => prims.scan(out, op, input, dim));
  });

  property('softmax', 120, (random) => {
    const [spread, dtype] = [random.pick([1, 40]), random.pick(FLOATS)];
    const input = make(
      random,
      shapeOf(random),
      dtype,
      random.pick([() => spread * random.real(), random.rarelySpecial]),
    );
    const [dim, log] = [random.int(0, input.ndim - 1), random.pick([false, true])];
    const absolute = dtype === float64 ? 1e-14 * log : log || dtype === float16 ? 1e-6 : 1e-37;
    expectAsPlain(
      [make(random, input.sizes, dtype)],
      (prims, out) => prims.softmax(out, input, dim, log),
      80,
      absolute,
    );
  });

  property('normalize', 80, (random) => {
    const { int, pick, real, rarelySpecial } = random;
    const dtype = pick(FLOATS);
    const [rows, length] = pick([
      [int(1, 9), int(1, 70)],
      [int(1, 40), int(400, 1100)],
    ]);
    const input = make(random, [rows, length], dtype, pick([real, rarelySpecial, () => 1000.125]));
    const [weight, bias] = [0, 1].map(() => pick([null, make(random, [length], dtype, real)]));
    const outs = [[rows, length], [rows], [rows]].map((sizes) => make(random, sizes, dtype));
    const run = (prims, ...results) => prims.normalize(...results, input, weight, bias, 1e-5);
    expectAsPlain(outs, run, 80, dtype === float64 ? 1e-13 : 1e-5);
  });
});

describe('slices', () => {
  /** A call that no kernel takes may go to the plain loop. */
  const orPlain = (prims) => (prims === simd ? withSimd(host, 0) : host);

  property('taking and adding them by index', 120, (random) => {
    const { int, pick } = random;
    const [dtype, count] = [pick(REAL), int(5, 90)];
    const whole = make(random, [int(1, 40), ...pick([[], [int(2, 70)], [3, int(3, 40)], [2100]])], dtype);
    const index = make(random, [count], pick([int32, int64]), () => int(-whole.sizes[0], whole.sizes[0] - 1));
    const slices = make(random, whole.sizes.with(0, count), dtype);
    expectAsPlain([slices], (prims, out) => orPlain(prims).take(out, whole, [index]));
    if (dtype !== bool) expectAsPlain([whole], (prims, out) => orPlain(prims).put(out, [index], slices, 'sum'));
  });

  property('gathering and scattering single elements', 200, (random) => {
    const { int, pick } = random;
    const [sizes, dtype] = [shapeOf(random), pick(REAL)];
    const dim = int(0, sizes.length - 1);
    const whole = make(random, sizes.with(dim, pick([sizes[dim], int(1, 9)])), dtype);
    const length = whole.sizes[dim];
    const distinct = make(
      random,
      sizes.map((size) => (int(0, 3) ? size : 1)),
      pick([int32, int64]),
      () => int(-length, length - 1),
    );
    const [index, values] = [broadcastView(distinct, sizes), make(random, sizes, dtype)];
    const combine = pick(dtype === bool ? ['replace', 'max'] : ['replace', 'sum', 'sum', 'prod', 'max', 'min']);
    expectAsPlain([values], (prims, out) => orPlain(prims).gather(out, whole, dim, index));
    expectAsPlain([whole], (prims, out) => orPlain(prims).scatter(out, dim, index, values, combine));
  });

  test('adding slices to a new tensor starts from zeros', () => {
    const random = chance(5);
    const [index, slices] = [make(random, [600], int64, () => 1), make(random, [600, 64], float32, () => 1)];
    const spent = newTensor([512, 64], float32);
    simd.copy(
      spent,
      make(random, [64], float32, () => 7),
    );
    spent.storage.free();
    const target = newTensor([512, 64], float32);
    simd.put(target, [index], slices, 'sum');
    expect(new Set(contents(target))).toEqual(new Set([0, 600]));
  });

  property('mixing them along any dimension', 60, (random) => {
    const { int, pick, real } = random;
    const [sizes, dtype] = [[int(3, 9), int(3, 30), pick([int(3, 30), 300])], pick([float32, float64])];
    const [dim, outputs] = [int(0, 2), int(1, 30)];
    const input = make(random, sizes, dtype, random.rarelySpecial);
    const entries = (last) => Int32Array.from({ length: 40 }, () => int(0, last));
    const mixing = {
      to: entries(outputs),
      from: entries(sizes[dim]),
      weights: Float64Array.from({ length: 40 }, real),
    };
    const slice = (tensor, at) => narrowed(tensor, dim, at, 1);
    const run = (prims, out) => {
      if (prims === simd) return expect(prims.mix(out, input, dim, mixing)).toBe(true);
      prims.fill(out, 0);
      mixing.to.forEach((to, i) => {
        const [from, weight] = [mixing.from[i], mixing.weights[i]];
        if (to < outputs && from < sizes[dim])
          prims.fused(slice(out, to), 'add_scaled', [slice(out, to), slice(input, from)], weight);
      });
    };
    expectAsPlain([make(random, sizes.with(dim, outputs), dtype)], run, 4, 1e-5);
  });
});

property('Fourier transforms', 80, (random) => {
  const { int, pick, real } = random;
  const [length, rows] = [pick([int(1, 28), 60, 400, 1024, 2 * 11 * 13]), pick([1, int(2, 9), 70])];
  const [parts, half] = [pick([float32, float64]), (length >> 1) + 1];
  const whole = [length, parts.to_complex()];
  const [from, to] = pick([
    [whole, whole],
    [[length, parts], whole],
    [
      [length, parts],
      [half, whole[1]],
    ],
    [
      [half, whole[1]],
      [length, parts],
    ],
  ]).map(([size, dtype]) => make(random, [rows, size], dtype, real, 0));
  const isInverse = pick([false, true]);
  const run = (prims, out) => prims.fft(out, from, length, isInverse, length ** -0.5);
  expectAsPlain([to], run, 1, 40 * ULP[parts.name]);
});

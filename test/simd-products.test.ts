// Compares the kernels of products, attention and windows with the plain loops, in every floating dtype.
import { describe, expect, test } from 'vitest';
import { host } from '../src/adapters/host/index.js';
import { withSimd } from '../src/adapters/host/simd/index.js';
import { FINITE_F16 } from '../src/adapters/host/simd/wasm/halves.js';
import { formatOfWeight, homeOf, moveHome } from '../src/adapters/host/simd/weights.js';
import {
  bfloat16,
  complex64,
  complex128,
  float16,
  float32,
  float64,
  int8,
  int32,
  int64,
  uint8,
} from '../src/at/core/dtype.js';
import { writeElement } from '../src/at/core/elements.js';
import { installPrimitives } from '../src/at/core/primitives/index.js';
import { range } from '../src/at/core/shape.js';
import { Storage } from '../src/at/core/storage.js';
import { broadcastStrides } from '../src/at/core/strides.js';
import { Tensor, newTensor, permuted, viewOf } from '../src/at/core/tensor.js';
import { chance, expectSame, property } from './random-tensors.js';

installPrimitives(host);
/** With no threshold and no plain loop behind it, every call has to reach a kernel. */
const simd = withSimd({}, 0);

const DTYPES = [float32, float32, float64, float16, bfloat16];
/** The error that summing may add for each unit of an allowance, and one step of the final rounding. */
const SUMMING = { float32: 1e-5, float64: 1e-13, float16: 1e-5, bfloat16: 1e-5, int64: 0 };
const ROUNDING = { float32: 1e-5, float64: 1e-13, float16: 2 ** -10, bfloat16: 2 ** -7, int64: 0 };

/** The numbers in a tensor's whole storage. */
function contents({ storage, dtype }) {
  if (dtype.itemsize > 2) return storage.read(dtype);
  const widened = newTensor([storage.length], float32);
  host.copy(widened, new Tensor(storage, dtype, [storage.length], [1], 0));
  return contents(widened);
}
const expanded = (tensor, sizes) => viewOf(tensor, sizes, broadcastStrides(tensor, sizes));
const twin = (t) =>
  new Tensor(Storage.of(t.storage.read(t.dtype).slice(), t.dtype), t.dtype, t.sizes, t.strides, t.offset);

/** `random`, with tensors that all have one dtype. */
function inDType(random, dtype = random.pick(DTYPES)) {
  const cell = new dtype.ArrayType(1);
  const stored = (value) => () => (writeElement(cell, dtype, 0, value()), cell[0]);
  return {
    ...random,
    tensor: (sizes, value = random.real, layout) => random.tensor(sizes, stored(value), dtype, layout),
  };
}

/** Compares whole storages, so a write outside an output shows too. */
function expectAsPlain(outs, run, allowance = 0) {
  const twins = outs.map(twin);
  run(simd, ...outs);
  run(host, ...twins);
  outs.forEach((out, i) =>
    expectSame(contents(out), contents(twins[i]), ROUNDING[out.dtype.name], allowance * SUMMING[out.dtype.name]),
  );
}

/** The same view of a storage that has been lengthened enough to get a home, and has been moved there. */
function settled(tensor) {
  tensor.storage.grow(2 ** 14);
  moveHome(tensor.storage);
  expect(homeOf(tensor.storage.read(tensor.dtype))).toBeDefined();
  return tensor;
}

describe('matmul', () => {
  function checkProduct({ int, pick, real, rarelySpecial, tensor }, batch, n, k, m) {
    const value = n * k * m < 1e4 ? rarelySpecial : real;
    const operand = (sizes) =>
      expanded(tensor([...batch.map((size) => pick([1, size])), ...sizes], value), [...batch, ...sizes]);
    const [a, b] = [operand([n, k]), operand([k, m])];
    const addend = pick([null, operand([n, m]), tensor([pick([1, n]), pick([1, m])])]);
    const epilogue = int(0, 2) ? { alpha: real(), beta: pick([1, real()]), addend } : undefined;
    const out = tensor([...batch, n, m]);
    const [want, again] = [twin(out), twin(out)];
    host.matmul(want, a, b, epilogue);
    simd.matmul(out, a, b, epilogue);
    simd.matmul(again, settled(a), settled(b), epilogue);
    const { name } = out.dtype;
    for (const got of [out, again])
      expectSame(contents(got), contents(want), ROUNDING[name], SUMMING[name] * Math.sqrt(k));
  }

  property('any dtype, shape, batch and layout, copied in or read in place', 300, (random) => {
    const size = () => random.pick([1, 2, random.int(1, 20), random.int(1, 90)]);
    checkProduct(inDType(random), random.pick([[], [], [3], [2, 2]]), size(), size(), size());
  });

  const LARGE = [
    [[], 3, 4201, 37],
    [[], 5, 4201, 37],
    [[], 2, 17_001, 19],
    [[], 1, 301, 333],
    [[], 1100, 9, 17],
    [[], 3, 9, 4200],
    [[], 520, 2, 2100],
    [[], 6, 1030, 530],
    [[], 700, 300, 1],
    [[3, 1001], 3, 4, 5],
  ];
  describe.each([float32, float64, bfloat16])('operands of several blocks in $name', (dtype) => {
    test.each(LARGE)('%j of %i by %i by %i', (batch, ...sizes) =>
      checkProduct(inDType(chance(sizes[1] + dtype.itemsize), dtype), batch, ...sizes),
    );
  });

  test.each([float16, bfloat16])('every value of $name is widened exactly, in either layout', (dtype) => {
    const values = settled(new Tensor(Storage.of(Uint16Array.from(range(2 ** 16)), dtype), dtype, [1], [1], 0));
    const { tensor } = inDType(chance(1), dtype);
    // In the second layout a value meets only its own column's NaNs.
    const layouts = [viewOf(values, [1, 2 ** 16], [0, 1]), viewOf(values, [8, 2 ** 13], [1, 8])];
    for (const b of layouts) {
      const a = tensor([1, b.sizes[0]], () => 2 ** -3);
      expectAsPlain([tensor([1, b.sizes[1]])], (prims, out) => prims.matmul(out, a, b));
    }
  });

  property('a float16 weight that is used often gives the same bits, also once it is not finite', 20, (random) => {
    const { int, pick, tensor } = inDType(random, float16);
    const [rows, depth, columns] = [pick([1, int(2, 8), 21]), int(90, 140), int(100, 140)];
    // Any bits but those of an infinity or a NaN, whose exponent is all ones.
    const finite = () => int(0, 0x7bff) | pick([0, 0x8000]);
    const storage = Storage.of(Uint16Array.from(range(depth * columns), finite), float16);
    moveHome(storage);
    const b = new Tensor(
      storage,
      float16,
      [depth, columns],
      pick([
        [columns, 1],
        [1, depth],
      ]),
      0,
    );
    const a = tensor([rows, depth], () => (int(0, 40) ? 0 : pick([2 ** -10, 1, 65_504])));
    const product = () => {
      const out = newTensor([rows, columns], float16);
      simd.matmul(out, a, b);
      return contents(out);
    };
    for (const bits of [1, 0x7c00, 0xfe00]) {
      storage.write(float16)[int(0, storage.length - 1)] = bits;
      const [first, ...later] = range(7).map(product);
      for (const got of later) expectSame(got, first, 0, 0);
      expect(formatOfWeight(b) === FINITE_F16).toBe(bits === 1);
    }
  });

  property('complex numbers of any shape and layout', 40, (random) => {
    const { int, pick, rarelySpecial, tensor } = random;
    const [dtype, batch] = [pick([complex64, complex128]), pick([[], [3]])];
    const [n, k, m] = [int(1, 40), int(1, 40), int(1, 40)];
    const epilogue = pick([undefined, { alpha: -2, beta: 1, addend: tensor([n, m], undefined, dtype) }]);
    // The plain loop scales by a complex alpha, whose imaginary 0 turns an infinity into NaN.
    const value = epilogue ? random.real : rarelySpecial;
    const [a, b, out] = [
      [n, k],
      [k, m],
      [n, m],
    ].map((sizes) => tensor([...batch, ...sizes], value, dtype));
    const want = twin(out);
    simd.matmul(out, a, b, epilogue);
    host.matmul(want, a, b, epilogue);
    const { name } = dtype.to_real();
    expectSame(contents(out), contents(want), ROUNDING[name], 10 * SUMMING[name]);
  });

  property('integers stay exact, and wrap around', 60, ({ int, pick, tensor }) => {
    const [dtype, batch, bits] = [pick([uint8, int8, int32, int64, int64]), pick([[], [3]]), pick([3, 23, 25, 31])];
    const value = () => (dtype === int64 ? BigInt : Number)(int(1 - 2 ** bits, 2 ** bits - 1));
    const [n, k, m] = [int(1, 30), int(1, 30), int(1, 30)];
    const [a, b, out] = [
      [n, k],
      [k, m],
      [n, m],
    ].map((sizes) => tensor([...batch, ...sizes], value, dtype));
    const want = twin(out);
    withSimd(host, 0).matmul(out, a, b);
    host.matmul(want, a, b);
    expect(out.storage.read(dtype)).toEqual(want.storage.read(dtype));
  });

  test('a beta of NaN is not taken for zero', () => {
    const { tensor } = chance(1);
    const out = newTensor([3, 20], float32);
    simd.matmul(out, tensor([3, 5]), tensor([5, 20]), { alpha: 1, beta: NaN, addend: tensor([3, 20]) });
    expect([...contents(out)]).toEqual(Array(60).fill(NaN));
  });

  property('the addend may be the result itself', 20, (random) => {
    const { int, tensor } = inDType(random);
    const [n, m] = [int(1, 40), int(1, 40)];
    const [a, b] = [tensor([n, 9]), tensor([9, m])];
    expectAsPlain([tensor([n, m])], (prims, out) => prims.matmul(out, a, b, { alpha: -1, beta: 1, addend: out }), 3);
  });

  test('a weight is read by the strides of each view, and a write to it shows at once', () => {
    const { tensor } = chance(1);
    const [a, b] = [tensor([5, 70]), settled(tensor([70, 70], undefined, float32, 0))];
    for (const view of [b, b, permuted(b, [1, 0]), b]) {
      expectAsPlain([tensor([5, 70])], (prims, out) => prims.matmul(out, a, view), 100);
      host.binary(b, 'add', b, b);
    }
  });
});

describe('attention', () => {
  const ATTENDED = [float32, float64, float16, bfloat16];

  property('any dtype, mask and sharing of heads', 120, (random) => {
    const { int, pick, real, rarelySpecial, tensor } = inDType(random, random.pick(ATTENDED));
    const batch = pick([[], [2], [2, 3]]);
    const [queries, keys, features, width] = [pick([1, 2, int(3, 70)]), int(1, 70), int(1, 20), int(1, 20)];
    const heads = batch.map((size) => pick([1, size]));
    const shared = (sizes) => expanded(tensor([...pick([heads, heads, batch]), ...sizes]), [...batch, ...sizes]);
    const [key, value] = [shared([keys, features]), shared([keys, width])];
    const query = tensor([...batch, queries, features], rarelySpecial);
    const masking = () => pick([real(), -Infinity]);
    const bias = pick([null, tensor([...heads, pick([1, queries]), pick([1, keys])], masking)]);
    const how = { scale: real() / 4, causal: pick([false, true]), bias };
    expectAsPlain(
      [tensor([...batch, queries, width])],
      (prims, out) => prims.attention(out, query, key, value, how),
      1,
    );
  });

  test.each([
    { heads: 1, queries: 3, keys: 300, features: 4000 },
    { heads: 1, queries: 33, keys: 270, features: 4000 },
    { heads: 70, queries: 35, keys: 41, features: 7 },
    { heads: 3, queries: 5, keys: 70_001, features: 3 },
  ])('of several blocks: %j', ({ heads, queries, keys, features }) => {
    const { tensor } = chance(4);
    const [query, key] = [queries, keys].map((length) => tensor([heads, length, features]));
    const [value, how] = [tensor([heads, keys, 5]), { scale: 0.01, causal: false, bias: null }];
    expectAsPlain([tensor([heads, queries, 5])], (prims, out) => prims.attention(out, query, key, value, how), 1);
  });
});

describe('windows', () => {
  /** The last window may hang over the edge, as in ceil mode. */
  function windowsOf({ int, pick }, dims = int(1, 3)) {
    const each = (make) => range(dims).map(make);
    const [kernel, stride, dilation] = [
      each(() => int(1, dims < 3 ? 5 : 3)),
      each(() => pick([1, 1, 2, 3])),
      each(() => pick([1, 1, 2])),
    ];
    const padding = each((d) => int(0, (kernel[d] - 1) >> 1));
    const places = each(() => int(1, [40, 11, 5][dims - 1]));
    const image = each((d) =>
      Math.max(2, (places[d] - 1) * stride[d] + (kernel[d] - 1) * dilation[d] + 1 - padding[d] + int(-padding[d], 2)),
    );
    return { window: { kernel, stride, padding, dilation }, places, image };
  }

  function checkConvolution(random, { window, places, image }, batch, groups, channels, filters) {
    const { tensor, pick, real, rarelySpecial } = random;
    const input = tensor([batch, groups * channels, ...image], pick([real, rarelySpecial]));
    const weight = tensor([groups * filters, channels, ...window.kernel]);
    const grad = tensor([batch, groups * filters, ...places]);
    const [bias, how] = [pick([null, tensor([groups * filters])]), { ...window, groups }];
    expectAsPlain([tensor(grad.sizes)], (prims, out) => prims.conv(out, input, weight, bias, how), 50);
    expectAsPlain([tensor(input.sizes)], (prims, out) => prims.convInputGrad(out, grad, weight, how), 50);
    expectAsPlain([tensor(weight.sizes)], (prims, out) => prims.convWeightGrad(out, grad, input, how), 200);
  }

  property('convolution and both its gradients', 150, (random) => {
    const { int, pick } = random;
    const counts = [int(1, 2), pick([1, 1, 3]), pick([1, int(2, 5)]), pick([1, int(2, 5)])];
    checkConvolution(inDType(random), windowsOf(random), ...counts);
  });

  describe.each([float32, float64])('a convolution of several blocks in $name', (dtype) => {
    test.each([
      { side: 2, groups: 1, channels: 240, filters: 515 },
      { side: 160, groups: 1, channels: 2, filters: 3 },
      { side: 260, groups: 2, channels: 1, filters: 1 },
      { side: 29, groups: 90, channels: 1, filters: 1 },
    ])('%j', ({ side, groups, channels, filters }) => {
      const window = { kernel: [3, 3], stride: [1, 1], padding: [1, 1], dilation: [1, 1] };
      const windows = { window, places: [side, side], image: [side, side] };
      checkConvolution(inDType(chance(5), dtype), windows, 1, groups, channels, filters);
    });
  });

  property('pooling', 100, (random) => {
    const { int, pick, tensor } = inDType(random);
    const { window, places, image } = windowsOf(random);
    const planes = [int(1, 2), pick([int(1, 4), 9])];
    const input = tensor([...planes, ...image], () => (int(0, 40) ? int(-3, 3) : pick([NaN, Infinity])));
    const grad = tensor([...planes, ...places]);
    const indices = newTensor(grad.sizes, int64);
    expectAsPlain([tensor(grad.sizes)], (prims, out) => prims.maxPool(out, null, input, window));
    expectAsPlain([tensor(grad.sizes), indices], (prims, out, where) => prims.maxPool(out, where, input, window));
    expectAsPlain([tensor(grad.sizes)], (prims, out) => prims.sumPool(out, input, window));
    expectAsPlain([tensor(input.sizes)], (prims, out) => prims.sumPoolGrad(out, grad, window), 1);
  });

  test('a window of nothing but -Infinity points at its first real element', () => {
    const input = chance(6).tensor([1, 1, 9], () => -Infinity);
    const window = { kernel: [3], stride: [2], padding: [1], dilation: [1] };
    const indices = newTensor([1, 1, 5], int64);
    withSimd(host, 0).maxPool(newTensor([1, 1, 5], float32), indices, input, window);
    expect([...contents(indices)]).toEqual([0n, 1n, 3n, 5n, 7n]);
  });
});

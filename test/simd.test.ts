import { describe, expect, test } from 'vitest';
import { host } from '../src/adapters/host/index.js';
import { createHeap } from '../src/adapters/host/simd/heap.js';
import { withSimd } from '../src/adapters/host/simd/index.js';
import { broadcastStrides } from '../src/at/core/strides.js';
import { Storage } from '../src/at/core/storage.js';
import { FORMULAS, PREDICATES } from '../src/adapters/host/simd/formulas.js';
import { bool, float32, int64 } from '../src/at/core/dtype.js';
import { range } from '../src/at/core/shape.js';
import { Tensor, newTensor, viewOf } from '../src/at/core/tensor.js';
import { SPECIALS, chance, expectSame, property } from './random-tensors.js';

/** With no threshold and no plain loop behind it, every call has to reach a kernel. */
const simd = withSimd({}, 0);

const contents = (tensor) => tensor.storage.read(tensor.dtype);
const expanded = (tensor, sizes) => viewOf(tensor, sizes, broadcastStrides(tensor, sizes));
const twin = (t) => new Tensor(Storage.of(contents(t).slice(), t.dtype), t.dtype, t.sizes, t.strides, t.offset);

/** Compares whole storages, so a write outside an output shows too. */
function expectAsPlain(outs, run, absolute = 0, relative = 1e-6) {
  const twins = outs.map(twin);
  run(simd, ...outs);
  run(host, ...twins);
  outs.forEach((out, i) => expectSame(contents(out), contents(twins[i]), relative, absolute));
}

describe('matmul', () => {
  function checkProduct({ int, pick, real, rarelySpecial, tensor }, batch, n, k, m) {
    const value = n * k * m < 1e4 ? rarelySpecial : real;
    const operand = (sizes) =>
      expanded(tensor([...batch.map((size) => pick([1, size])), ...sizes], value), [...batch, ...sizes]);
    const [a, b] = [operand([n, k]), operand([k, m])];
    const addend = pick([null, tensor([pick([1, n]), pick([1, m])])]);
    const epilogue = int(0, 2) ? { alpha: real(), beta: pick([1, real()]), addend } : undefined;
    // The second call packs `b` for the cache, and the third finds it there.
    const out = tensor([...batch, n, m]);
    const want = twin(out);
    host.matmul(want, a, b, epilogue);
    for (const got of [twin(out), twin(out), out]) {
      simd.matmul(got, a, b, epilogue);
      expectSame(contents(got), contents(want), 1e-5, 1e-5 * Math.sqrt(k));
    }
  }

  property('any shape, batch and layout', 150, (random) => {
    const size = () => random.pick([1, 2, random.int(1, 20), random.int(1, 90)]);
    checkProduct(random, random.pick([[], [], [3], [2, 2]]), size(), size(), size());
  });

  property('operands of several blocks', 14, (random) => {
    const shapes = [
      [3, 4201, 37],
      [1, 301, 333],
      [1100, 9, 17],
      [2, 9, 4200],
      [520, 2, 2100],
      [3, 1030, 1030],
      [700, 300, 1],
    ];
    checkProduct(random, [], ...random.pick(shapes));
  });

  test('a beta of NaN is not taken for zero', () => {
    const { tensor } = chance(1);
    const out = newTensor([3, 20], float32);
    simd.matmul(out, tensor([3, 5]), tensor([5, 20]), { alpha: 1, beta: NaN, addend: tensor([3, 20]) });
    expect([...contents(out)]).toEqual(Array(60).fill(NaN));
  });

  test('a cached weight outlasts a change of heap', () => {
    const { tensor } = chance(1);
    const [a, b] = [tensor([1, 70]), tensor([70, 70])];
    for (let call = 0; call < 6; call++) {
      if (call === 3) createHeap(false);
      expectAsPlain([tensor([1, 70])], (prims, out) => prims.matmul(out, a, b), 1e-4);
    }
  });

  test('a write to a cached weight shows in the next product', () => {
    const { tensor } = chance(1);
    const [a, b] = [tensor([5, 70]), tensor([70, 70])];
    for (let call = 0; call < 8; call++) {
      if (call % 3 === 0) host.binary(b, 'add', b, b);
      expectAsPlain([tensor([5, 70])], (prims, out) => prims.matmul(out, a, b), 1e-3);
    }
  });
});

const sizesOf = ({ int, pick }) =>
  pick([[int(1, 300)], [int(1, 40), int(1, 40)], [int(1, 5), int(1, 9), int(1, 7), int(1, 9)]]);
const LARGE = [[70_001], [130, 603], [3, 60, 21, 19], [256, 9]];
const shapeOf = (random) => (random.int(0, 24) ? sizesOf(random) : random.pick(LARGE));

describe('elementwise', () => {
  const BINARY = /^(add|sub|mul|div|maximum|minimum|eq|ne|[lg][te]|.*_backward)$/;
  const FUSED = { add_scaled: 2, addcmul: 3, addcdiv: 3, lerp: 2, clamp: 3 };
  const ops = Object.keys(FORMULAS);
  const isUnary = (op) => !BINARY.test(op) && !(op in FUSED) && op !== 'where';

  property('every op, with broadcasting and special values', 400, (random) => {
    const { int, pick, real, tensor } = random;
    const [op, sizes, scale] = [pick(ops), shapeOf(random), real()];
    const isFlat = int(0, 2) === 0;
    const shape = () =>
      isFlat ? pick([sizes, sizes, []]) : sizes.slice(int(0, 1)).map((size) => (int(0, 3) ? size : 1));
    const make = (sizes, value, dtype) => tensor(sizes, value, dtype, isFlat ? 0 : undefined);
    const [a, b, c] = [0, 1, 2].map(() => make(shape(), () => (int(0, 9) ? real() : pick(SPECIALS))));
    const condition = make(shape(), () => int(0, 1), bool);
    const out = make(sizes, () => 1, op in PREDICATES ? bool : float32);
    const run = (prims, result) => {
      if (op === 'where') prims.where(result, condition, a, b);
      else if (op in FUSED) prims.fused(result, op, [a, b, c].slice(0, FUSED[op]), scale);
      else if (BINARY.test(op)) prims.binary(result, op, a, b);
      else prims.unary(result, op, a);
    };
    expectAsPlain([out], run, 2e-6);
  });

  test.each(ops.filter((op) => isUnary(op) && !(op in PREDICATES)))('%s is right to a few ulp on every scale', (op) => {
    const { int, pick, real, tensor } = chance(2);
    const input = tensor([20_000], () => pick([real(), 8 * real(), 55 * real(), real() * 2 ** int(-149, 127)]));
    // In the tails PyTorch's own formulas cancel or overflow, so there only the absolute error counts.
    const absolute = op.startsWith('gelu') ? 2e-7 : op === 'silu' || op === 'sigmoid' ? 1e-36 : 2 ** -149;
    expectAsPlain([tensor([20_000])], (prims, out) => prims.unary(out, op, input), absolute, 4 * 2 ** -23);
  });

  property('in place', 30, (random) => {
    const target = random.tensor(shapeOf(random));
    const other = random.tensor(target.sizes.slice(1));
    expectAsPlain([target], (prims, out) => prims.binary(out, 'mul', out, other));
  });

  property('copies between layouts', 150, (random) => {
    const sizes = shapeOf(random);
    const source = random.tensor(sizes.map((size) => (random.int(0, 5) ? size : 1)));
    expectAsPlain([random.tensor(sizes)], (prims, out) => prims.copy(out, source), 0, 0);
  });
});

describe('along dimensions', () => {
  property('reductions', 200, (random) => {
    const input = random.tensor(shapeOf(random), random.pick([random.real, random.rarelySpecial]));
    const dims = range(input.ndim).filter(() => random.int(0, 1));
    const op = random.pick(['sum', 'sum', 'max', 'min']);
    const out = random.tensor(input.sizes.map((size, dim) => (dims.includes(dim) ? 1 : size)));
    expectAsPlain(
      [out],
      (prims, result) => prims.reduce(result, op, input, dims),
      1e-6 * Math.sqrt(input.numel() / out.numel()),
    );
  });

  test.each([[[2e6, 1]], [[5e5, 4]]])('a sum down %j keeps its precision', (sizes) => {
    const { tensor } = chance(3);
    const input = tensor(sizes, () => 0.1, float32, 0);
    expectAsPlain([tensor([1, sizes[1]])], (prims, out) => prims.reduce(out, 'sum', input, [0]));
  });

  property('softmax', 120, (random) => {
    const spread = random.pick([1, 40]);
    const input = random.tensor(shapeOf(random), random.pick([() => spread * random.real(), random.rarelySpecial]));
    const [dim, log] = [random.int(0, input.ndim - 1), random.pick([false, true])];
    expectAsPlain(
      [random.tensor(input.sizes)],
      (prims, out) => prims.softmax(out, input, dim, log),
      log ? 1e-6 : 1e-37,
      1e-5,
    );
  });

  property('normalize', 80, ({ int, pick, real, rarelySpecial, tensor }) => {
    const [rows, length] = pick([
      [int(1, 9), int(1, 70)],
      [int(1, 40), int(400, 1100)],
    ]);
    const input = tensor([rows, length], pick([real, rarelySpecial, () => 1000.1]));
    const [weight, bias] = [pick([null, tensor([length])]), pick([null, tensor([length])])];
    const outs = [tensor([rows, length]), tensor([rows]), tensor([rows])];
    expectAsPlain(outs, (prims, ...results) => prims.normalize(...results, input, weight, bias, 1e-5), 1e-5, 1e-5);
  });

  property('attention', 80, ({ int, pick, real, tensor }) => {
    const batch = pick([[], [2], [2, 2]]);
    const [queries, keys, features, width] = [pick([1, 2, int(3, 70)]), int(1, 70), int(1, 20), int(1, 20)];
    const [query, key, value] = [
      [queries, features],
      [keys, features],
      [keys, width],
    ].map((sizes) => tensor([...batch, ...sizes]));
    const bias = pick([null, tensor([pick([1, queries]), pick([1, keys])], () => pick([real(), -Infinity]))]);
    const how = { scale: real() / 4, causal: pick([false, true]), bias };
    expectAsPlain(
      [tensor([...batch, queries, width])],
      (prims, out) => prims.attention(out, query, key, value, how),
      1e-5,
    );
  });

  test('attention over more keys than a block holds', () => {
    const { tensor } = chance(4);
    const [query, key, value] = [tensor([3, 4000]), tensor([300, 4000]), tensor([300, 5])];
    const how = { scale: 0.01, causal: false, bias: null };
    expectAsPlain([tensor([3, 5])], (prims, out) => prims.attention(out, query, key, value, how), 1e-5);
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

  function checkConvolution({ tensor, pick }, { window, places, image }, batch, groups, channels, filters) {
    const input = tensor([batch, groups * channels, ...image]);
    const weight = tensor([groups * filters, channels, ...window.kernel]);
    const grad = tensor([batch, groups * filters, ...places]);
    const [bias, how] = [pick([null, tensor([groups * filters])]), { ...window, groups }];
    expectAsPlain([tensor(grad.sizes)], (prims, out) => prims.conv(out, input, weight, bias, how), 5e-4);
    expectAsPlain([tensor(input.sizes)], (prims, out) => prims.convInputGrad(out, grad, weight, how), 5e-4);
    expectAsPlain([tensor(weight.sizes)], (prims, out) => prims.convWeightGrad(out, grad, input, how), 2e-3);
  }

  property('convolution and both its gradients', 120, (random) => {
    const { int, pick } = random;
    checkConvolution(random, windowsOf(random), int(1, 2), pick([1, 1, 3]), pick([1, int(2, 5)]), pick([1, int(2, 5)]));
  });

  test.each([
    { side: 2, groups: 1, channels: 240, filters: 515 },
    { side: 160, groups: 1, channels: 2, filters: 3 },
    { side: 260, groups: 2, channels: 1, filters: 1 },
    { side: 29, groups: 90, channels: 1, filters: 1 },
  ])('a convolution of several blocks: %j', ({ side, groups, channels, filters }) => {
    const window = { kernel: [3, 3], stride: [1, 1], padding: [1, 1], dilation: [1, 1] };
    checkConvolution(chance(5), { window, places: [side, side], image: [side, side] }, 1, groups, channels, filters);
  });

  property('pooling', 100, (random) => {
    const { int, pick, tensor } = random;
    const { window, places, image } = windowsOf(random);
    const planes = [int(1, 2), int(1, 4)];
    const input = tensor([...planes, ...image], () => (int(0, 40) ? int(-3, 3) : pick([NaN, Infinity])));
    const grad = tensor([...planes, ...places]);
    const indices = newTensor(grad.sizes, int64);
    expectAsPlain([tensor(grad.sizes)], (prims, out) => prims.maxPool(out, null, input, window));
    expectAsPlain([tensor(grad.sizes), indices], (prims, out, where) => prims.maxPool(out, where, input, window));
    expectAsPlain([tensor(grad.sizes)], (prims, out) => prims.sumPool(out, input, window));
    expectAsPlain([tensor(input.sizes)], (prims, out) => prims.sumPoolGrad(out, grad, window), 1e-5);
  });

  test('a window of nothing but -Infinity points at its first real element', () => {
    const input = chance(6).tensor([1, 1, 9], () => -Infinity);
    const window = { kernel: [3], stride: [2], padding: [1], dilation: [1] };
    const indices = newTensor([1, 1, 5], int64);
    withSimd(host, 0).maxPool(newTensor([1, 1, 5], float32), indices, input, window);
    expect([...contents(indices)]).toEqual([0n, 1n, 3n, 5n, 7n]);
  });
});

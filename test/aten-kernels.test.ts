// Each kernel of the aten backend's table gives what stock cpu gives.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-layers'; // It registers the gradients.
import { describe, expect, test, vi } from 'vitest';
import { expectSame, property } from './random-tensors.js';

// The stock kernels are watched before the package takes them, to tell which calls reach them.
await import('@tensorflow/tfjs-backend-cpu');
const stockKernels = new Map(
  tf.getKernelsForBackend('cpu').map((one) => [one.kernelName, vi.spyOn(one, 'kernelFunc')]),
);
const { at } = await import('#at');
const { TABLE } = await import('../src/adapters/backend/table.js');

/** The kernels that have answered a call without the stock one. */
const served = new Set();
for (const config of tf.getKernelsForBackend('aten')) {
  const { kernelName, kernelFunc } = config;
  config.kernelFunc = (args) => {
    const stock = stockKernels.get(kernelName).mockClear();
    const result = kernelFunc(args);
    if (stock.mock.calls.length === 0) served.add(kernelName);
    return result;
  };
}

const tensorOf = (shape, value, dtype = 'float32') =>
  tf.tensor(Array.from({ length: tf.util.sizeFromShape(shape) }, value), shape, dtype);

function on(backend, compute, inputs) {
  tf.setBackend(backend);
  try {
    return tf.tidy(() =>
      [compute(...inputs())].flat().map((x) => ({ kind: `${x.dtype} ${x.shape}`, values: x.dataSync() })),
    );
  } catch (error) {
    return error.message;
  }
}

/** On aten it runs twice: on the user's arrays, and on results of our kernels, which lie in the arena. */
function expectAsStock(compute, ...inputs) {
  const copies = () => inputs.map((x) => tf.tensor(x.dataSync().slice(), x.shape, x.dtype));
  const results = () => copies().map((x) => (x.dtype === 'float32' ? tf.mul(x, 1) : x));
  const want = on('cpu', compute, copies);
  for (const got of [on('aten', compute, copies), on('aten', compute, results)]) {
    if (typeof want === 'string' || typeof got === 'string') expect(got, String(compute)).toBe(want);
    else {
      expect(
        got.map(({ kind }) => kind),
        String(compute),
      ).toEqual(want.map(({ kind }) => kind));
      try {
        got.forEach(({ values }, i) => expectSame(values, want[i].values, 1e-5, 2e-4));
      } catch (cause) {
        throw new Error(`${compute.name || compute} of ${inputs.map(({ shape }) => shape).join(' and ')}`, { cause });
      }
    }
  }
}

function expectGradientsAsStock(compute, ...inputs) {
  const gradients = tf.grads((...args) => tf.sum(tf.sin(compute(...args))));
  expectAsStock(
    Object.assign((...args) => [compute(...args), ...gradients(args)], { toString: () => String(compute) }),
    ...inputs,
  );
}

const shapeOf = ({ int }, rank = int(1, 4)) => Array.from({ length: rank }, () => int(1, [0, 900, 45, 13, 7][rank]));
const small = (random) => () => random.real() / 4;
const ACTIVATIONS = ['linear', 'relu', 'relu6', 'elu', 'prelu', 'leakyrelu', 'sigmoid'];

/** Floats with a few that are not finite, small integers, or bools. */
function anyTensor({ int, pick, rarelySpecial }, shape, dtype = pick(['float32', 'float32', 'int32', 'bool'])) {
  return tensorOf(shape, { float32: rarelySpecial, int32: () => int(-9, 9), bool: () => int(0, 1) }[dtype], dtype);
}

const fusionOf = ({ pick, real }, channels) => ({
  bias: pick([undefined, tensorOf([channels], real), tensorOf([channels], real), tensorOf([], real)]),
  activation: pick(ACTIVATIONS),
  preluActivationWeights: tensorOf(pick([[channels], [1]]), real),
  leakyreluAlpha: 0.3,
});

describe('elementwise', () => {
  const UNARY =
    `abs neg sign ceil floor round reciprocal sqrt rsqrt exp expm1 log log1p erf sigmoid isNaN sin cos tan asin
    acos atan sinh cosh tanh asinh acosh atanh square relu relu6 elu selu softplus step leakyRelu`.split(/\s+/);
  const BINARY = `add sub mul div maximum minimum atan2 pow floorDiv mod squaredDifference prelu bitwiseAnd logicalAnd
    logicalOr equal notEqual less lessEqual greater greaterEqual`.split(/\s+/);

  property('functions of one tensor', 12, (random) => {
    const x = anyTensor(random, shapeOf(random));
    for (const name of [...UNARY, 'logicalNot']) expectAsStock(tf[name], x);
    expectAsStock((x) => [tf.step(x, 0.2), tf.clipByValue(x, -0.5, 1.5), tf.pow(x, 2), tf.pow(x, 0.5)], x);
    expectAsStock((x) => ['float32', 'int32', 'bool'].map((dtype) => tf.cast(x, dtype)), x);
    expectGradientsAsStock(tf.elu, tensorOf(x.shape, random.real));
  });

  test('functions of the values at which they bend or break', () => {
    const corners = [NaN, Infinity, -Infinity, 0, -0, 1, -1, 0.5, -0.5, 1.5, 2.5, 6, 7, -7, 100, -100, 1e30, -1e30];
    const x = tf.tile(tf.tensor(corners), [corners.length]);
    const y = tf.reshape(tf.transpose(tf.reshape(x, [corners.length, -1])), [-1]);
    for (const name of UNARY) expectAsStock(tf[name], x);
    for (const name of BINARY) expectAsStock(tf[name], x, y);
  });

  property('functions of tensors that broadcast', 30, (random) => {
    const { int, pick } = random;
    const shape = shapeOf(random);
    const part = () => pick([shape, shape.slice(int(0, shape.length)), shape.map((size) => pick([1, size]))]);
    const a = anyTensor(random, part());
    const b = anyTensor(random, part(), pick([a.dtype, a.dtype, a.dtype, 'int32']));
    for (const name of BINARY) expectAsStock(tf[name], a, b);
    expectAsStock(tf.where, anyTensor(random, part(), 'bool'), a, b);
    expectAsStock((a) => tf.addN([a, a, a]), a);
    expectAsStock(tf.add, a, anyTensor(random, shapeOf(random)));
  });

  property('batch normalization', 10, (random) => {
    const x = anyTensor(random, shapeOf(random), 'float32');
    const row = tensorOf(x.shape.slice(-1), random.real);
    expectAsStock(
      (x, row) => [tf.batchNorm(x, row, tf.abs(row), row, row, 0.1), tf.batchNorm(x, row, tf.exp(row))],
      x,
      row,
    );
  });
});

describe('along dimensions', () => {
  property('reductions', 40, (random) => {
    const { int, pick } = random;
    const x = anyTensor(random, shapeOf(random));
    const [axis, keepDims] = [int(-1, x.rank - 1), pick([true, false])];
    const axes = pick([undefined, axis, [0, x.rank - 1], [x.rank - 1, 0], x.rank]);
    for (const name of ['sum', 'mean', 'max', 'min', 'any', 'all'])
      expectAsStock((x) => tf[name](x, axes, keepDims), x);
    expectAsStock((x) => [tf.argMax(x, axis), tf.argMin(x, axis)], x);
    const [finite, k] = [anyTensor({ ...random, rarelySpecial: () => int(-20, 20) }, x.shape), int(0, x.shape.at(-1))];
    expectAsStock((x) => Object.values(tf.topk(x, k)), finite);
    expectAsStock(tf.softmax, x);
  });

  property('products and running totals', 20, (random) => {
    const { int, pick } = random;
    const x = tensorOf(shapeOf(random), () => 1 + random.real() / 50);
    const [axis, exclusive, reverse] = [int(-1, x.rank - 1), pick([true, false]), pick([true, false])];
    expectAsStock(
      (x) => [tf.prod(x, axis), tf.cumsum(x, axis, exclusive, reverse), tf.cumprod(x, axis, exclusive, reverse)],
      x,
    );
  });

  property('Fourier transforms', 8, (random) => {
    const shape = [random.int(1, 4), random.pick([1, 7, 12, 32])];
    const [real, imag] = [tensorOf(shape, random.real), tensorOf(shape, random.real)];
    expectAsStock((a, b) => [tf.fft(tf.complex(a, b)), tf.ifft(tf.complex(a, b)), tf.abs(tf.rfft(a))], real, imag);
  });
});

describe('moving elements', () => {
  property('views and joins', 40, (random) => {
    const { int, pick } = random;
    const x = anyTensor(random, shapeOf(random));
    const each = (make) => x.shape.map(make);
    const axis = int(-1, x.rank - 1);
    const [begin, order] = [
      each((size) => int(0, size - 1)),
      each((_, dim) => [random.real(), dim])
        .sort()
        .map(([, dim]) => dim),
    ];
    const [sizes, ends] = [
      each((size, dim) => pick([-1, int(1, size - begin[dim] + 1)])),
      each((size) => int(-2, size + 1)),
    ];
    const [steps, masks] = [
      each(() => pick([1, 1, 2, 3, -1])),
      [int(0, 3), int(0, 3), pick([0, 0, 1]), pick([0, 0, 1]), pick([0, 0, 1])],
    ];
    const [margins, reps, cut] = [each(() => [int(0, 2), int(0, 2)]), each(() => int(1, 2)), int(0, x.shape.at(axis))];
    const [mode, filler] = [pick(['reflect', 'symmetric']), pick([0, 1])];
    for (const compute of [
      (x) => [tf.transpose(x, order), tf.reverse(x, axis), tf.reverse(x), tf.tile(x, reps), tf.pad(x, margins, filler)],
      (x) => tf.slice(x, begin, sizes),
      (x) => tf.stridedSlice(x, begin, ends, steps, ...masks),
      (x) => tf.stridedSlice(x, begin, x.shape, steps.map(Math.abs)),
      (x) => tf.mirrorPad(x, margins, mode),
      (x) => tf.split(x, [cut, -1], axis),
      (x) => tf.split(x, 2, axis),
      (x) => tf.unstack(x, axis),
      (x) => [tf.concat([x, tf.reverse(x), x], axis), tf.stack([x, tf.reverse(x)], axis)],
      (x) => tf.concat([x, tf.transpose(x)], axis),
    ])
      expectAsStock(compute, x);
  });

  property('blocks of images', 15, (random) => {
    const { int } = random;
    const x = anyTensor(random, [4 * int(1, 2), int(2, 9), int(2, 9), 4 * int(1, 3)]);
    const margins = [1, 2].map((dim) => [int(0, 1), 0].map((before, i) => (i ? x.shape[dim] % 2 : 2 * before)));
    expectAsStock((x) => [tf.spaceToBatchND(x, [2, 2], margins), tf.depthToSpace(x, 2)], x);
    expectAsStock((x) => tf.batchToSpaceND(x, [2, 2], margins), x);
    expectAsStock(tf.image.flipLeftRight, x);
  });

  property('indices, which may be out of range', 40, (random) => {
    const { int, pick, real } = random;
    const x = anyTensor(random, shapeOf(random));
    const [axis, past] = [int(0, x.rank - 1), pick([0, 0, 0, 1])];
    const indices = tensorOf(pick([[], [int(1, 20)], [3, 4]]), () => int(0, x.shape[axis] - 1 + past), 'int32');
    expectAsStock((x, indices) => tf.gather(x, indices, axis), x, indices);
    const [count, depth] = [int(1, 20), axis + 1];
    const places = tensorOf([count, depth], (_, i) => int(0, x.shape[i % depth] - 1 + past), 'int32');
    const updates = anyTensor(random, [count, ...x.shape.slice(depth)], x.dtype);
    expectAsStock(tf.gatherND, x, places);
    expectAsStock((places, updates) => tf.scatterND(places, updates, x.shape), places, updates);
    expectAsStock(tf.tensorScatterUpdate, x, places, updates);
    const segments = tensorOf([x.shape[0]], () => int(-past, 4), 'int32');
    expectAsStock((x, segments) => tf.unsortedSegmentSum(x, segments, 6), tensorOf(x.shape, real), segments);
  });
});

describe('networks', () => {
  property('products', 30, (random) => {
    const { int, pick } = random;
    const [n, k, m, transposeA, transposeB] = [
      int(1, 30),
      int(1, 30),
      int(1, 30),
      pick([true, false]),
      pick([true, false]),
    ];
    const a = tensorOf([...pick([[], [3]]), ...(transposeA ? [k, n] : [n, k])], small(random));
    const b = tensorOf([...pick([[], [3]]), ...(transposeB ? [m, k] : [k, m])], small(random));
    const fusion = fusionOf(random, m);
    expectAsStock(
      (a, b) => [tf.matMul(a, b, transposeA, transposeB), tf.fused.matMul({ a, b, transposeA, transposeB, ...fusion })],
      a,
      b,
    );
  });

  property('einsum', 30, (random) => {
    const sizes = Object.fromEntries([...'abcde'].map((name) => [name, random.int(1, 7)]));
    const equation = random.pick([
      'ab,bc->ac',
      'abc,cde->abde',
      'aecd,abcd->acbe',
      'a,b->ba',
      'ab,ab->',
      'ab,c->a',
      'ab->ba',
    ]);
    const operands = equation
      .split('->')[0]
      .split(',')
      .map((names) =>
        tensorOf(
          [...names].map((name) => sizes[name]),
          small(random),
        ),
      );
    expectAsStock((...xs) => tf.einsum(equation, ...xs), ...operands);
  });

  property('convolutions', 60, (random) => {
    const { int, pick } = random;
    const [channels, filters, multiplier] = [pick([1, 3, 4, 9, 16]), pick([1, 3, 4, 12, 30]), pick([1, 1, 2])];
    const [strides, pad, dilations] = [pick([1, 1, 2, 3, [2, 1]]), pick(['same', 'valid', 1]), pick([1, 1, 2])];
    const x = tensorOf([int(1, 2), int(5, 11), int(5, 11), channels], small(random));
    const window = pick([
      [1, 1],
      [3, 3],
      [int(1, 4), int(1, 4)],
    ]);
    const [dense, thin] = [filters, multiplier].map((count) => tensorOf([...window, channels, count], small(random)));
    const [fusion, thinFusion] = [filters, channels * multiplier].map((count) => ({
      strides,
      pad,
      dilations,
      ...fusionOf(random, count),
    }));
    expectGradientsAsStock((x, w) => tf.conv2d(x, w, strides, pad), x, dense);
    expectGradientsAsStock((x, w) => tf.conv2d(tf.transpose(x, [0, 3, 1, 2]), w, strides, pad, 'NCHW'), x, dense);
    expectGradientsAsStock((x, w) => tf.depthwiseConv2d(x, w, strides, pad), x, thin);
    expectAsStock((x, filter) => tf.fused.conv2d({ x, filter, ...fusion }), x, dense);
    expectAsStock((x, filter) => tf.fused.depthwiseConv2d({ x, filter, ...thinFusion }), x, thin);
  });

  property('transposed convolutions whose windows do not overlap', 15, (random) => {
    const { int, pick } = random;
    const [batch, height, width, down, across] = [int(1, 2), int(1, 9), int(1, 9), int(1, 3), int(1, 3)];
    const [channels, filters] = [pick([1, 3, 16]), pick([1, 4, 17])];
    const shape = [batch, height * down, width * across, channels];
    expectGradientsAsStock(
      (x, w) => tf.conv2dTranspose(x, w, shape, [down, across], 'same'),
      tensorOf([batch, height, width, filters], small(random)),
      tensorOf([down, across, channels, filters], small(random)),
    );
  });

  property('images of several bands, with margins that no window reaches or that hold whole windows', 12, (random) => {
    const { int, pick } = random;
    const channels = pick([3, 8]);
    const x = tensorOf([int(1, 2), int(60, 90), int(60, 90), channels], small(random));
    const [strides, pad] = [pick([1, 2, 5]), pick(['valid', 'same', 6])];
    const filter = tensorOf([int(1, 3), int(1, 3), channels, 1], small(random));
    expectAsStock((x, w) => [tf.conv2d(x, w, strides, pad), tf.depthwiseConv2d(x, w, strides, pad)], x, filter);
  });

  test('a later call does not see what became of the arrays of an earlier one', () => {
    const [x, filter] = [tf.ones([1, 5, 5, 2]), tf.ones([3, 3, 7, 2])];
    const widen = (x, w) => {
      const [shape, strides] = [Array.of(1, 10, 10, 7), Array.of(2, 2)];
      const result = tf.conv2dTranspose(x, w, shape, strides, 'same');
      for (const array of [shape, strides, x.shape, w.shape]) array.reverse().push(1);
      return result;
    };
    expectAsStock(widen, x, filter);
  });

  test('convolutions that take several bands and blocks of filters, on one thread and on two', () => {
    const noise = (_, i) => Math.sin(i * i) / 8;
    for (const threads of [2, 1]) {
      at.set_num_threads(threads);
      expectAsStock(
        (x, w) => tf.conv2d(x, w, 1, 'same'),
        tensorOf([1, 90, 70, 8], noise),
        tensorOf([3, 3, 8, 8], noise),
      );
      expectAsStock(
        (x, w) => tf.conv2d(x, w, 1, 'valid'),
        tensorOf([1, 2, 2, 1100], noise),
        tensorOf([1, 1, 1100, 1000], noise),
      );
    }
  });

  property('pooling, in which tfjs passes over NaN and padding', 30, ({ int, pick, real, rarelySpecial }) => {
    const shape = [int(1, 2), int(5, 14), int(5, 14), pick([1, 3, 4, 12])];
    const window = [pick([2, 3, [2, 3], shape.slice(1, 3)]), int(1, 2), pick(['same', 'valid', 1])];
    for (const pool of [tf.maxPool, tf.avgPool]) {
      expectGradientsAsStock((x) => pool(x, ...window), tensorOf(shape, real));
      expectAsStock((x) => pool(x, ...window), tensorOf(shape, rarelySpecial));
    }
    expectAsStock((x) => tf.mean(x, [1, 2]), tensorOf(shape, real));
  });

  property('volumes', 6, (random) => {
    const { int, pick } = random;
    const x = tensorOf([int(1, 2), int(3, 6), int(3, 6), int(3, 6), 2], random.real);
    const [filter, strides, pad] = [
      tensorOf([int(1, 3), 2, int(1, 3), 2, 3], small(random)),
      int(1, 2),
      pick(['same', 'valid']),
    ];
    expectGradientsAsStock((x, w) => tf.conv3d(x, w, strides, pad), x, filter);
    // Stock cpu's gradient of a maximum is right only for a window as high as it is wide.
    for (const pool of [tf.maxPool3d, tf.avgPool3d]) expectGradientsAsStock((x) => pool(x, [2, 3, 3], strides, pad), x);
  });

  property('resizing', 30, ({ int, pick, real }) => {
    const [batch, side, channels] = [int(1, 2), int(2, 14), pick([1, 3, 8, 17])];
    const how = [
      [int(1, 24), int(1, 24)],
      ...pick([
        [false, false],
        [true, false],
        [false, true],
      ]),
    ];
    for (const resize of [tf.image.resizeBilinear, tf.image.resizeNearestNeighbor]) {
      expectAsStock((x) => resize(x, ...how), tensorOf([batch, side, int(1, 14), channels], real));
      // Stock cpu's gradients are right for one square image alone. Any other is checked as the transpose that it is.
      expectGradientsAsStock((x) => resize(x, ...how), tensorOf([1, side, side, channels], real));
      const [x, dy] = [[side, side + 1], how[0]].map((sizes) => tensorOf([2, ...sizes, channels], real));
      const weighted = (x) => tf.sum(tf.mul(resize(x, how[0], how[1]), dy));
      expectSame(tf.sum(tf.mul(x, tf.grad(weighted)(x))).dataSync(), weighted(x).dataSync(), 1e-4, 1e-3);
    }
  });
});

test('the tests above have reached every kernel of the table', () => {
  const names = TABLE.flatMap(([, kernels]) => Object.keys(kernels));
  expect(names.filter((name) => !served.has(name))).toEqual([]);
});

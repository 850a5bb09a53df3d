// Compares each lowering with the host primitive, on random layouts and awkward values. Uses nothing from Node.
import * as tf from '@tensorflow/tfjs-core';
import { host } from '../../src/adapters/host/index.js';
import { copyAs, numbersOf } from '../../src/adapters/host/movement.js';
import { TfjsBuffer, tensorOn } from '../../src/adapters/tfjs/buffer.js';
import { lower } from '../../src/adapters/tfjs/index.js';
import { memoryOrder } from '../../src/adapters/tfjs/layout.js';
import { SLOPES, UNARY } from '../../src/adapters/tfjs/math.js';
import { offTape } from '../../src/adapters/tfjs/session.js';
import {
  Tensor,
  Twister,
  bfloat16,
  bool,
  broadcastView,
  contiguousStrides,
  float16,
  float32,
  float64,
  fromNumbers,
  installPrimitives,
  int64,
  newTensor,
  permuted,
  range,
  spanOf,
} from '../../src/at/core/index.js';

installPrimitives(host);

const AWKWARD = [NaN, Infinity, -Infinity, 0, 1, -1, 0.5, 2.5, 1e-8, -1e-8, 0.03, -0.2, 1e4, -13, 1e30, -1e30, -2e30];

/** `floats` is the dtype that stands for float32. */
function choices(seed, floats = float32) {
  const twister = new Twister(seed);
  const real = () => twister.double();
  const int = (low, high) => low + Math.floor(real() * (high - low + 1));
  const pick = (options) => options[int(0, options.length - 1)];
  const shape = (low, high) => range(int(low, high)).map(() => int(1, high > 4 ? 3 : 5));
  const plain = () => int(-12, 12) / 4;
  const awkward = () => (int(0, 2) ? 6 * real() - 3 : pick(AWKWARD));
  const rarely = () => (int(0, 15) ? plain() : pick([NaN, Infinity, -Infinity]));
  /** Contiguous, or a transposed slice of a larger tensor, or at strides that no slice gives. */
  const tensor = (sizes, given = float32, value = plain) => {
    const dtype = given === float32 ? floats : given;
    const kind = pick([0, 0, 1, 2, 3]);
    const strides = contiguousStrides(sizes);
    let [length, offset] = [spanOf(sizes, strides), 0];
    if (kind > 0) {
      length = kind === 1 ? 1 : int(1, 2);
      const keys = sizes.map((_, dim) => 3 * real() - dim);
      for (const dim of range(sizes.length).sort((a, b) => keys[a] - keys[b])) {
        const gap = kind === 1 ? 0 : int(0, 1);
        strides[dim] = length;
        offset += length * int(0, gap);
        length = length * (sizes[dim] + gap) + Number(kind === 3);
      }
    }
    const values = range(length).map(dtype === bool ? () => int(0, 1) : value);
    return new Tensor(fromNumbers(values, [length], dtype).storage, dtype, sizes, strides, offset);
  };
  const operand = (sizes, ...rest) =>
    tensor(
      sizes.slice(pick([0, 0, 1, 9])).map((size) => pick([size, size, 1])),
      ...rest,
    );
  const index = (sizes, size) => tensor(sizes, int64, () => int(-size, size - 1));
  const dtype = () => pick([float32, float32, bool, int64]);
  return { int, pick, shape, plain, awkward, rarely, tensor, operand, index, dtype };
}

/** Past its end, a kernel that overruns an operand finds this element. */
function endingInInfinity(tensor) {
  tensor.storage.write(float32)[tensor.offset + spanOf(tensor.sizes, tensor.strides) - 1] = Infinity;
  return tensor;
}

/** A window over an image, with the sizes that result. */
function sliding({ int, pick }) {
  const dims = range(pick([1, 2, 2, 3]));
  const draw = (low, high) => dims.map(() => int(low, high));
  const [kernel, stride, dilation] = [draw(1, 3), draw(1, pick([1, 2])), draw(1, pick([1, 2]))];
  const padding = kernel.map((size) => int(0, size >> 1));
  const image = dims.map((d) => (kernel[d] - 1) * dilation[d] + int(1, 4));
  const result = dims.map(
    (d) => Math.floor((image[d] + 2 * padding[d] - (kernel[d] - 1) * dilation[d] - 1) / stride[d]) + 1,
  );
  return { how: { kernel, stride, dilation, padding }, image, result };
}

function convolution(c) {
  const { how, image, result } = sliding(c);
  const [batch, groups] = [c.int(1, 2), c.pick([1, 1, 2, 3])];
  const [inputs, outputs] = [c.int(1, 3), groups * c.int(1, 3)];
  const sizes = [
    [batch, groups * inputs, ...image],
    [outputs, inputs, ...how.kernel],
    [batch, outputs, ...result],
  ];
  const [x, weight, y] = sizes.map((one) => c.tensor(one));
  return { x, weight, y, how: { ...how, groups } };
}

function pooling(c, value = c.plain) {
  const { how, image, result } = sliding(c);
  const lead = [c.int(1, 2), c.int(1, 3)];
  return { x: c.tensor([...lead, ...image], float32, value), y: c.tensor([...lead, ...result]), how };
}

const unary = (op) => (c) => {
  const sizes = [c.int(2, 5), 19];
  return ['unary', c.tensor(sizes, op === 'isnan' ? bool : float32), op, c.tensor(sizes, float32, c.awkward)];
};

const ofAnyAngle = (op) => (c) => {
  // Awkward; of any size; a power of two or just below one; next to a multiple of a quarter turn.
  const angles = [
    c.awkward,
    () => (c.int(1, 2 ** 24) / 2 ** 24) * 2 ** c.int(-100, 128),
    () => 2 ** c.int(-3, 127) * c.pick([1, 1 - 2 ** -24]),
    () => (c.int(1, 2 ** c.int(1, 24)) * Math.PI) / 2,
  ];
  const sizes = [c.int(20, 50), 19];
  return ['unary', c.tensor(sizes), op, c.tensor(sizes, float32, () => c.pick([1, -1]) * c.pick(angles)())];
};

const binary =
  (op, result = float32, dtypes = [float32]) =>
  (c) => {
    const [sizes, dtype] = [c.int(0, 1) ? [9, 23] : c.shape(0, 7), c.pick(dtypes)];
    const value =
      dtype === float32 ? (op in SLOPES ? c.rarely : () => (c.int(0, 1) ? c.pick(AWKWARD) : c.plain())) : c.plain;
    return ['binary', c.tensor(sizes, result), op, c.operand(sizes, dtype, value), c.operand(sizes, dtype, value)];
  };

const fused = (op, count) => (c) => {
  const sizes = c.shape(1, 4);
  return [
    'fused',
    c.tensor(sizes),
    op,
    range(count).map(() => c.operand(sizes, float32, c.rarely)),
    c.pick([1, 0.25, -2]),
  ];
};

const along = (c, low = 0) => {
  const sizes = c.shape(low, 5);
  return [sizes, c.int(0, Math.max(sizes.length - 1, 0))];
};

const each = (ops, draw) => Object.fromEntries(ops.map((op) => [op, draw(op)]));

/** For each kind of call, a way to draw the primitive's name and arguments. */
export const CALLS = {
  ...each(Object.keys(UNARY), unary),
  ...each(['sin', 'cos', 'tan'], ofAnyAngle),
  ...each(['add', 'sub', 'mul', 'div', 'maximum', 'minimum', 'atan2', 'relu_backward', ...Object.keys(SLOPES)], binary),
  ...each(['eq', 'ne', 'lt', 'le', 'gt', 'ge'], (op) => binary(op, bool, [float32, float32, int64, bool])),
  ...each(['bitwise_and', 'bitwise_or'], (op) => binary(op, bool, [bool])),
  ...each(['add_scaled', 'lerp'], (op) => fused(op, 2)),
  ...each(['addcmul', 'addcdiv', 'clamp'], (op) => fused(op, 3)),
  ...each(['float16', 'bfloat16'], (name) => (c) => {
    // On every scale, with many ties.
    const value = () =>
      c.int(0, 9) ? (c.int(-4096, 4096) / 4096) * 2 ** c.pick([c.int(-26, 17), c.int(-110, 127)]) : c.awkward();
    const edges = [65504, 65519.99, 65520, 3.39e38, -3.4e38, 2 ** -25, 1.001 * 2 ** -25];
    const source = c.tensor([30, 40], float32, () => (c.int(0, 30) ? value() : c.pick(edges)));
    return ['copy', c.tensor([30, 40], { float16, bfloat16 }[name]), source];
  }),
  ...each(['log2', 'log10'], (op) => (c) => {
    const value = () => c.pick([c.awkward(), Number(op.slice(3)) ** c.int(-9, 30)]);
    return ['unary', c.tensor([5, 19]), op, c.tensor([5, 19], float32, value)];
  }),
  generalPower(c) {
    const value = () => c.pick([c.plain(), c.plain(), c.pick([NaN, Infinity, -Infinity, 0, 1, -1, 3, 20])]);
    return ['binary', c.tensor([9, 23]), 'pow', c.operand([9, 23], float32, value), c.tensor([23], float32, value)];
  },
  count(c) {
    const [sizes, dim] = along(c, 1);
    return ['reduce', c.tensor(sizes.with(dim, 1), int64), 'sum', c.tensor(sizes, bool), [dim]];
  },
  argSort(c) {
    const [sizes, dim] = c.int(0, 2) ? along(c, 1) : [[3, 65], 1];
    const input = c.tensor(sizes, float32, c.pick([c.plain, c.rarely, () => c.pick(AWKWARD)]));
    return ['argSort', c.tensor(sizes.with(dim, c.int(1, sizes[dim])), int64), input, dim, c.pick([true, false])];
  },
  pow(c) {
    const exponent = fromNumbers([c.pick([1, 2, 3, 4, -1, -2])], [], float32);
    return ['binary', c.tensor([40]), 'pow', c.tensor([40], float32, c.rarely), exponent];
  },
  where(c) {
    const [sizes, dtype] = [c.shape(0, 7), c.dtype()];
    return [
      'where',
      c.tensor(sizes, dtype),
      c.operand(sizes, bool),
      c.operand(sizes, dtype, c.rarely),
      c.operand(sizes, dtype),
    ];
  },
  copy(c) {
    const [sizes, dtype] = [c.shape(0, 7), c.dtype()];
    const source = c.operand(sizes, dtype, dtype === float32 ? c.awkward : () => c.pick([0, 1, -1, 256, 2 ** 24]));
    return ['copy', c.tensor(sizes, c.pick([dtype, c.dtype()])), source];
  },
  fill: (c) => ['fill', c.tensor(c.shape(0, 7), c.dtype()), c.pick([0, 3, -2.5, NaN, -Infinity])],
  concat(c) {
    const [[sizes, dim], dtype] = [along(c, 1), c.dtype()];
    const lengths = [c.int(1, 3), ...range(c.pick([0, 1, 2, 20])).map(() => c.int(0, 3))];
    const out = c.tensor(
      sizes.with(
        dim,
        lengths.reduce((a, b) => a + b),
      ),
      dtype,
    );
    return ['concat', out, lengths.map((length) => c.tensor(sizes.with(dim, length), dtype, c.rarely)), dim];
  },
  pad(c) {
    const [sizes, dtype] = [c.shape(1, 5), c.dtype()];
    const before = sizes.map(() => c.int(0, 1));
    const out = c.tensor(
      sizes.map((size, dim) => size + before[dim] + c.int(0, 1)),
      dtype,
    );
    return ['pad', out, c.tensor(sizes, dtype), before, c.pick([0, 1, -Infinity])];
  },
  flip(c) {
    const sizes = c.shape(0, 5);
    return ['flip', c.tensor(sizes), c.tensor(sizes, float32, c.rarely), range(sizes.length).filter(() => c.int(0, 1))];
  },
  ...each(['sum', 'prod', 'max', 'min'], (op) => (c) => {
    const isExtreme = op[0] === 'm';
    const [sizes, dtype] = [c.shape(0, 5), isExtreme ? c.dtype() : float32];
    const dims = range(sizes.length).filter(() => c.int(0, 1));
    const value =
      dtype === float32 && isExtreme ? c.pick([c.awkward, () => c.pick(AWKWARD)]) : c.pick([c.plain, c.rarely]);
    const input = c.tensor(sizes, dtype, dtype === int64 ? c.plain : value);
    return [
      'reduce',
      c.tensor(
        sizes.map((size, dim) => (dims.includes(dim) ? 1 : size)),
        dtype,
      ),
      op,
      input,
      dims,
    ];
  }),
  longExtreme: (c) => [
    'reduce',
    c.tensor([3, 1]),
    c.pick(['max', 'min']),
    c.tensor([3, 99], float32, () => (c.int(0, 99) ? c.plain() : NaN)),
    [1],
  ],
  argReduce(c) {
    const [sizes, dim] = c.int(0, 2) ? along(c, 1) : [[2, 150], 1];
    const input = c.tensor(sizes, float32, c.pick([c.plain, c.rarely, () => c.pick(AWKWARD.slice(1))]));
    return ['argReduce', c.tensor(sizes.with(dim, 1), int64), c.pick(['max', 'min']), input, dim];
  },
  scan(c) {
    const [sizes, dim] = along(c);
    return ['scan', c.tensor(sizes), c.pick(['sum', 'prod']), c.tensor(sizes, float32, c.rarely), dim];
  },
  ...each(['take', 'put'], (name) => (c) => {
    const [leading, rest, picked] = [c.shape(1, 2), c.shape(0, 2), c.shape(0, 2)];
    const dtype = name === 'take' ? c.dtype() : float32;
    const [table, values] = [leading, picked].map((sizes) =>
      c.tensor([...sizes, ...rest], dtype, dtype === int64 ? c.plain : c.rarely),
    );
    const indices = leading.map((size) => c.index(picked, size));
    return name === 'take'
      ? [name, values, table, indices]
      : [name, table, indices, values, c.pick(['sum', 'replace'])];
  }),
  ...each(['gather', 'scatter'], (name) => (c) => {
    const [sizes, dim] = along(c, 1);
    const index = c.index(sizes.with(dim, c.int(1, 4)), sizes[dim]);
    const [table, values] = [c.tensor(sizes, float32, c.rarely), c.tensor(index.sizes, float32, c.rarely)];
    return name === 'gather'
      ? [name, values, table, dim, index]
      : [name, table, dim, index, values, c.pick(['sum', 'replace'])];
  }),
  matmul(c) {
    const [batch, n, k, m] = [c.shape(0, 3), c.int(1, 5), c.pick([1, 2, 3, 4, 5, 1100]), c.int(1, 5)];
    const value = k > 5 ? c.plain : c.pick([c.plain, c.rarely]);
    const factor = (...sizes) =>
      broadcastView(c.tensor([...batch.map((size) => c.pick([size, 1])), ...sizes], float32, value), [
        ...batch,
        ...sizes,
      ]);
    const sizes = [...batch, n, m];
    return [
      'matmul',
      c.tensor(sizes),
      factor(n, k),
      factor(k, m),
      c.pick([undefined, { alpha: 2, beta: -1, addend: c.operand(sizes) }]),
    ];
  },

  // A GPU has several kernels for a product, and picks one by its sizes.
  largerProduct(c) {
    const [batch, k] = [c.pick([1, 1, 2]), c.pick([3, 32, 100, 2048])];
    const n = c.pick([1, 4, 8, 33, 64].filter((rows) => rows * k < 2e4));
    const m = c.pick([1, 4, 12, 33, 132, 600].filter((columns) => n * k * columns < 4e5));
    const factor = (...sizes) =>
      c.int(0, 1) ? c.tensor([batch, ...sizes]) : permuted(c.tensor([batch, ...sizes.toReversed()]), [0, 2, 1]);
    return ['matmul', c.tensor([batch, n, m]), factor(n, k), factor(k, m)];
  },
  longSumWithWeights(c) {
    const [n, k, m] = c.pick([
      [1, 2048, 132],
      [16, 1990, 12],
    ]);
    const weights = fromNumbers(range(m * k).map(c.plain), [m, k], float32);
    return ['matmul', c.tensor([n, m]), c.tensor([n, k]), permuted(weights, [1, 0])];
  },
  infiniteFactor(c) {
    const [n, k, m] = c.pick([
      [20, 3, 9],
      [1, 33, 601],
      [20, 2080, 9],
      [99, 40, 99],
    ]);
    return ['matmul', c.tensor([n, m]), c.tensor([n, k]), endingInInfinity(c.tensor([k, m]))];
  },
  softmax(c) {
    const [sizes, dim] = along(c);
    return [
      'softmax',
      c.tensor(sizes),
      c.tensor(sizes, float32, c.pick([c.awkward, () => -1e30])),
      dim,
      c.pick([true, false]),
    ];
  },
  normalize(c) {
    const [rows, n] = [c.int(1, 4), c.pick([1, 5, 300])];
    const affine = () => c.pick([null, c.tensor([n])]);
    return [
      'normalize',
      c.tensor([rows, n]),
      c.tensor([rows]),
      c.tensor([rows]),
      c.tensor([rows, n]),
      affine(),
      affine(),
      1e-5,
    ];
  },
  attention(c) {
    const [batch, queries, keys, width] = [c.shape(0, 3), c.int(1, 4), c.int(1, 4), c.int(1, 4)];
    const rows = (count) => c.tensor([...batch, count, width]);
    const bias = c.pick([null, c.operand([...batch, queries, keys], float32, () => c.pick([0, 1, -Infinity]))]);
    const shared = () => c.pick([rows(keys), broadcastView(c.tensor([keys, width]), [...batch, keys, width])]);
    return [
      'attention',
      rows(queries),
      rows(queries),
      shared(),
      shared(),
      { scale: 0.5, causal: c.pick([true, false]), bias },
    ];
  },
  conv(c) {
    const { x, weight, y, how } = convolution(c);
    return ['conv', y, x, weight, c.pick([null, c.tensor([y.sizes[1]])]), how];
  },
  infiniteWeight(c) {
    const [channels, side] = [c.pick([3, 5, 32]), c.pick([1, 3])];
    const how = { groups: 1, stride: [1, 1], padding: [0, 0], dilation: [1, 1] };
    const weight = endingInInfinity(c.tensor([6, channels, side, side]));
    return ['conv', c.tensor([1, 6, 10 - side, 10 - side]), c.tensor([1, channels, 9, 9]), weight, null, how];
  },
  convInputGrad(c) {
    const { x, weight, y, how } = convolution(c);
    return ['convInputGrad', x, y, weight, how];
  },
  convWeightGrad(c) {
    const { x, weight, y, how } = convolution(c);
    return ['convWeightGrad', weight, y, x, how];
  },
  maxPool(c) {
    const { x, y, how } = pooling(c, c.rarely);
    return ['maxPool', y, c.tensor(y.sizes, int64), x, how];
  },
  maxPoolGrad(c) {
    const { x, y, how } = pooling(c);
    const indices = c.tensor(y.sizes, int64);
    host.maxPool(newTensor(y.sizes, float32), indices, x, how);
    return ['maxPoolGrad', x, y, indices, how];
  },
  sumPool(c) {
    const { x, y, how } = pooling(c, c.rarely);
    return ['sumPool', y, x, how];
  },
  sumPoolGrad(c) {
    const { x, y, how } = pooling(c);
    return ['sumPoolGrad', x, y, how];
  },
};

/** The kinds that only a GPU lowers, and those that it is also given 16-bit floats for. */
export const GPU_KINDS = ['float16', 'bfloat16', 'generalPower'];
export const HALF_KINDS =
  'silu mul lt addcmul where copy fill concat sum max argSort take gather matmul softmax normalize attention conv maxPool'.split(
    ' ',
  );

function tensorsIn(value) {
  if (value instanceof Tensor) return [value];
  return Object(value) === value ? Object.values(value).flatMap(tensorsIn) : [];
}

const wholeOf = ({ storage, dtype }) => new Tensor(storage, dtype, [storage.length], [1], 0);

function moveToDevice(tensor) {
  const own = Float32Array.from(numbersOf(wholeOf(tensor)));
  const shape =
    tensor.numel() === own.length && tensor.ndim <= 4
      ? memoryOrder(tensor).map((dim) => tensor.sizes[dim])
      : [own.length];
  offTape(() => {
    // Zeros, which on webgl leave junk in the unused parts of texels, as many kernels do.
    const junk = tf.mul(
      tf.sub(
        tensorOn(
          own.map(() => 1),
          shape,
        ),
        1,
      ),
      1e6,
    );
    tensor.storage.adoptDevice(new TfjsBuffer(tf.add(tensorOn(own, shape), junk), tensor.dtype));
  });
}

/** Functions of one element must be right in proportion, however small. The rest may cancel. */
function isClose(got, want, kind, floats) {
  if (kind.endsWith('float16') || (/^log\d/.test(kind) && Number.isInteger(want)))
    return got === want || Object.is(got, want);
  const slack = kind in UNARY && !/gelu|log\d*$/.test(kind) && floats === float32 ? 1e-30 : 2e-5;
  // A difference in float32's last place can tip the rounding to 16 bits.
  const share = { float32: 2e-5, float16: 2 ** -10, bfloat16: 2 ** -7 }[floats.name];
  return Object.is(got, want) || (Number.isFinite(want) && Math.abs(got - want) <= slack + share * Math.abs(want));
}

async function compareOnce(trust, kind, seed, startsOnHost, floats) {
  const [[name, ...wanted], [, ...args]] = [0, 1].map(() => CALLS[kind](choices(seed, floats)));
  host[name](...wanted);
  const tensors = tensorsIn(args);
  const { int } = choices(seed + 2 ** 30);
  if (trust.memory !== 'shared' && !startsOnHost)
    for (const tensor of tensors) if (tensor.numel() > 1 && int(0, 2)) moveToDevice(tensor);
  const reason = lower(trust, name, args);
  if (reason?.startsWith('tfjs failed')) return reason;
  if (reason !== null) return 'declined';
  // Whole storages, inputs' included: nothing else may have been written.
  for (const [position, model] of tensorsIn(wanted).entries()) {
    await tensors[position].storage.fetch();
    const [got, want] = [tensors[position], model].map((tensor) => numbersOf(copyAs(wholeOf(tensor), float64)));
    const wrong = want.findIndex((value, i) => !isClose(got[i], value, kind, floats));
    if (wrong < 0) continue;
    const layouts = tensors.map(({ dtype, sizes, strides }) => `${dtype.name}[${sizes}]/[${strides}]`).join(' ');
    return `tensor ${position} has ${got[wrong]} for ${want[wrong]}, in ${layouts}`;
  }
  return null;
}

/** Returns how many of `runs` calls were lowered, and how any of those went wrong. */
export async function compareWithHost(trust, kind, runs, { startsOnHost = false, floats = 'float32' } = {}) {
  const outcomes = [];
  for (const run of range(runs)) {
    const outcome = await compareOnce(trust, kind, run, startsOnHost, { float32, float16, bfloat16 }[floats]);
    if (outcome !== 'declined') outcomes.push(outcome && `${kind} ${run}: ${outcome}`);
  }
  return { lowered: outcomes.length, failures: outcomes.filter(Boolean) };
}

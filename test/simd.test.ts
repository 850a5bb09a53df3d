import { describe, test } from 'vitest';
import { host } from '../src/adapters/host/index.js';
import { withSimd } from '../src/adapters/host/simd/index.js';
import { Storage } from '../src/at/core/storage.js';
import { FORMULAS, PREDICATES } from '../src/adapters/host/simd/formulas.js';
import { bool, float32 } from '../src/at/core/dtype.js';
import { range } from '../src/at/core/shape.js';
import { Tensor } from '../src/at/core/tensor.js';
import { SPECIALS, chance, expectSame, property } from './random-tensors.js';

/** With no threshold and no plain loop behind it, every call has to reach a kernel. */
const simd = withSimd({}, 0);

const contents = (tensor) => tensor.storage.read(tensor.dtype);
const twin = (t) => new Tensor(Storage.of(contents(t).slice(), t.dtype), t.dtype, t.sizes, t.strides, t.offset);

/** Compares whole storages, so a write outside an output shows too. */
function expectAsPlain(outs, run, absolute = 0, relative = 1e-6) {
  const twins = outs.map(twin);
  run(simd, ...outs);
  run(host, ...twins);
  outs.forEach((out, i) => expectSame(contents(out), contents(twins[i]), relative, absolute));
}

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
});

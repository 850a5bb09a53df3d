import {
  type Generator,
  type Tensor,
  type Twister,
  check,
  checkKernel,
  checkValue,
  float32,
  float64,
  formatDouble,
  infer_size,
  int64,
  isFloating,
  isReal,
  newTensor,
  numbersOf,
  onHost,
  prims,
} from '../../core/index.js';
import { type Sig, aten, checkResultShape, op, zeroGradient } from '../../dispatch/index.js';
import { newLike } from '../creation/copy.js';
import { drawBinomial, drawPoisson } from './counts.js';
import { GENERATOR, drawInto, inDrawOrder, inplaceDraw } from './fill.js';
import { sourceOf } from './state.js';

export function fillBernoulli(target: Tensor, p: number, generator: Generator | null): Tensor {
  check(p >= 0 && p <= 1, () => `bernoulli_ expects p to be in [0, 1], but got p=${formatDouble(p)}`);
  return drawInto(target, 'bernoulli_scalar_cpu_', isReal, (out) => prims.bernoulli(out, sourceOf(generator), p));
}

function fillBernoulliEach(target: Tensor, p: Tensor, generator: Generator | null): Tensor {
  return drawInto(target, 'bernoulli_tensor_cpu_self_', isReal, (out) => {
    const chances = inDrawOrder(target, p.expand(target.sizes));
    checkKernel('bernoulli_tensor_cpu_p_', p.dtype, isFloating);
    const numbers = numbersOf(chances);
    let valid = 0;
    while (valid < numbers.length && numbers[valid] >= 0 && numbers[valid] <= 1) valid++;
    check(
      valid === numbers.length,
      'Expected p_in >= 0 && p_in <= 1 to be true, but got false.  (Could this error message be improved?  If so, ' +
        'please report an enhancement request to PyTorch.)',
    );
    const source = sourceOf(generator);
    const isDouble = p.dtype === float64;
    prims.sample(out, (i) => Number((isDouble ? source.double() : source.float()) < numbers[i]));
  });
}

/** Ones and zeros. The chance of a one is each element of the input, or `p`, which is 0.5 for `bernoulli_`. */
export const bernoulli: Sig.bernoulli = op(
  aten(`bernoulli(Tensor self, *, ${GENERATOR}) -> Tensor`, {
    forms: ['function', 'method', 'out'],
    castsToOut: true,
    forward: ({ self, generator }) => fillBernoulliEach(newTensor(self.sizes, self.dtype), self, generator),
    backward: { self: zeroGradient },
  }),
  aten(`bernoulli.p(Tensor self, float p, *, ${GENERATOR}) -> Tensor`, {
    forms: ['function', 'method'],
    forward: ({ self, p, generator }) => fillBernoulli(newTensor(self.sizes, self.dtype), p, generator),
    backward: { self: zeroGradient },
  }),
  aten(`bernoulli.Tensor(Tensor self, Tensor p, *, ${GENERATOR}) -> Tensor`, {
    forms: ['inplace'],
    forward: ({ self, p, generator }, target = newLike(self)) => fillBernoulliEach(target, p, generator),
    backward: { self: zeroGradient, p: zeroGradient },
  }),
  inplaceDraw<{ p: number }>('bernoulli.float(Tensor self, float p=0.5)', (target, { p, generator }) =>
    fillBernoulli(target, p, generator),
  ),
);

const NO_WEIGHT = 'invalid multinomial distribution (sum of probabilities <= 0)';

function rowsOf(weights: Tensor): Float64Array[] {
  const numbers = numbersOf(weights);
  const width = weights.size(-1);
  return Array.from({ length: weights.ndim > 1 ? weights.sizes[0] : 1 }, (_, row) =>
    numbers.subarray(row * width, (row + 1) * width),
  );
}

/** Each category gets an exponential waiting time at its weight's rate, and the first to arrive win. */
function race(weights: Tensor, count: number, generator: Generator | null): Tensor {
  // The rest is on the host, so that a GPU is waited for only once.
  return onHost('sampling reads its weights', () => {
    const peaks = weights.amax(-1);
    check(
      weights.min().item<number>() >= 0 && peaks.max().item<number>() < Infinity,
      'probability tensor contains either `inf`, `nan` or element < 0',
    );
    check(peaks.min().item<number>() > 0, NO_WEIGHT);
    const speeds = weights.div(newLike(weights).exponential_(1, { generator }));
    return count === 1 ? speeds.argmax(-1, true) : speeds.topk(count)[1];
  });
}

/** Running sums that end at one, rounded at each step as their array rounds. */
function cumulative(row: Float64Array, isDouble: boolean): Float32Array | Float64Array {
  const sums = isDouble ? new Float64Array(row.length) : new Float32Array(row.length);
  row.forEach((weight, i) => {
    check(weight >= 0, 'invalid multinomial distribution (encountering probability entry < 0)');
    check(weight < Infinity, 'invalid multinomial distribution (encountering probability entry = infinity or NaN)');
    sums[i] = (i > 0 ? sums[i - 1] : 0) + weight;
  });
  const total = sums[sums.length - 1];
  check(total > 0, NO_WEIGHT);
  return sums.map((sum) => sum / total);
}

function drawCategory(sums: ArrayLike<number>, source: Twister): number {
  const mass = source.double();
  let [low, high] = [0, sums.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sums[middle] < mass) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Positions drawn from each row in proportion to its weights, which need not sum to one. */
export const multinomial: Sig.multinomial = op(
  aten(`multinomial(Tensor self, SymInt num_samples, bool replacement=False, *, ${GENERATOR}) -> Tensor`, {
    forms: ['function', 'method', 'out'],
    checkOut: (_, { dtype }) =>
      check(dtype === int64, () => `multinomial expects Long tensor out, got: ${dtype.scalarName}`),
    forward({ self, num_samples: count, replacement, generator }) {
      check(self.ndim === 1 || self.ndim === 2, 'prob_dist must be 1 or 2 dim');
      check(
        isFloating(self.dtype),
        () => `multinomial only supports floating-point dtypes for input, got: ${self.dtype.scalarName}`,
      );
      check(count > 0, 'cannot sample n_sample <= 0 samples');
      check(
        replacement || count <= self.size(-1),
        'cannot sample n_sample > prob_dist.size(-1) samples without replacement',
      );
      check(self.size(-1) <= 2 ** 24, 'number of categories cannot exceed 2^24');
      const out = newTensor(self.sizes.with(-1, count), int64);
      if (out.numel() === 0) return out;
      if (!replacement || count === 1) return race(self, count, generator);
      const sums = rowsOf(self).map((row) => cumulative(row, self.dtype === float64));
      const source = sourceOf(generator);
      prims.sample(out, (i) => drawCategory(sums[Math.floor(i / count)], source));
      return out;
    },
    backward: null,
  }),
);

/** Counts from Poisson distributions, whose rates are the input. */
export const poisson: Sig.poisson = op(
  aten(`poisson(Tensor self, ${GENERATOR}) -> Tensor`, {
    forward({ self, generator }) {
      checkKernel('poisson_cpu', self.dtype, isFloating);
      const [rates, source, out] = [numbersOf(self), sourceOf(generator), newTensor(self.sizes, self.dtype)];
      check(
        rates.every((rate) => rate >= 0),
        'invalid Poisson rate, expected rate to be non-negative',
      );
      prims.sample(out, (i) => drawPoisson(rates[i], source));
      return out;
    },
    backward: { self: zeroGradient },
  }),
);

/** The number of successes in `count` trials, each of which has probability `prob`. */
export const binomial: Sig.binomial = op(
  aten(`binomial(Tensor count, Tensor prob, ${GENERATOR}) -> Tensor`, {
    forward({ count, prob, generator }) {
      for (const [name, { dtype }] of Object.entries({ count, prob })) {
        checkValue(
          isFloating(dtype),
          () => `binomial only supports floating-point dtypes for ${name}, got: ${dtype.scalarName}`,
        );
      }
      checkResultShape(count, infer_size(count.sizes, prob.sizes));
      check(
        prob.dtype === count.dtype,
        () => `Found dtype ${prob.dtype.scalarName} but expected ${count.dtype.scalarName}`,
      );
      checkKernel('binomial_cpu', count.dtype, (dtype) => dtype === float32 || dtype === float64);
      const [trials, chances] = [numbersOf(count), numbersOf(prob.expand(count.sizes))];
      const [source, out] = [sourceOf(generator), newTensor(count.sizes, count.dtype)];
      prims.sample(out, (i) => drawBinomial(trials[i], chances[i], source));
      return out;
    },
    backward: { count: zeroGradient, prob: zeroGradient },
  }),
);

/** NumPy's `RandomState` and `Generator`. */
import * as at from '../../../../index.js';
import { type Dynamic, ValueError, asFloat, define, isInt, isNone, named, unsupported } from '../../../core/index.js';
import { getitem, len, setitem } from '../../../operators/index.js';
import { bisect_right } from '../../bisect.js';
import { ndarray, wrapped } from './array.js';
import { LegacySource, Pcg, type Seed, type Source } from './bits.js';
import { dtypeOf, intsOf, numbersOf, toTensor } from './operands.js';
import * as variates from './variates.js';

type Size = number | readonly number[] | null | undefined;

const indices = (length: number): number[] => Array.from({ length }, (_, i) => i);

/** One draw for each element of `size`, or else of the broadcast parameters. A single draw is a Python number. */
function sampled(
  size: Size,
  parameters: Dynamic[],
  draw: (...values: number[]) => number,
  dtype = at.float64,
): Dynamic {
  const tensors = parameters.map((parameter) => toTensor(parameter));
  const shape = isNone(size) ? at.broadcast_shapes([], ...tensors.map((tensor) => tensor.shape)) : intsOf(size);
  const columns = tensors.map((tensor) => numbersOf(tensor.expand(shape)));
  const values = Float64Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, i) =>
    draw(...columns.map((column) => column[i])),
  );
  if (isNone(size) && shape.length === 0) return dtype.is_floating_point ? asFloat(values[0]) : values[0];
  return new ndarray(at.tensor(values).reshape(shape).to(dtype));
}

/** Swaps each item from the last down to `first` with one at or before it. */
function shuffled(items: number[], upTo: (most: number) => number, first = 1): number[] {
  for (let i = items.length - 1; i >= first; i--) {
    const j = upTo(i);
    [items[i], items[j]] = [items[j], items[i]];
  }
  return items;
}

abstract class Sampler<Bits extends Source> {
  protected constructor(protected source: Bits) {}

  /** `count` different integers below `population`. */
  protected abstract distinct(population: number, count: number): number[];

  protected order(length: number): number[] {
    return shuffled(indices(length), (most) => this.source.masked(most));
  }

  protected between(low: Dynamic, high: Dynamic, size: Size, dtype: Dynamic, endpoint = false): Dynamic {
    const wanted = dtypeOf(dtype) ?? at.int64;
    if (wanted.itemsize < 4) unsupported(`drawing integers as ${dtype}`);
    const draw = (least: number, limit: number) => {
      const most = limit - least - Number(!endpoint);
      if (most < 0) throw new ValueError('low >= high');
      return most < 2 ** 32 ? least + this.source.upTo(most) : unsupported('drawing from more than 2**32 integers');
    };
    return sampled(size, isNone(high) ? [0, low] : [low, high], draw, wanted);
  }

  /** Draws in rounds, each from the weights of the items that are still free. */
  private weighted(weights: number[], count: number, replace: boolean): number[] {
    if (Math.abs(weights.reduce((a, b) => a + b) - 1) > 3.5e-4) throw new ValueError('probabilities do not sum to 1');
    if (!replace && weights.filter(Boolean).length < count)
      throw new ValueError('Fewer non-zero entries in p than size');
    let chosen: number[] = [];
    while (chosen.length < count) {
      let total = 0;
      const totals = weights.map((weight) => (total += weight)).map((sum) => sum / total);
      const drawn = indices(count - chosen.length).map(() => bisect_right(totals, this.source.double()));
      chosen = replace ? drawn : [...new Set([...chosen, ...drawn])];
      for (const position of chosen) weights[position] = 0;
    }
    return chosen;
  }

  choice(a: Dynamic, size?: Size, replace = true, p?: Dynamic): Dynamic {
    const [population, shape] = [isInt(a) ? Number(a) : len(a), isNone(size) ? [] : intsOf(size)];
    const count = shape.reduce((x, y) => x * y, 1);
    if (!isNone(p) && len(p) !== population) throw new ValueError("'a' and 'p' must have same size");
    if (!replace && count > population)
      throw new ValueError("Cannot take a larger sample than population when 'replace=False'");
    const evenly = () =>
      replace ? numbersOf(this.between(population, null, count, null)) : this.distinct(population, count);
    const positions = isNone(p) ? evenly() : this.weighted(numbersOf(p), count, replace);
    if (isNone(size) && typeof a[0] === 'string') return a[positions[0]];
    const chosen = toTensor(positions, at.int64).reshape(shape);
    return wrapped(isInt(a) ? chosen : toTensor(a).index([chosen]));
  }

  permutation(x: Dynamic): ndarray {
    const order = toTensor(this.order(isInt(x) ? Number(x) : len(x)), at.int64);
    return new ndarray(isInt(x) ? order : toTensor(x).index([order]));
  }

  shuffle(x: Dynamic): void {
    if (x instanceof ndarray) return x.fill(this.permutation(x));
    this.order(len(x))
      .map((from) => getitem(x, from))
      .forEach((item, to) => setitem(x, to, item));
  }

  random(size?: Size, dtype?: Dynamic): Dynamic {
    const { source } = this;
    const isSingle = dtypeOf(dtype) === at.float32;
    return sampled(size, [], () => (isSingle ? (source.word() >>> 8) / 2 ** 24 : source.double()), dtypeOf(dtype));
  }

  uniform(low: Dynamic = 0, high: Dynamic = 1, size?: Size): Dynamic {
    return sampled(size, [low, high], (from, to) => from + (to - from) * this.source.double());
  }

  standard_normal(size?: Size, dtype?: Dynamic): Dynamic {
    return dtypeOf(dtype) === at.float32 ? unsupported('standard_normal() in float32') : this.normal(0, 1, size);
  }

  normal(loc: Dynamic = 0, scale: Dynamic = 1, size?: Size): Dynamic {
    return sampled(size, [loc, scale], (mean, deviation) => mean + deviation * this.source.normal());
  }

  lognormal(mean: Dynamic = 0, sigma: Dynamic = 1, size?: Size): Dynamic {
    return sampled(size, [mean, sigma], (centre, deviation) => Math.exp(centre + deviation * this.source.normal()));
  }

  exponential(scale: Dynamic = 1, size?: Size): Dynamic {
    return sampled(size, [scale], (factor) => factor * this.source.exponential());
  }

  gamma(shape: Dynamic, scale: Dynamic = 1, size?: Size): Dynamic {
    return sampled(size, [shape, scale], (k, factor) => factor * variates.gamma(this.source, k));
  }

  beta(a: Dynamic, b: Dynamic, size?: Size): Dynamic {
    return sampled(size, [a, b], (x, y) => variates.beta(this.source, x, y));
  }

  dirichlet(alpha: Dynamic, size?: Size): ndarray {
    if (this.source instanceof Pcg && Math.max(...numbersOf(alpha)) < 0.1)
      unsupported('dirichlet() with every alpha below 0.1');
    const { tensor } = this.gamma(alpha, 1, [...intsOf(size ?? []), len(alpha)]);
    return new ndarray(tensor.div(tensor.sum(-1, true)));
  }

  binomial(n: Dynamic, p: Dynamic, size?: Size): Dynamic {
    const isSkipped = (trials: number, chance: number) => this.source instanceof Pcg && trials * chance === 0;
    return sampled(
      size,
      [n, p],
      (trials, chance) => (isSkipped(trials, chance) ? 0 : variates.binomial(this.source, trials, chance)),
      at.int64,
    );
  }

  /** Each count is a binomial draw from the trials and the chance that are left. */
  multinomial(n: number, pvals: Dynamic, size?: Size): ndarray {
    const [chances, shape] = [numbersOf(pvals), intsOf(size ?? [])];
    const rows = indices(shape.reduce((a, b) => a * b, 1)).map(() => {
      let [trials, mass] = [n, 1];
      return chances.map((chance, i) => {
        const isSettled = i === chances.length - 1 || trials === 0;
        const count = isSettled ? trials : chance && variates.binomial(this.source, trials, chance / mass);
        [trials, mass] = [trials - count, mass - chance];
        return count;
      });
    });
    return new ndarray(toTensor(rows).reshape([...shape, chances.length]));
  }

  poisson(lam: Dynamic = 1, size?: Size): Dynamic {
    return sampled(size, [lam], (rate) => variates.poisson(this.source, rate), at.int64);
  }

  static {
    define(this, {
      choice: 'a, size=, replace=, p=',
      random: 'size=, dtype=',
      uniform: 'low=, high=, size=',
      standard_normal: 'size=, dtype=',
      normal: 'loc=, scale=, size=',
      lognormal: 'mean=, sigma=, size=',
      exponential: 'scale=, size=',
      gamma: 'shape, scale=, size=',
      beta: 'a, b, size=',
      dirichlet: 'alpha, size=',
      binomial: 'n, p, size=',
      multinomial: 'n, pvals, size=',
      poisson: 'lam=, size=',
    });
  }
}

export class RandomState extends Sampler<LegacySource> {
  constructor(seed?: Seed | { seed: Seed }) {
    super(LegacySource.from(null));
    this.seed(seed as Seed);
  }

  protected distinct(population: number, count: number): number[] {
    return this.order(population).slice(0, count);
  }

  seed(seed?: Seed): void {
    if (isInt(seed) && (seed < 0 || seed >= 2 ** 32)) throw new ValueError('Seed must be between 0 and 2**32 - 1');
    this.source = LegacySource.from(seed);
  }

  get_state(): Dynamic {
    return this.source.copy();
  }

  set_state(state: Dynamic): void {
    this.source = state.copy();
  }

  rand(...shape: number[]): Dynamic {
    return this.random(shape.length > 0 ? shape : null);
  }

  randn(...shape: number[]): Dynamic {
    return this.standard_normal(shape.length > 0 ? shape : null);
  }

  random_sample(size?: Size): Dynamic {
    return this.random(size);
  }

  randint(low: Dynamic, high?: Dynamic, size?: Size, dtype?: Dynamic): Dynamic {
    return this.between(low, high, size, dtype);
  }

  static {
    define(named('RandomState', this), { seed: 'seed=', random_sample: 'size=', randint: 'low, high=, size=, dtype=' });
  }
}

export class Generator extends Sampler<Pcg> {
  constructor(seed?: Seed) {
    super(new Pcg(seed));
  }

  /** Floyd's sampling; or, for much of a large population, the end of a shuffle. */
  protected distinct(population: number, count: number): number[] {
    const upTo = (most: number) => this.source.upTo(most);
    const first = population - count;
    if (population > 10_000 && count > Math.floor(population / 50))
      return shuffled(indices(population), upTo, Math.max(first, 1)).slice(first);
    const chosen = new Set<number>();
    for (let most = first; most < population; most++) {
      const drawn = upTo(most);
      chosen.add(chosen.has(drawn) ? most : drawn);
    }
    return shuffled([...chosen], upTo);
  }

  integers(low: Dynamic, high?: Dynamic, size?: Size, dtype?: Dynamic, endpoint?: boolean): Dynamic {
    return this.between(low, high, size, dtype, endpoint);
  }

  static {
    define(named('Generator', this), { integers: 'low, high=, size=, dtype=, endpoint=' });
  }
}

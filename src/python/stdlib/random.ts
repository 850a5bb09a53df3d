/** Python's `random`. A seed gives the numbers that Python gives. */
import { getattr, list, range } from '../builtins/index.js';
import {
  type AnyFunction,
  type Dynamic,
  IndexError,
  TypeError,
  ValueError,
  asFloat,
  asTuple,
  asInt,
  define,
  isInt,
  isNone,
  named,
  unsupported,
} from '../core/index.js';
import { getitem, len, setitem } from '../operators/index.js';
import { bisect_right } from './bisect.js';
import { accumulate } from './itertools.js';
import { Twister, wordsOf } from './support/twister.js';

export class Random {
  declare private twister: Twister;
  /** `gauss` makes two numbers at a time. */
  declare private spare: number | null;

  constructor(seed: Dynamic = null) {
    this.seed(seed);
  }

  seed(a: Dynamic = null): void {
    if (!isNone(a) && !isInt(a)) unsupported('a seed that is not an int');
    [this.twister, this.spare] = [Twister.fromWords(wordsOf(a)), null];
  }

  getstate(): Dynamic {
    return asTuple([3, asTuple([...this.twister.state, this.twister.position]), this.spare]);
  }

  setstate([_version, words, spare]: Dynamic): void {
    [this.twister, this.spare] = [new Twister(Uint32Array.from(words.slice(0, -1)), words.at(-1)), spare];
  }

  random(): number {
    return this.twister.double();
  }

  getrandbits(k: number): number {
    if (k <= 32) return k === 0 ? 0 : this.twister.word() >>> (32 - k);
    return asInt(BigInt(this.twister.word()) | (BigInt(this.getrandbits(k - 32)) << 32n));
  }

  private below(count: number): number {
    for (const { length } = count.toString(2); ; ) {
      const drawn = this.getrandbits(length);
      if (drawn < count) return drawn;
    }
  }

  randrange(start: number, stop: number | null = null, step = 1): number {
    const choices = isNone(stop) ? range(start) : range(start, stop, step);
    if (choices.length > 0) return choices.__getitem__(this.below(choices.length));
    throw new ValueError(isNone(stop) ? 'empty range for randrange()' : `empty range in randrange(${start}, ${stop})`);
  }

  randint(a: number, b: number): number {
    return this.randrange(a, b + 1);
  }

  choice(seq: Dynamic): Dynamic {
    if (len(seq) === 0) throw new IndexError('Cannot choose from an empty sequence');
    return getitem(seq, this.below(len(seq)));
  }

  choices(population: Dynamic, weights: Dynamic = null, cum_weights: Dynamic = null, k = 1): Dynamic[] {
    const count = len(population);
    const given = isNone(weights) ? cum_weights : accumulate(weights);
    const totals = isNone(given) ? null : list(given).map(Number);
    if (totals && totals.length !== count) throw new ValueError('The number of weights does not match the population');
    if (totals && totals[count - 1] <= 0) throw new ValueError('Total of weights must be greater than zero');
    const pick = (point: number) =>
      totals ? bisect_right(totals, point * totals[count - 1], 0, count - 1) : Math.floor(point * count);
    return Array.from({ length: k }, () => getitem(population, pick(this.random())));
  }

  shuffle(x: Dynamic): void {
    for (let i = len(x) - 1; i > 0; i--) {
      const j = this.below(i + 1);
      const [mine, other] = [getitem(x, i), getitem(x, j)];
      setitem(x, i, other);
      setitem(x, j, mine);
    }
  }

  /** Python draws from a shrinking pool where that takes less memory than a set of the chosen, and redraws otherwise. */
  sample(population: Dynamic, k: number): Dynamic[] {
    if (population instanceof Set || population instanceof Map) {
      throw new TypeError('Population must be a sequence.  For dicts or sets, use sorted(d).');
    }
    const count = len(population);
    if (k < 0 || k > count) throw new ValueError('Sample larger than population or is negative');
    const usesPool = count <= 21 + (k > 5 ? 4 ** Math.ceil(Math.log(k * 3) / Math.log(4)) : 0);
    const [chosen, moved] = [new Set<number>(), new Map<number, number>()];
    while (chosen.size < k) {
      const last = count - 1 - (usesPool ? chosen.size : 0);
      const slot = this.below(last + 1);
      chosen.add(moved.get(slot) ?? slot);
      if (usesPool) moved.set(slot, moved.get(last) ?? last);
    }
    return Array.from(chosen, (position) => getitem(population, position));
  }

  uniform(a: number, b: number): number {
    return asFloat(a + (b - a) * this.random());
  }

  gauss(mu = 0, sigma = 1): number {
    let standard = this.spare;
    this.spare = null;
    if (standard === null) {
      const [angle, radius] = [this.random() * 2 * Math.PI, Math.sqrt(-2 * Math.log(1 - this.random()))];
      [standard, this.spare] = [Math.cos(angle) * radius, Math.sin(angle) * radius];
    }
    return asFloat(mu + standard * sigma);
  }

  /** By Kinderman and Monahan's ratio of uniforms. */
  normalvariate(mu = 0, sigma = 1): number {
    for (;;) {
      const [u, v] = [this.random(), 1 - this.random()];
      const standard = (((4 * Math.exp(-0.5)) / Math.SQRT2) * (u - 0.5)) / v;
      if (standard ** 2 / 4 <= -Math.log(v)) return asFloat(mu + standard * sigma);
    }
  }

  lognormvariate(mu: number, sigma: number): number {
    return asFloat(Math.exp(this.normalvariate(mu, sigma)));
  }

  expovariate(lambd = 1): number {
    return asFloat(-Math.log(1 - this.random()) / lambd);
  }

  triangular(low = 0, high = 1, mode: number | null = null): number {
    const [u, peak] = [this.random(), isNone(mode) ? 0.5 : (mode - low) / (high - low)];
    return asFloat(
      u > peak ? high + (low - high) * Math.sqrt((1 - u) * (1 - peak)) : low + (high - low) * Math.sqrt(u * peak),
    );
  }

  /** Cheng's rejection from a log-logistic density, for a shape above 1. */
  private gammaAboveOne(shape: number): number {
    for (const spread = Math.sqrt(2 * shape - 1); ; ) {
      const u = this.random();
      if (u <= 1e-7 || u >= 1 - 1e-7) continue;
      const logit = Math.log(u / (1 - u)) / spread;
      const x = shape * Math.exp(logit);
      if (shape - Math.log(4) + (shape + spread) * logit - x >= Math.log(u * u * (1 - this.random()))) return x;
    }
  }

  /** Ahrens and Dieter's rejection, for a shape below 1. */
  private gammaBelowOne(shape: number): number {
    for (const bound = (Math.E + shape) / Math.E; ; ) {
      const point = bound * this.random();
      const x = point <= 1 ? point ** (1 / shape) : -Math.log((bound - point) / shape);
      if (this.random() <= (point <= 1 ? Math.exp(-x) : x ** (shape - 1))) return x;
    }
  }

  gammavariate(alpha: number, beta: number): number {
    if (alpha <= 0 || beta <= 0) throw new ValueError('gammavariate: alpha and beta must be > 0.0');
    if (Number(alpha) === 1) return asFloat(this.expovariate() * beta);
    return asFloat((alpha > 1 ? this.gammaAboveOne(alpha) : this.gammaBelowOne(alpha)) * beta);
  }

  betavariate(alpha: number, beta: number): number {
    const first = Number(this.gammavariate(alpha, 1));
    return asFloat(first && first / (first + this.gammavariate(beta, 1)));
  }

  static {
    define(named('Random', this), {
      seed: 'a=',
      randrange: 'start, stop=, step=',
      randint: 'a, b',
      choices: 'population, weights=, *, cum_weights=, k=',
      sample: 'population, k',
      uniform: 'a, b',
      triangular: 'low=, high=, mode=',
      gammavariate: 'alpha, beta',
      betavariate: 'alpha, beta',
      expovariate: 'lambd=',
      gauss: 'mu=, sigma=',
      normalvariate: 'mu=, sigma=',
    });
  }
}

const shared = new Random();
const method = (name: keyof Random): AnyFunction => getattr(shared, name);

export const seed = method('seed');
export const getstate = method('getstate');
export const setstate = method('setstate');
export const random = method('random');
export const getrandbits = method('getrandbits');
export const randrange = method('randrange');
export const randint = method('randint');
export const choice = method('choice');
export const choices = method('choices');
export const shuffle = method('shuffle');
export const sample = method('sample');
export const uniform = method('uniform');
export const gauss = method('gauss');
export const normalvariate = method('normalvariate');
export const lognormvariate = method('lognormvariate');
export const expovariate = method('expovariate');
export const triangular = method('triangular');
export const gammavariate = method('gammavariate');
export const betavariate = method('betavariate');

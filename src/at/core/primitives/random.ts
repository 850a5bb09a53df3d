import type { Tensor } from '../tensor.js';
import type { Twister } from '../twister.js';

/** These run on the host alone. Each fills a real `out` in row-major order, and draws the words that PyTorch would. */
export interface RandomPrimitives {
  /** Floats in [`from`, `to`). */
  uniform(out: Tensor, source: Twister, from: number, to: number): void;
  /** Normal floats, made sixteen at a time for an `out` of at least that many. */
  normal(out: Tensor, source: Twister, mean: number, std: number): void;
  /** Ones with the given probability, and otherwise zeros. */
  bernoulli(out: Tensor, source: Twister, probability: number): void;
  /** `from` plus the remainder by `count` of one word, or with `isWide` of two. */
  integers(out: Tensor, source: Twister, from: bigint, count: bigint, isWide: boolean): void;
  /** The positions of a 1-d `out`, shuffled. */
  permutation(out: Tensor, source: Twister): void;
  /** Calls `draw` with each position in turn, for the rarer distributions and sequences. */
  sample(out: Tensor, draw: (position: number) => number): void;
}

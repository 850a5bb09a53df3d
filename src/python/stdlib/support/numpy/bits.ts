/** NumPy's two sources of random bits, and the basic draws that each makes in its own way. */
import { Twister, wordsOf } from '../twister.js';

export type Seed = number | bigint | readonly number[] | null | undefined;

export abstract class Source {
  /** 32 random bits. */
  abstract word(): number;
  /** In [0, 1). */
  abstract double(): number;
  abstract normal(): number;
  abstract exponential(): number;
  /** An integer from 0 to `most`, which is below 2^32. */
  abstract upTo(most: number): number;

  /** As `upTo`, by masking bits and rejecting. Both sources shuffle with it. */
  masked(most: number): number {
    for (const span = 2 ** (32 - Math.clz32(most)); most > 0; ) {
      const drawn = this.word() % span;
      if (drawn <= most) return drawn;
    }
    return 0;
  }
}

/** What `np.random.seed` seeds. */
export class LegacySource extends Source {
  private constructor(
    private readonly twister: Twister,
    private spare: number | null = null,
  ) {
    super();
  }

  static from(seed: Seed): LegacySource {
    if (typeof seed === 'number') return new this(Twister.fromWord(seed));
    return new this(Twister.fromWords(Array.isArray(seed) ? seed : wordsOf(null)));
  }

  copy(): LegacySource {
    return new LegacySource(this.twister.copy(), this.spare);
  }

  word(): number {
    return this.twister.word();
  }

  double(): number {
    return this.twister.double();
  }

  /** Marsaglia's polar method, which makes two at a time. */
  normal(): number {
    const { spare } = this;
    this.spare = null;
    while (spare === null) {
      const [x, y] = [2 * this.double() - 1, 2 * this.double() - 1];
      const square = x * x + y * y;
      if (square >= 1 || square === 0) continue;
      const scale = Math.sqrt((-2 * Math.log(square)) / square);
      this.spare = scale * x;
      return scale * y;
    }
    return spare;
  }

  exponential(): number {
    return -Math.log(1 - this.double());
  }

  upTo(most: number): number {
    return this.masked(most);
  }
}

/** NumPy's `SeedSequence`: spreads a seed over eight words. */
function spreadSeed(seed: Seed): number[] {
  const entropy = Array.isArray(seed) ? seed.flatMap(wordsOf) : wordsOf(seed as number);
  const folded = (word: number) => (word ^ (word >>> 16)) >>> 0;
  const hasher = (constant: number, factor: number) => (word: number) =>
    folded(Math.imul(word ^ constant, (constant = Math.imul(constant, factor))));
  const hash = hasher(0x43b0d7e5, 0x931e8875);
  const pool = [0, 1, 2, 3].map((i) => hash(entropy[i] ?? 0));
  for (let from = 0; from < Math.max(entropy.length, pool.length); from++) {
    for (const to of [0, 1, 2, 3].filter((i) => i !== from)) {
      pool[to] = folded(Math.imul(0xca01f9dd, pool[to]) - Math.imul(0x4973f715, hash(pool[from] ?? entropy[from])));
    }
  }
  return [...pool, ...pool].map(hasher(0x8b51f9dd, 0x58f38ded));
}

/** Marsaglia and Tsang's 256 layers of equal area under a falling density. */
class Ziggurat {
  /** Each layer's right edge. Layer 0 is the base, widened by the area of the tail. */
  private readonly edges: number[] = [];

  constructor(
    readonly tailStart: number,
    area: number,
    private readonly density: (x: number) => number,
    inverse: (y: number) => number,
  ) {
    [this.edges[0], this.edges[255]] = [area / density(tailStart), tailStart];
    for (let i = 255; i > 1; i--) this.edges[i - 1] = inverse(area / this.edges[i] + density(this.edges[i]));
  }

  /** The point at `fraction` of a layer. Infinity stands for the tail, and NaN for a point above the curve. */
  point(layer: number, fraction: number, source: Source): number {
    const { edges, density } = this;
    const [x, inner] = [fraction * edges[layer], layer === 1 ? 0 : (edges.at(layer - 1) as number)];
    if (x < inner) return x;
    if (layer === 0) return Infinity;
    const floor = density(edges[layer]);
    return floor + (density(inner) - floor) * source.double() < density(x) ? x : Number.NaN;
  }
}

const NORMAL = new Ziggurat(
  3.654152885361009,
  0.004928673233974655,
  (x) => Math.exp(-0.5 * x * x),
  (y) => Math.sqrt(-2 * Math.log(y)),
);
const EXPONENTIAL = new Ziggurat(
  7.69711747013105,
  0.003949659822581557,
  (x) => Math.exp(-x),
  (y) => -Math.log(y),
);

/** PCG64, which `np.random.default_rng` uses. */
export class Pcg extends Source {
  private state: bigint;
  private readonly increment: bigint;
  /** A step gives two words. */
  private spare: number | null = null;

  constructor(seed: Seed) {
    super();
    const words = spreadSeed(seed).map(BigInt);
    const [start, stream] = [0, 4].map((at) => [1, 0, 3, 2].reduce((bits, i) => (bits << 32n) | words[at + i], 0n));
    this.increment = BigInt.asUintN(128, 2n * stream + 1n);
    this.state = this.increment + start;
    this.step();
  }

  /** 64 random bits. */
  private step(): bigint {
    this.state = BigInt.asUintN(128, this.state * 0x2360ed051fc65da44385df649fccf645n + this.increment);
    const bits = BigInt.asUintN(64, this.state ^ (this.state >> 64n));
    return BigInt.asUintN(64, (bits | (bits << 64n)) >> (this.state >> 122n));
  }

  word(): number {
    const { spare } = this;
    this.spare = null;
    if (spare !== null) return spare;
    const bits = this.step();
    this.spare = Number(bits >> 32n);
    return Number(BigInt.asUintN(32, bits));
  }

  double(): number {
    return Number(this.step() >> 11n) / 2 ** 53;
  }

  normal(): number {
    const bits = this.step();
    const x = NORMAL.point(Number(bits & 255n), Number(BigInt.asUintN(52, bits >> 9n)) / 2 ** 52, this);
    if (Number.isNaN(x)) return this.normal();
    if (x < Infinity) return bits & 256n ? -x : x;
    for (;;) {
      const [beyond, height] = [-Math.log1p(-this.double()) / NORMAL.tailStart, -Math.log1p(-this.double())];
      if (2 * height > beyond ** 2) return ((bits >> 17n) & 1n ? -1 : 1) * (NORMAL.tailStart + beyond);
    }
  }

  exponential(): number {
    const bits = this.step();
    const x = EXPONENTIAL.point(Number((bits >> 3n) & 255n), Number(bits >> 11n) / 2 ** 53, this);
    if (Number.isNaN(x)) return this.exponential();
    return x < Infinity ? x : EXPONENTIAL.tailStart - Math.log1p(-this.double());
  }

  /** Lemire's method. */
  upTo(most: number): number {
    for (const count = most + 1; most > 0; ) {
      const scaled = BigInt(this.word()) * BigInt(count);
      if (BigInt.asUintN(32, scaled) >= 2 ** 32 % count) return Number(scaled >> 32n);
    }
    return 0;
  }
}

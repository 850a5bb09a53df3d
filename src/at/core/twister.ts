export const STATE_WORDS = 624;
const LAG = 397;

/** The 32-bit Mersenne Twister, with the ways in which PyTorch turns its words into floats. */
export class Twister {
  readonly words: Int32Array = new Int32Array(STATE_WORDS);
  /** How many of `words` have been drawn. */
  used: number = STATE_WORDS;
  /** Normal numbers come in pairs, and the second waits here. */
  spareNormal: number | null = null;

  constructor(seed: number) {
    const { words } = this;
    words[0] = seed;
    for (let i = 1; i < STATE_WORDS; i++) words[i] = Math.imul(1812433253, words[i - 1] ^ (words[i - 1] >>> 30)) + i;
  }

  /** 32 random bits, as a signed integer. */
  bits(): number {
    if (this.used === STATE_WORDS) this.twist();
    let word = this.words[this.used++];
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return word ^ (word >>> 18);
  }

  /** The remainder of one word by `count`. */
  below(count: number): number {
    const word = this.bits() >>> 0;
    // Several times as fast as `%`, which a word beyond 2^31 sends to the floating-point library.
    return word - Math.floor(word / count) * count;
  }

  /** A float32 in [0, 1), from one word. */
  float(): number {
    return (this.bits() & 0xffffff) / 2 ** 24;
  }

  /** A float64 in [0, 1), from two words. */
  double(): number {
    return ((this.bits() & 0x1fffff) * 2 ** 32 + (this.bits() >>> 0)) / 2 ** 53;
  }

  /** A standard normal number, by the Box-Muller transform. */
  normal(): number {
    const spare = this.spareNormal;
    this.spareNormal = null;
    if (spare !== null) return spare;
    const angle = 2 * Math.PI * this.double();
    const radius = Math.sqrt(-2 * Math.log1p(-this.double()));
    this.spareNormal = radius * Math.sin(angle);
    return radius * Math.cos(angle);
  }

  private twist(): void {
    const { words } = this;
    for (let i = 0, next = 1, lagged = LAG; i < STATE_WORDS; i++) {
      const joined = (words[i] & 0x80000000) | (words[next] & 0x7fffffff);
      words[i] = words[lagged] ^ (joined >>> 1) ^ (-(joined & 1) & 0x9908b0df);
      if (++next === STATE_WORDS) next = 0;
      if (++lagged === STATE_WORDS) lagged = 0;
    }
    this.used = 0;
  }
}

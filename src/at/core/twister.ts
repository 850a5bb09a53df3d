export const STATE_WORDS = 624;
const LAG = 397;

function tempered(word: number): number {
  word ^= word >>> 11;
  word ^= (word << 7) & 0x9d2c5680;
  word ^= (word << 15) & 0xefc60000;
  return word ^ (word >>> 18);
}

/** Replaces the words from `start` to `end`, each with the help of the one `next` further on and the one `lag` further on. */
function twistPart(words: Int32Array, start: number, end: number, next: number, lag: number): void {
  for (let i = start; i < end; i++) {
    const joined = (words[i] & 0x80000000) | (words[i + next] & 0x7fffffff);
    words[i] = words[i + lag] ^ (joined >>> 1) ^ (((joined << 31) >> 31) & 0x9908b0df);
  }
}

export const floatFrom = (word: number): number => (word & 0xffffff) * 2 ** -24;
export const doubleFrom = (high: number, low: number): number => (high & 0x1fffff) * 2 ** -21 + (low >>> 0) * 2 ** -53;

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
    return tempered(this.words[this.used++]);
  }

  /** Sets each element to the next `bits`, several times as fast. */
  fill(target: Int32Array): void {
    const { words } = this;
    for (let done = 0; done < target.length; ) {
      if (this.used === STATE_WORDS) this.twist();
      const end = Math.min(STATE_WORDS, this.used + target.length - done);
      for (let i = this.used; i < end; i++) target[done++] = tempered(words[i]);
      this.used = end;
    }
  }

  /** The remainder of one word by `count`. */
  below(count: number): number {
    const word = this.bits() >>> 0;
    // Several times as fast as `%`, which a word beyond 2^31 sends to the floating-point library.
    return word - Math.floor(word / count) * count;
  }

  /** A float32 in [0, 1), from one word. */
  float(): number {
    return floatFrom(this.bits());
  }

  /** A float64 in [0, 1), from two words. */
  double(): number {
    return doubleFrom(this.bits(), this.bits());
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
    const [wrap, last] = [STATE_WORDS - LAG, STATE_WORDS - 1];
    twistPart(this.words, 0, wrap, 1, LAG);
    twistPart(this.words, wrap, last, 1, -wrap);
    twistPart(this.words, last, STATE_WORDS, -last, -wrap);
    this.used = 0;
  }
}

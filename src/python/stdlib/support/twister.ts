const SIZE = 624;

/** The Mersenne Twister, seeded in the two ways that Python's `random` and NumPy's legacy generator use. */
export class Twister {
  constructor(
    readonly state: Uint32Array,
    public position = SIZE,
  ) {}

  static fromWord(seed: number): Twister {
    const state = new Uint32Array(SIZE).fill(seed);
    for (let i = 1; i < SIZE; i++) state[i] = Math.imul(spread(state[i - 1]), 1812433253) + i;
    return new Twister(state);
  }

  static fromWords(key: readonly number[]): Twister {
    const { state } = Twister.fromWord(19650218);
    let i = 1;
    const stir = (factor: number, addend: number) => {
      state[i] = (state[i] ^ Math.imul(spread(state[i - 1]), factor)) + addend;
      if (++i === SIZE) [state[0], i] = [state[SIZE - 1], 1];
    };
    for (let k = 0; k < Math.max(SIZE, key.length); k++) stir(1664525, key[k % key.length] + (k % key.length));
    for (let k = 1; k < SIZE; k++) stir(1566083941, -i);
    state[0] = 2 ** 31;
    return new Twister(state);
  }

  copy(): Twister {
    return new Twister(this.state.slice(), this.position);
  }

  /** 32 random bits. */
  word(): number {
    const { state } = this;
    for (let i = 0; this.position === SIZE && i < SIZE; i++) {
      const mixed = (state[i] & (2 ** 31)) | (state[(i + 1) % SIZE] % 2 ** 31);
      state[i] = state[(i + 397) % SIZE] ^ (mixed >>> 1) ^ (mixed & 1 ? 0x9908b0df : 0);
    }
    this.position %= SIZE;
    let bits = state[this.position++];
    bits ^= bits >>> 11;
    bits ^= (bits << 7) & 0x9d2c5680;
    bits ^= (bits << 15) & 0xefc60000;
    return (bits ^ (bits >>> 18)) >>> 0;
  }

  /** In [0, 1), with 53 random bits. */
  double(): number {
    return ((this.word() >>> 5) * 2 ** 26 + (this.word() >>> 6)) / 2 ** 53;
  }
}

const spread = (word: number): number => word ^ (word >>> 30);

/** An integer's 32-bit words, lowest first. Without one, unpredictable words. */
export function wordsOf(seed: number | bigint | null | undefined): number[] {
  if (seed === null || seed === undefined) return [...crypto.getRandomValues(new Uint32Array(4))];
  const digits = BigInt(seed).toString(16).replace('-', '');
  const words = digits.padStart(Math.ceil(digits.length / 8) * 8, '0').match(/.{8}/g) as string[];
  return words.map((word) => Number.parseInt(word, 16)).reverse();
}

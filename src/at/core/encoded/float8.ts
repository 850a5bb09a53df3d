/** An 8-bit float: a sign, an exponent and a fraction. */
export class Float8 {
  /** The number that each byte stands for. */
  readonly values: Float32Array;
  private readonly smallestExponent: number;

  /** `largestByte` is that of the largest finite number. The next is infinity, if there is one, and the rest are NaN. */
  constructor(
    readonly fractionBits: number,
    private readonly largestByte: number,
    private readonly hasInfinity: boolean,
  ) {
    this.smallestExponent = 2 - 2 ** (6 - fractionBits);
    this.values = Float32Array.from({ length: 256 }, (_, byte) => (byte < 128 ? 1 : -1) * this.sizeOf(byte & 127));
  }

  get largest(): number {
    return this.values[this.largestByte];
  }

  /** Rounds through float32 to the nearest even. What is too large becomes infinity, or else the largest number. */
  byteOf(value: number): number {
    if (Number.isNaN(value)) return 127;
    const size = Math.min(Math.abs(Math.fround(value)), 2 ** 20);
    const exponent = Math.max(Math.floor(Math.log2(size)), this.smallestExponent);
    // Adding 2^52 leaves no room for a fraction, so the sum rounds to the nearest even.
    const steps = size * 2 ** (this.fractionBits - exponent) + 2 ** 52 - 2 ** 52;
    const byte = ((exponent - this.smallestExponent) << this.fractionBits) + steps;
    return Math.min(byte, this.largestByte + Number(this.hasInfinity)) | (value < 0 || Object.is(value, -0) ? 128 : 0);
  }

  private sizeOf(byte: number): number {
    if (byte > this.largestByte) return this.hasInfinity && byte === this.largestByte + 1 ? Infinity : NaN;
    const doublings = Math.max((byte >> this.fractionBits) - 1, 0);
    return (byte - (doublings << this.fractionBits)) * 2 ** (this.smallestExponent + doublings - this.fractionBits);
  }
}

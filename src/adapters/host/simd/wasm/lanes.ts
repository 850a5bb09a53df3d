/** The ways to divide a vector's 16 bytes into numbers, and the opcodes of each. */
import type { Vec } from './values.js';

/** How elements lie in memory, and the lanes that they are computed in. */
export interface Format {
  /** Of one element in memory. */
  readonly bytes: number;
  readonly lanes: Lanes;
  /** From elements packed at the start of a vector to one in each lane, and back. Left out where they are the same. */
  widen?(packed: Vec): Vec;
  /** Widens a whole vector of elements. */
  widenAll?(packed: Vec): Vec[];
  /** With `more`, gives a whole vector of elements. */
  narrow?(values: Vec, more?: Vec): Vec;
}

type LaneArray = new (length: number) => ArrayBufferView<ArrayBuffer> & Record<number, number | bigint>;

/** A lane type. It is also the format of elements that are stored as they are computed. */
export class Lanes implements Format {
  readonly lanes = this;
  readonly count: number;

  /**
   * WebAssembly numbers the instructions of each lane type in the same order, so a few starting points give them all.
   * `comparisons` are those of eq, ne, lt, gt, le and ge, and `roundings` of ceil, floor, trunc and nearest.
   */
  constructor(
    readonly kind: 'float' | 'signed' | 'unsigned',
    readonly bytes: number,
    private readonly array: LaneArray,
    readonly arithmetic: number,
    readonly comparisons: readonly number[],
    readonly roundings: readonly number[] = [],
  ) {
    this.count = 16 / bytes;
  }

  get isFloat(): boolean {
    return this.kind === 'float';
  }

  /** The bytes of a vector in which `values` repeat. */
  encode(values: readonly (number | bigint)[]): number[] {
    const lanes = new this.array(this.count);
    for (let i = 0; i < this.count; i++) lanes[i] = (this === I64 ? BigInt : Number)(values[i % values.length]);
    return [...new Uint8Array(lanes.buffer)];
  }
}

export const F32 = new Lanes('float', 4, Float32Array, 224, [65, 66, 67, 68, 69, 70], [103, 104, 105, 106]);
export const F64 = new Lanes('float', 8, Float64Array, 236, [71, 72, 73, 74, 75, 76], [116, 117, 122, 148]);
export const I8 = new Lanes('signed', 1, Int8Array, 96, [35, 36, 37, 39, 41, 43]);
export const U8 = new Lanes('unsigned', 1, Uint8Array, 96, [35, 36, 38, 40, 42, 44]);
export const I16 = new Lanes('signed', 2, Int16Array, 128, [45, 46, 47, 49, 51, 53]);
export const U16 = new Lanes('unsigned', 2, Uint16Array, 128, [45, 46, 48, 50, 52, 54]);
export const I32 = new Lanes('signed', 4, Int32Array, 160, [55, 56, 57, 59, 61, 63]);
export const U32 = new Lanes('unsigned', 4, Uint32Array, 160, [55, 56, 58, 60, 62, 64]);
export const I64 = new Lanes('signed', 8, BigInt64Array, 192, [214, 215, 216, 217, 218, 219]);

/** The signed integer lanes of a width. */
export const integersOf = (bytes: number): Lanes => [I8, I16, I32, I64][Math.log2(bytes)];

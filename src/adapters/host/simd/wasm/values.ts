/**
 * The values that kernels are written with. Each call appends one instruction to the function being written and puts
 * its result in a new local, so a kernel runs in the order in which it reads. The engine allocates the registers.
 */
import { type FunctionWriter, ValueType, varint } from './module.js';

const LOCAL_GET = 0x20;
const LOCAL_SET = 0x21;
const simd = (opcode: number, ...immediates: number[]): number[] => [0xfd, ...varint(opcode), ...immediates];

let writer: FunctionWriter;

export function writeInto(target: FunctionWriter): void {
  writer = target;
}

/** Appends an instruction, after its operands. */
export function emit(instruction: readonly number[], ...operands: Value[]): void {
  for (const operand of operands) writer.code.push(LOCAL_GET, ...varint(operand.local));
  writer.code.push(...instruction);
}

function compute(type: ValueType, instruction: readonly number[], ...operands: Value[]): number {
  const local = writer.locals.push(type) - 1;
  emit([...instruction, LOCAL_SET, ...varint(local)], ...operands);
  return local;
}

abstract class Value {
  constructor(readonly local: number) {}

  /** Assigns to this local, as a loop does to its accumulators. */
  set(value: Value): void {
    emit([LOCAL_SET, ...varint(this.local)], value);
  }
}

export type IntLike = Int | number;

/** A 32-bit integer. Comparisons give 0 or 1. */
export class Int extends Value {
  static readonly parameterType = ValueType.i32;
  static fromParameter = (local: number): Int => new Int(local);

  add = (other: IntLike): Int => this.binary(0x6a, other);
  sub = (other: IntLike): Int => this.binary(0x6b, other);
  mul = (other: IntLike): Int => this.binary(0x6c, other);
  and = (other: IntLike): Int => this.binary(0x71, other);
  eq = (other: IntLike): Int => this.binary(0x46, other);
  lt = (other: IntLike): Int => this.binary(0x48, other);
  min = (other: IntLike): Int => new Int(compute(ValueType.i32, [0x1b], this, int(other), this.lt(other)));
  /** Rounds down to a multiple of a power of two. */
  floorTo = (multiple: number): Int => this.and(-multiple);
  /** This integer in every lane. */
  splat = (): Vec => vector(simd(17), this);

  private binary(opcode: number, other: IntLike): Int {
    return new Int(compute(ValueType.i32, [opcode], this, int(other)));
  }
}

/** A new integer variable. */
export function int(value: IntLike): Int {
  if (value instanceof Int) return new Int(compute(ValueType.i32, [], value));
  return new Int(compute(ValueType.i32, [0x41, ...varint(value)]));
}

/** A place in the heap. Like a `float *` in C it counts in elements of four bytes, in JavaScript too. */
export class Pointer extends Value {
  static readonly parameterType = ValueType.i32;
  static fromParameter = (local: number): Pointer => new Pointer(new Int(local).mul(4).local);

  plus = (elements: IntLike): Pointer => this.plusBytes(int(elements).mul(4));
  plusBytes = (bytes: IntLike): Pointer => new Pointer(this.address.add(bytes).local);
  advance = (elements: IntLike): void => this.set(this.plus(elements));
  isBefore = (other: Pointer): Int => this.address.lt(other.address);

  load = (at = 0): Vec => vector(access(0, at), this);
  /** One element, in every lane. */
  loadSplat = (at = 0): Vec => vector(access(9, at), this);
  /** `into`, with one lane replaced by an element. */
  loadLane = (into: Vec, lane: number, at = 0): Vec => vector([...access(86, at), lane], this, into);
  loadInt = (at = 0): Int => new Int(compute(ValueType.i32, [0x28, 0, ...varint(4 * at)], this));
  store = (value: Vec, at = 0): void => emit(access(11, at), this, value);
  storeLane = (value: Vec, lane = 0, at = 0): void => emit([...access(90, at), lane], this, value);

  private get address(): Int {
    return new Int(this.local);
  }
}

export const pointerTo = (address: number): Pointer => new Pointer(int(4 * address).local);

const access = (opcode: number, at: number): number[] => simd(opcode, 0, ...varint(4 * at));

export type VecLike = Vec | number;

/** Four float32 lanes. Comparisons give masks of all ones or all zeros. A number passed to a kernel fills every lane. */
export class Vec extends Value {
  static readonly parameterType = ValueType.f32;
  static fromParameter = (local: number): Vec => vector(simd(19), new Vec(local));

  add = (other: VecLike): Vec => this.binary(228, other);
  sub = (other: VecLike): Vec => this.binary(229, other);
  mul = (other: VecLike): Vec => this.binary(230, other);
  div = (other: VecLike): Vec => this.binary(231, other);
  /** NaN if either is. */
  min = (other: VecLike): Vec => this.binary(232, other);
  max = (other: VecLike): Vec => this.binary(233, other);
  /** Several times faster than `min` and `max`. They keep a NaN in `this` and overlook one in `limit`. */
  atMost = (limit: VecLike): Vec => this.binary(234, limit);
  atLeast = (limit: VecLike): Vec => this.binary(235, limit);
  abs = (): Vec => vector(simd(224), this);
  neg = (): Vec => vector(simd(225), this);
  sqrt = (): Vec => vector(simd(227), this);
  ceil = (): Vec => vector(simd(103), this);
  floor = (): Vec => vector(simd(104), this);
  trunc = (): Vec => vector(simd(105), this);
  /** Halves go to the even neighbour. */
  round = (): Vec => vector(simd(106), this);

  eq = (other: VecLike): Vec => this.binary(65, other);
  ne = (other: VecLike): Vec => this.binary(66, other);
  lt = (other: VecLike): Vec => this.binary(67, other);
  gt = (other: VecLike): Vec => this.binary(68, other);
  le = (other: VecLike): Vec => this.binary(69, other);
  ge = (other: VecLike): Vec => this.binary(70, other);
  and = (other: VecLike): Vec => this.binary(78, other);
  /** Zero where `mask` is set. */
  unless = (mask: Vec): Vec => this.binary(79, mask);
  or = (other: VecLike): Vec => this.binary(80, other);
  xor = (other: VecLike): Vec => this.binary(81, other);
  /** `a` where this mask is set, and `b` elsewhere. */
  select = (a: VecLike, b: VecLike): Vec => vector(simd(82), vec(a), vec(b), this);

  /** The lanes as 32-bit integers. */
  intAdd = (other: Vec): Vec => this.binary(174, other);
  intSub = (other: Vec): Vec => this.binary(177, other);
  intEq = (other: Vec): Vec => this.binary(55, other);
  intLt = (other: Vec): Vec => this.binary(57, other);
  shiftLeft = (bits: number): Vec => vector(simd(171), this, int(bits));
  shiftRight = (bits: number): Vec => vector(simd(172), this, int(bits));
  intToFloat = (): Vec => vector(simd(250), this);
  allTrue = (): Int => new Int(compute(ValueType.i32, simd(163), this));

  /** The first two lanes as two float64 lanes, and back. */
  widen = (): Vec => vector(simd(95), this);
  narrow = (): Vec => vector(simd(94), this);
  wideAdd = (other: Vec): Vec => this.binary(240, other);

  /** Picks four lanes. Those of `other` are numbered from 4. */
  shuffle(lanes: readonly number[], other: Vec = this): Vec {
    return this.shuffleBytes(
      lanes.flatMap((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte)),
      other,
    );
  }

  shuffleBytes(bytes: readonly number[], other: Vec = this): Vec {
    return vector(simd(13, ...bytes), this, other);
  }

  private binary(opcode: number, other: VecLike): Vec {
    return vector(simd(opcode), this, vec(other));
  }
}

function vector(instruction: readonly number[], ...operands: Value[]): Vec {
  return new Vec(compute(ValueType.v128, instruction, ...operands));
}

/** A new vector variable. */
export function vec(value: VecLike): Vec {
  return value instanceof Vec ? vector([], value) : constant(new Float32Array(4).fill(value));
}

/** A vector of integers: one for all lanes, or four. */
export function intVec(...lanes: number[]): Vec {
  return constant(Int32Array.from([0, 1, 2, 3], (lane) => lanes[lane % lanes.length]));
}

function constant(lanes: Float32Array | Int32Array): Vec {
  const bytes = [...new Uint8Array(lanes.buffer)];
  let local = writer.constants.get(String(bytes));
  if (local === undefined) {
    local = writer.locals.push(ValueType.v128) - 1;
    writer.constants.set(String(bytes), local);
    writer.prologue.push(...simd(12, ...bytes), LOCAL_SET, ...varint(local));
  }
  return vec(new Vec(local));
}

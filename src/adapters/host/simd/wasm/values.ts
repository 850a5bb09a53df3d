/**
 * The values that kernels are written with. Each call appends one instruction to the function being written and puts
 * its result in a new local, so a kernel runs in the order in which it reads. The engine allocates the registers.
 */
import { F32, F64, type Format, I16, I32, I64, type Lanes, integersOf } from './lanes.js';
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
  const { code, starts } = writer;
  starts.push(code.length);
  for (const operand of operands) code.push(LOCAL_GET, ...varint(operand.local));
  code.push(...instruction);
}

/** `items.map(formula)`, with the instructions taking turns, which hides their latency. Each call must write the same ones. */
export function mapInTurns<Item, Made>(items: readonly Item[], formula: (item: Item) => Made): Made[] {
  const { code, starts } = writer;
  const first = starts.length;
  const results = items.map((item) => formula(item));
  const written = starts.splice(first).map((start, i, all) => code.slice(start, all[i + 1]));
  for (const { length } of written) code.length -= length;
  const count = written.length / items.length;
  for (let i = 0; i < count; i++) items.forEach((_, item) => emit(written[item * count + i]));
  return results;
}

function compute(type: ValueType, instruction: readonly number[], ...operands: Value[]): number {
  const local = writer.locals.push(type) - 1;
  emit(instruction, ...operands);
  writer.code.push(LOCAL_SET, ...varint(local));
  return local;
}

const integer = (instruction: readonly number[], ...operands: Value[]): Int =>
  new Int(compute(ValueType.i32, instruction, ...operands));
const vector = (lanes: Lanes, instruction: readonly number[], ...operands: Value[]): Vec =>
  new Vec(compute(ValueType.v128, instruction, ...operands), lanes);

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
  div = (other: IntLike): Int => this.binary(0x6d, other);
  and = (other: IntLike): Int => this.binary(0x71, other);
  shiftRight = (bits: IntLike): Int => this.binary(0x75, bits);
  eq = (other: IntLike): Int => this.binary(0x46, other);
  lt = (other: IntLike): Int => this.binary(0x48, other);
  min = (other: IntLike): Int => integer([0x1b], this, int(other), this.lt(other));
  /** Rounds down to a multiple of a power of two. */
  floorTo = (multiple: number): Int => this.and(-multiple);
  /** This integer in each of four lanes. */
  splat = (): Vec => vector(I32, simd(17), this);

  private binary(opcode: number, other: IntLike): Int {
    return integer([opcode], this, int(other));
  }
}

/** A new integer variable. */
export function int(value: IntLike): Int {
  return value instanceof Int ? integer([], value) : integer([0x41, ...varint(value)]);
}

/**
 * A place in the heap. Like a pointer in C it counts in elements of its format, which it widens as it loads and rounds
 * as it stores. One that comes from JavaScript points to float32, and so counts in four bytes there too.
 */
export class Pointer extends Value {
  static readonly parameterType = ValueType.i32;
  static fromParameter = (local: number): Pointer => new Pointer(new Int(local).mul(4).local);

  constructor(
    local: number,
    readonly format: Format = F32,
  ) {
    super(local);
  }

  /** The same variable, pointing to another format. */
  as = (format: Format): Pointer => new Pointer(this.local, format);
  plus = (elements: IntLike): Pointer => this.plusBytes(int(elements).mul(this.format.bytes));
  plusBytes = (bytes: IntLike): Pointer => new Pointer(this.address.add(bytes).local, this.format);
  advance = (elements: IntLike): void => this.set(this.plus(elements));
  isBefore = (other: Pointer): Int => this.address.lt(other.address);

  /** An element for each lane, or only for the first `count`, a power of two that makes at least four bytes. */
  load = (at = 0, count = this.format.lanes.count): Vec =>
    this.read([92, 93, 0][Math.log2(count * this.format.bytes) - 2], at);
  /** One element, in every lane. */
  loadSplat = (at = 0): Vec => this.read(7 + Math.log2(this.format.bytes), at);
  /** `into`, with one lane replaced by an element as it is stored. */
  loadLane = (into: Vec, lane: number, at = 0): Vec =>
    vector(into.lanes, [...this.access(84 + Math.log2(this.format.bytes), at), lane], this, into);
  /** Eight signed bytes as 16-bit lanes, from `offset` bytes on. */
  loadSignedBytes = (offset: number): Vec => vector(I16, simd(1, 0, ...varint(offset)), this);
  /** The four bytes at an element. */
  loadInt = (at = 0): Int => integer([0x28, 0, ...varint(this.format.bytes * at)], this);
  /** Every lane, or only the first `count`, a power of two. */
  store = (value: Vec, at = 0, count = this.format.lanes.count): void => this.write(value, count, 0, at);
  storeLane = (value: Vec, lane = 0, at = 0): void => this.write(value, 1, lane, at);

  private get address(): Int {
    return new Int(this.local);
  }

  private access(opcode: number, at: number): number[] {
    return simd(opcode, 0, ...varint(this.format.bytes * at));
  }

  private read(opcode: number, at: number): Vec {
    const packed = vector(this.format.lanes, this.access(opcode, at), this);
    return this.format.widen?.(packed) ?? packed;
  }

  private write(value: Vec, count: number, lane: number, at: number): void {
    const bytes = count * this.format.bytes;
    const instruction = bytes === 16 ? this.access(11, at) : [...this.access(88 + Math.log2(bytes), at), lane];
    emit(instruction, this, this.format.narrow?.(value) ?? value);
  }
}

export const pointerTo = (address: number, format?: Format): Pointer => new Pointer(int(4 * address).local, format);

export type VecLike = Vec | number | bigint;

/**
 * Sixteen bytes as lanes of one type, in which each method computes and reads a number. Comparisons give masks of all
 * ones or all zeros. A number passed to a kernel fills four float32 lanes.
 */
export class Vec extends Value {
  static readonly parameterType: ValueType = ValueType.f32;
  static fromParameter = (local: number): Vec => vector(F32, simd(19), new Vec(local));

  constructor(
    local: number,
    readonly lanes: Lanes = F32,
  ) {
    super(local);
  }

  /** The same variable and the same bits, as other lanes. */
  as = (lanes: Lanes): Vec => new Vec(this.local, lanes);
  /** The same, as integers of this width. */
  bits = (): Vec => this.as(integersOf(this.lanes.bytes));
  /** A new variable with these lanes. */
  like = (value: VecLike): Vec => vec(value, this.lanes);

  add = (other: VecLike): Vec => this.apply(this.opcode(4, 14), other);
  sub = (other: VecLike): Vec => this.apply(this.opcode(5, 17), other);
  /** Not for lanes of one byte. */
  mul = (other: VecLike): Vec => this.apply(this.opcode(6, 21), other);
  abs = (): Vec => this.apply(this.opcode(0));
  neg = (): Vec => this.apply(this.opcode(1));
  /** NaN if either is. */
  min = (other: VecLike): Vec =>
    this.lanes === I64 ? this.lt(other).select(this, other) : this.apply(this.opcode(8, 22), other);
  max = (other: VecLike): Vec =>
    this.lanes === I64 ? this.gt(other).select(this, other) : this.apply(this.opcode(9, 24), other);

  /** `this * factor + addend`. It is rounded once in a kernel that may fuse, and otherwise twice. */
  mulAdd = (factor: VecLike, addend: VecLike): Vec =>
    writer.fuses && this.lanes.isFloat
      ? this.apply(this.lanes === F32 ? 0x105 : 0x107, factor, addend)
      : this.mul(factor).add(addend);

  // For floats only.
  div = (other: VecLike): Vec => this.apply(this.opcode(7), other);
  /** Several times faster than `min` and `max`. They keep a NaN in `this` and overlook one in `limit`. */
  atMost = (limit: VecLike): Vec => this.apply(this.opcode(10), limit);
  atLeast = (limit: VecLike): Vec => this.apply(this.opcode(11), limit);
  sqrt = (): Vec => this.apply(this.opcode(3));
  ceil = (): Vec => this.apply(this.lanes.roundings[0]);
  floor = (): Vec => this.apply(this.lanes.roundings[1]);
  trunc = (): Vec => this.apply(this.lanes.roundings[2]);
  /** Halves go to the even neighbour. */
  round = (): Vec => this.apply(this.lanes.roundings[3]);

  eq = (other: VecLike): Vec => this.apply(this.lanes.comparisons[0], other);
  ne = (other: VecLike): Vec => this.apply(this.lanes.comparisons[1], other);
  lt = (other: VecLike): Vec => this.apply(this.lanes.comparisons[2], other);
  gt = (other: VecLike): Vec => this.apply(this.lanes.comparisons[3], other);
  le = (other: VecLike): Vec => this.apply(this.lanes.comparisons[4], other);
  ge = (other: VecLike): Vec => this.apply(this.lanes.comparisons[5], other);

  not = (): Vec => this.apply(77);
  and = (other: VecLike): Vec => this.apply(78, other);
  /** Zero where `mask` is set. */
  unless = (mask: Vec): Vec => this.apply(79, mask);
  or = (other: VecLike): Vec => this.apply(80, other);
  xor = (other: VecLike): Vec => this.apply(81, other);
  /** `a` where this mask is set, and `b` elsewhere. The result has the lanes of the first of them that is a vector. */
  select = (a: VecLike, b: VecLike): Vec =>
    ([a, b].find((value) => value instanceof Vec) ?? this).like(a).apply(82, b, this);

  // For integers only.
  shiftLeft = (bits: IntLike): Vec => vector(this.lanes, simd(this.lanes.arithmetic + 11), this, int(bits));
  shiftRight = (bits: IntLike): Vec => vector(this.lanes, simd(this.opcode(0, 12)), this, int(bits));
  /** Whether no lane is zero, and whether any bit is set. */
  allTrue = (): Int => integer(simd(this.bits().opcode(3)), this);
  anyTrue = (): Int => integer(simd(83), this);
  /** One of four 32-bit lanes. */
  lane = (lane: number): Int => integer(simd(27, lane), this);

  /**
   * Converts the first lanes, by one instruction: among float32, float64 and int32, or from integers to those of twice
   * the width. Floats that do not fit an integer saturate.
   */
  to(lanes: Lanes): Vec {
    const from = this.lanes;
    if (from === lanes) return this;
    const extend = lanes.arithmetic + (from.kind === 'signed' ? 7 : 9);
    const [fromF32, fromF64, fromInteger] =
      lanes === F32 ? [0, 94, 250] : lanes === F64 ? [95, 0, 254] : [248, 252, extend];
    return this.as(lanes).apply(from === F32 ? fromF32 : from === F64 ? fromF64 : fromInteger);
  }

  /** The signed lanes of this and then `other` as `lanes` of half the width, saturated. Not for 64-bit lanes. */
  pack = (other: Vec, lanes: Lanes): Vec =>
    this.as(lanes).apply(lanes.arithmetic + (lanes.kind === 'signed' ? 5 : 6), other);

  /** Picks lanes. Those of `other` are numbered after this one's. */
  shuffle(lanes: readonly number[], other: Vec = this): Vec {
    const width = 16 / lanes.length;
    const bytes = Array.from({ length: 16 }, (_, i) => width * lanes[Math.floor(i / width)] + (i % width));
    return vector(this.lanes, simd(13, ...bytes), this, other);
  }

  /** Any SIMD instruction that takes this and other vectors, and gives one with these lanes. */
  apply(opcode: number, ...others: VecLike[]): Vec {
    return vector(this.lanes, simd(opcode), this, ...others.map(this.like));
  }

  /** An unsigned instruction follows its signed twin, where there are two. */
  private opcode(forFloats: number, forIntegers = forFloats): number {
    const { kind, arithmetic } = this.lanes;
    const isTwin = kind === 'unsigned' && [12, 22, 24].includes(forIntegers);
    return arithmetic + (kind === 'float' ? forFloats : forIntegers + Number(isTwin));
  }
}

/** A parameter that fills two float64 lanes. */
export class Double extends Vec {
  static override readonly parameterType = ValueType.f64;
  static override fromParameter = (local: number): Vec => vector(F64, simd(20), new Vec(local));
}

/** A new vector variable: a copy of a vector, or a number in all of `lanes`. */
export function vec(value: VecLike, lanes = value instanceof Vec ? value.lanes : F32): Vec {
  return value instanceof Vec ? vector(lanes, [], value) : constant([value], lanes);
}

/** A vector of 32-bit integers: one for all lanes, or four. */
export const intVec = (...values: number[]): Vec => constant(values, I32);

/** A vector in which `values` repeat. */
export function constant(values: readonly (number | bigint)[], lanes: Lanes): Vec {
  const bytes = lanes.encode(values);
  let local = writer.constants.get(String(bytes));
  if (local === undefined) {
    local = writer.locals.push(ValueType.v128) - 1;
    writer.constants.set(String(bytes), local);
    writer.prologue.push(...simd(12, ...bytes), LOCAL_SET, ...varint(local));
  }
  return vec(new Vec(local, lanes));
}

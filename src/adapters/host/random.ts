import { type DType, computeType, float32, float64, int32, int64 } from '../../at/core/dtype.js';
import { roundingTo } from '../../at/core/elements.js';
import type { RandomPrimitives } from '../../at/core/primitives/random.js';
import { Storage } from '../../at/core/storage.js';
import { isContiguous, isDense } from '../../at/core/strides.js';
import { Tensor, newTensor } from '../../at/core/tensor.js';
import { type Twister, doubleFrom, floatFrom } from '../../at/core/twister.js';
import { scalarOf } from './elementwise.js';
import { fastest } from './fastest.js';
import { produce } from './movement.js';

type Floats = Float32Array | Float64Array;

/** What only a GPU holds would otherwise be downloaded, just to be overwritten. */
function clearIfWhole(out: Tensor): void {
  const { storage } = out;
  if (!storage.isOnHost && isDense(out) && out.numel() * out.dtype.itemsize === storage.nbytes) storage.clear();
}

/** Lets `compute` write the elements as an array of `dtype`, which is `out`'s own memory where it can be. */
function writeAs<Elements>(out: Tensor, dtype: DType, compute: (elements: Elements) => void): void {
  clearIfWhole(out);
  const target = out.dtype === dtype && isContiguous(out) ? out : newTensor(out.sizes, dtype);
  compute(target.storage.write(dtype).subarray(target.offset, target.offset + out.numel()) as Elements);
  if (target !== out) fastest.copy(out, target);
}

/** The words are drawn into the floats' own memory. */
function fillUnit(floats: Floats, source: Twister): void {
  const { length } = floats;
  const words = new Int32Array(floats.buffer, floats.byteOffset, floats.byteLength / 4);
  source.fill(words);
  if (floats instanceof Float32Array) for (let i = 0; i < length; i++) floats[i] = floatFrom(words[i]);
  else for (let i = 0; i < length; i++) floats[i] = doubleFrom(words[2 * i], words[2 * i + 1]);
}

function stretch(
  floats: Floats,
  start: number,
  width: number,
  nearEnd: number,
  isEnd: (value: number) => boolean,
): void {
  for (let i = 0; i < floats.length; i++) {
    floats[i] = floats[i] * width + start;
    if (floats[i] >= nearEnd && isEnd(floats[i])) floats[i] = start;
  }
}

function uniform(out: Tensor, source: Twister, from: number, to: number): void {
  const dtype = computeType(out.dtype);
  const [wide, narrow] = [roundingTo(dtype), roundingTo(out.dtype)];
  const [start, end] = [wide(from), narrow(to)];
  const width = wide(wide(to) - start);
  // Only a value this close to the end can round to it, and then it wraps to the start.
  const nearEnd = end - Math.abs(end) / 128 - 1e-7;
  writeAs<Floats>(out, dtype, (floats) => {
    fillUnit(floats, source);
    stretch(floats, start, width, nearEnd, (value) => narrow(value) === end);
  });
}

const BLOCK = 16;

/** How many blocks are transformed at a time. */
const BLOCKS = 2 ** 11;

/** Box-Muller on each whole block of uniform numbers, pairing its first half with its second. */
function toNormal(floats: Floats, dtype: DType, mean: number, std: number): void {
  const storage = Storage.of(floats, dtype);
  const number = (value: number): Tensor => scalarOf(value, dtype);
  for (let done = 0, blocks = Math.floor(floats.length / BLOCK); done < blocks; done += BLOCKS) {
    const sizes = [Math.min(BLOCKS, blocks - done), BLOCK / 2];
    const halves = [0, BLOCK / 2].map((start) => new Tensor(storage, dtype, sizes, [BLOCK, 1], done * BLOCK + start));
    const [radius, angle, wave] = [0, 1, 2].map(() => newTensor(sizes, dtype));
    fastest.binary(radius, 'sub', number(1), halves[0]);
    fastest.unary(radius, 'log', radius);
    fastest.binary(radius, 'mul', radius, number(-2));
    fastest.unary(radius, 'sqrt', radius);
    fastest.binary(angle, 'mul', halves[1], number(2 * Math.PI));
    (['cos', 'sin'] as const).forEach((op, i) => {
      fastest.unary(wave, op, angle);
      fastest.fused(halves[i], 'addcmul', [number(mean), radius, wave], std);
    });
    for (const { storage: spent } of [radius, angle, wave]) spent.free();
  }
}

function normal(out: Tensor, source: Twister, mean: number, std: number): void {
  const dtype = computeType(out.dtype);
  writeAs<Floats>(out, dtype, (floats) => {
    const rest = floats.length % BLOCK;
    // The last block is drawn afresh. Before that, only the 16-bit floats draw nothing for the partial one.
    fillUnit(dtype === out.dtype ? floats : floats.subarray(0, floats.length - rest), source);
    toNormal(floats, dtype, mean, std);
    if (rest === 0) return;
    fillUnit(floats.subarray(-BLOCK), source);
    toNormal(floats.subarray(-BLOCK), dtype, mean, std);
  });
}

function bernoulli(out: Tensor, source: Twister, probability: number): void {
  writeAs<Float32Array>(out, float32, (floats) => {
    const units = new Float64Array(Math.min(floats.length, 2 ** 10));
    for (let done = 0; done < floats.length; done += units.length) {
      const part = units.subarray(0, floats.length - done);
      fillUnit(part, source);
      for (let i = 0; i < part.length; i++) floats[done + i] = +(part[i] < probability);
    }
  });
}

function integers(out: Tensor, source: Twister, from: bigint, count: bigint, isWide: boolean): void {
  const [start, period] = [Number(from), Number(count)];
  if (!isWide && Math.abs(start) < 2 ** 52) {
    return writeAs<Float64Array>(out, float64, (numbers) => {
      for (let i = 0; i < numbers.length; i++) numbers[i] = start + source.below(period);
    });
  }
  const word = (): bigint => BigInt(source.bits() >>> 0);
  writeAs<BigInt64Array>(out, int64, (longs) => {
    for (let i = 0; i < longs.length; i++) longs[i] = from + ((isWide ? (word() << 32n) | word() : word()) % count);
  });
}

function permutation(out: Tensor, source: Twister): void {
  writeAs<Int32Array>(out, int32, (positions) => {
    const { length } = positions;
    for (let i = 0; i < length; i++) positions[i] = i;
    for (let i = 0; i < length - 1; i++) {
      const other = i + source.below(length - i);
      const picked = positions[other];
      positions[other] = positions[i];
      positions[i] = picked;
    }
  });
}

function sample(out: Tensor, draw: (position: number) => number): void {
  clearIfWhole(out);
  produce(out, (numbers) => {
    for (let i = 0; i < numbers.length; i++) numbers[i] = draw(i);
  });
}

export const random: RandomPrimitives = { uniform, normal, bernoulli, integers, permutation, sample };

/** Single passes over float32 tensors, whose result lies in the arena. Nothing is planned or copied out. */
import { float32 } from '../../../../at/core/dtype.js';
import type { Primitives } from '../../../../at/core/primitives/index.js';
import { type Shape, numelOf } from '../../../../at/core/shape.js';
import { broadcastStrides, isContiguous } from '../../../../at/core/strides.js';
import type { Tensor } from '../../../../at/core/tensor.js';
import { boxOf, narrowed } from '../../views.js';
import { slotOf } from '../blocks.js';
import { STEP, loadStep, storeStep } from '../convert.js';
import { FOLDS, type Fold, foldRow } from '../fold.js';
import { DOUBTS, FOR_FLOAT32, type Op, type VectorFormula } from '../formulas.js';
import { BLOCK, COLUMN_TABLE, ROW_TABLE, heap, heapInts } from '../heap.js';
import { vectorFormulaOf } from '../programs.js';
import { rearrange } from '../rearrange.js';
import { loop, unrolled, when } from '../wasm/control.js';
import { type AnyKernel, Kernel, variants } from '../wasm/kernel.js';
import { Int, Pointer, type Vec, mapInTurns, pointerTo } from '../wasm/values.js';
import { addressOf } from './memory.js';

/** For each operand it takes an address, and the step from row to row. A row may write past its end, into the next. */
const rowKernel = variants((formula: VectorFormula) =>
  variants(
    (arity: number) =>
      new Kernel([Pointer, Int, Int, ...Array<typeof Int>(2 * arity).fill(Int)], (out, total, length, ...operands) => {
        const inputs = unrolled(arity, (i) => pointerTo(0).plus(operands[2 * i]));
        loop(0, total, length, (row) => {
          const target = out.plus(row);
          loop(0, total.sub(row).min(length), STEP, (at) => {
            const columns = inputs.map((input) => loadStep(input.plus(at)));
            const results = mapInTurns([...columns[0].keys()], (v) => formula(...columns.map((column) => column[v])));
            storeStep(target.plus(at), results);
          });
          inputs.forEach((input, i) => input.advance(operands[2 * i + 1]));
        });
      }),
  ),
);

const MIN_ROW = 256;

/** Whether a tensor's elements, over and over, are what it gives when broadcast to `whole`. */
function repeatsIn(whole: Shape, input: Tensor): boolean {
  const { sizes } = input;
  let dim = sizes.length - 1;
  while (dim >= 0 && sizes[dim] === whole[dim + whole.length - sizes.length]) dim--;
  while (dim >= 0 && sizes[dim] === 1) dim--;
  return dim < 0 && input.dtype === float32 && isContiguous(input);
}

/** The address of `length` elements of a tensor, which is repeated in a slot unless the heap has them already. */
function placed(input: Tensor, length: number, slot: number): number {
  const count = input.numel();
  const address = count === length && addressOf(input);
  if (address || length > BLOCK / 2) return address || 0;
  const at = slotOf(slot);
  heap.set((input.storage.read(float32) as Float32Array).subarray(input.offset, input.offset + count), at);
  for (let done = count; done < length; done *= 2) heap.copyWithin(at + done, at, at + Math.min(done, length - done));
  return at;
}

/** Returns whether it ran. */
function mapRows(out: Tensor, formula: VectorFormula | undefined, inputs: readonly Tensor[]): boolean {
  const target = addressOf(out);
  if (!target || !formula) return false;
  const total = out.numel();
  let length = 0;
  let isInPlace = false;
  for (const input of inputs) {
    if (!repeatsIn(out.sizes, input)) return false;
    length = Math.max(length, input.numel() % total);
    isInPlace ||= input.storage === out.storage;
  }
  if (length === 0) length = total;
  // Whole steps keep a row from overwriting elements that the next has yet to read.
  while (length < total && (length < MIN_ROW || (isInPlace && length % STEP !== 0))) length *= 2;
  const args = [target, total, length];
  for (let i = 0; i < inputs.length; i++) {
    const isWhole = inputs[i].numel() === total;
    const address = placed(inputs[i], isWhole ? total : length, i);
    if (!address) return false;
    args.push(address, isWhole ? length : 0);
  }
  (rowKernel(formula)(inputs.length) as AnyKernel).run(...args);
  return true;
}

const interpolationKernel = new Kernel(
  [Pointer, Pointer, Int, Int, Int, Int],
  (out, input, blocks, outputs, inputs, length) =>
    loop(0, blocks, 1, () => {
      loop(0, outputs, 1, (slice) => {
        const low = input.plus(pointerTo(ROW_TABLE).plus(slice).loadInt().mul(length));
        const part = pointerTo(COLUMN_TABLE).plus(slice).loadSplat();
        const write = (value: (low: Pointer) => Vec) => () =>
          loop(0, length, 4, (i) => out.plus(i).store(value(low.plus(i))));
        when(
          part.anyTrue(),
          write((at) => at.plus(length).load().sub(at.load()).mul(part).add(at.load())),
          write((at) => at.load()),
        );
        out.advance(length);
      });
      input.advance(inputs.mul(length));
    }),
);

/** Takes each slice of `out` along `dim` from a place that may lie between two slices of `input`. Returns whether it ran. */
export function interpolate(out: Tensor, input: Tensor, dim: number, places: readonly number[]): boolean {
  const source = addressOf(out) && places.length <= BLOCK && placed(input, input.numel(), 0);
  if (!source) return false;
  heapInts.set(places, ROW_TABLE);
  heap.set(
    places.map((place) => place % 1),
    COLUMN_TABLE,
  );
  const blocks = numelOf(out.sizes.slice(0, dim));
  interpolationKernel.run(addressOf(out), source, blocks, places.length, input.sizes[dim], out.strides[dim]);
  return true;
}

const foldKernel = variants(
  (fold: Fold) => new Kernel([Pointer, Int], (input, count) => pointerTo(ROW_TABLE).store(foldRow(fold, input, count))),
);

/** Folds all of a contiguous tensor, in float32. Undefined if it lies outside the arena. */
export function folded(op: keyof typeof FOLDS, input: Tensor): number | undefined {
  const address = addressOf(input);
  if (!address) return undefined;
  foldKernel(FOLDS[op]).run(address, input.numel());
  return heap[ROW_TABLE];
}

const inArena = (...tensors: Tensor[]): boolean => tensors.every((tensor) => addressOf(tensor) !== 0);

function move(out: Tensor, source: Tensor): void {
  const strides = broadcastStrides(source, out.sizes);
  const axes = out.sizes.map((size, dim) => ({ size, from: strides[dim], to: out.strides[dim] }));
  rearrange(addressOf(out), addressOf(source), axes);
}

const formulaOf = (op: Op): VectorFormula | undefined => (op in DOUBTS ? undefined : FOR_FLOAT32[op]);

/** `host`, for callers whose results are contiguous and fill their storages, and whose formulas sum over nothing. */
export const withArena = (host: Primitives): Primitives => ({
  ...host,
  copy: (out, source) => (inArena(out, source) ? move : host.copy)(out, source),
  concat(out, inputs, dim) {
    if (!inputs.every((input) => inArena(out, input))) return host.concat(out, inputs, dim);
    let end = 0;
    for (const input of inputs)
      move(narrowed(out, dim, (end += input.sizes[dim]) - input.sizes[dim], input.sizes[dim]), input);
  },
  pad(out, input, before, value) {
    if (!inArena(out, input)) return host.pad(out, input, before, value);
    host.fill(out, value);
    move(boxOf(out, before, input.sizes), input);
  },
  unary(out, op, input) {
    if (!mapRows(out, formulaOf(op), [input])) host.unary(out, op, input);
  },
  binary(out, op, a, b) {
    if (!mapRows(out, formulaOf(op), [a, b])) host.binary(out, op, a, b);
  },
  evaluate: (out, formula, inputs, sizes) =>
    mapRows(out, vectorFormulaOf(formula), inputs) || host.evaluate(out, formula, inputs, sizes),
});

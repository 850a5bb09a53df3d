/** Elementwise work. Operands of any layout become flat blocks in the heap, so each formula needs one flat kernel. */
import type { DType } from '../../../at/core/dtype.js';
import { readElement } from '../../../at/core/elements.js';
import { type Shape, numelOf, sameShape } from '../../../at/core/shape.js';
import { broadcastStrides, isContiguous } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { STEP } from './convert.js';
import { BLOCK, FIRST } from './heap.js';
import { fill } from './rearrange.js';
import { load, loadRun, store, storeRun } from './transfer.js';
import {
  type View,
  boxOf,
  chunkOf,
  forEachBox,
  memoryOrder,
  permuted,
  reading,
  restrided,
  tileFor,
  writing,
} from './view.js';

/** Where each of up to eight operands goes. */
export const slotOf = (operand: number): number => FIRST + operand * (BLOCK / 2 + 272);

/** Where an operand with one value for each row has those values. */
export const rowValuesOf = (operand: number): number => slotOf(operand) + 2 * STEP;

/** What is done to each block of operands. */
export interface Program {
  /** The dtype that each operand has in the heap, and that of the result. */
  readonly operands: readonly DType[];
  readonly result: DType;
  /**
   * Returns where it left the result of `rows` rows of `count` elements. `singles` has a bit for each operand that is
   * one value, in `STEP` copies, and `perRow` for each of those that takes another for each row, from `rowValuesOf`.
   */
  run(count: number, singles: number, rows?: number, perRow?: number): number;
  /** The most that it can be given: no single values, one row, or several. */
  readonly takes: 'blocks' | 'singles' | 'rows';
}

/** The program that only loads. */
export const loading = (dtype: DType): Program => ({
  operands: [dtype],
  result: dtype,
  run: () => FIRST,
  takes: 'blocks',
});

const isConstantFrom = (first: number, { sizes, strides }: View): boolean =>
  sizes.every((size, dim) => dim < first || size === 1 || strides[dim] === 0);

/** Puts the operands that are one value in their slots, and returns a bit for each. */
function loadSingles({ operands, takes }: Program, sources: readonly View[]): number {
  let singles = 0;
  for (let i = 0; i < sources.length && takes !== 'blocks'; i++) {
    const { data, dtype, offset } = sources[i];
    if (!isConstantFrom(0, sources[i])) continue;
    fill(slotOf(i), STEP, readElement(data, dtype, offset), operands[i]);
    singles |= 1 << i;
  }
  return singles;
}

export function broadcastTo(sizes: Shape, input: Tensor): View {
  return restrided(reading(input), sizes, broadcastStrides(input, sizes), input.offset);
}

/** A function that runs a program on a box of its sources, and returns where the result is. */
export function blocksOf(program: Program, sources: readonly View[]): (starts: Shape, sizes: Shape) => number {
  const singles = loadSingles(program, sources);
  // Rows are the last dimensions, if an operand has one value in each, as a channel's mean does. They must be long.
  const { sizes: whole } = sources[0];
  const constantIn = (first: number): number =>
    sources.reduce((bits, source, i) => bits | (Number(isConstantFrom(first, source)) << i), 0) & ~singles;
  const split = whole.findIndex((_, dim) => constantIn(dim) !== 0);
  const perRow =
    program.takes === 'rows' && split > 0 && numelOf(whole.slice(split)) >= 4 * STEP ? constantIn(split) : 0;
  const loadedFrom = sources.map(() => -1);
  let loadedSizes: Shape = [];
  return (starts, sizes) => {
    if (!sameShape(sizes, loadedSizes)) {
      loadedFrom.fill(-1);
      loadedSizes = sizes.slice();
    }
    const count = numelOf(perRow ? sizes.slice(split) : sizes);
    const repeated = count < STEP ? 0 : perRow;
    sources.forEach((source, i) => {
      const block = boxOf(source, starts, sizes);
      // A broadcast input often repeats its block.
      if (block.offset === loadedFrom[i] || singles & (1 << i)) return;
      loadedFrom[i] = block.offset;
      if (repeated & (1 << i))
        load(
          rowValuesOf(i),
          restrided(block, sizes.slice(0, split), block.strides.slice(0, split), block.offset),
          undefined,
          program.operands[i],
        );
      else load(slotOf(i), block, undefined, program.operands[i]);
    });
    return program.run(count, singles | repeated, numelOf(sizes) / count, repeated);
  };
}

/** Runs a program over views that have the target's shape. */
export function mapViews(target: View, program: Program, views: readonly View[]): void {
  const order = memoryOrder(target);
  const [ordered, ...sources] = [target, ...views].map((view) => permuted(view, order));
  const compute = blocksOf(program, sources);
  forEachBox(ordered.sizes, tileFor(ordered.sizes, sources, chunkOf(program.operands)), (starts, sizes) =>
    store(boxOf(ordered, starts, sizes), compute(starts, sizes), undefined, program.result),
  );
}

/** Runs a program over inputs that broadcast to `out`. */
export function mapTensors(out: Tensor, program: Program, inputs: readonly Tensor[]): void {
  const total = out.numel();
  const isFlat = (input: Tensor): boolean =>
    input.numel() === total ? isContiguous(input) : input.numel() === 1 && program.takes !== 'blocks';
  if (!isContiguous(out) || !inputs.every(isFlat)) {
    const sources = inputs.map((input) => broadcastTo(out.sizes, input));
    return mapViews(writing(out), program, sources);
  }
  // The usual case needs no planning.
  const sources = inputs.map(reading);
  const target = writing(out);
  const singles = loadSingles(program, sources);
  for (let start = 0, chunk = chunkOf(program.operands); start < total; start += chunk) {
    const count = Math.min(chunk, total - start);
    for (let i = 0; i < sources.length; i++) {
      if (!(singles & (1 << i))) loadRun(slotOf(i), sources[i], start, count, program.operands[i]);
    }
    storeRun(target, program.run(count, singles), start, count, program.result);
  }
}

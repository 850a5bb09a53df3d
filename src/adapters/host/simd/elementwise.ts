/** Elementwise ops and strided copies. Operands of any layout become flat blocks, so each op needs one flat kernel. */
import { type Shape, numelOf, sameShape } from '../../../at/core/shape.js';
import { broadcastStrides, isContiguous } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { FORMULAS, type Formula, type Op, PREDICATES } from './formulas.js';
import { FIRST, RESULT, SECOND, THIRD, heap } from './heap.js';
import { fill, merged } from './rearrange.js';
import { copyRuns, load, store } from './transfer.js';
import {
  CHUNK,
  LONG_RUN,
  type View,
  boxOf,
  forEachBox,
  memoryOrder,
  permuted,
  reading,
  tileFor,
  writing,
} from './view.js';
import { loop, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { Int, Vec, intVec, pointerTo } from './wasm/values.js';

const INPUTS = [FIRST, SECOND, THIRD];

/** Four bools take the room of one float. */
const maskOf = (bools: Vec): Vec => intVec(0).lt(bools.and(intVec(1, 1 << 8, 1 << 16, 1 << 24)));
const boolsOf = (mask: Vec): Vec => mask.and(intVec(1)).shuffle(unrolled(16, (byte) => (4 * byte) % 16));

/** Vectors in each step. The engine interleaves their formulas, which hides the latency of a long one. */
const VECTORS = 4;

const flatKernel = variants((op: Op) =>
  variants(
    (arity: number) =>
      new Kernel([Int, Vec], (count, scale) => {
        loop(0, count, 4 * VECTORS, (i) => {
          const [floats, bools] = [pointerTo(0).plus(i), pointerTo(0).plusBytes(i)];
          const read = (input: number, v: number): Vec =>
            op === 'where' && input === 0 ? maskOf(bools.loadSplat(FIRST + v)) : floats.load(INPUTS[input] + 4 * v);
          const operands = unrolled(VECTORS, (v) => unrolled(arity, (input) => read(input, v)));
          const results = operands.map((inputs) => (FORMULAS[op] as Formula)(...inputs, scale));
          results.forEach((result, v) =>
            op in PREDICATES ? bools.storeLane(boolsOf(result), 0, RESULT + v) : floats.store(result, RESULT + 4 * v),
          );
        });
      }),
  ),
);

/** Passes each block of the broadcast inputs through the heap. `compute` returns where it left the result. */
function blockwise(out: Tensor, inputs: readonly Tensor[], compute: (count: number) => number): void {
  const order = memoryOrder(out);
  const sources = inputs.map((input) =>
    permuted({ ...reading(input), sizes: out.sizes, strides: broadcastStrides(input, out.sizes) }, order),
  );
  const target = permuted(writing(out), order);
  const loadedFrom = sources.map(() => -1);
  let loadedSizes: Shape = [];
  forEachBox(target.sizes, tileFor(target.sizes, sources), (starts, sizes) => {
    if (!sameShape(sizes, loadedSizes)) {
      loadedFrom.fill(-1);
      loadedSizes = sizes.slice();
    }
    sources.forEach((source, i) => {
      // A broadcast input often repeats its block.
      const block = boxOf(source, starts, sizes);
      if (block.offset !== loadedFrom[i]) load(INPUTS[i], block);
      loadedFrom[i] = block.offset;
    });
    store(boxOf(target, starts, sizes), compute(numelOf(sizes)));
  });
}

/** The usual case, float32 throughout with each operand contiguous or a single number, needs no planning. */
function flatwise(out: Tensor, inputs: readonly Tensor[], compute: (count: number) => number): void {
  const total = out.numel();
  const arrays: View[] = inputs.map(reading);
  const { data, offset } = writing(out);
  for (let start = 0; start < total; start += CHUNK) {
    const count = Math.min(CHUNK, total - start);
    for (let i = 0; i < arrays.length; i++) {
      const from = arrays[i].offset + start;
      if (numelOf(arrays[i].sizes) === total) heap.set(arrays[i].data.subarray(from, from + count), INPUTS[i]);
      else if (start === 0) fill(INPUTS[i], count, arrays[i].data[from]);
    }
    const result = compute(count);
    data.set(heap.subarray(result, result + count), offset + start);
  }
}

export function elementwise(out: Tensor, op: Op, inputs: readonly Tensor[], scale = 1): void {
  const { run } = flatKernel(op)(inputs.length);
  const total = out.numel();
  const isFlat = (input: Tensor): boolean =>
    input.dtype === out.dtype && (input.numel() === 1 || (input.numel() === total && isContiguous(input)));
  (isContiguous(out) && inputs.every(isFlat) ? flatwise : blockwise)(out, inputs, (count) => {
    run(count, scale);
    return RESULT;
  });
}

export function copy(out: Tensor, source: Tensor): void {
  const strides = broadcastStrides(source, out.sizes);
  const axes = merged(
    out.sizes.map((size, dim) => ({ size, from: strides[dim], to: out.strides[dim] })),
    'to',
  );
  // Where both sides run through memory together, the heap is a detour, unless it can join short runs into long ones.
  const [run, ...outer] = axes;
  const continues = (side: 'from' | 'to'): boolean => outer.some((axis) => axis[side] === run.size);
  const isDirect = run.from === 1 && run.to === 1 && !(run.size < LONG_RUN / 2 && continues('from') && continues('to'));
  if (!isDirect) return blockwise(out, [source], () => FIRST);
  const { data } = reading(source);
  copyRuns(out.dtype, writing(out).data, out.offset, data, source.offset, axes);
}

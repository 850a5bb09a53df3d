/**
 * The product with a matrix of 8-bit or 4-bit codes, whose layout src/ao/formats.ts describes. It is the kernel of dot
 * products with one more loader. Each block of an input row is scaled to 16-bit integers first, since one instruction
 * multiplies eight of those. Only the `ao` entry imports this file.
 */
import type { Tensor } from '../../../at/core/tensor.js';
import { FOLDS, pairwise } from './fold.js';
import { NO_ADDEND, PANEL, matricesAt } from './gemm/index.js';
import { type DotLoader, dotKernel, launchDots } from './gemm/lines.js';
import { BLOCK, FIRST, RESULT, SECOND, THIRD, heap, inHeap, roundUp } from './heap.js';
import { fill } from './rearrange.js';
import { hasSimd } from './support.js';
import { load, store } from './transfer.js';
import { boxOf, forEachBox, reading, writing } from './view.js';
import { loop, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { F32, I16, I32, U16 } from './wasm/lanes.js';
import { Int, type Pointer, type Vec, pointerTo, vec } from './wasm/values.js';
import { homeOf, moveHome } from './weights.js';

export interface Quantization {
  readonly bits: 4 | 8;
  /** A power of two, of at least a block. */
  readonly groupSize: number;
  /** The length of a row of weights. */
  readonly features: number;
}

export const CODES_PER_BLOCK = 32;
/** Of a scaled block's vectors, four hold integers, one their scale, and one has lanes that add up to the inputs' sum. */
const [SCALE, SUM] = [4, 5];
const LARGEST = 2 ** 15 - 1;
const DOT_PAIRS = 186;
const [INPUTS, CODES, VERDICT] = [FIRST, SECOND, THIRD];

/** All four lanes joined, in each lane. */
export function acrossLanes(x: Vec, join: (a: Vec, b: Vec) => Vec): Vec {
  const halves = join(x, x.shuffle([1, 0]));
  return join(halves, halves.shuffle([1, 0, 3, 2]));
}

/** Turns the blocks at `INPUTS` into integers, in place. `VERDICT` gets NaN if any is not finite. */
const scaleInputs = new Kernel([Int], (count) => {
  const verdict = vec(0);
  loop(0, count, CODES_PER_BLOCK, (start) => {
    const block = pointerTo(INPUTS).plus(start);
    const values = unrolled(CODES_PER_BLOCK / 4, (i) => block.load(4 * i));
    const sizes = values.map((x) => x.abs());
    const largest = acrossLanes(pairwise(FOLDS.quickMax, sizes), (a, b) => a.max(b));
    const [sum, factor] = [pairwise(FOLDS.sum, values), vec(LARGEST).div(largest)];
    const integers = values.map((x) => x.mul(factor).round().to(I32));
    unrolled(4, (i) => block.store(integers[2 * i].pack(integers[2 * i + 1], I16), 4 * i));
    block.store(largest.div(LARGEST), 4 * SCALE);
    block.store(sum, 4 * SUM);
    verdict.set(verdict.add(sum.sub(sum)));
  });
  pointerTo(VERDICT).store(verdict);
});

/** A block's codes, as four vectors of 16-bit integers. */
const UNPACKERS = {
  8: (block: Pointer): Vec[] => unrolled(4, (i) => block.loadSignedBytes(8 * i)),
  4(block: Pointer): Vec[] {
    const words = block.as(U16).load();
    return [words.and(15), words.shiftRight(4).and(15), words.shiftRight(8).and(15), words.shiftRight(12)];
  },
};

function codeLoader(bits: 4 | 8, groupSize: number): DotLoader {
  const groupOf = (k: Int): Int => k.shiftRight(Math.log2(groupSize));
  const bytesOf = (codes: Int): Int => codes.shiftRight(Math.log2(8 / bits));
  return {
    format: F32,
    span: CODES_PER_BLOCK,
    heldRows: 1,
    left: (row, { k }) => unrolled(bits === 4 ? 6 : 5, (i) => row.plus(k).load(4 * i)),
    right(line, { k, depth }) {
      // `line` points to the codes, which follow the last group's numbers.
      const groupsBack = groupOf(k).sub(groupOf(depth.sub(1)).add(1));
      const numbers = line.plus(groupsBack.mul(8 / bits));
      return [...UNPACKERS[bits](line.plusBytes(bytesOf(k))), ...unrolled(8 / bits, (i) => numbers.loadSplat(i))];
    },
    times(left, right) {
      const products = unrolled(4, (i) => right[i].as(I32).apply(DOT_PAIRS, left[i]));
      const total = pairwise(FOLDS.sum, products).to(F32).mul(right[SCALE].mul(left[SCALE]));
      return bits === 4 ? right[SUM].mulAdd(left[SUM], total) : total;
    },
  };
}

const multiplyCodes = variants((bits: 4 | 8) => variants((size: number) => dotKernel(codeLoader(bits, size))));

/** The elements of an input block or a result block. Few enough that the inputs stay in the second cache. */
const ROOM = 2 ** 16;

/** Sets `out` to `input` times the transposed weights. Returns false where it cannot, as with an input of NaN. */
export function multiplyQuantized(out: Tensor, input: Tensor, packed: Tensor, format: Quantization): boolean {
  const [depth, rowBytes] = [roundUp(format.features, CODES_PER_BLOCK), packed.sizes[1]];
  const isPlain = packed.strides[0] === rowBytes && packed.strides[1] === 1;
  if (!isPlain || out.numel() === 0 || depth > BLOCK || !hasSimd()) return false;
  moveHome(packed.storage);
  const [inputs, codes, results] = [reading(input), reading(packed), writing(out)];
  const home = homeOf(codes.data);
  const kernel = multiplyCodes(format.bits)(format.groupSize);
  const blockRows = Math.min(input.sizes[0], Math.ceil(ROOM / depth));
  const blockColumns = Math.ceil(Math.min(ROOM / blockRows, home ? Infinity : BLOCK / rowBytes));
  const wordsBeforeCodes = (rowBytes - (depth * format.bits) / 8) / 4;
  let isFinite = true;
  inHeap(home, () =>
    forEachBox(out.sizes, [blockRows, blockColumns], ([row, column], [rows, columns]) => {
      if (isFinite && column === 0) {
        if (depth > format.features) fill(INPUTS, rows * depth, 0);
        load(INPUTS, boxOf(inputs, [row, 0], [rows, format.features]), [depth, 1]);
        scaleInputs.run(rows * depth);
        isFinite = heap[VERDICT] + heap[VERDICT + 1] + heap[VERDICT + 2] + heap[VERDICT + 3] === 0;
      }
      if (!isFinite) return;
      const first = codes.offset + column * rowBytes;
      if (!home) load(CODES, boxOf(codes, [column, 0], [columns, rowBytes]));
      const at = (home ? (codes.data.byteOffset + first) / 4 : CODES) + wordsBeforeCodes;
      const b = { at, pitch: rowBytes / 4, step: 0, layout: 'columns', format: F32 } as const;
      const [a, c] = [matricesAt(INPUTS, rows, depth), matricesAt(RESULT, rows, roundUp(columns, PANEL))];
      launchDots(kernel, { count: 1, rows, depth, columns, a, b, c, alpha: 1, beta: 0, addend: NO_ADDEND });
      store(boxOf(results, [row, column], [rows, columns]), RESULT, [c.pitch, 1]);
    }),
  );
  return isFinite;
}

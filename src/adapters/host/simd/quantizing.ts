/** Writes the layout that src/ao/formats.ts describes, in one pass. Only the `ao` entry imports this file. */
import { float32 } from '../../../at/core/dtype.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { BLOCK, FIRST, RESULT, roundUp } from './heap.js';
import { CODES_PER_BLOCK, type Quantization, acrossLanes } from './quantized.js';
import { hasSimd } from './support.js';
import { load, store } from './transfer.js';
import { CHUNK, boxOf, forEachBox, reading, writing } from './view.js';
import { loop, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { I8, I16, I32 } from './wasm/lanes.js';
import { Int, type Pointer, type Vec, pointerTo, vec } from './wasm/values.js';

/** The scale of the weights from `start` to `end`, then in int4 their offset. */
function numbersOf(weights: Pointer, start: Int, end: Int, bits: 4 | 8): Vec[] {
  const [lows, highs] = [vec(Infinity), vec(-Infinity)];
  loop(start, end, 4, (k) => {
    const x = weights.plus(k).load();
    if (bits === 4) lows.set(lows.min(x));
    highs.set(highs.max(bits === 4 ? x : x.abs()));
  });
  const high = acrossLanes(highs, (a, b) => a.max(b));
  if (bits === 8) return [high.div(127.5)];
  const low = acrossLanes(lows, (a, b) => a.min(b));
  return [high.sub(low).div(15), low];
}

/** A block's codes, as the vectors that hold them. */
function encodeBlock(block: Pointer, [scale, offset]: Vec[], bits: 4 | 8): Vec[] {
  const codes = unrolled(CODES_PER_BLOCK / 4, (i) => {
    const x = block.load(4 * i);
    const steps = (bits === 4 ? x.sub(offset) : x).div(scale);
    const finite = steps.and(steps.abs().lt(Infinity));
    return finite
      .round()
      .atMost(bits === 4 ? 15 : 127)
      .atLeast(-128)
      .to(I32);
  });
  const words = unrolled(4, (i) => codes[2 * i].pack(codes[2 * i + 1], I16));
  if (bits === 8) return [words[0].pack(words[1], I8), words[2].pack(words[3], I8)];
  return [words.reduce((all, word, i) => all.or(word.shiftLeft(4 * i)))];
}

const encodeRows = variants(
  (bits: 4 | 8) =>
    new Kernel([Int, Int, Int, Int, Int], (rows, features, depth, groupSize, rowBytes) =>
      loop(0, rows, 1, (row) => {
        const weights = pointerTo(FIRST).plus(row.mul(depth));
        const numbersAt = pointerTo(RESULT).plusBytes(row.mul(rowBytes));
        const codesAt = numbersAt.plusBytes(rowBytes.sub(depth.div(8 / bits)));
        // Repeats of the last weight change no range.
        loop(features, depth, 1, (k) => weights.plus(k).storeLane(weights.plus(features.sub(1)).loadSplat()));
        loop(0, depth, groupSize, (start) => {
          const end = start.add(groupSize).min(depth);
          const numbers = numbersOf(weights, start, end, bits);
          numbers.forEach((number, i) => numbersAt.storeLane(number, 0, i));
          numbersAt.advance(numbers.length);
          loop(start, end, CODES_PER_BLOCK, (k) => {
            const packed = encodeBlock(weights.plus(k), numbers, bits);
            packed.forEach((codes, i) => codesAt.store(codes, 4 * i));
            codesAt.advance(4 * packed.length);
          });
        });
      }),
    ),
);

/** Sets `packed` to the quantized form of `weight`. Returns false where it cannot. */
export function encodeWeights(packed: Tensor, weight: Tensor, { bits, groupSize, features }: Quantization): boolean {
  const depth = roundUp(features, CODES_PER_BLOCK);
  if (weight.numel() === 0 || depth > BLOCK / 2 || !hasSimd()) return false;
  const [source, target, rowBytes] = [reading(weight), writing(packed), packed.sizes[1]];
  forEachBox([weight.sizes[0]], [Math.ceil(CHUNK / depth)], ([row], [rows]) => {
    load(FIRST, boxOf(source, [row], [rows, features]), [depth, 1], float32);
    encodeRows(bits).run(rows, features, depth, Math.min(groupSize, depth), rowBytes);
    store(boxOf(target, [row], [rows, rowBytes]), RESULT);
  });
  return true;
}

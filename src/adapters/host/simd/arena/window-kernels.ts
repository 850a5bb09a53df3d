/**
 * Convolution and pooling of float32 images whose channels lie together, as tfjs has them. Neighbouring channels make a
 * vector, so nothing is transposed, and a bias and a rectifier are applied before a result leaves its register.
 */
import { STEP, loadStep, storeStep } from '../convert.js';
import { PANEL } from '../gemm/index.js';
import { addProducts } from '../gemm/tiles.js';
import { COLUMN_TABLE, FIRST, FOURTH, ROW_TABLE, SECOND, THIRD } from '../heap.js';
import { loop, loopWithTail, repeat, unrolled, when } from '../wasm/control.js';
import { Kernel, variants } from '../wasm/kernel.js';
import { Int, Pointer, Vec, pointerTo, vec } from '../wasm/values.js';

export const [IMAGE, WEIGHTS, BIASES, SLOPES] = [FIRST, SECOND, THIRD, FOURTH];
/** Where each tap of a window lies in the image, and among the weights. */
export const [TAPS, WEIGHT_TAPS] = [ROW_TABLE, COLUMN_TABLE];

/** How a window's elements become a result: over all channels, or within one. */
export type Kind = 'dense' | 'depthwise' | 'sum' | 'max';

/** The sums of `places` neighbouring windows, `step` apart from `corner` on, for `vectors` vectors from `channel` on. */
interface Tile {
  readonly places: number;
  readonly vectors: number;
  readonly corner: Pointer;
  readonly step: Int;
  readonly channel: Int;
  /** How many entries `TAPS` has. For a dense window each is the start of a run of `run` elements. */
  readonly taps: Int;
  readonly run: Int;
  /** The length of a panel's column. */
  readonly weightPitch: Int;
}

function eachTap(taps: Int, body: (offset: Int, weightOffset: Int) => void): void {
  const [tap, end] = [pointerTo(TAPS), pointerTo(TAPS).plus(taps)];
  repeat(() => {
    body(tap.loadInt(), tap.loadInt(WEIGHT_TAPS - TAPS));
    tap.advance(1);
    return tap.isBefore(end);
  });
}

function sumsOf(kind: Kind, { places, vectors, corner, step, channel, taps, run, weightPitch }: Tile): Vec[][] {
  const starts = unrolled(vectors, (j) =>
    kind === 'max'
      ? vec(-Infinity)
      : pointerTo(BIASES)
          .plus(channel)
          .load(4 * j),
  );
  const sums = unrolled(places, () => starts.map((start) => vec(start)));
  if (kind === 'dense') {
    const weights = pointerTo(WEIGHTS).plus(
      channel
        .floorTo(PANEL)
        .mul(weightPitch)
        .add(channel.and(PANEL - 1)),
    );
    eachTap(taps, (offset, place) => addProducts(sums, corner.plus(offset), step, weights.plus(place), run));
    return sums;
  }
  const [weights, first] = [pointerTo(WEIGHTS).plus(channel), corner.plus(channel)];
  eachTap(taps, (offset, place) => {
    const factors = unrolled(kind === 'depthwise' ? vectors : 0, (j) => weights.plus(place).load(4 * j));
    const source = first.plus(offset);
    sums.forEach((row, i) => {
      if (i > 0) source.advance(step);
      row.forEach((sum, j) => {
        const x = source.load(4 * j);
        sum.set(kind === 'max' ? sum.atLeast(x) : kind === 'sum' ? sum.add(x) : x.mulAdd(factors[j], sum));
      });
    });
  });
  return sums;
}

export const slideKernel = variants((kind: Kind) =>
  variants((hasSlope: boolean) => {
    const parameters = [Int, Pointer, Pointer, Pointer, Vec, Vec, ...Array<typeof Int>(11).fill(Int)] as const;
    return new Kernel(parameters, (task, _workspace, image, result, low, high, ...integers) => {
      const [taskChannels, cuts, taskPlaces, rowStep, step, width, total, pitch, taps, run, weightPitch] = integers;
      const [part, cut] = [task.div(cuts), task.sub(task.div(cuts).mul(cuts))];
      const [first, end] = [cut.mul(taskChannels), cut.add(1).mul(taskChannels).min(pitch)];
      const [place, last] = [part.mul(taskPlaces), part.add(1).mul(taskPlaces).min(total)];

      const writeTile = (corner: Pointer, out: Pointer, channel: Int, places: number, vectors: number): void => {
        const target = out.plus(channel);
        sumsOf(kind, { places, vectors, corner, step, channel, taps, run, weightPitch }).forEach((row) => {
          row.forEach((sum, j) => {
            const slope = (): Vec =>
              pointerTo(SLOPES)
                .plus(channel)
                .load(4 * j);
            const rectified = hasSlope ? sum.lt(0).select(sum.mul(slope()), sum) : sum;
            target.store(rectified.atLeast(low).atMost(high), 4 * j);
          });
          target.advance(pitch);
        });
      };
      /** Calls `visit` for `count` places at a time, and one at a time at the end of a row. */
      const eachPlace = (count: number, visit: (corner: Pointer, out: Pointer, places: number) => void): void => {
        const at = place.add(0);
        repeat(() => {
          const row = at.div(width);
          const [x, length] = [at.sub(row.mul(width)), row.add(1).mul(width).min(last).sub(at)];
          const [corner, out] = [image.plus(row.mul(rowStep).add(x.mul(step))), result.plus(at.mul(pitch))];
          loopWithTail(length, count, (i, places) => visit(corner.plus(i.mul(step)), out.plus(i.mul(pitch)), places));
          at.set(at.add(length));
          return at.lt(last);
        });
      };

      if (kind !== 'dense') {
        // Pooling waits on memory, which serves whole cache lines best. A convolution gains more from sharing its weights.
        const widths = kind === 'depthwise' ? [2, 1] : [4, 2, 1];
        return eachPlace(8 / widths[0], (corner, out, places) =>
          widths.forEach((vectors, i) =>
            loop(i && end.floorTo(8 * vectors), end.floorTo(4 * vectors), 4 * vectors, (channel) =>
              writeTile(corner, out, channel, places, vectors),
            ),
          ),
        );
      }
      // A whole panel, or else the parts of one. Each tile has at most eight sums, which then stay in registers.
      for (const [vectors, count] of [
        [4, 2],
        [2, 4],
        [1, 4],
      ]) {
        when(first.add(4 * vectors - 1).lt(end), () => {
          eachPlace(count, (corner, out, places) => writeTile(corner, out, first, places, vectors));
          first.set(first.add(4 * vectors));
        });
      }
    });
  }),
);

/** Copies the rows from `top` on to `count` lines of `IMAGE`, each `left` into its line. All else is `padding`. */
export const frameKernel = new Kernel(
  [Pointer, Int, Int, Int, Int, Int, Int, Vec],
  (image, rows, row, top, count, left, length, padding) =>
    loop(0, count, 1, (i) => {
      const [y, line] = [top.add(i), pointerTo(IMAGE).plus(i.mul(length))];
      const [source, target] = [image.plus(y.mul(row)), line.plus(left)];
      const copied = row.min(length.sub(left)).mul(y.lt(0).eq(0).and(y.lt(rows)));
      // Each part may run over into the next, which is written after it.
      loop(0, left, 4, (x) => line.plus(x).store(padding));
      loop(0, copied, STEP, (x) => storeStep(target.plus(x), loadStep(source.plus(x))));
      loop(left.add(copied), length, 4, (x) => line.plus(x).store(padding));
    }),
);

/** Cuts a row-major matrix into the panels of `WEIGHTS`. */
export const panelKernel = new Kernel([Pointer, Int, Int], (matrix, depth, columns) => {
  const target = pointerTo(WEIGHTS);
  loop(0, columns, PANEL, (column) =>
    loop(0, depth, 1, (k) => {
      storeStep(target, loadStep(matrix.plus(k.mul(columns).add(column))));
      target.advance(PANEL);
    }),
  );
});

/** The products of a few rows, which wait on memory. They read `b` once, where it lies, and widen it on the way. */
import { threadCount } from '../threads.js';
import { loop, loopWithTail, unrolled, when } from '../wasm/control.js';
import { F16_SHORTFALL, FINITE_F16, shrunkenHalves } from '../wasm/halves.js';
import { type AnyKernel, variants } from '../wasm/kernel.js';
import { type Format, I32 } from '../wasm/lanes.js';
import { type Int, type Pointer, type Vec, constant, int, vec } from '../wasm/values.js';
import { type Product, launch, lineOf, productKernel } from './product.js';

/** Main memory serves several streams faster than one. */
const STREAMS = 4;

/** Covers the rows in groups, each of which shares its loads of `b`. `heights` halve down to 1. */
function inGroups(rows: Int, heights: readonly number[], body: (top: Int, height: number) => void): void {
  heights.forEach((height, i) =>
    loop(i && rows.floorTo(2 * height), rows.floorTo(height), height, (top) => body(top, height)),
  );
}

/** A step along the depth. A depth that is not a multiple of the step's span ends with a short one. */
export interface Step {
  readonly k: Int;
  readonly depth: Int;
  readonly isShort: boolean;
}

/** How a dot product reads a step of a row of `a` and of a line of `b`, and multiplies them. */
export interface DotLoader {
  readonly format: Format;
  /** The elements in a step. */
  readonly span: number;
  /** How many rows' steps fit in the registers beside one line's. More are loaded again for each line. */
  readonly heldRows: number;
  left(row: Pointer, step: Step): Vec[];
  right(line: Pointer, step: Step): Vec[];
  /** A vector whose lanes add up to the product. */
  times(left: Vec[], right: Vec[]): Vec;
}

/** The 16 bytes from element `at` on, widened. */
function loadWhole(from: Pointer, at = 0): Vec[] {
  const { lanes, bytes, widenAll } = from.format;
  const packed = from.as(lanes).load((at * bytes) / lanes.bytes);
  return widenAll?.(packed) ?? [packed];
}

function floatLoader(format: Format): DotLoader {
  // A step of `a` serves several lines, so it is cheaper to scale. It came from float16 too, and cannot overflow.
  const isShrunken = format === FINITE_F16;
  const scaled = (x: Vec): Vec => (isShrunken ? x.mul(F16_SHORTFALL) : x);
  const stored = isShrunken ? { ...format, widenAll: shrunkenHalves } : format;
  const { count } = format.lanes;
  const [span, whole] = [4 * count, 16 / format.bytes];
  const laneOfWord = unrolled(4, (word) => Math.floor((word * count) / 4));
  const kept = (values: Vec[], { k, depth, isShort }: Step): Vec[] =>
    isShort
      ? values.map((x, i) =>
          x.and(
            constant(laneOfWord, I32)
              .add(i * count)
              .lt(depth.sub(k).splat()),
          ),
        )
      : values;
  return {
    format,
    span,
    heldRows: 2,
    left: (row, step) =>
      kept(
        unrolled(4, (i) => scaled(row.plus(step.k).load(i * count))),
        step,
      ),
    right: (line, step) =>
      kept(unrolled(span / whole, (i) => loadWhole(line.as(stored).plus(step.k), i * whole)).flat(), step),
    times: (left, [first, ...others]) => others.reduce((sum, x, i) => x.mulAdd(left[i + 1], sum), first.mul(left[0])),
  };
}

/** The sum of a vector's lanes, in the first. */
function totalOf(sum: Vec): Vec {
  const halves = sum.add(sum.shuffle([1, 0]));
  return sum.lanes.count === 2 ? halves : halves.add(halves.shuffle([1, 0, 3, 2]));
}

/**
 * For the layout `columns`. The columns of one pass lie far apart, so that each starts a long stream.
 * Each sum is stored at every step: V8 would otherwise put all of a step's loads first, and run out of registers.
 */
export function dotKernel({ format, span, heldRows, left, right, times }: DotLoader): AnyKernel {
  return productKernel(format, ({ workspace, first, end, rows, depth, a, b, c, addend, alpha, beta }) => {
    const [gap, whole] = [
      end
        .sub(first)
        .add(STREAMS - 1)
        .div(STREAMS),
      depth.floorTo(span),
    ];
    loop(first, first.add(gap), 1, (start) => {
      const columns = unrolled(STREAMS, (j) => start.add(gap.mul(j)));
      const lines = columns.map((column) => lineOf(b, column.min(end.sub(1))));
      inGroups(rows, [4, 2, 1], (top, height) => {
        const lefts = unrolled(height, (i) => lineOf(a, top.add(i)));
        const sums = lines.map((_, j) => lefts.map((_row, i) => (j * height + i) * format.lanes.count));
        for (const sum of sums.flat()) workspace.store(vec(0, format.lanes), sum);
        const inRegisters = height === 1 ? lines.map(() => vec(0, format.lanes)) : [];
        const accumulate = (step: Step): void => {
          const held = height <= heldRows ? lefts.map((row) => left(row, step)) : [];
          lines.forEach((line, j) => {
            const values = right(line, step);
            sums[j].forEach((sum, i) => {
              const total = times(held[i] ?? left(lefts[i], step), values).add(inRegisters[j] ?? workspace.load(sum));
              inRegisters[j]?.set(total);
              workspace.store(total, sum);
            });
          });
        };
        loop(0, whole, span, (k) => accumulate({ k, depth, isShort: false }));
        when(whole.lt(depth), () => accumulate({ k: whole, depth, isShort: true }));
        columns.forEach((column, j) =>
          when(column.lt(end), () =>
            sums[j].forEach((sum, i) => {
              const [from, to] = [addend, c].map((matrix) => lineOf(matrix, top.add(i)).plus(column));
              to.storeLane(totalOf(workspace.load(sum)).mulAdd(alpha, from.loadSplat().mul(beta)));
            }),
          ),
        );
      });
    });
  });
}

/** Every new stream starts slowly, so there are only as many tasks as the threads need to finish together. */
export function launchDots(kernel: AnyKernel, product: Product): void {
  launch(kernel, product, (product.count * product.columns) / threadCount() ** 2);
}

export const multiplyByDots = variants((format: Format) => dotKernel(floatLoader(format)));

/** The most sums that stay in the workspace, and so in the first cache. */
const SUMS = 4096;

/** For the layout `rows`: adds multiples of several rows of `b` at a time to the sums. */
export const multiplyByStreams = variants((format: Format) =>
  productKernel(format, ({ workspace, first, end, rows, depth, a, b, c, addend, alpha, beta }) => {
    const { lanes } = format;
    const [span, whole] = [4 * lanes.count, 16 / format.bytes];
    const widest = int(SUMS).div(rows).floorTo(span);
    loop(first, end, widest, (column) => {
      const width = end
        .sub(column)
        .add(span - 1)
        .floorTo(span)
        .min(widest);
      loop(0, rows.mul(width), lanes.count, (i) => workspace.plus(i).store(vec(0, lanes)));
      loopWithTail(depth, STREAMS, (k, steps) =>
        inGroups(rows, [2, 1], (top, height) => {
          const factors = unrolled(height, (row) =>
            unrolled(steps, (step) => lineOf(a, top.add(row)).plus(k).loadSplat(step)),
          );
          const lines = unrolled(steps, (step) => lineOf(b, k.add(step)).plus(column));
          loop(0, width, span, (j) =>
            unrolled(span / whole, (part) => {
              const values = lines.map((line) => loadWhole(line.plus(j), part * whole));
              factors.forEach((own, row) =>
                unrolled(whole / lanes.count, (i) => {
                  const [sums, at] = [workspace.plus(top.add(row).mul(width)).plus(j), part * whole + i * lanes.count];
                  sums.store(
                    own.reduce((sum, factor, step) => values[step][i].mulAdd(factor, sum), sums.load(at)),
                    at,
                  );
                }),
              );
            }),
          );
        }),
      );
      loop(0, rows, 1, (row) => {
        const [from, to] = [addend, c].map((matrix) => lineOf(matrix, row).plus(column));
        const sums = workspace.plus(row.mul(width));
        loop(0, width, lanes.count, (j) =>
          to.plus(j).store(sums.plus(j).load().mulAdd(alpha, from.plus(j).load().mul(beta))),
        );
      });
    });
  }),
);

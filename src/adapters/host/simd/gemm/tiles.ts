/**
 * The product of many rows. `a` is read in place. `b` is taken a panel of four vectors' width at a time, which is widened
 * and packed so that it stays in the first cache.
 */
import { COLUMN_TABLE, ROW_TABLE } from '../heap.js';
import { transpose4 } from '../rearrange.js';
import { loop, loopWithTail, repeat, unrolled, when } from '../wasm/control.js';
import { variants } from '../wasm/kernel.js';
import { type Format, I32, type Lanes } from '../wasm/lanes.js';
import { type Int, type Pointer, type Vec, int, intVec, pointerTo, vec } from '../wasm/values.js';
import { type Layout, type Piece, lineOf, productKernel } from './product.js';

/** Across a panel. With two rows that makes eight accumulators, the most that V8 keeps in registers. */
const VECTORS = 4;
/** 24 kB, of a first cache's 32. */
const PANEL_DEPTH = 384;

/** Steps along the depth in each turn of the innermost loop. */
const UNROLLED = 8;

/** Writes `depth` rows of a panel, starting at element (`top`, `column`) of `b`. */
type Packer = (panel: Pointer, piece: Piece, top: Int, depth: Int, column: Int, lanes: Lanes) => void;

const PACKERS: Record<Exclude<Layout, 'packed'>, Packer> = {
  rows(panel, { b }, top, depth, column, { count }) {
    loop(0, depth, 1, (k) => {
      const [from, to] = [lineOf(b, top.add(k)).plus(column), panel.plus(k.mul(VECTORS * count))];
      unrolled(VECTORS, (j) => to.store(from.load(count * j), count * j));
    });
  },
  columns(panel, { b, end }, top, depth, column, { count }) {
    const width = VECTORS * count;
    loop(0, width, count, (j) => {
      const sources = unrolled(count, (i) => lineOf(b, column.add(j).add(i).min(end.sub(1))).plus(top));
      loop(0, depth, count, (k) => {
        const to = panel.plus(k.mul(width).add(j));
        transpose4(sources.map((source) => source.plus(k).load())).forEach((row, i) => to.store(row, i * width));
      });
    });
  },
  tables(panel, { b }, top, depth, column, { count }) {
    const width = VECTORS * count;
    const [rowTable, columnTable] = [pointerTo(ROW_TABLE).plus(top), pointerTo(COLUMN_TABLE, I32).plus(column)];
    const sourceOf = (offsets: Pointer, i: number): Pointer => b.start.plus(offsets.loadInt(i));
    const areNeighbours = (offsets: Pointer): Int =>
      offsets
        .load()
        .sub(offsets.loadSplat())
        .eq(intVec(0, 1, 2, 3))
        .allTrue();
    /** Writes the vectors of each row, from column `first` on. */
    const eachRow = (first: Int, read: (offset: Int) => Vec[]): void =>
      loop(0, depth, 1, (k) => {
        const to = panel.plus(k.mul(width).add(first));
        read(rowTable.plus(k).loadInt()).forEach((values, j) => to.store(values, j * count));
      });
    const copyRuns = (first: Int, vectors: number) => (): void => {
      const sources = unrolled(vectors, (j) => sourceOf(columnTable.plus(first), j * count));
      eachRow(first, (offset) => sources.map((source) => source.plus(offset).load()));
    };
    const gather = (first: Int) => (): void => {
      const [source, ...others] = unrolled(count, (i) => sourceOf(columnTable.plus(first), i));
      eachRow(first, (offset) => [
        others.reduce((row, other, i) => other.plus(offset).loadLane(row, i + 1), source.plus(offset).loadSplat()),
      ]);
    };
    const areRuns = unrolled(VECTORS, (j) => areNeighbours(columnTable.plus(j * count))).reduce((all, one) =>
      all.and(one),
    );
    when(areRuns, copyRuns(int(0), VECTORS), () =>
      loop(0, width, count, (j) => when(areNeighbours(columnTable.plus(j)), copyRuns(j, 1), gather(j))),
    );
  },
};

/** Adds to `sums` some rows of `a` times some vectors of a panel. The order of the loads is worth 20% under V8. */
export function addProducts(sums: Vec[][], a: Pointer, aPitch: Int, panel: Pointer, depth: Int): Vec[][] {
  const { lanes } = panel.format;
  const width = VECTORS * lanes.count;
  const [left, right, end] = [a.plus(0), panel.plus(0), a.plus(depth)];
  const accumulate = (k: number): void => {
    const values = sums[0].map((_, j) => right.load(k * width + lanes.count * j));
    sums.forEach((row, i) => {
      const factor = left.plus(aPitch.mul(i)).loadSplat(k);
      row.forEach((sum, j) => sum.set(values[j].mulAdd(factor, sum)));
    });
  };
  repeat((stopIf) => {
    for (let k = 0; k < UNROLLED; k++) {
      // The exits also keep V8 from loading for several steps at once, which would take too many registers.
      if (k > 0) stopIf(end.isBefore(left.plus(k + 1)));
      accumulate(k);
    }
    left.advance(UNROLLED);
    right.advance(UNROLLED * width);
    return left.isBefore(end);
  });
  return sums;
}

export const multiplyByTiles = variants((format: Format) =>
  variants((layout: Layout) =>
    productKernel(format, (piece) => {
      const { rows, depth, a, b, c, alpha, end } = piece;
      const { count } = format.lanes;
      loop(piece.first, end, VECTORS * count, (column) => {
        const addend = { start: piece.addend.start.plus(0), pitch: int(piece.addend.pitch) };
        const beta = vec(piece.beta);
        loop(0, depth, PANEL_DEPTH, (top) => {
          const part = depth.sub(top).min(PANEL_DEPTH);
          const panel = layout === 'packed' ? lineOf(b, column).plus(top.mul(VECTORS * count)) : piece.workspace;
          if (layout !== 'packed') PACKERS[layout](panel, piece, top, part, column, format.lanes);
          const byTiles = (tileRows: number, vectors: number) => (): void =>
            loopWithTail(rows, tileRows, (row, height) => {
              const zeros = unrolled(height, () => unrolled(vectors, () => vec(0, format.lanes)));
              addProducts(zeros, lineOf(a, row).plus(top), a.pitch, panel, part).forEach((sums, i) => {
                const [from, to] = [addend, c].map((matrix) => lineOf(matrix, row.add(i)).plus(column));
                sums.forEach((sum, j) => to.store(sum.mulAdd(alpha, from.load(count * j).mul(beta)), count * j));
              });
            });
          // Images of 7 by 7 and 14 by 14 leave a last panel of one vector.
          if (layout === 'tables') when(column.add(count).lt(end), byTiles(2, VECTORS), byTiles(4, 1));
          else byTiles(2, VECTORS)();
          addend.start.set(c.start);
          addend.pitch.set(c.pitch);
          beta.set(beta.like(1));
        });
      });
    }),
  ),
);

/** Writes the panels of `b` to `c`. */
export const packPanels = variants((format: Format) =>
  variants((layout: 'rows' | 'columns') =>
    productKernel(format, (piece) =>
      loop(piece.first, piece.end, VECTORS * format.lanes.count, (column) =>
        PACKERS[layout](lineOf(piece.c, column), piece, int(0), piece.depth, column, format.lanes),
      ),
    ),
  ),
);

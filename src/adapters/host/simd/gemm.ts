/**
 * The matrix product within the heap: `c = alpha * a @ b + beta * addend`.
 * `a` is read in place. `b` is taken a panel of 16 columns at a time, packed so that it stays in the first cache.
 */
import { FOLDS, lanesBefore, pairwise } from './fold.js';
import { COLUMN_TABLE, ROW_TABLE, ZEROS, roundUp } from './heap.js';
import { transpose4 } from './rearrange.js';
import { runTasks } from './threads.js';
import { loop, loopWithTail, repeat, unrolled, when } from './wasm/control.js';
import { type AnyKernel, Kernel, variants } from './wasm/kernel.js';
import { I32 } from './wasm/lanes.js';
import { Int, type IntLike, Pointer, Vec, int, intVec, pointerTo, vec } from './wasm/values.js';

/** Columns in a panel. With two rows that makes eight accumulators, the most that V8 keeps in registers. */
export const PANEL = 16;
const VECTORS = PANEL / 4;
/** 24 kB, of a first cache's 32. */
const PANEL_DEPTH = 384;

/** A row-major matrix in the heap. */
export interface Rows {
  readonly at: number;
  readonly pitch: number;
}

/**
 * Where element (k, j) of a right operand is, counted from `at`.
 * - `rows`: `k * pitch + j`
 * - `columns`: `j * pitch + k`
 * - `packed`: `floor(j / 16) * pitch + k * 16 + j % 16`
 * - `tables`: `ROW_TABLE[k] + COLUMN_TABLE[j]`, which is how a convolution reads an image without unfolding it
 */
export type Layout = 'rows' | 'columns' | 'packed' | 'tables';

export interface RightOperand extends Rows {
  readonly layout: Layout;
}

export interface Product {
  readonly rows: number;
  readonly depth: number;
  /** Rows of `c` are written up to the next multiple of `PANEL`. */
  readonly columns: number;
  readonly a: Rows;
  readonly b: RightOperand;
  readonly c: Rows;
  readonly alpha: number;
  readonly beta: number;
  /** It may be `c` itself. */
  readonly addend: Rows;
}

export const NO_ADDEND: Rows = { at: ZEROS, pitch: 0 };

/** Writes `depth` rows of 16 columns of `b`, starting at (`first`, `column`), to `panel`. */
type Packer = (panel: Pointer, b: Pointer, pitch: Int, first: Int, depth: Int, column: Int) => void;

const PACKERS: Record<Exclude<Layout, 'packed'>, Packer> = {
  rows(panel, b, pitch, first, depth, column) {
    loop(0, depth, 1, (k) => {
      const [from, to] = [b.plus(first.add(k).mul(pitch).add(column)), panel.plus(k.mul(PANEL))];
      unrolled(VECTORS, (j) => to.store(from.load(4 * j), 4 * j));
    });
  },
  columns(panel, b, pitch, first, depth, column) {
    loop(0, PANEL, 4, (j) => {
      const sources = unrolled(4, (i) => b.plus(column.add(j).add(i).mul(pitch).add(first)));
      loop(0, depth, 4, (k) => {
        const to = panel.plus(k.mul(PANEL).add(j));
        transpose4(sources.map((source) => source.plus(k).load())).forEach((row, i) => to.store(row, i * PANEL));
      });
    });
  },
  tables(panel, b, _pitch, first, depth, column) {
    const rowTable = pointerTo(ROW_TABLE).plus(first);
    loop(0, PANEL, 4, (j) => {
      const offsets = pointerTo(COLUMN_TABLE).plus(column.add(j));
      const sources = unrolled(4, (i) => b.plus(offsets.loadInt(i)));
      const eachRow = (read: (offset: Int) => Vec) => () =>
        loop(0, depth, 1, (k) => panel.plus(k.mul(PANEL).add(j)).store(read(rowTable.plus(k).loadInt())));
      when(
        offsets
          .load()
          .as(I32)
          .sub(offsets.loadSplat())
          .eq(intVec(0, 1, 2, 3))
          .allTrue(),
        eachRow((offset) => sources[0].plus(offset).load()),
        eachRow((offset) =>
          sources
            .slice(1)
            .reduce(
              (lanes, source, i) => source.plus(offset).loadLane(lanes, i + 1),
              sources[0].plus(offset).loadSplat(),
            ),
        ),
      );
    });
  },
};

/** The sums of `height` rows of `a` times `vectors` of a panel. The order of the loads is worth 20% under V8. */
function multiplyTile(
  height: number,
  vectors: number,
  a: Pointer,
  aPitch: Int,
  panel: Pointer,
  step: IntLike,
  depth: Int,
): Vec[][] {
  const sums = unrolled(height, () => unrolled(vectors, () => vec(0)));
  const [left, right, end] = [a.plus(0), panel.plus(0), a.plus(depth)];
  const accumulate = (k: number): void => {
    const values = unrolled(vectors, (j) =>
      typeof step === 'number' ? right.load(k * step + 4 * j) : right.plus(step.mul(k)).load(4 * j),
    );
    sums.forEach((row, i) => {
      const factor = left.plus(aPitch.mul(i)).loadSplat(k);
      row.forEach((sum, j) => sum.set(sum.add(values[j].mul(factor))));
    });
  };
  repeat((stopIf) => {
    accumulate(0);
    stopIf(end.isBefore(left.plus(2)));
    accumulate(1);
    left.advance(2);
    right.advance(int(step).mul(2));
    return left.isBefore(end);
  });
  return sums;
}

/** What a product's kernel gets after its task's number, in the order in which `multiply` passes them. */
const PARAMETERS = {
  workspace: Pointer,
  share: Int,
  panels: Int,
  columns: Int,
  rows: Int,
  depth: Int,
  a: Pointer,
  aPitch: Int,
  b: Pointer,
  bPitch: Int,
  c: Pointer,
  cPitch: Int,
  addend: Pointer,
  addendPitch: Int,
  alpha: Vec,
  beta: Vec,
};

type InKernel = { readonly [Name in keyof typeof PARAMETERS]: InstanceType<(typeof PARAMETERS)[Name]> };

/** A kernel whose task is to make `share` panels of `c`, `step` at a time. */
function productKernel(makePanel: (product: InKernel, panel: Int) => void, step = 1): AnyKernel {
  return new Kernel([Int, ...Object.values(PARAMETERS)], (task, ...values) => {
    const product = Object.fromEntries(Object.keys(PARAMETERS).map((name, i) => [name, values[i]])) as InKernel;
    const { share, panels } = product;
    loop(task.mul(share), task.add(1).mul(share).min(panels), step, (panel) => makePanel(product, panel));
  });
}

/** `unpacked` reads a row-major `b` in place, for when one tile is all there is. */
const multiplyByTiles = variants((layout: Layout | 'unpacked') =>
  productKernel((product, index) => {
    const { workspace, rows, depth, a, aPitch, b, bPitch, cPitch, alpha } = product;
    const column = index.mul(PANEL);
    const [c, addend] = [product.c.plus(column), product.addend.plus(column)];
    const [addendPitch, beta] = [int(product.addendPitch), vec(product.beta)];
    loop(0, depth, PANEL_DEPTH, (first) => {
      const count = depth.sub(first).min(PANEL_DEPTH);
      let panel = workspace;
      if (layout === 'packed') panel = b.plus(index.mul(bPitch).add(first.mul(PANEL)));
      else if (layout === 'unpacked') panel = b.plus(first.mul(bPitch).add(column));
      else PACKERS[layout](panel, b, bPitch, first, count, column);
      const step = layout === 'unpacked' ? bPitch : PANEL;
      const byTiles = (tileRows: number, vectors: number) => (): void =>
        loopWithTail(rows, tileRows, (row, height) => {
          multiplyTile(height, vectors, a.plus(row.mul(aPitch).add(first)), aPitch, panel, step, count).forEach(
            (sums, i) => {
              const [from, to] = [addend.plus(row.add(i).mul(addendPitch)), c.plus(row.add(i).mul(cPitch))];
              sums.forEach((sum, j) => to.store(sum.mul(alpha).add(from.load(4 * j).mul(beta)), 4 * j));
            },
          );
        });
      // Images of 7 by 7 and 14 by 14 leave a last panel of one vector.
      if (layout === 'tables') when(column.add(4).lt(product.columns), byTiles(2, VECTORS), byTiles(4, 1));
      else byTiles(2, VECTORS)();
      addend.set(c);
      addendPitch.set(cPitch);
      beta.set(vec(1));
    });
  }),
);

/** For a few rows times `columns`, where packing would cost more than the product: dot products, four at a time. */
const multiplyByDots = productKernel((product, panel) => {
  const { rows, depth, a, aPitch, b, bPitch, c, cPitch, addend, addendPitch, alpha, beta } = product;
  const whole = depth.floorTo(4);
  loop(panel.mul(PANEL), panel.add(1).mul(PANEL), 4, (column) => {
    const columns = unrolled(4, (j) => b.plus(column.add(j).mul(bPitch)));
    loop(0, rows, 1, (row) => {
      const sums = unrolled(4, () => vec(0));
      const left = a.plus(row.mul(aPitch));
      const accumulate = (k: Int, keep: (products: Vec) => Vec): void => {
        const factors = left.plus(k).load();
        sums.forEach((sum, j) => sum.set(sum.add(keep(columns[j].plus(k).load().mul(factors)))));
      };
      loop(0, whole, 4, (k) => accumulate(k, (products) => products));
      when(whole.lt(depth), () => accumulate(whole, lanesBefore(depth, whole).and));
      const total = pairwise(FOLDS.sum, transpose4(sums));
      const added = addend.plus(row.mul(addendPitch).add(column)).load();
      c.plus(row.mul(cPitch).add(column)).store(total.mul(alpha).add(added.mul(beta)));
    });
  });
});

/** Main memory serves several streams faster than one. From eight on, they evict each other from the first cache. */
const STREAMS = 6;

/** For a few rows times `packed`, which waits on memory. The sums of so many panels stay in the workspace. */
const multiplyByStreams = variants((rows: number) =>
  productKernel((product, first) => {
    const { workspace, depth, a, aPitch, b, bPitch, c, cPitch, addend, addendPitch, alpha, beta } = product;
    const [column, pitch] = [first.mul(PANEL), STREAMS * PANEL];
    const width = product.panels.sub(first).min(STREAMS).mul(PANEL);
    const [panels, end] = [b.plus(first.mul(bPitch)), workspace.plus(width)];
    loop(0, rows * pitch, 4, (i) => workspace.plus(i).store(vec(0)));
    loopWithTail(depth, 4, (k, steps) => {
      const factors = unrolled(rows, (row) =>
        unrolled(steps, (step) => a.plus(aPitch.mul(row).add(k)).loadSplat(step)),
      );
      const [stream, sums] = [panels.plus(k.mul(PANEL)), workspace.plus(0)];
      repeat(() => {
        for (let j = 0; j < PANEL; j += 4) {
          const values = unrolled(steps, (step) => stream.load(step * PANEL + j));
          factors.forEach((own, row) => {
            const at = row * pitch + j;
            const total = values.reduce((sum, value, step) => sum.add(value.mul(own[step])), sums.load(at));
            sums.store(total, at);
          });
        }
        stream.advance(bPitch);
        sums.advance(PANEL);
        return sums.isBefore(end);
      });
    });
    unrolled(rows, (row) => {
      const [from, to] = [addend.plus(addendPitch.mul(row).add(column)), c.plus(cPitch.mul(row).add(column))];
      loop(0, width, 4, (j) => {
        const sum = workspace.plus(j).load(row * pitch);
        to.plus(j).store(sum.mul(alpha).add(from.plus(j).load().mul(beta)));
      });
    });
  }, STREAMS),
);

/** Up to this many rows, the right operand is not worth packing. */
export const FEW_ROWS = 2;
/** The multiplications in a task: enough to hide the cost of a call, and few enough to share out evenly. */
const TASK_COST = 2 ** 18;

const isStreamed = (rows: number, layout: Layout): boolean => rows <= FEW_ROWS && layout === 'packed';

function kernelFor(rows: number, layout: Layout): AnyKernel {
  if (isStreamed(rows, layout)) return multiplyByStreams(rows);
  if (rows > FEW_ROWS || layout === 'tables') return multiplyByTiles(layout);
  return layout === 'columns' ? multiplyByDots : multiplyByTiles('unpacked');
}

export function multiply({ rows, depth, columns, a, b, c, alpha, beta, addend }: Product): void {
  const panels = Math.ceil(columns / PANEL);
  const panelCost = Math.max(rows, 4) * depth * PANEL;
  const share = roundUp(TASK_COST / panelCost, isStreamed(rows, b.layout) ? STREAMS : 1);
  const args = [
    share,
    panels,
    columns,
    rows,
    depth,
    a.at,
    a.pitch,
    b.at,
    b.pitch,
    c.at,
    c.pitch,
    addend.at,
    addend.pitch,
    alpha,
    beta,
  ];
  runTasks(kernelFor(rows, b.layout), Math.ceil(panels / share), share * panelCost, args);
}

const packPanel = variants(
  (layout: 'rows' | 'columns') =>
    new Kernel([Pointer, Pointer, Int, Int, Int], (panel, b, pitch, depth, column) =>
      PACKERS[layout](panel, b, pitch, int(0), depth, column),
    ),
);

/** Packs `b` for many products. Each panel of `target` needs room for `depth` rounded up to a multiple of 4. */
export function pack(target: Rows, b: RightOperand, depth: number, columns: number): RightOperand {
  const { run } = packPanel(b.layout === 'rows' ? 'rows' : 'columns');
  for (let panel = 0; panel * PANEL < columns; panel++) {
    run(target.at + panel * target.pitch, b.at, b.pitch, depth, panel * PANEL);
  }
  return { at: target.at, pitch: target.pitch, layout: 'packed' };
}

/**
 * Memory in which real columns are worked on fast. A column is given by its position: its `byteOffset` over 8.
 * Each has `length` elements, and a `step` leads from one column of a series to the next.
 */
export interface Workspace {
  readonly data: Float64Array;
  /** Adds `factors[k]` times the `k`th source to the `k`th target, for each `k` below `count` in turn. */
  addScaled(
    target: number,
    targetStep: number,
    source: number,
    sourceStep: number,
    factors: number,
    count: number,
    length: number,
  ): void;
  /** Sets `results[k]` to the dot product of `vector` and the `k`th of `count` columns. */
  dots(results: number, vector: number, columns: number, step: number, count: number, length: number): void;
  /** Columns `p` and `q` become `cos * p + sin * q` and `cos * q - sin * p`. */
  rotate(p: number, q: number, length: number, cos: number, sin: number): void;
}

/** The factorisations are in `ops/linalg/numerics`, so that only programs that use them carry them. */
export interface LinalgPrimitives {
  /** Lends `body` a workspace of `length` numbers, or null where there is none. `body` must call no primitive. */
  withWorkspace(length: number, body: (workspace: Workspace | null) => void): void;
}

import { IndexError, RuntimeError, check } from './errors.js';

/** Sizes, strides or dimensions. */
export type Shape = readonly number[];

/** A list as C++ prints it in messages: `[2, 3]`. */
export function formatShape(sizes: readonly unknown[]): string {
  return `[${sizes.join(', ')}]`;
}

/** A shape as Python prints it in messages: `torch.Size([2, 3])`. */
export function formatSize(sizes: Shape): string {
  return `torch.Size(${formatShape(sizes)})`;
}

export function numelOf(sizes: Shape): number {
  let count = 1;
  for (let dim = 0; dim < sizes.length; dim++) count *= sizes[dim];
  return count;
}

export function sameShape(a: Shape, b: Shape): boolean {
  if (a.length !== b.length) return false;
  for (let dim = 0; dim < a.length; dim++) if (a[dim] !== b[dim]) return false;
  return true;
}

/** `[0, 1, …, count - 1]`. */
export function range(count: number): number[] {
  const all: number[] = [];
  for (let i = 0; i < count; i++) all.push(i);
  return all;
}

/** Turns a dimension that may count from the end into a position. A 0-d tensor counts as 1-d unless told otherwise. */
export function wrapDim(dim: number, rank: number, allowScalar = true): number {
  if (rank === 0 && !allowScalar) throw new IndexError(`Dimension specified as ${dim} but tensor has no dimensions`);
  const count = rank || 1;
  if (dim < -count || dim >= count) {
    throw new IndexError(
      `Dimension out of range (expected to be in range of [${-count}, ${count - 1}], but got ${dim})`,
    );
  }
  return dim < 0 ? dim + count : dim;
}

/** `wrapDim` for a list, which may name no dimension twice. */
export function wrapDims(dims: Shape, rank: number): number[] {
  const wrapped: number[] = [];
  for (const dim of dims) {
    const position = wrapDim(dim, rank);
    check(!wrapped.includes(position), () => `dim ${position} appears multiple times in the list of dims`);
    wrapped.push(position);
  }
  return wrapped;
}

/** The shape that `a` and `b` broadcast to, aligned from the right. */
export function infer_size(a: Shape, b: Shape): number[] {
  const rank = Math.max(a.length, b.length);
  const sizes = (a.length === rank ? a : b).slice();
  for (let back = 1; back <= Math.min(a.length, b.length); back++) {
    const sizeA = a[a.length - back];
    const sizeB = b[b.length - back];
    if (sizeA !== sizeB && sizeA !== 1 && sizeB !== 1) {
      throw new RuntimeError(
        `The size of tensor a (${sizeA}) must match the size of tensor b (${sizeB}) at non-singleton dimension ${rank - back}`,
      );
    }
    sizes[rank - back] = sizeA === 1 ? sizeB : sizeA;
  }
  return sizes;
}

/** Whether a tensor of `shape` can be expanded to `desired`. */
export function is_expandable_to(shape: Shape, desired: Shape): boolean {
  const lead = desired.length - shape.length;
  return lead >= 0 && shape.every((size, dim) => size === 1 || size === desired[lead + dim]);
}

/** Fills in the one `-1` that a requested shape may hold. A caller may word the errors in its own way. */
export function inferShape(requested: Shape, numel: number, prefix = '', misfit?: () => string): number[] {
  let known = 1;
  let inferred = -1;
  for (let dim = 0; dim < requested.length; dim++) {
    const size = requested[dim];
    if (size === -1) {
      check(inferred < 0, () => `${prefix}only one dimension can be inferred`);
      inferred = dim;
    } else {
      check(
        size >= 0,
        () => `${prefix}invalid shape dimension ${size} at index ${dim} of shape ${formatShape(requested)}`,
      );
      known *= size;
    }
  }
  check(
    numel === known || (inferred >= 0 && known > 0 && numel % known === 0),
    misfit ?? (() => `shape '${formatShape(requested)}' is invalid for input of size ${numel}`),
  );
  const sizes = requested.slice();
  if (inferred >= 0) {
    check(
      known !== 0,
      () =>
        `${prefix}cannot reshape tensor of 0 elements into shape ${formatShape(requested)} ` +
        'because the unspecified dimension size -1 can be any value and is ambiguous',
    );
    sizes[inferred] = numel / known;
  }
  return sizes;
}

/** A list as Python prints a tuple: `(2, 3)`, or `(2,)`. */
export function formatTuple(items: readonly unknown[]): string {
  return `(${items.join(', ')}${items.length === 1 ? ',' : ''})`;
}

// Runs an algorithm that is written for one matrix on each of a batch.
import { type Tensor, isTensor, numelOf, prims, viewOf } from '../../../core/index.js';
import { Matrix, withScratch, workingIn } from './matrix.js';

/** On the meta device there is nothing to work on. */
const countOf = ({ sizes, storage }: Tensor): number => (storage.isMeta ? 0 : numelOf(sizes.slice(0, -2)));

/** Where the matrix at a row-major position of the batch starts. */
function offsetAt({ sizes, strides, offset }: Tensor, position: number): number {
  for (let dim = sizes.length - 3; dim >= 0; dim--) {
    offset += (position % sizes[dim]) * strides[dim];
    position = Math.floor(position / sizes[dim]);
  }
  return offset;
}

const matrixAt = (batch: Tensor, position: number): Tensor =>
  viewOf(batch, batch.sizes.slice(-2), batch.strides.slice(-2), offsetAt(batch, position));

export function eachMatrix<Args extends [Tensor, ...(Tensor | boolean)[]]>(
  algorithm: (...args: Args) => void,
  ...args: Args
): void {
  for (let position = 0, count = countOf(args[0]); position < count; position++) {
    algorithm(...(args.map((arg) => (isTensor(arg) ? matrixAt(arg, position) : arg)) as Args));
  }
}

/** A real matrix whose columns lie end to end, in the tensor's own memory. */
export function elementsOf(matrix: Tensor): Float64Array {
  return (matrix.storage.write(matrix.dtype) as Float64Array).subarray(matrix.offset, matrix.offset + matrix.numel());
}

/** From this many numbers on, `set` beats a loop. */
const LONG_COLUMN = 32;

/** Copies one of the batch's matrices into `matrix`, or out of it. */
function exchange(
  { data, rows, columns, width }: Matrix,
  batch: Tensor,
  all: Float64Array,
  position: number,
  isOutwards: boolean,
): void {
  const [length, step] = [rows * width, batch.strides[batch.ndim - 1] * width];
  const source = isOutwards ? data : all;
  const target = isOutwards ? all : data;
  for (let j = 0, theirs = offsetAt(batch, position) * width; j < columns; j++, theirs += step) {
    const from = isOutwards ? j * length : theirs;
    const to = isOutwards ? theirs : j * length;
    if (length >= LONG_COLUMN) target.set(source.subarray(from, from + length), to);
    else for (let i = 0; i < length; i++) target[to + i] = source[from + i];
  }
}

type AsTensors<Args> = { [Position in keyof Args]: Args[Position] extends Matrix ? Tensor : Args[Position] };

/** Below this many rows, the kernels of a workspace cost more to call than they save. */
const FEW_ROWS = 24;

/** Runs an algorithm on a copy of each matrix of a batch, and writes the copy back. They may be blocks of larger ones. */
export function batched<Args extends (Matrix | boolean)[]>(
  algorithm: (...args: Args) => void,
  ...args: AsTensors<Args>
): void {
  const tensors = (args as unknown[]).filter(isTensor);
  if (countOf(tensors[0]) === 0) return;
  const arrays = tensors.map(({ storage, dtype }) => storage.write(dtype) as Float64Array);
  function run(): void {
    const matrices = tensors.map((each) => new Matrix(each.size(-2), each.size(-1), each.dtype.is_complex ? 2 : 1));
    const operands = args.map((arg) => (isTensor(arg) ? matrices[tensors.indexOf(arg)] : arg)) as Args;
    const compute = (): void => algorithm(...operands);
    for (let position = 0, count = countOf(tensors[0]); position < count; position++) {
      for (let i = 0; i < matrices.length; i++) exchange(matrices[i], tensors[i], arrays[i], position, false);
      withScratch(matrices, compute);
      for (let i = 0; i < matrices.length; i++) exchange(matrices[i], tensors[i], arrays[i], position, true);
    }
  }
  const [rows, columns] = tensors[0].sizes.slice(-2);
  if (rows < FEW_ROWS || tensors[0].dtype.is_complex) return run();
  // An algorithm may add a square of the shorter side, and a few vectors.
  const spare = Math.min(rows, columns) ** 2 + 8 * Math.max(rows, columns);
  const length = tensors.reduce((sum, each) => sum + each.size(-2) * each.size(-1), spare);
  prims.withWorkspace(length, (workspace) => workingIn(workspace, run));
}

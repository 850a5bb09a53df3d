// Runs an algorithm that is written for one matrix on each of a batch.
import { type Tensor, isTensor, numelOf, prims, viewOf } from '../../../core/index.js';
import { Matrix, workingIn } from './matrix.js';

/** The matrix at a row-major position of the batch. */
function matrixAt(batch: Tensor, position: number): Tensor {
  const { sizes, strides } = batch;
  let { offset } = batch;
  for (let dim = sizes.length - 3; dim >= 0; dim--) {
    offset += (position % sizes[dim]) * strides[dim];
    position = Math.floor(position / sizes[dim]);
  }
  return viewOf(batch, sizes.slice(-2), strides.slice(-2), offset);
}

export function eachMatrix<Args extends [Tensor, ...(Tensor | boolean)[]]>(
  algorithm: (...args: Args) => void,
  ...args: Args
): void {
  const count = numelOf(args[0].sizes.slice(0, -2));
  for (let position = 0; position < count; position++) {
    algorithm(...(args.map((arg) => (isTensor(arg) ? matrixAt(arg, position) : arg)) as Args));
  }
}

/** One column of a matrix, or all of it where the columns lie end to end, in the tensor's own memory. */
export function elementsOf(
  { storage, dtype, sizes, strides, offset }: Tensor,
  column = 0,
  columns = sizes[1],
): Float64Array {
  const width = dtype.is_complex ? 2 : 1;
  const start = offset + column * strides[1];
  return (storage.write(dtype) as Float64Array).subarray(start * width, (start + sizes[0] * columns) * width);
}

type AsTensors<Args> = { [Position in keyof Args]: Args[Position] extends Matrix ? Tensor : Args[Position] };

/** Below this many rows, copying into a workspace costs more than its kernels save. */
const FEW_ROWS = 24;

/** Runs an algorithm on single matrices, which may be blocks of larger ones. */
export function onMatrices<Args extends (Matrix | boolean)[]>(
  algorithm: (...args: Args) => void,
  ...args: AsTensors<Args>
): void {
  const tensors = (args as unknown[]).filter(isTensor);
  const run = (copies: boolean): void => {
    const matrices = tensors.map((tensor) => {
      const [rows, columns] = tensor.sizes;
      const matrix = new Matrix(
        rows,
        columns,
        tensor.dtype.is_complex ? 2 : 1,
        copies ? undefined : elementsOf(tensor),
      );
      for (let j = 0; copies && j < columns; j++) matrix.column(j).set(elementsOf(tensor, j, 1));
      return matrix;
    });
    algorithm(...(args.map((arg) => (isTensor(arg) ? matrices[tensors.indexOf(arg)] : arg)) as Args));
    tensors.forEach((tensor, i) => {
      for (let j = 0; copies && j < tensor.sizes[1]; j++) elementsOf(tensor, j, 1).set(matrices[i].column(j));
    });
  };
  const [rows, columns] = tensors[0].sizes;
  const isPacked = tensors.every(({ sizes, strides }) => sizes[1] <= 1 || strides[1] <= Math.max(sizes[0], 1));
  if (rows < FEW_ROWS || tensors[0].dtype.is_complex) return run(!isPacked);
  // An algorithm may add a square of the shorter side, and a few vectors.
  const spare = Math.min(rows, columns) ** 2 + 8 * Math.max(rows, columns);
  const length = tensors.reduce((sum, tensor) => sum + tensor.numel(), spare);
  prims.withWorkspace(length, (workspace) => workingIn(workspace, () => run(workspace !== null || !isPacked)));
}

export function batched<Args extends (Matrix | boolean)[]>(
  algorithm: (...args: Args) => void,
  ...args: AsTensors<Args>
): void {
  const each = (...single: unknown[]): void => onMatrices(algorithm, ...(single as AsTensors<Args>));
  eachMatrix(each, ...(args as unknown as [Tensor]));
}

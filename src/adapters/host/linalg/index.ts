import { Tensor, numelOf } from '../../../at/core/index.js';
import type { LinalgPrimitives } from '../../../at/core/primitives/linalg.js';
import { eig } from './eig.js';
import { cholesky, ldl, lu, pivotOrder, solveLdl, solveTriangular } from './elimination.js';
import { Matrix } from './matrix.js';
import { qr } from './reflectors.js';
import { eigh, svd } from './symmetric.js';

/** The matrix at a row-major position of the batch, in the tensor's own memory. */
function matrixAt({ storage, dtype, sizes, strides, offset }: Tensor, position: number): Matrix {
  for (let dim = sizes.length - 3; dim >= 0; dim--) {
    offset += (position % sizes[dim]) * strides[dim];
    position = Math.floor(position / sizes[dim]);
  }
  const [rows, columns] = sizes.slice(-2);
  const width = dtype.is_complex ? 2 : 1;
  const data = (storage.write(dtype) as Float64Array).subarray(offset * width, (offset + rows * columns) * width);
  return new Matrix(rows, columns, width, data);
}

type Batched<Args> = { [Position in keyof Args]: Args[Position] extends Matrix ? Tensor : Args[Position] };

/** Runs an algorithm on each matrix of a batch. */
function batched<Args extends (Matrix | boolean)[]>(
  algorithm: (...args: Args) => void,
): (...args: Batched<Args>) => void {
  return (...args) => {
    const count = numelOf((args[0] as unknown as Tensor).sizes.slice(0, -2));
    for (let position = 0; position < count; position++) {
      algorithm(...(args.map((arg) => (arg instanceof Tensor ? matrixAt(arg, position) : arg)) as Args));
    }
  };
}

export const linalg: LinalgPrimitives = {
  lu: batched(lu),
  pivotOrder: batched(pivotOrder),
  cholesky: batched(cholesky),
  ldl: batched(ldl),
  solveLdl: batched(solveLdl),
  solveTriangular: batched(solveTriangular),
  qr: batched(qr),
  eigh: batched(eigh),
  eig: batched(eig),
  svd: batched(svd),
};

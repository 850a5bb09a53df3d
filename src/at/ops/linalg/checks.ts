import {
  type DTypeSet,
  LinAlgError,
  RuntimeError,
  type Tensor,
  check,
  isFloatingOrComplex,
  isReducedFloat,
  numbersToCheck,
} from '../../core/index.js';

export function checkIsMatrix(tensor: Tensor, caller: string, name = 'A'): void {
  check(tensor.ndim >= 2, () => `${caller}: The input tensor ${name} must have at least 2 dimensions.`);
}

const notSquare = ({ sizes }: Tensor): string =>
  `A must be batches of square matrices, but they are ${sizes.slice(-2).join(' by ')} matrices`;

export function checkSquare(a: Tensor, caller: string): void {
  checkIsMatrix(a, caller);
  check(a.size(-1) === a.size(-2), () => `${caller}: ${notSquare(a)}`);
}

export function checkFloating({ dtype }: Tensor, caller: string, allowsReduced = true): void {
  check(
    isFloatingOrComplex(dtype),
    () => `${caller}: Expected a floating point or complex tensor as input. Got ${dtype.scalarName}`,
  );
  check(
    allowsReduced || !isReducedFloat(dtype),
    () => `${caller}: Low precision dtypes not supported. Got ${dtype.scalarName}`,
  );
}

/** The four dtypes that LAPACK has. */
export const isLapackType: DTypeSet = (dtype) => isFloatingOrComplex(dtype) && !isReducedFloat(dtype);

/** Takes the two tensors under the names that the message gives them. */
export function checkSameDType(prefix: string, tensors: Record<string, Tensor>, ending = ' instead'): void {
  const [[first, a], [second, b]] = Object.entries(tensors);
  check(
    a.dtype === b.dtype,
    () =>
      `${prefix}Expected ${first} and ${second} to have the same dtype, but found ${first} of type ` +
      `${a.dtype.scalarName} and ${second} of type ${b.dtype.scalarName}${ending}`,
  );
}

/** The operands of `AX = B` or `XA = B`, as `torch.linalg` checks them. */
export function checkSystem(a: Tensor, b: Tensor, left: boolean, caller: string): void {
  checkSquare(a, caller);
  checkIsMatrix(b, caller, 'B');
  check(
    a.size(-1) === b.size(left ? -2 : -1),
    () =>
      `${caller}: Incompatible shapes of A and B for the equation ${left ? 'AX' : 'XA'} = B ` +
      `(${a.sizes.slice(-2).join('x')} and ${b.sizes.slice(-2).join('x')})`,
  );
}

/** The same, as the older solvers word it. */
export function checkOldSystem(a: Tensor, b: Tensor, caller: string): void {
  checkSameDType('', { b, A: a }, ' instead.');
  const n = a.size(-1);
  check(n === a.size(-2), () => notSquare(a));
  check(
    n === b.size(-2),
    () =>
      `Incompatible matrix sizes for ${caller}: each A matrix is ${n} by ${n} but each b matrix is ` +
      b.sizes.slice(-2).join(' by '),
  );
}

export function checkTwoDims({ ndim }: Tensor, subject: string, pronoun = ''): void {
  check(ndim >= 2, () => `${subject} have at least 2 dimensions, but ${pronoun}has ${ndim} dimensions instead`);
}

/** Throws for the first matrix whose `info` is not zero. */
export function checkInfo(
  info: Tensor,
  caller: string,
  reason: (code: number) => string,
  Kind: typeof RuntimeError = LinAlgError,
): void {
  const codes = numbersToCheck(info);
  const failed = codes.findIndex((code) => code !== 0);
  if (failed < 0) return;
  throw new Kind(`${caller}: ${info.ndim > 0 ? `(Batch element ${failed}): ` : ''}${reason(codes[failed])}`);
}

export const notSolvable = (): string => 'The solver failed because the input matrix is singular.';

export const notDefinite = (order: number): string =>
  'The factorization could not be completed because the input is not positive-definite ' +
  `(the leading minor of order ${order} is not positive-definite).`;

export const notInvertible = (code: number): string =>
  `The diagonal element ${code} is zero, the inversion could not be completed because the input matrix is singular.`;

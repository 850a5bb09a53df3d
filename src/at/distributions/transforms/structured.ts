import { type Shape, type Tensor, checkValue, formatSize, keepNames, numelOf, sameShape } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { cholesky } from '../../generated/namespaces/linalg.js';
import { pad, softplus } from '../../generated/namespaces/nn.js';
import { arange } from '../../generated/namespaces/torch.js';
import { finfo } from '../../ops/creation/limits.js';
import {
  type Constraint,
  corr_cholesky,
  independent,
  lower_cholesky,
  positive_definite,
  real,
  real_vector,
  simplex,
} from '../constraints.js';
import { aboveZero, diagonalOf, identityLike, oneMinus } from '../formulas.js';
import { tril_matrix_to_vec, vec_to_tril_matrix } from '../utils.js';
import { inOpenInterval, logTanhSlope } from './elementwise.js';
import { FixedTransform, Transform, checkEnoughDims } from './transform.js';

// Transforms that take whole vectors or matrices.

const allButLast = (vectors: Tensor): Tensor => vectors.narrow(-1, 0, vectors.size(-1) - 1);
const afterOne = (vectors: Tensor): Tensor => pad(vectors, [1, 0], 'constant', 1);
const resized = (shape: Shape, change: number): Shape =>
  checkEnoughDims(shape, 1).with(-1, shape[shape.length - 1] + change);

/** Any vector to probabilities, by `softmax`. It is not one to one. */
export class SoftmaxTransform extends FixedTransform {
  override readonly domain: Constraint = real_vector;
  override readonly codomain: Constraint = simplex;

  override _call(x: Tensor): Tensor {
    return x.softmax(-1);
  }

  override _inverse(y: Tensor): Tensor {
    return y.log();
  }

  override forward_shape(shape: Shape): Shape {
    return checkEnoughDims(shape, 1);
  }

  override inverse_shape(shape: Shape): Shape {
    return checkEnoughDims(shape, 1);
  }
}

/** The log-odds against each break when all the pieces are equal, so that zeros give equal probabilities. */
const evenOdds = (x: Tensor): Tensor => arange(x.size(-1), 0, -1, { dtype: x.dtype }).log();

/** `n` numbers to `n + 1` probabilities. Each number is the log-odds of the share that it takes of what is left. */
export class StickBreakingTransform extends FixedTransform {
  override readonly domain: Constraint = real_vector;
  override readonly codomain: Constraint = simplex;
  override readonly bijective = true;

  override _call(x: Tensor): Tensor {
    const shares = inOpenInterval(x.sub(evenOdds(x)).sigmoid());
    return pad(shares, [0, 1], 'constant', 1).mul(afterOne(oneMinus(shares).cumprod(-1)));
  }

  override _inverse(y: Tensor): Tensor {
    const pieces = allButLast(y);
    const left = aboveZero(oneMinus(pieces.cumsum(-1)));
    return pieces.log().sub(left.log()).add(evenOdds(pieces));
  }

  override log_abs_det_jacobian(x: Tensor, y: Tensor): Tensor {
    const odds = x.sub(evenOdds(x));
    return allButLast(y).log().sub(softplus(odds)).sum(-1);
  }

  override forward_shape(shape: Shape): Shape {
    return resized(shape, 1);
  }

  override inverse_shape(shape: Shape): Shape {
    return resized(shape, -1);
  }
}

/** What each row of a unit-length matrix has left of its square, after each entry. */
const squareLeft = (rows: Tensor): Tensor => oneMinus(rows.square().cumsum(-1));

/** `n * (n - 1) / 2` numbers to the Cholesky factor of an `n` by `n` correlation matrix. */
export class CorrCholeskyTransform extends Transform {
  override readonly domain: Constraint = real_vector;
  override readonly codomain: Constraint = corr_cholesky;
  override readonly bijective = true;

  override _call(x: Tensor): Tensor {
    const { eps } = finfo(x.dtype);
    const partial = vec_to_tril_matrix(x.tanh().clamp(eps - 1, 1 - eps), -1);
    const left = oneMinus(partial.square()).sqrt().cumprod(-1);
    return partial.add(identityLike(partial)).mul(afterOne(allButLast(left)));
  }

  override _inverse(y: Tensor): Tensor {
    const left = tril_matrix_to_vec(afterOne(allButLast(squareLeft(y))), -1);
    return tril_matrix_to_vec(y, -1).div(left.sqrt()).atanh();
  }

  override log_abs_det_jacobian(x: Tensor, y: Tensor): Tensor {
    const ofBreaks = tril_matrix_to_vec(squareLeft(y), -2).log().sum(-1).div(2);
    return ofBreaks.add(logTanhSlope(x).sum(-1));
  }

  override forward_shape(shape: Shape): Shape {
    const size = (1 + Math.sqrt(1 + 8 * checkEnoughDims(shape, 1)[shape.length - 1])) / 2;
    checkValue(Number.isInteger(size), 'Input is not a flattened lower-diagonal number');
    return [...shape.slice(0, -1), size, size];
  }

  override inverse_shape(shape: Shape): Shape {
    const [rows, columns] = checkEnoughDims(shape, 2).slice(-2);
    checkValue(rows === columns, 'Input is not square');
    return [...shape.slice(0, -2), (rows * (rows - 1)) / 2];
  }
}

const withDiagonal = (matrices: Tensor, change: 'exp' | 'log'): Tensor =>
  matrices.tril(-1).add(diagonalOf(matrices)[change]().diag_embed());

/** Any square matrix to a lower triangular one with a positive diagonal. */
export class LowerCholeskyTransform extends FixedTransform {
  override readonly domain: Constraint = independent(real, 2);
  override readonly codomain: Constraint = lower_cholesky;

  override _call(x: Tensor): Tensor {
    return withDiagonal(x, 'exp');
  }

  override _inverse(y: Tensor): Tensor {
    return withDiagonal(y, 'log');
  }
}

/** Any square matrix to a positive definite one. */
export class PositiveDefiniteTransform extends FixedTransform {
  override readonly domain: Constraint = independent(real, 2);
  override readonly codomain: Constraint = positive_definite;

  override _call(x: Tensor): Tensor {
    const factor = withDiagonal(x, 'exp');
    return factor.matmul(factor.mT);
  }

  override _inverse(y: Tensor): Tensor {
    return withDiagonal(cholesky(y), 'log');
  }
}

const leadingOf = (shape: Shape, tail: Shape): Shape => shape.slice(0, shape.length - tail.length);

function withTail(shape: Shape, from: Shape, to: Shape): Shape {
  const tail = checkEnoughDims(shape, from.length).slice(shape.length - from.length);
  checkValue(sameShape(tail, from), () => `Shape mismatch: expected ${formatSize(tail)} but got ${formatSize(from)}`);
  return [...leadingOf(shape, from), ...to];
}

const bindReshape = signature('ReshapeTransform', 'int[] in_shape, int[] out_shape, int cache_size=0');

/** Gives the trailing dimensions another shape. */
export class ReshapeTransform extends Transform {
  override readonly domain: Constraint;
  override readonly codomain: Constraint;
  override readonly bijective = true;
  readonly in_shape: Shape;
  readonly out_shape: Shape;

  constructor(...values: Values<'ReshapeTransform'>) {
    const { in_shape, out_shape, cache_size } = bindReshape(values);
    checkValue(numelOf(in_shape) === numelOf(out_shape), 'in_shape, out_shape have different numbers of elements');
    super(cache_size);
    [this.in_shape, this.domain] = [in_shape, independent(real, in_shape.length)];
    [this.out_shape, this.codomain] = [out_shape, independent(real, out_shape.length)];
  }

  override _call(x: Tensor): Tensor {
    return x.reshape([...leadingOf(x.sizes, this.in_shape), ...this.out_shape]);
  }

  override _inverse(y: Tensor): Tensor {
    return y.reshape([...leadingOf(y.sizes, this.out_shape), ...this.in_shape]);
  }

  override log_abs_det_jacobian(x: Tensor, _y: Tensor): Tensor {
    return x.new_zeros(leadingOf(x.sizes, this.in_shape));
  }

  override forward_shape(shape: Shape): Shape {
    return withTail(shape, this.in_shape, this.out_shape);
  }

  override inverse_shape(shape: Shape): Shape {
    return withTail(shape, this.out_shape, this.in_shape);
  }
}

keepNames({ SoftmaxTransform, StickBreakingTransform, CorrCholeskyTransform });
keepNames({ LowerCholeskyTransform, PositiveDefiniteTransform, ReshapeTransform });

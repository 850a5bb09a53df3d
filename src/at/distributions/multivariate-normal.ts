import { type Tensor, checkValue, keepNames } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { cholesky, solve_triangular } from '../generated/namespaces/linalg.js';
import { eye } from '../generated/namespaces/torch.js';
import { broadcast_shapes } from '../ops/shapes/grids.js';
import { type Constraint, lower_cholesky, positive_definite, real_vector } from './constraints.js';
import { LOG_TWO_PI } from './continuous.js';
import { Distribution, type SampleShape } from './distribution.js';

/** Applies a batch of matrices to vectors. A single matrix takes them all as columns, so that it is not copied for each. */
function forColumns(matrices: Tensor, vectors: Tensor, apply: (columns: Tensor) => Tensor): Tensor {
  if (matrices.ndim > 2) return apply(vectors.unsqueeze(-1)).squeeze(-1);
  return apply(vectors.reshape(-1, vectors.size(-1)).t())
    .t()
    .reshape(vectors.sizes);
}

/** The squared length of each vector, under the covariance whose Cholesky factor is given. */
export function mahalanobis(factor: Tensor, vectors: Tensor): Tensor {
  return forColumns(factor, vectors, (columns) => solve_triangular(factor, columns, { upper: false }))
    .square()
    .sum(-1);
}

export const halfLogDeterminant = (factor: Tensor): Tensor => factor.diagonal(0, -2, -1).log().sum(-1);

/** The covariance's Cholesky factor, from each way to give the spread. */
const FACTORS = {
  covariance_matrix: (covariance: Tensor): Tensor => cholesky(covariance),
  precision_matrix(precision: Tensor): Tensor {
    // Factoring the matrix in reverse order gives the inverse of the factor, without inverting the matrix.
    const inverse = cholesky(precision.flip([-2, -1])).flip([-2, -1]).mT;
    return solve_triangular(inverse, eye(precision.size(-1), { dtype: precision.dtype }), { upper: false });
  },
  scale_tril: (factor: Tensor): Tensor => factor,
};

const bind = signature(
  'MultivariateNormal',
  'Tensor loc, Tensor? covariance_matrix=None, Tensor? precision_matrix=None, Tensor? scale_tril=None, bool? validate_args=None',
);

/** A Gaussian over vectors, given its covariance, the inverse of that, or its Cholesky factor. */
export class MultivariateNormal extends Distribution {
  override readonly has_rsample = true;
  /** @internal `scale_tril`, before it is broadcast to the batch. */
  readonly factor: Tensor;

  constructor(...values: Values<'MultivariateNormal'>) {
    const { loc, validate_args, ...spreads } = bind(values);
    checkValue(loc.ndim >= 1, 'loc must be at least one-dimensional.');
    const given = Object.entries(spreads).filter(([, matrix]) => matrix !== null) as [keyof typeof FACTORS, Tensor][];
    checkValue(
      given.length === 1,
      'Exactly one of covariance_matrix or precision_matrix or scale_tril may be specified.',
    );
    const [[name, matrix]] = given;
    checkValue(
      matrix.ndim >= 2,
      `${name}${name === 'scale_tril' ? ' matrix' : ''} must be at least two-dimensional, with optional leading batch dimensions`,
    );
    const batch = broadcast_shapes(matrix.sizes.slice(0, -2), loc.sizes.slice(0, -1));
    super(batch, loc.sizes.slice(-1), validate_args);
    this.define({ loc: loc.expand([...batch, -1]), [name]: matrix.expand([...batch, -1, -1]) });
    checkValue(
      matrix.size(-1) === loc.size(-1) && matrix.size(-2) === loc.size(-1),
      `${name} must be ${loc.size(-1)} by ${loc.size(-1)} to match loc, but is ${matrix.size(-2)} by ${matrix.size(-1)}`,
    );
    this.factor = FACTORS[name](matrix);
  }

  get loc(): Tensor {
    return this.known.loc;
  }

  get scale_tril(): Tensor {
    return this.matrix('scale_tril', () => this.factor);
  }

  get covariance_matrix(): Tensor {
    return this.matrix('covariance_matrix', () => this.factor.matmul(this.factor.mT));
  }

  get precision_matrix(): Tensor {
    return this.matrix('precision_matrix', () => this.factor.cholesky_inverse());
  }

  override get arg_constraints(): Record<string, Constraint> {
    return {
      loc: real_vector,
      covariance_matrix: positive_definite,
      precision_matrix: positive_definite,
      scale_tril: lower_cholesky,
    };
  }

  override get support(): Constraint {
    return real_vector;
  }

  override get mean(): Tensor {
    return this.loc;
  }

  override get mode(): Tensor {
    return this.loc;
  }

  override get variance(): Tensor {
    return this.factor.square().sum(-1).expand(this._extended_shape());
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    const noise = this.loc.new_empty(this._extended_shape(sample_shape)).normal_();
    return this.loc.add(forColumns(this.factor, noise, (columns) => this.factor.matmul(columns)).contiguous());
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const distance = mahalanobis(this.factor, value.sub(this.loc));
    return distance
      .add(this.event_shape[0] * LOG_TWO_PI)
      .mul(-0.5)
      .sub(halfLogDeterminant(this.factor));
  }

  override entropy(): Tensor {
    return halfLogDeterminant(this.factor)
      .add((this.event_shape[0] * (1 + LOG_TWO_PI)) / 2)
      .expand(this.batch_shape);
  }

  private matrix(name: string, compute: () => Tensor): Tensor {
    return this.lazy(name, () => compute().expand([...this.batch_shape, -1, -1]));
  }
}

keepNames({ MultivariateNormal });

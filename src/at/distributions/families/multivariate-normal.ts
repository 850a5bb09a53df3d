import { type Tensor, checkValue, formatSize, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { cholesky } from '../../generated/namespaces/linalg.js';
import { broadcast_shapes } from '../../ops/shapes/grids.js';
import {
  type Constraint,
  independent,
  lower_cholesky,
  positive,
  positive_definite,
  real,
  real_vector,
} from '../constraints.js';
import { type ArgConstraints, Distribution, type SampleShape } from '../distribution.js';
import {
  LOG_TWO_PI,
  broadcastTogether,
  forColumns,
  halfLogDeterminant,
  identityLike,
  solveLower,
  timesVectors,
} from '../formulas.js';

type Spread = 'covariance_matrix' | 'precision_matrix' | 'scale_tril';

export const SPREAD_CONSTRAINTS: ArgConstraints = {
  covariance_matrix: positive_definite,
  precision_matrix: positive_definite,
  scale_tril: lower_cholesky,
};
export const ONE_SPREAD = 'Exactly one of covariance_matrix or precision_matrix or scale_tril may be specified.';

/** The ways to give the spread that were used, each with its matrix. */
export const givenSpreads = (spreads: Record<Spread, Tensor | null>): [Spread, Tensor][] =>
  Object.entries(spreads).filter(([, matrix]) => matrix !== null) as [Spread, Tensor][];

/** The covariance's Cholesky factor. */
export function factorOf(name: Spread, matrix: Tensor): Tensor {
  if (name !== 'precision_matrix') return name === 'scale_tril' ? matrix : cholesky(matrix);
  // Factoring the matrix in reverse order gives the inverse of the factor, without inverting the matrix.
  return solveLower(cholesky(matrix.flip([-2, -1])).flip([-2, -1]).mT, identityLike(matrix));
}

/** What the Gaussians over vectors share, whatever form their covariance has. */
export abstract class Gaussian extends Distribution {
  static override readonly support: Constraint = real_vector;
  override readonly has_rsample: boolean = true;
  declare readonly loc: Tensor;

  override get mean(): Tensor {
    return this.loc;
  }

  override get mode(): Tensor {
    return this.loc;
  }

  /** @internal Half the logarithm of the covariance's determinant. */
  abstract get logVolume(): Tensor;

  /** @internal The covariance is `root @ root.mT + diag(diagonal)`. */
  abstract get parts(): { root: Tensor; diagonal?: Tensor };

  /** @internal The diagonal of the precision matrix. */
  abstract get precisions(): Tensor;

  /** @internal The squared length of each column, under the covariance. */
  abstract squaredLengths(columns: Tensor): Tensor;

  /** @internal The squared length of each vector. */
  mahalanobis(vectors: Tensor): Tensor {
    const { root, diagonal } = this.parts;
    const lengths = (columns: Tensor): Tensor => this.squaredLengths(columns).unsqueeze(-2);
    return forColumns(diagonal && diagonal.ndim > 1 ? diagonal.unsqueeze(-1) : root, vectors, lengths).squeeze(-1);
  }

  override get variance(): Tensor {
    const { root, diagonal } = this.parts;
    return root
      .square()
      .sum(-1)
      .add(diagonal ?? 0)
      .expand(this._extended_shape());
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const distance = this.mahalanobis(value.sub(this.loc));
    return distance
      .add(this.event_shape[0] * LOG_TWO_PI)
      .mul(-0.5)
      .sub(this.logVolume);
  }

  override entropy(): Tensor {
    return this.logVolume.add((this.event_shape[0] * (1 + LOG_TWO_PI)) / 2).expand(this.batch_shape);
  }

  /** @internal */
  protected batched(matrix: Tensor): Tensor {
    return matrix.expand([...this.batch_shape, -1, -1]);
  }
}

const bindMultivariateNormal = signature(
  'MultivariateNormal',
  'Tensor loc, Tensor? covariance_matrix=None, Tensor? precision_matrix=None, Tensor? scale_tril=None, bool? validate_args=None',
);

/** A Gaussian over vectors, given its covariance, the inverse of that, or its Cholesky factor. */
export class MultivariateNormal extends Gaussian {
  static override readonly arg_constraints: ArgConstraints = { loc: real_vector, ...SPREAD_CONSTRAINTS };
  /** `scale_tril`, before it is broadcast to the batch. */
  private readonly factor: Tensor;

  constructor(...values: Values<'MultivariateNormal'>) {
    const { loc, validate_args, ...spreads } = bindMultivariateNormal(values);
    checkValue(loc.ndim >= 1, 'loc must be at least one-dimensional.');
    const given = givenSpreads(spreads);
    checkValue(given.length === 1, ONE_SPREAD);
    const [[name, matrix]] = given;
    checkValue(
      matrix.ndim >= 2,
      `${name}${name === 'scale_tril' ? ' matrix' : ''} must be at least two-dimensional, with optional leading batch dimensions`,
    );
    const batch = broadcast_shapes(matrix.sizes.slice(0, -2), loc.sizes.slice(0, -1));
    super(batch, loc.sizes.slice(-1), validate_args);
    this.define({ loc: loc.expand([...batch, -1]), [name]: this.batched(matrix) });
    checkValue(
      matrix.size(-1) === loc.size(-1) && matrix.size(-2) === loc.size(-1),
      `${name} must be ${loc.size(-1)} by ${loc.size(-1)} to match loc, but is ${matrix.size(-2)} by ${matrix.size(-1)}`,
    );
    this.factor = factorOf(name, matrix);
  }

  get scale_tril(): Tensor {
    return this.lazy('scale_tril', () => this.batched(this.factor));
  }

  get covariance_matrix(): Tensor {
    return this.lazy('covariance_matrix', () => this.batched(this.factor.matmul(this.factor.mT)));
  }

  get precision_matrix(): Tensor {
    return this.lazy('precision_matrix', () => this.batched(this.factor.cholesky_inverse()));
  }

  /** @internal */
  get logVolume(): Tensor {
    return halfLogDeterminant(this.factor);
  }

  /** @internal */
  get parts(): { root: Tensor } {
    return { root: this.factor };
  }

  /** @internal */
  get precisions(): Tensor {
    return this.squaredLengths(identityLike(this.factor));
  }

  /** @internal */
  squaredLengths(columns: Tensor): Tensor {
    return solveLower(this.factor, columns).square().sum(-2);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.loc.add(timesVectors(this.factor, this.blank(sample_shape).normal_()));
  }
}

const plusIdentity = (matrices: Tensor): Tensor => matrices.add(identityLike(matrices));

const bindLowRankMultivariateNormal = signature(
  'LowRankMultivariateNormal',
  'Tensor loc, Tensor cov_factor, Tensor cov_diag, bool? validate_args=None',
);

/** A Gaussian with covariance `cov_factor @ cov_factor.mT + diag(cov_diag)`, at a cost linear in the vectors' length. */
export class LowRankMultivariateNormal extends Gaussian {
  static override readonly arg_constraints: ArgConstraints = {
    loc: real_vector,
    cov_factor: independent(real, 2),
    cov_diag: independent(positive, 1),
  };
  declare readonly cov_factor: Tensor;
  declare readonly cov_diag: Tensor;
  /** @internal */
  readonly parts: { root: Tensor; diagonal: Tensor };
  /** @internal */
  readonly logVolume: Tensor;
  /** By Woodbury's identity, the precision is `diag(1 / cov_diag) - correction.mT @ correction`. */
  private readonly correction: Tensor;

  constructor(...values: Values<'LowRankMultivariateNormal'>) {
    const { loc, cov_factor: root, cov_diag: diagonal, validate_args } = bindLowRankMultivariateNormal(values);
    checkValue(loc.ndim >= 1, 'loc must be at least one-dimensional.');
    checkValue(root.ndim >= 2, 'cov_factor must be at least two-dimensional, with optional leading batch dimensions');
    const size = loc.size(-1);
    checkValue(root.size(-2) === size, `cov_factor must be a batch of matrices with shape ${size} x m`);
    checkValue(diagonal.sizes.at(-1) === size, `cov_diag must be a batch of vectors with shape ${formatSize([size])}`);
    const batches = [loc.sizes.slice(0, -1), root.sizes.slice(0, -2), diagonal.sizes.slice(0, -1)];
    checkValue(
      batches.every((one, i) => broadcastTogether(one, batches[(i + 1) % 3])),
      () =>
        `Incompatible batch shapes: loc ${formatSize(loc.sizes)}, cov_factor ${formatSize(root.sizes)}, ` +
        `cov_diag ${formatSize(diagonal.sizes)}`,
    );
    super(broadcast_shapes(...batches), [size], validate_args);
    const scaled = root.mT.div(diagonal.unsqueeze(-2));
    const capacitance = cholesky(plusIdentity(scaled.matmul(root)));
    const sizes = this._extended_shape();
    this.define({ loc: loc.expand(sizes), cov_factor: this.batched(root), cov_diag: diagonal.expand(sizes) });
    this.parts = { root, diagonal };
    this.logVolume = halfLogDeterminant(capacitance).add(diagonal.log().sum(-1).div(2));
    this.correction = solveLower(capacitance, scaled);
  }

  get scale_tril(): Tensor {
    const deviations = this.parts.diagonal.sqrt().unsqueeze(-1);
    const scaled = this.parts.root.div(deviations);
    return this.batched(deviations.mul(cholesky(plusIdentity(scaled.matmul(scaled.mT)))));
  }

  get covariance_matrix(): Tensor {
    const { root, diagonal } = this.parts;
    return this.batched(root.matmul(root.mT).add(diagonal.diag_embed()));
  }

  get precision_matrix(): Tensor {
    return this.batched(this.parts.diagonal.reciprocal().diag_embed().sub(this.correction.mT.matmul(this.correction)));
  }

  /** @internal */
  get precisions(): Tensor {
    return this.parts.diagonal.reciprocal().sub(this.correction.square().sum(-2));
  }

  /** @internal */
  squaredLengths(columns: Tensor): Tensor {
    const plain = columns.square().div(this.parts.diagonal.unsqueeze(-1)).sum(-2);
    return plain.sub(this.correction.matmul(columns).square().sum(-2));
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    const { root, diagonal } = this.parts;
    const shared = this.loc.new_empty(this._extended_shape(sample_shape).with(-1, root.size(-1))).normal_();
    return this.loc.add(timesVectors(root, shared)).add(diagonal.sqrt().mul(this.blank(sample_shape).normal_()));
  }
}

keepNames({ MultivariateNormal, LowRankMultivariateNormal });

import { type Shape, Tensor, checkAssertion, checkValue, keepNames, warn } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { slogdet, vector_norm } from '../../generated/namespaces/linalg.js';
import { arange } from '../../generated/namespaces/torch.js';
import { finfo } from '../../ops/creation/limits.js';
import { broadcast_shapes } from '../../ops/shapes/grids.js';
import { type Constraint, corr_cholesky, greater_than, positive, positive_definite } from '../constraints.js';
import { type ArgConstraints, Distribution, type SampleShape } from '../distribution.js';
import { ExponentialFamily } from '../exponential-family.js';
import { aboveZero, diagonalOf, halfLogDeterminant, oneMinus, sumLast } from '../formulas.js';
import { formattedBound } from '../text.js';
import { broadcast_all, vec_to_tril_matrix } from '../utils.js';
import { Beta } from './bounded.js';
import { Chi2 } from './gamma.js';
import { ONE_SPREAD, SPREAD_CONSTRAINTS, factorOf, givenSpreads } from './multivariate-normal.js';

const bindDraw = signature('Wishart.rsample', 'int[] sample_shape=[], int? max_try_correction=None');

const bindWishart = signature(
  'Wishart',
  'Tensor|float df, Tensor? covariance_matrix=None, Tensor? precision_matrix=None, Tensor? scale_tril=None, bool? validate_args=None',
);

/** The sum of the outer products of `df` Gaussian vectors around 0. */
export class Wishart extends ExponentialFamily {
  static override readonly support: Constraint = positive_definite;
  override readonly has_rsample: boolean = true;
  declare readonly df: Tensor;
  /** @internal `scale_tril`, before it is broadcast to the batch. */
  readonly factor: Tensor;

  constructor(...values: Values<'Wishart'>) {
    const { df: givenDf, validate_args, ...spreads } = bindWishart(values);
    const given = givenSpreads(spreads);
    checkAssertion(given.length === 1, ONE_SPREAD);
    const [[name, matrix]] = given;
    checkValue(matrix.ndim >= 2, 'scale_tril must be at least two-dimensional, with optional leading batch dimensions');
    const df = givenDf instanceof Tensor ? givenDf : matrix.new_full([], givenDf);
    const [batch, size] = [broadcast_shapes(matrix.sizes.slice(0, -2), df.sizes), matrix.size(-1)];
    checkValue(
      !df
        .le(size - 1)
        .any()
        .item(),
      () => `Value of df=${formattedBound(givenDf)} expected to be greater than ndim - 1 = ${size - 1}.`,
    );
    if (df.lt(size).any().item()) {
      warn('Low df values detected. Singular samples are highly likely to occur for ndim - 1 < df < ndim.');
    }
    super(batch, matrix.sizes.slice(-2), validate_args);
    this.define({ [name]: this.batched(matrix), df: df.expand(batch) });
    this.factor = factorOf(name, matrix);
  }

  override get arg_constraints(): ArgConstraints {
    return { ...SPREAD_CONSTRAINTS, df: greater_than(this.event_shape[1] - 1) };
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

  override get mean(): Tensor {
    return scaled(this.covariance_matrix, this.df);
  }

  override get mode(): Tensor {
    const excess = this.df.sub(this.event_shape[1] + 1);
    return scaled(this.covariance_matrix, excess.masked_fill(excess.le(0), NaN));
  }

  override get variance(): Tensor {
    const diagonal = diagonalOf(this.covariance_matrix);
    return scaled(this.covariance_matrix.square().add(diagonal.unsqueeze(-1).mul(diagonal.unsqueeze(-2))), this.df);
  }

  /** @internal The mean of the logarithm of a sample's determinant. */
  get meanLogDeterminant(): Tensor {
    return this.freedoms().div(2).digamma().sum(-1).add(this.logDoubledDeterminant());
  }

  /** @internal */
  get logNormalizer(): Tensor {
    const half = this.df.div(2);
    return half.mul(this.logDoubledDeterminant()).add(half.mvlgamma(this.event_shape[1]));
  }

  /** Singular samples are drawn again, at most `max_try_correction` times. */
  override rsample(...values: Values<'Wishart.rsample'> | [SampleShape?]): Tensor {
    const { sample_shape, max_try_correction } = bindDraw(values);
    const inAnyOfBatch = (flags: Tensor): Tensor => sumLast(flags.long(), this.batch_shape.length).gt(0);
    const samples = this.bartlett(sample_shape);
    // PyTorch's first round replaces the samples that are sound. Doing the same keeps its random numbers.
    const redo = inAnyOfBatch(this.support.check(samples));
    for (let tries = max_try_correction ?? 10; tries > 0 && redo.any().item(); tries--) {
      const fresh = this.bartlett([redo.sum().item()]);
      samples.index_put_([redo.clone()], fresh);
      redo.index_put_([redo.clone()], inAnyOfBatch(this.support.check(fresh).logical_not()));
    }
    return samples;
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const growth = this.df.sub(this.event_shape[1] + 1).mul(slogdet(value).logabsdet);
    return growth
      .sub(diagonalOf(value.cholesky_solve(this.factor)).sum(-1))
      .div(2)
      .sub(this.logNormalizer);
  }

  override entropy(): Tensor {
    const size = this.event_shape[1];
    return this.df
      .mul(size)
      .sub(this.df.sub(size + 1).mul(this.meanLogDeterminant))
      .div(2)
      .add(this.logNormalizer);
  }

  private batched(matrix: Tensor): Tensor {
    return matrix.expand([...this.batch_shape, -1, -1]);
  }

  private logDoubledDeterminant(): Tensor {
    return halfLogDeterminant(this.factor)
      .mul(2)
      .add(this.event_shape[1] * Math.LN2);
  }

  /** `df`, `df - 1` and so on, for each row. */
  private freedoms(): Tensor {
    return this.df.unsqueeze(-1).sub(arange(this.event_shape[1], { dtype: this.factor.dtype }));
  }

  /** Bartlett's decomposition: the Cholesky factor of a standard sample has independent entries. */
  private bartlett(leading: Shape): Tensor {
    const size = this.event_shape[1];
    const diagonal = new Chi2(this.freedoms()).rsample(leading).sqrt().clamp(finfo(this.factor.dtype).eps);
    const below = diagonal.new_empty(diagonal.sizes.with(-1, (size * (size - 1)) / 2)).normal_();
    const root = this.factor.matmul(vec_to_tril_matrix(below, -1).add(diagonal.diag_embed()));
    return root.matmul(root.mT);
  }
}

const scaled = (matrices: Tensor, factors: Tensor): Tensor => matrices.mul(factors.reshape([...factors.sizes, 1, 1]));

const bindLKJCholesky = signature('LKJCholesky', 'int dim, Tensor|float concentration=1.0, bool? validate_args=None');

/** Cholesky factors of `dim` by `dim` correlation matrices, with density in proportion to `det ** (concentration - 1)`. */
export class LKJCholesky extends Distribution {
  static override readonly arg_constraints: ArgConstraints = { concentration: positive };
  static override readonly support: Constraint = corr_cholesky;
  declare readonly concentration: Tensor;
  readonly dim: number;
  /** The squared length of each row's part below the diagonal, in the onion method. */
  private readonly squares: Beta;

  constructor(...values: Values<'LKJCholesky'>) {
    const { dim, concentration: given, validate_args } = bindLKJCholesky(values);
    checkValue(dim >= 2, `Expected dim to be an integer greater than or equal to 2. Found dim=${dim}.`);
    const [concentration] = broadcast_all(given);
    super(concentration.sizes, [dim, dim], validate_args);
    const row = arange(-1, dim - 1, { dtype: concentration.dtype }).clamp(0);
    this.squares = new Beta(
      row.add(0.5),
      concentration
        .unsqueeze(-1)
        .add(dim / 2 - 1)
        .sub(row.div(2)),
    );
    this.dim = dim;
    this.define({ concentration });
  }

  override sample(sample_shape?: SampleShape): Tensor {
    const lengths = this.squares.sample(sample_shape).sqrt().unsqueeze(-1);
    const noise = this.blank(sample_shape).normal_().tril(-1);
    const below = noise.div(aboveZero(vector_norm(noise, 2, -1, true))).mul(lengths);
    return below.add(
      aboveZero(oneMinus(below.square().sum(-1)))
        .sqrt()
        .diag_embed(),
    );
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const rest = this.dim - 1;
    const powers = this.concentration
      .sub(1)
      .mul(2)
      .unsqueeze(-1)
      .add(arange(rest - 1, -1, -1));
    const alpha = this.concentration.add(rest / 2);
    const logNormalizer = alpha
      .sub(0.5)
      .mvlgamma(rest)
      .sub(alpha.lgamma().mul(rest))
      .add((rest / 2) * Math.log(Math.PI));
    return powers
      .mul(diagonalOf(value).narrow(-1, 1, rest).log())
      .sum(-1)
      .sub(logNormalizer);
  }
}

keepNames({ Wishart, LKJCholesky });

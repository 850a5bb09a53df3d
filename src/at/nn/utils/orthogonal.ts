import { type Shape, type Tensor, checkImplemented, checkValue, formatSize, sameShape } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { householder_product, matrix_exp, solve } from '../../generated/namespaces/linalg.js';
import { cat, eye, randn } from '../../generated/namespaces/torch.js';
import { finfo } from '../../ops/creation/limits.js';
import { diagonalOf } from '../../ops/linalg/matrices.js';
import { Module } from '../module.js';
import { weightOf } from './computed.js';
import { type Parametrized, register_parametrization } from './parametrize.js';

const identityFor = (matrix: Tensor): Tensor => eye(matrix.size(-1), { dtype: matrix.dtype, device: matrix.device });

/** The sizes of the columns that would make a tall matrix square. */
const missingColumns = (tall: Tensor): Shape => [...tall.sizes.slice(0, -1), tall.size(-2) - tall.size(-1)];

/** `map` takes a skew-Hermitian matrix to an orthogonal one. */
const fromSkew =
  (map: (skew: Tensor) => Tensor) =>
  (tall: Tensor): Tensor => {
    const lower = cat([tall.tril(), tall.new_zeros(missingColumns(tall))], -1);
    return map(lower.sub(lower.mH)).narrow(-1, 0, tall.size(-1));
  };

/** Each takes any tall matrix to one with orthonormal columns. */
const MAPS: Readonly<Record<string, (tall: Tensor) => Tensor>> = {
  matrix_exp: fromSkew((skew) => matrix_exp(skew)),
  cayley: fromSkew((skew) => solve(identityFor(skew).sub(skew.div(2)), identityFor(skew).add(skew.div(2)))),
  householder(tall) {
    const reflectors = tall.tril(-1);
    const scales = reflectors.square().sum(-2).add(1).reciprocal().mul(2);
    // The diagonal holds signs, which are not trained.
    return householder_product(reflectors, scales).mul(diagonalOf(tall).int().unsqueeze(-2));
  },
};

/** An orthogonal matrix whose first columns span those of `tall`, and equal them if they are orthonormal. */
function completed(tall: Tensor): Tensor {
  const { dtype } = tall;
  const isSquare = tall.size(-2) === tall.size(-1);
  const atol = 10 * tall.size(-2) * finfo(dtype).eps;
  if (isSquare && tall.mH.matmul(tall).allclose(identityFor(tall), { atol })) return tall.clone();
  const [packed, scales] = (isSquare ? tall : cat([tall, randn(missingColumns(tall), { dtype })], -1)).geqrf();
  return householder_product(packed, scales).mul(diagonalOf(packed).sgn().unsqueeze(-2));
}

class Orthogonal extends Module {
  /** With trivialization, what the map's result is multiplied by. */
  declare base?: Tensor | null;

  constructor(
    readonly shape: Shape,
    readonly orthogonal_map: string,
    use_trivialization: boolean,
  ) {
    super();
    if (use_trivialization) this.register_buffer('base', null);
  }

  override _get_name(): string {
    return '_Orthogonal';
  }

  /** Transposes where the weight is wide, so that the maps need handle only tall matrices. */
  private turned(matrix: Tensor): Tensor {
    const [rows, columns] = this.shape.slice(-2);
    return rows < columns ? matrix.mT : matrix;
  }

  override forward(original: Tensor): Tensor {
    const mapped = MAPS[this.orthogonal_map](this.turned(original));
    return this.turned(this.base ? this.base.matmul(mapped) : mapped);
  }

  right_inverse(wanted: Tensor): Tensor {
    checkValue(
      sameShape(wanted.sizes, this.shape),
      `Expected a matrix or batch of matrices of shape ${formatSize(this.shape)}. Got a tensor of shape ${formatSize(wanted.sizes)}.`,
    );
    if (this.base !== undefined) {
      this.register_buffer('base', completed(this.turned(wanted)));
      // Every map takes this to the identity.
      const start = wanted.new_zeros(this.shape);
      diagonalOf(start).fill_(-1);
      return start;
    }
    checkImplemented(
      this.orthogonal_map === 'householder',
      'It is not possible to assign to the matrix exponential or the Cayley parametrizations when use_trivialization=False.',
    );
    const [packed, scales] = this.turned(wanted).geqrf();
    const signs = diagonalOf(packed).sign_();
    // A scale of 0 stands for no reflection, where the map always makes one.
    signs.copy_(signs.where(scales.ne(0), signs.neg()));
    return this.turned(packed);
  }
}

const bind = signature('orthogonal', 'str name="weight", str? orthogonal_map=None, *, bool use_trivialization=True');

/** Keeps a weight orthogonal or unitary, by the map `matrix_exp`, `cayley` or `householder`. */
export function orthogonal<Owner extends Module>(module: Owner, ...values: Values<'orthogonal'>): Parametrized<Owner> {
  const { name, orthogonal_map, use_trivialization } = bind(values);
  const { sizes, ndim, dtype } = weightOf(module, name, 'has no parameter or buffer');
  checkValue(ndim >= 2, `Expected a matrix or batch of matrices. Got a tensor of ${ndim} dimensions.`);
  const map =
    orthogonal_map ?? (sizes[ndim - 2] === sizes[ndim - 1] || dtype.is_complex ? 'matrix_exp' : 'householder');
  checkValue(
    Object.hasOwn(MAPS, map),
    `orthogonal_map has to be one of "matrix_exp", "cayley", "householder". Got: ${map}`,
  );
  checkValue(
    map !== 'householder' || !dtype.is_complex,
    'The householder parametrization does not support complex tensors.',
  );
  return register_parametrization(module, name, new Orthogonal(sizes, map, use_trivialization), { unsafe: true });
}

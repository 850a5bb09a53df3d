import { no_grad } from '../../autograd/grad-mode.js';
import { type Tensor, check, checkIndex, checkValue } from '../../core/index.js';
import { type Bound, type Values, signature } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import { fieldsOf, removeField } from '../members.js';
import { Module } from '../module.js';
import { Parameter } from '../parameter.js';
import { addRefresher, outputDimOf, refresherOf, removeRefresher, tensorAt, weightOf } from './computed.js';
import { type Parametrized, register_parametrization } from './parametrize.js';

/** Estimates a weight's largest singular value by power iteration on a left and a right vector. */
class Estimator {
  readonly dim: number;
  readonly eps: number;
  readonly steps: number;

  constructor(module: Module, weight: Tensor, { n_power_iterations, eps, dim }: Bound<'spectral_norm'>) {
    const { ndim } = weight;
    this.dim = dim ?? outputDimOf(module);
    checkIndex(
      this.dim >= -ndim && this.dim < ndim,
      `Dimension out of range (expected to be in range of [-${ndim}, ${ndim - 1}] but got ${this.dim})`,
    );
    checkValue(
      n_power_iterations > 0,
      `Expected n_power_iterations to be positive, but got n_power_iterations=${n_power_iterations}`,
    );
    [this.eps, this.steps] = [eps, n_power_iterations];
  }

  matrixOf(weight: Tensor): Tensor {
    return weight.movedim(this.dim, 0).reshape(weight.size(this.dim), -1);
  }

  unit(vector: Tensor): Tensor {
    return F.normalize(vector, { dim: 0, eps: this.eps });
  }

  firstVectors(weight: Tensor): Tensor[] {
    return this.matrixOf(weight).sizes.map((size) => this.unit(weight.new_empty([size]).normal_()));
  }

  /** Improves `first`, which has a size for each row of `matrix`, and then `second`. */
  improve(matrix: Tensor, first: Tensor, second: Tensor, steps: number): void {
    no_grad(() => {
      for (let i = 0; i < steps; i++) second.copy_(this.unit(matrix.mH.mv(first.copy_(this.unit(matrix.mv(second))))));
    });
  }

  normalized(weight: Tensor, u: Tensor, v: Tensor): Tensor {
    // Copies, so that a second call does not change what the first one's backward pass needs.
    return weight.div(u.clone().vdot(this.matrixOf(weight).mv(v.clone())));
  }

  /** The weight of a module under the hook form of the norm. */
  weightIn(owner: Module, name: string, steps: number): Tensor {
    const [weight, u, v] = PARTS.map((part) => tensorAt(owner, name + part));
    this.improve(this.matrixOf(weight).t(), v, u, steps);
    return this.normalized(weight, u, v);
  }
}

const PARTS = ['_orig', '_u', '_v'];
const bind = signature('spectral_norm', 'str name="weight", int n_power_iterations=1, float eps=1e-12, int? dim=None');
const bindName = signature('remove_spectral_norm', 'str name="weight"');

/** Divides a weight by its largest singular value, whose estimate each call in training improves. */
export function spectral_norm<Owner extends Module>(
  module: Owner,
  ...values: Values<'spectral_norm'>
): Owner & Record<`${string}_orig`, Parameter> & Record<`${string}_${'u' | 'v'}`, Tensor> {
  const args = bind(values);
  const { name } = args;
  const weight = weightOf(module, name);
  check(!refresherOf(module, name, Estimator), `Cannot register two spectral_norm hooks on the same parameter ${name}`);
  checkValue(weight instanceof Parameter, `only a parameter can be normalised, and '${name}' is none`);
  const estimator = new Estimator(module, weight, args);
  const [left, right] = estimator.firstVectors(weight);
  removeField(module, name);
  module.register_parameter(`${name}_orig`, weight);
  fieldsOf(module)[name] = weight.detach();
  module.register_buffer(`${name}_u`, left);
  module.register_buffer(`${name}_v`, right);
  addRefresher(module, name, estimator, (owner) =>
    estimator.weightIn(owner, name, owner.training ? estimator.steps : 0),
  );
  return module as never;
}

/** Undoes `spectral_norm`, keeping the weight's present value. */
export function remove_spectral_norm<Owner extends Module>(
  module: Owner,
  ...values: Values<'remove_spectral_norm'>
): Owner {
  const { name } = bindName(values);
  const estimator = refresherOf(module, name, Estimator);
  checkValue(estimator, () => `spectral_norm of '${name}' not found in ${module}`);
  const weight = new Parameter(estimator.weightIn(module, name, 0));
  removeRefresher(module, estimator);
  for (const part of ['', ...PARTS]) removeField(module, name + part);
  module.register_parameter(name, weight);
  return module;
}

const WARM_UP_STEPS = 15;

class SpectralNorm extends Module {
  declare _u: Tensor;
  declare _v: Tensor;

  constructor(
    private readonly estimator: Estimator,
    weight: Tensor,
  ) {
    super();
    if (weight.ndim === 1) return;
    const [u, v] = estimator.firstVectors(weight);
    estimator.improve(estimator.matrixOf(weight), u, v, WARM_UP_STEPS);
    this.register_buffer('_u', u);
    this.register_buffer('_v', v);
  }

  override _get_name(): string {
    return '_SpectralNorm';
  }

  override forward(weight: Tensor): Tensor {
    const { estimator, _u, _v } = this;
    if (weight.ndim === 1) return estimator.unit(weight);
    if (this.training) estimator.improve(estimator.matrixOf(weight), _u, _v, estimator.steps);
    return estimator.normalized(weight, _u, _v);
  }

  right_inverse(value: Tensor): Tensor {
    return value;
  }
}

/** `nn.utils.spectral_norm` as a parametrization. In training, each read of the weight improves the estimate. */
export function parametrizedSpectralNorm<Owner extends Module>(
  module: Owner,
  ...values: Values<'spectral_norm'>
): Parametrized<Owner> {
  const args = bind(values);
  const weight = weightOf(module, args.name, 'has no parameter or buffer');
  return register_parametrization(module, args.name, new SpectralNorm(new Estimator(module, weight, args), weight));
}

import { withGradMode } from '../autograd/grad-mode.js';
import { type Tensor, checkImplemented, keepNames } from '../core/index.js';
import { grad } from '../generated/namespaces/autograd.js';
import { Distribution, lacks } from './distribution.js';
import { sumLast } from './formulas.js';

/**
 * Densities of the form `exp(θ · t(x) - F(θ) + k(x))`. A subclass that gives `θ`, `F` and the mean of `k` gets its
 * entropy and its KL divergence, since the gradient of `F` is the mean of `t`.
 */
export class ExponentialFamily extends Distribution {
  /** `θ`. */
  get _natural_params(): readonly Tensor[] {
    return lacks(this, '_natural_params');
  }

  /** The mean of `k(x)`. */
  get _mean_carrier_measure(): number {
    return lacks(this, 'entropy');
  }

  /** `F(θ)`. */
  _log_normalizer(..._natural_params: Tensor[]): Tensor {
    return lacks(this, '_log_normalizer');
  }

  override entropy(): Tensor {
    const carrier = this._mean_carrier_measure;
    const origin = this._natural_params.map((part) => part.new_zeros([]));
    return tangentAt(this, origin).sub(carrier);
  }
}

keepNames({ ExponentialFamily });

/** The value at `point` of the plane that touches `F` at the distribution's own parameters. */
function tangentAt(distribution: ExponentialFamily, point: readonly Tensor[]): Tensor {
  const own = distribution._natural_params.map((part) => part.detach().requires_grad_());
  const [height, slopes] = withGradMode(true, () => {
    const value = distribution._log_normalizer(...own);
    return [value, grad(value.sum(), own, { create_graph: true }) as Tensor[]] as const;
  });
  const rank = distribution.batch_shape.length;
  return own.reduce((sum, part, i) => sum.add(sumLast(point[i].sub(part).mul(slopes[i]), part.ndim - rank)), height);
}

/** The KL divergence within one family: how far `F` at `q` lies above its tangent at `p`. */
export function bregmanDivergence(p: ExponentialFamily, q: ExponentialFamily): Tensor {
  checkImplemented(
    p.constructor === q.constructor,
    `The cross KL-divergence between different exponential families cannot${' '.repeat(29)}be computed using Bregman divergences`,
  );
  const point = q._natural_params;
  return q._log_normalizer(...point).sub(tangentAt(p, point));
}

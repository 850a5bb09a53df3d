import { type Tensor, check, checkValue, formatNumber, keepNames } from '../core/index.js';
import { type Bound, type Values, signature } from '../dispatch/python-signature.js';
import { inOrder } from '../dispatch/python-values.js';
import { enableSparse } from '../sparse/mode.js';
import type { Params } from './optimizer.js';
import { PerParameterOptimizer, type Update, checkOptions } from './per-parameter.js';

const bind = signature('SparseAdam', 'float lr=0.001, float[] betas=[0.9,0.999], float eps=1e-08, bool maximize=False');

/** `Adam` for sparse gradients. It changes only the elements that a gradient has, in the parameter and in the means. */
export class SparseAdam extends PerParameterOptimizer<Bound<'SparseAdam'>> {
  constructor(params: Params<Bound<'SparseAdam'>>, ...values: Values<'SparseAdam'>) {
    [params, ...values] = inOrder('params', params, ...values);
    const options = bind(values);
    checkValue(options.lr > 0, `Invalid learning rate: ${formatNumber(options.lr)}`);
    checkValue(options.eps > 0, `Invalid epsilon value: ${formatNumber(options.eps)}`);
    super(params, checkOptions(options, 'betas'));
    enableSparse();
    const placesOf = (isBad: (parameter: Tensor) => boolean): string =>
      this.param_groups
        .flatMap((group, i) => group.params.flatMap((one, k) => (isBad(one) ? `[${i}, ${k}]` : [])))
        .join(', ');
    const [sparse, complex] = [placesOf((one) => one.is_sparse), placesOf((one) => one.is_complex())];
    checkValue(!sparse, `Sparse params at indices [${sparse}]: SparseAdam requires dense parameter tensors`);
    checkValue(!complex, `Complex params at indices [${complex}]: SparseAdam does not support complex parameters`);
  }

  /** @internal */
  protected override checkGradient(grad: Tensor): void {
    check(grad.is_sparse, 'SparseAdam does not support dense gradients, please consider Adam instead');
  }

  /** @internal */
  protected override update(update: Update, { lr, betas: [beta1, beta2], eps }: Bound<'SparseAdam'>): void {
    const step = update.count();
    const grad: { indices(): Tensor; values(): Tensor } = update.grad.coalesce();
    const [places, values] = [grad.indices().unbind(), grad.values()];
    const averaged = (name: string, sample: Tensor, keep: number): Tensor => {
      const whole = update.buffer(name);
      const part = whole.index(places).lerp_(sample, 1 - keep);
      whole.index_put_(places, part);
      return part;
    };
    const [mean, squares] = [averaged('exp_avg', values, beta1), averaged('exp_avg_sq', values.square(), beta2)];
    const rate = (lr * Math.sqrt(1 - beta2 ** step)) / (1 - beta1 ** step);
    update.param.index_put_(places, mean.div_(squares.sqrt_().add_(eps)).mul_(-rate), true);
  }
}

keepNames({ SparseAdam });

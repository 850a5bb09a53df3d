import { type Tensor, check, keepNames } from '../core/index.js';
import { type Bound, type Values, signature } from '../dispatch/python-signature.js';
import { inOrder } from '../dispatch/python-values.js';
import type { Params } from './optimizer.js';
import { PerParameterOptimizer, type Update, checkOptions } from './per-parameter.js';

const bindAdam = signature(
  'Adam',
  `float lr=0.001, float[] betas=[0.9,0.999], float eps=1e-08, float weight_decay=0, bool amsgrad=False, *,
   bool maximize=False, bool? foreach=None, bool capturable=False, bool differentiable=False, bool? fused=None,
   bool decoupled_weight_decay=False`,
);

/** Steps along the running mean of the gradient, scaled by the root of the running mean of its square. */
export class Adam extends PerParameterOptimizer<Bound<'Adam'>> {
  constructor(params: Params<Bound<'Adam'>>, ...values: Values<'Adam'>) {
    [params, ...values] = inOrder('params', params, ...values);
    super(params, checkOptions(bindAdam(values), 'lr', 'eps', 'betas', 'weight_decay'));
  }

  /** @internal */
  protected override checkGradient(grad: Tensor): void {
    check(!grad.is_sparse, 'Adam does not support sparse gradients, please consider SparseAdam instead');
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'Adam'>): void {
    const {
      lr,
      betas: [beta1, beta2],
      eps,
      amsgrad,
    } = options;
    const step = update.count();
    update.decay(options);
    const mean = update.buffer('exp_avg').lerp_(update.grad, 1 - beta1);
    let squares = update.averageSquares('exp_avg_sq', beta2);
    if (amsgrad) squares = update.buffer('max_exp_avg_sq').clamp_min_(squares);
    // The second bias correction is folded into the constants, which saves a pass over the parameter.
    const correction = Math.sqrt(1 - beta2 ** step);
    update.param.addcdiv_(mean, squares.sqrt().add_(eps * correction), {
      value: (-lr * correction) / (1 - beta1 ** step),
    });
  }
}

const bindAdamW = signature(
  'AdamW',
  `float lr=0.001, float[] betas=[0.9,0.999], float eps=1e-08, float weight_decay=0.01, bool amsgrad=False, *,
   bool maximize=False, bool? foreach=None, bool capturable=False, bool differentiable=False, bool? fused=None`,
);

/** `Adam` whose weight decay shrinks the parameters directly, and not through the gradient. */
export class AdamW extends Adam {
  constructor(params: Params<Bound<'Adam'>>, ...values: Values<'AdamW'>) {
    [params, ...values] = inOrder('params', params, ...values);
    super(params, { ...bindAdamW(values), decoupled_weight_decay: true });
  }

  override load_state_dict(...args: Parameters<Adam['load_state_dict']>): void {
    super.load_state_dict(...args);
    for (const group of this.param_groups) group.decoupled_weight_decay = true;
  }
}

const bindAdamax = signature(
  'Adamax',
  `float lr=0.002, float[] betas=[0.9,0.999], float eps=1e-08, float weight_decay=0, bool? foreach=None, *,
   bool maximize=False, bool differentiable=False, bool capturable=False`,
);

/** `Adam` with a decaying maximum of the gradient's size as its scale. */
export class Adamax extends PerParameterOptimizer<Bound<'Adamax'>> {
  constructor(params: Params<Bound<'Adamax'>>, ...values: Values<'Adamax'>) {
    [params, ...values] = inOrder('params', params, ...values);
    super(params, checkOptions(bindAdamax(values), 'lr', 'eps', 'betas', 'weight_decay'));
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'Adamax'>): void {
    const {
      lr,
      betas: [beta1, beta2],
      eps,
    } = options;
    const step = update.count();
    update.decay(options);
    const mean = update.buffer('exp_avg').lerp_(update.grad, 1 - beta1);
    const peak = update.buffer('exp_inf').mul_(beta2).clamp_min_(update.grad.abs().add_(eps));
    update.param.addcdiv_(mean, peak, { value: -lr / (1 - beta1 ** step) });
  }
}

const bindNAdam = signature(
  'NAdam',
  `float lr=0.002, float[] betas=[0.9,0.999], float eps=1e-08, float weight_decay=0, float momentum_decay=0.004,
   bool decoupled_weight_decay=False, *, bool maximize=False, bool? foreach=None, bool capturable=False,
   bool differentiable=False`,
);

/** `Adam` with Nesterov momentum. */
export class NAdam extends PerParameterOptimizer<Bound<'NAdam'>> {
  constructor(params: Params<Bound<'NAdam'>>, ...values: Values<'NAdam'>) {
    [params, ...values] = inOrder('params', params, ...values);
    super(params, checkOptions(bindNAdam(values), 'lr', 'eps', 'betas', 'weight_decay', 'momentum_decay'));
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'NAdam'>): void {
    const {
      lr,
      betas: [beta1, beta2],
      eps,
      momentum_decay,
    } = options;
    const step = update.count();
    update.decay(options);
    const [now, next] = [step, step + 1].map((time) => beta1 * (1 - 0.5 * 0.96 ** (time * momentum_decay)));
    const product = update.store('mu_product', update.number('mu_product', 1) * now);
    const mean = update.buffer('exp_avg').lerp_(update.grad, 1 - beta1);
    const scale = update
      .averageSquares('exp_avg_sq', beta2)
      .div(1 - beta2 ** step)
      .sqrt_()
      .add_(eps);
    update.param.addcdiv_(update.grad, scale, { value: (-lr * (1 - now)) / (1 - product) });
    update.param.addcdiv_(mean, scale, { value: (-lr * next) / (1 - product * next) });
  }
}

const bindRAdam = signature(
  'RAdam',
  `float lr=0.001, float[] betas=[0.9,0.999], float eps=1e-08, float weight_decay=0, bool decoupled_weight_decay=False,
   *, bool maximize=False, bool? foreach=None, bool capturable=False, bool differentiable=False`,
);

/** `Adam` that uses its scale only as far as enough steps have made it reliable. */
export class RAdam extends PerParameterOptimizer<Bound<'RAdam'>> {
  constructor(params: Params<Bound<'RAdam'>>, ...values: Values<'RAdam'>) {
    [params, ...values] = inOrder('params', params, ...values);
    super(params, checkOptions(bindRAdam(values), 'lr', 'eps', 'betas', 'weight_decay'));
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'RAdam'>): void {
    const {
      lr,
      betas: [beta1, beta2],
      eps,
    } = options;
    const step = update.count();
    update.decay(options);
    const mean = update.buffer('exp_avg').lerp_(update.grad, 1 - beta1);
    const squares = update.averageSquares('exp_avg_sq', beta2);
    const [rate, correction] = [-lr / (1 - beta1 ** step), 1 - beta2 ** step];
    // The effective length of the running mean, now and in the limit.
    const limit = 2 / (1 - beta2) - 1;
    const length = limit - (2 * step * beta2 ** step) / correction;
    const trust = ((length - 4) * (length - 2) * limit) / ((limit - 4) * (limit - 2) * length);
    if (length > 5)
      update.param.addcdiv_(mean, squares.sqrt().add_(eps), { value: rate * Math.sqrt(trust * correction) });
    else update.param.add_(mean, { alpha: rate });
  }
}

keepNames({ Adam, AdamW, Adamax, NAdam, RAdam });

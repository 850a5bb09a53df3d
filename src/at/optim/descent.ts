import { checkValue, formatNumber, keepNames } from '../core/index.js';
import { type Bound, type Values, signature } from '../dispatch/python-signature.js';
import { inOrder } from '../dispatch/python-values.js';
import type { Params } from './optimizer.js';
import { PerParameterOptimizer, type Update, checkOptions, checkPair } from './per-parameter.js';

const bindSGD = signature(
  'SGD',
  `float lr=0.001, float momentum=0, float dampening=0, float weight_decay=0, bool nesterov=False, *,
   bool maximize=False, bool? foreach=None, bool differentiable=False, bool? fused=None`,
);

/** Stochastic gradient descent, with optional momentum. */
export class SGD extends PerParameterOptimizer<Bound<'SGD'>> {
  constructor(params: Params<Bound<'SGD'>>, ...values: Values<'SGD'>) {
    [params, ...values] = inOrder('params', params, ...values);
    const options = checkOptions(bindSGD(values), 'lr', 'momentum', 'weight_decay');
    checkValue(
      !options.nesterov || (options.momentum > 0 && options.dampening === 0),
      'Nesterov momentum requires a momentum and zero dampening',
    );
    super(params, options);
  }

  /** @internal Sparse gradients will do. */
  protected override checkGradient(): void {}

  /** @internal */
  protected override update(update: Update, options: Bound<'SGD'>): void {
    const { lr, momentum, dampening, nesterov } = options;
    update.decay(options);
    let direction = update.grad;
    if (momentum !== 0) {
      const alpha = update.has('momentum_buffer') ? 1 - dampening : 1;
      const velocity = update.buffer('momentum_buffer').mul_(momentum).add_(direction, { alpha });
      direction = nesterov ? direction.to_dense().add(velocity, { alpha: momentum }) : velocity;
    }
    update.param.add_(direction, { alpha: -lr });
  }
}

const bindASGD = signature(
  'ASGD',
  `float lr=0.01, float lambd=0.0001, float alpha=0.75, float t0=1000000, float weight_decay=0, bool? foreach=None,
   bool maximize=False, bool differentiable=False, bool capturable=False`,
);

/** Gradient descent with a decaying rate, which keeps the average of the parameters from step `t0` on as `ax`. */
export class ASGD extends PerParameterOptimizer<Bound<'ASGD'>> {
  constructor(params: Params<Bound<'ASGD'>>, ...values: Values<'ASGD'>) {
    [params, ...values] = inOrder('params', params, ...values);
    super(params, checkOptions(bindASGD(values), 'lr', 'weight_decay'));
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'ASGD'>): void {
    const { lr, lambd, alpha, t0 } = options;
    const step = update.count();
    update.decay(options);
    const [rate, share] = [update.number('eta', lr), update.number('mu', 1)];
    update.param.mul_(1 - lambd * rate).add_(update.grad, { alpha: -rate });
    update.buffer('ax').lerp_(update.param, share);
    update.store('eta', lr / (1 + lambd * lr * step) ** alpha);
    update.store('mu', 1 / Math.max(1, step - t0));
  }
}

const bindRprop = signature(
  'Rprop',
  `float lr=0.01, float[] etas=[0.5,1.2], float[] step_sizes=[1e-06,50], *, bool? foreach=None, bool maximize=False,
   bool differentiable=False, bool capturable=False`,
);

/** Steps by the gradient's sign, with a size for each element that grows while the sign holds. */
export class Rprop extends PerParameterOptimizer<Bound<'Rprop'>> {
  constructor(params: Params<Bound<'Rprop'>>, ...values: Values<'Rprop'>) {
    [params, ...values] = inOrder('params', params, ...values);
    const options = checkOptions(bindRprop(values), 'lr');
    const { etas, step_sizes } = options;
    checkPair('etas', etas);
    checkPair('step_sizes', step_sizes);
    checkValue(etas[0] > 0 && etas[0] < 1 && etas[1] > 1, `Invalid eta values: ${etas.map(formatNumber).join(', ')}`);
    super(params, options);
  }

  /** @internal */
  protected override update(update: Update, { lr, etas: [shrink, grow], step_sizes }: Bound<'Rprop'>): void {
    update.count();
    const previous = update.buffer('prev');
    const agreement = update.grad.mul(previous);
    const flipped = agreement.lt(0);
    const factors = agreement
      .new_ones(agreement.sizes)
      .masked_fill_(agreement.gt(0), grow)
      .masked_fill_(flipped, shrink);
    const sizes = update.buffer('step_size', lr).mul_(factors).clamp_(step_sizes[0], step_sizes[1]);
    previous.copy_(update.grad).masked_fill_(flipped, 0);
    update.param.addcmul_(previous.sign(), sizes, { value: -1 });
  }
}

keepNames({ ASGD, Rprop, SGD });

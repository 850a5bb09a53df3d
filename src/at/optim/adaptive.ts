import { type Tensor, check, checkValue, formatNumber, keepNames } from '../core/index.js';
import { type Bound, type Values, signature } from '../dispatch/python-signature.js';
import { inOrder } from '../dispatch/python-values.js';
import { finfo } from '../ops/creation/limits.js';
import type { Params } from './optimizer.js';
import { PerParameterOptimizer, Update, checkOptions, checkPair } from './per-parameter.js';

const bindAdagrad = signature(
  'Adagrad',
  `float lr=0.01, float lr_decay=0, float weight_decay=0, float initial_accumulator_value=0, float eps=1e-10,
   bool? foreach=None, *, bool maximize=False, bool differentiable=False, bool? fused=None`,
);

/** Scales each step by the root of the sum of all squared gradients so far. */
export class Adagrad extends PerParameterOptimizer<Bound<'Adagrad'>> {
  constructor(params: Params<Bound<'Adagrad'>>, ...values: Values<'Adagrad'>) {
    [params, ...values] = inOrder('params', params, ...values);
    super(
      params,
      checkOptions(bindAdagrad(values), 'lr', 'lr_decay', 'weight_decay', 'initial_accumulator_value', 'eps'),
    );
    // PyTorch's Adagrad expects every parameter to have a state from the start.
    for (const parameter of this.param_groups.flatMap((group) => group.params)) {
      const unmoved = new Update(parameter.detach(), parameter.detach(), () => this.state.get(parameter));
      unmoved.number('step', 0);
      unmoved.buffer('sum', this.defaults.initial_accumulator_value);
    }
  }

  /** @internal */
  protected override checkGradient(grad: Tensor, { weight_decay }: Bound<'Adagrad'>): void {
    check(!grad.is_sparse || weight_decay === 0, 'weight_decay option is not compatible with sparse gradients');
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'Adagrad'>): void {
    const { lr, lr_decay, eps } = options;
    const step = update.count();
    update.grad = update.grad.to_dense();
    update.decay(options);
    const total = update.buffer('sum', this.defaults.initial_accumulator_value).addcmul_(update.grad, update.grad);
    update.param.addcdiv_(update.grad, total.sqrt().add_(eps), { value: -lr / (1 + (step - 1) * lr_decay) });
  }
}

const bindAdadelta = signature(
  'Adadelta',
  `float lr=1.0, float rho=0.9, float eps=1e-06, float weight_decay=0, bool? foreach=None, *, bool maximize=False,
   bool capturable=False, bool differentiable=False`,
);

/** Scales the gradient by the ratio of the recent steps' size to the recent gradients'. */
export class Adadelta extends PerParameterOptimizer<Bound<'Adadelta'>> {
  constructor(params: Params<Bound<'Adadelta'>>, ...values: Values<'Adadelta'>) {
    [params, ...values] = inOrder('params', params, ...values);
    const options = checkOptions(bindAdadelta(values), 'lr', 'rho');
    checkValue(options.rho <= 1, `Invalid rho value: ${formatNumber(options.rho)}`);
    super(params, checkOptions(options, 'eps', 'weight_decay'));
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'Adadelta'>): void {
    const { lr, rho, eps } = options;
    update.count();
    update.decay(options);
    const gradientSize = update.averageSquares('square_avg', rho).add(eps).sqrt_();
    const delta = update.buffer('acc_delta').add(eps).sqrt_().div_(gradientSize).mul_(update.grad);
    update.averageSquares('acc_delta', rho, delta);
    update.param.add_(delta, { alpha: -lr });
  }
}

const bindRMSprop = signature(
  'RMSprop',
  `float lr=0.01, float alpha=0.99, float eps=1e-08, float weight_decay=0, float momentum=0, bool centered=False,
   bool capturable=False, bool? foreach=None, bool maximize=False, bool differentiable=False`,
);

/** Scales each step by the root of the running mean of the squared gradient, or with `centered` of its variance. */
export class RMSprop extends PerParameterOptimizer<Bound<'RMSprop'>> {
  constructor(params: Params<Bound<'RMSprop'>>, ...values: Values<'RMSprop'>) {
    [params, ...values] = inOrder('params', params, ...values);
    super(params, checkOptions(bindRMSprop(values), 'lr', 'eps', 'momentum', 'weight_decay', 'alpha'));
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'RMSprop'>): void {
    const { lr, alpha, eps, momentum, centered } = options;
    update.count();
    update.decay(options);
    const squares = update.averageSquares('square_avg', alpha);
    const velocity = momentum > 0 ? update.buffer('momentum_buffer') : null;
    const mean = centered ? update.buffer('grad_avg').lerp_(update.grad, 1 - alpha) : null;
    const scale = (mean ? squares.addcmul(mean, mean, { value: -1 }) : squares).sqrt().add_(eps);
    if (velocity) update.param.add_(velocity.mul_(momentum).addcdiv_(update.grad, scale), { alpha: -lr });
    else update.param.addcdiv_(update.grad, scale, { value: -lr });
  }
}

const bindAdafactor = signature(
  'Adafactor',
  `float lr=0.01, float beta2_decay=-0.8, float?[] eps=[null,0.001], float d=1.0, float weight_decay=0, *,
   bool? foreach=None, bool maximize=False`,
);

const rootMeanSquare = (tensor: Tensor): Tensor => tensor.square().mean().sqrt_();

/** Like `RMSprop`, but keeps only the row and column means of a matrix's squared gradient. */
export class Adafactor extends PerParameterOptimizer<Bound<'Adafactor'>> {
  constructor(params: Params<Bound<'Adafactor'>>, ...values: Values<'Adafactor'>) {
    [params, ...values] = inOrder('params', params, ...values);
    const options = bindAdafactor(values);
    const { lr, beta2_decay, eps, d, weight_decay } = options;
    const atLeast = (name: string, value: number, least: number): void =>
      checkValue(value >= least, `${name} should be >= ${least} but is: ${formatNumber(value)}`);
    atLeast('Learning rate', lr, 0);
    checkValue(beta2_decay <= 0, `beta2_decay should be <= 0 but is: ${formatNumber(beta2_decay)}`);
    checkPair('eps', eps);
    atLeast('epsilon1', eps[0] ?? 0, 0);
    atLeast('epsilon2', eps[1] ?? NaN, 0);
    atLeast('Clipping threshold d', d, 1);
    atLeast('weight_decay', weight_decay, 0);
    super(params, options);
    const isReal = this.param_groups.every((group) => group.params.every(({ dtype }) => !dtype.is_complex));
    check(isReal, 'Adafactor does not support complex parameters');
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'Adafactor'>): void {
    const { lr, beta2_decay, eps, d } = options;
    const { param, grad } = update;
    const step = update.count();
    const [floor, share] = [eps[0] ?? finfo(param.dtype).eps, step ** beta2_decay];
    const rate = rootMeanSquare(param)
      .clamp_min_(eps[1] as number)
      .mul_(Math.min(lr, 1 / Math.sqrt(step)));
    update.decay({ ...options, decoupled_weight_decay: true });
    const squares = grad.square();
    const averaged = (name: string, values: Tensor): Tensor =>
      update.buffer(name, 0, values.sizes).lerp_(values, share);
    let variance: Tensor;
    if (grad.ndim > 1) {
      const rows = averaged('row_var', squares.mean(-1, true));
      variance = rows.mul(averaged('col_var', squares.mean(-2, true))).div_(rows.mean(-2, true).clamp_min_(floor));
    } else variance = averaged('variance', squares);
    const direction = variance
      .clamp_min(floor * floor)
      .rsqrt_()
      .mul_(grad);
    param.addcmul_(direction, rate.div_(rootMeanSquare(direction).div_(d).clamp_min_(1)), { value: -1 });
  }
}

keepNames({ Adadelta, Adafactor, Adagrad, RMSprop });

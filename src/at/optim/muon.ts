import { type Tensor, check, checkValue, formatNumber, formatSize, keepNames } from '../core/index.js';
import { type Bound, type Values, signature } from '../dispatch/python-signature.js';
import { inOrder } from '../dispatch/python-values.js';
import type { Params } from './optimizer.js';
import { PerParameterOptimizer, type Update } from './per-parameter.js';

/** What the rate is multiplied by for a matrix of given sizes. */
const RATE_FACTORS: Readonly<Record<string, (rows: number, columns: number) => number>> = {
  original: (rows, columns) => Math.sqrt(Math.max(1, rows / columns)),
  match_rms_adamw: (rows, columns) => 0.2 * Math.sqrt(Math.max(rows, columns)),
  spectral_unclamped: (rows, columns) => Math.sqrt(rows / columns),
};

/** Brings the singular values close to 1 by Newton–Schulz steps, in bfloat16 as PyTorch does. */
function orthogonalized(matrix: Tensor, { ns_coefficients, ns_steps, eps }: Bound<'Muon'>): Tensor {
  checkValue(ns_steps < 100, 'Number of steps must be less than 100 for computational efficiency');
  checkValue(ns_coefficients.length === 3, 'Coefficients must be a tuple of exactly 3 values');
  const [linear, cubic, quintic] = ns_coefficients;
  const turned = (x: Tensor): Tensor => (matrix.size(0) > matrix.size(1) ? x.t() : x);
  let wide = turned(matrix.bfloat16());
  wide = wide.div(wide.norm().clamp_min(eps));
  for (let step = 0; step < ns_steps; step++) {
    const gram = wide.mm(wide.t());
    wide = wide.addmm(gram.addmm(gram, gram, { beta: cubic, alpha: quintic }), wide, { beta: linear });
  }
  return turned(wide);
}

const bindMuon = signature(
  'Muon',
  `float lr=0.001, float weight_decay=0.1, float momentum=0.95, bool nesterov=True,
   float[] ns_coefficients=[3.4445,-4.775,2.0315], float eps=1e-07, int ns_steps=5, str? adjust_lr_fn=None`,
);

/** Momentum whose step is made orthogonal. It takes only matrices: give the other parameters to `AdamW`. */
export class Muon extends PerParameterOptimizer<Bound<'Muon'>> {
  constructor(params: Params<Bound<'Muon'>>, ...values: Values<'Muon'>) {
    [params, ...values] = inOrder('params', params, ...values);
    const options = bindMuon(values);
    const { lr, momentum, weight_decay, adjust_lr_fn } = options;
    for (const [label, value] of Object.entries({ 'Learning rate': lr, momentum, 'weight decay': weight_decay }))
      checkValue(value >= 0, `${label} should be >= 0 but is: ${formatNumber(value)}`);
    checkValue(
      Object.hasOwn(RATE_FACTORS, adjust_lr_fn ?? 'original'),
      `Adjust learning rate function ${adjust_lr_fn} is not supported`,
    );
    super(params, options);
    for (const { ndim, sizes } of this.param_groups.flatMap((group) => group.params))
      checkValue(
        ndim === 2,
        () => `Muon only supports 2D parameters whereas we found a parameter with size: ${formatSize(sizes)}`,
      );
  }

  /** @internal */
  protected override checkGradient(grad: Tensor, options: Bound<'Muon'>): void {
    check(!grad.dtype.is_complex, 'Muon does not support complex parameters');
    super.checkGradient(grad, options);
    checkValue(grad.ndim === 2, 'Param gradient must be a 2D matrix');
  }

  /** @internal */
  protected override update(update: Update, options: Bound<'Muon'>): void {
    const { lr, weight_decay, momentum, nesterov, adjust_lr_fn } = options;
    const { param, grad } = update;
    const mean = update.buffer('momentum_buffer').lerp_(grad, 1 - momentum);
    const direction = orthogonalized(nesterov ? grad.lerp(mean, momentum) : mean, options);
    const factor = RATE_FACTORS[adjust_lr_fn ?? 'original'](param.size(0), param.size(1));
    param.mul_(1 - lr * weight_decay).add_(direction, { alpha: -lr * factor });
  }
}

keepNames({ Muon });

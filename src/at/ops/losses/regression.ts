import {
  type DType,
  Scalar,
  type Tensor,
  type Term,
  check,
  checkCanCast,
  checkKernel,
  checkValue,
  isFloating,
  isIntegralOrBool,
  resultType,
  sameShape,
  warn,
} from '../../core/index.js';
import { type Definition, type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import { expand_outplace } from '../broadcasting.js';
import { xlogy } from '../pointwise/exponential.js';
import { fused } from '../pointwise/fusion.js';
import {
  Reduction,
  type ReductionKeywords,
  reduced,
  reducedLosses,
  reductionCode,
  unreduced,
  warnIfBroadcast,
} from './reduction.js';

interface Compared {
  readonly self: Tensor;
  readonly target: Tensor;
  readonly reduction: number;
}

/** A loss that is a function of `self - target` and of one parameter, from its value and its slope. */
function ofDifference<Args extends Compared>(
  kernel: string,
  loss: (difference: Term, parameter: Term) => Term,
  slope: (difference: Term, parameter: Term) => Term,
  checkedParameter: (args: Args, dtype: DType) => number = () => 0,
): Definition<Args, Tensor> {
  const losses = fused((self, target, parameter) => loss(self.sub(target), parameter));
  const gradient = fused((self, target, parameter, g) => slope(self.sub(target), parameter).mul(g));
  return {
    forms: [],
    forward(args) {
      const dtype = resultType([args.self, args.target]);
      const [self, target] = expand_outplace(args.self.to(dtype), args.target.to(dtype));
      checkKernel(kernel, dtype, isFloating);
      const result = reducedLosses(losses, args.reduction, self, target, checkedParameter(args, dtype));
      return kernel === 'huber_cpu' ? result.to(args.self.dtype) : result;
    },
    backward: saving(['self', 'target'], (g, saved, needs) => {
      const args = saved as unknown as Args;
      const [input, target] = expand_outplace(args.self.to(g.dtype), args.target.to(g.dtype));
      const self = gradient(input, target, checkedParameter(args, g.dtype), unreduced(g, args.reduction, input));
      return { self, target: needs.target ? self.neg() : null } as never;
    }),
  };
}

/** `near` within `width` of zero, and `far` of the distance from half of that beyond. */
const piecewise = (d: Term, width: Term, near: Term, far: (excess: Term) => Term): Term =>
  near.where(d.abs().lt(width), far(d.abs().sub(width.mul(0.5))));

/** The squared differences. */
export const mse_loss: Sig.mse_loss = op(
  aten(
    'mse_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor',
    ofDifference(
      'mse_cpu',
      (d) => d.mul(d),
      (d) => d.mul(2),
    ),
  ),
);

/** The absolute differences. */
export const l1_loss: Sig.l1_loss = op(
  aten('l1_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor', {
    forms: [],
    forward: ({ self, target, reduction }) => reduced(self.sub(target).abs(), reduction),
  }),
);

/** The absolute differences, rounded off to a parabola within `beta` of zero. */
export const smooth_l1_loss: Sig.smooth_l1_loss = op(
  aten(
    'smooth_l1_loss(Tensor self, Tensor target, int reduction=Mean, float beta=1.0) -> Tensor',
    ofDifference(
      'smooth_l1_cpu',
      (d, beta) => piecewise(d, beta, d.mul(d).mul(0.5).div(beta), (excess) => excess),
      (d, beta) => d.sign().where(beta.eq(0), d.div(beta.where(beta.ne(0), 1)).clamp(-1, 1)),
      ({ beta }) => {
        check(beta >= 0, 'smooth_l1_loss does not support negative values for beta.');
        return beta;
      },
    ),
  ),
);

/** Half the squared differences up to `delta`, and linear beyond. */
export const huber_loss: Sig.huber_loss = op(
  aten(
    'huber_loss(Tensor self, Tensor target, int reduction=Mean, float delta=1.0) -> Tensor',
    ofDifference(
      'huber_cpu',
      (d, delta) => piecewise(d, delta, d.mul(d).mul(0.5), (excess) => excess.mul(delta)),
      (d, delta) => d.clamp(delta.neg(), delta),
      ({ self, delta }, dtype) => {
        check(delta > 0, 'huber_loss does not support non-positive values for delta.');
        checkCanCast(dtype, self.dtype);
        return delta;
      },
    ),
  ),
);

interface Weighted extends ReductionKeywords {
  readonly input: Tensor;
  readonly target: Tensor;
  readonly weight?: Tensor | null;
}

/** The `nn.functional` form. A weighted mean divides by the weights' sum, except for the Huber loss. */
function regressionLoss(
  args: Weighted,
  loss: (input: Tensor, target: Tensor, reduction: number) => Tensor,
  dividesByWeights = true,
): Tensor {
  const { weight } = args;
  warnIfBroadcast(args.input, args.target);
  const [input, target] = expand_outplace(args.input, args.target);
  if (!weight) return loss(input, target, reductionCode(args));
  checkValue(sameShape(weight.sizes, args.input.sizes), 'Weights and input must have the same size.');
  checkValue(
    Object.hasOwn(Reduction, args.reduction),
    `Invalid reduction mode: ${args.reduction}. Expected one of 'none', 'mean', 'sum'.`,
  );
  const reduction = reductionCode(args);
  const losses = loss(input, target, Reduction.none).mul(weight);
  return reduction === Reduction.mean && dividesByWeights ? losses.sum().div(weight.sum()) : reduced(losses, reduction);
}

/** The mean of the squared differences, or their sum, or each of them. */
export const nn_mse_loss: Sig.nn_mse_loss = op(
  python(
    'nn_mse_loss(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean", Tensor? weight=None) -> Tensor',
    { forward: (args) => regressionLoss(args, mse_loss) },
  ),
);

/** The mean of the absolute differences, or their sum, or each of them. */
export const nn_l1_loss: Sig.nn_l1_loss = op(
  python(
    'nn_l1_loss(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean", Tensor? weight=None) -> Tensor',
    // PyTorch spells the weighted loss out, and so autocast leaves it alone.
    { forward: (args) => regressionLoss(args, args.weight ? (a, b) => a.sub(b).abs() : l1_loss) },
  ),
);

/** `l1_loss`, rounded off to a parabola within `beta` of zero. */
export const nn_smooth_l1_loss: Sig.nn_smooth_l1_loss = op(
  python(
    'nn_smooth_l1_loss(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean", float beta=1.0) -> Tensor',
    {
      forward: (args) =>
        regressionLoss(args, args.beta === 0 ? l1_loss : (a, b, how) => smooth_l1_loss(a, b, how, args.beta)),
    },
  ),
);

/** Half the squared differences up to `delta`, and linear beyond. */
export const nn_huber_loss: Sig.nn_huber_loss = op(
  python(
    'nn_huber_loss(Tensor input, Tensor target, str reduction="mean", float delta=1.0, Tensor? weight=None) -> Tensor',
    {
      forward: (args) => regressionLoss(args, (a, b, how) => huber_loss(a, b, how, args.delta), false),
    },
  ),
);

/** `target * (log(target) - input)`, for an input of log-probabilities. */
export const kl_div: Sig.kl_div = op(
  aten('kl_div(Tensor self, Tensor target, int reduction=Mean, *, bool log_target=False) -> Tensor', {
    forward({ self, target, reduction, log_target }) {
      check(!self.dtype.is_complex && !target.dtype.is_complex, 'kl_div: Complex inputs not supported.');
      check(!isIntegralOrBool(self.dtype) && !isIntegralOrBool(target.dtype), 'kl_div: Integral inputs not supported.');
      return reduced(
        log_target ? target.exp().mul(target.sub(self)) : xlogy(target, target).sub(target.mul(self)),
        reduction,
      );
    },
  }),
);

/** The Kullback-Leibler divergence of log-probabilities from a target. Only `'batchmean'` gives its usual definition. */
export const nn_kl_div: Sig.nn_kl_div = op(
  python(
    'nn_kl_div(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean", bool log_target=False) -> Tensor',
    {
      forward(args) {
        const { input, target, reduction, log_target } = args;
        if (reduction === 'mean' && args.size_average === null && args.reduce === null) {
          warn(
            "reduction: 'mean' divides the total loss by both the batch size and the support size.'batchmean' divides " +
              "only by the batch size, and aligns with the KL div math definition.'mean' will be changed to behave the " +
              "same as 'batchmean' in the next major release.",
          );
        }
        const isPerSample = reduction === 'batchmean';
        const loss = kl_div(
          input,
          target,
          reductionCode(isPerSample ? { ...args, reduction: 'sum' } : args),
          log_target,
        );
        return isPerSample && input.ndim > 0 ? loss.div(input.size(0)) : loss;
      },
    },
  ),
);

/** The negative log-likelihood of counts under Poisson rates. */
export const poisson_nll_loss: Sig.poisson_nll_loss = op(
  aten('poisson_nll_loss(Tensor input, Tensor target, bool log_input, bool full, float eps, int reduction) -> Tensor', {
    forward({ input, target, log_input, full, eps, reduction }) {
      const losses = log_input
        ? input.exp().sub(target.mul(input))
        : input.sub(target.mul(input.add(Scalar.float(eps)).log()));
      if (!full) return reduced(losses, reduction);
      const stirling = target
        .mul(target.log())
        .sub(target)
        .add(
          target
            .mul(2 * Math.PI)
            .log()
            .mul(0.5),
        );
      return reduced(losses.add_(stirling.masked_fill(target.le(1), 0)), reduction);
    },
  }),
);

/** The negative log-likelihood of counts under Poisson rates. `full` adds Stirling's term for `log(target!)`. */
export const nn_poisson_nll_loss: Sig.nn_poisson_nll_loss = op(
  python(
    'nn_poisson_nll_loss(Tensor input, Tensor target, bool log_input=True, bool full=False, bool? size_average=None, float eps=1e-08, bool? reduce=None, str reduction="mean") -> Tensor',
    {
      forward: (args) =>
        poisson_nll_loss(args.input, args.target, args.log_input, args.full, args.eps, reductionCode(args)),
    },
  ),
);

/** A variance may lack the input's last dimension, or have size 1 in one dimension. */
function alignedVariance(variance: Tensor, { sizes }: Tensor): Tensor {
  if (sameShape(variance.sizes, sizes)) return variance;
  if (sameShape(variance.sizes, sizes.slice(0, -1))) return variance.unsqueeze(-1);
  const differing = variance.sizes.reduce((sum, size, dim) => sum + (size === sizes[dim] ? 0 : size), 0);
  checkValue(variance.ndim === sizes.length && differing === 1, 'var is of incorrect size');
  return variance;
}

/** The negative log-likelihood of the target under normal distributions with means `input` and variances `var`. */
export const nn_gaussian_nll_loss: Sig.nn_gaussian_nll_loss = op(
  python(
    'nn_gaussian_nll_loss(Tensor input, Tensor target, Tensor|float var, bool full=False, float eps=1e-06, str reduction="mean") -> Tensor',
    {
      forward({ input, target, var: given, full, eps, reduction }) {
        const spread = typeof given === 'number' ? input.new_ones(input.sizes).mul(Scalar.float(given)) : given;
        checkValue(!spread.lt(0).any().item<boolean>(), 'var has negative entry/entries');
        const variance = alignedVariance(spread, input).clone();
        checkValue(Object.hasOwn(Reduction, reduction), `${reduction} is not valid`);
        // The clamp guards the value and leaves the gradient alone.
        variance.detach().clamp_({ min: Scalar.float(eps) });
        const losses = variance.log().add(input.sub(target).pow(2).div(variance)).mul(0.5);
        return reduced(full ? losses.add(0.5 * Math.log(2 * Math.PI)) : losses, reductionCode({ reduction }));
      },
    },
  ),
);

import {
  type Shape,
  type Tensor,
  check,
  checkIndex,
  checkKernel,
  checkValue,
  formatFloat,
  formatShape,
  formatSize,
  isFloating,
  numelOf,
  range,
  uint8,
} from '../../core/index.js';
import { type Definition, type Sig, aten, op, python, savingLater } from '../../dispatch/index.js';
import {
  type NormGradients,
  affine,
  applyStatistics,
  asTuple,
  laidOutFor,
  parameterType,
  perChannel,
  standardizeBackward,
  statisticsOf,
  widened,
} from './standardize.js';

interface BatchNorm {
  readonly input: Tensor;
  readonly weight: Tensor | null;
  readonly bias: Tensor | null;
  readonly running_mean: Tensor | null;
  readonly running_var: Tensor | null;
  readonly training: boolean;
  readonly momentum: number;
  readonly eps: number;
}
type Results = [Tensor, Tensor, Tensor];

const channelSizes = ({ sizes }: Tensor): Shape => sizes.map((size, dim) => (dim === 1 ? size : 1));
const otherDims = ({ ndim }: Tensor): Shape => range(ndim).filter((dim) => dim !== 1);
const alongChannels = (input: Tensor, values: Tensor | null): Tensor | null =>
  values && widened(values).reshape(channelSizes(input));

function checkRunningStatistics({ running_mean, running_var, training }: BatchNorm): void {
  check(training || running_mean !== null, 'running_mean must be defined in evaluation mode');
  check(training || running_var !== null, 'running_var must be defined in evaluation mode');
  checkValue(
    (running_mean === null) === (running_var === null),
    'running_mean and running_var must either both be None or neither be None',
  );
}

function batchNorm(args: BatchNorm): Results {
  const { input, running_mean, running_var, training, momentum, eps } = args;
  checkRunningStatistics(args);
  const count = input.numel() / input.size(1);
  check(
    !training || count > 0,
    () => `input tensor must have at least one element, but got input_sizes = ${formatShape(input.sizes)}`,
  );
  const parameters = [args.weight, args.bias, running_mean, running_var];
  checkKernel('batch_norm', input.dtype, isFloating);
  const dtype = parameterType(input, parameters);
  for (const { ndim } of parameters.filter((parameter) => parameter !== null)) {
    check(ndim === 1, `TensorAccessor expected 1 dims but tensor has ${ndim}`);
  }
  const [weight, bias, givenMean, givenVariance] = parameters.map((parameter) => alongChannels(input, parameter));
  if (!training && givenMean && givenVariance) {
    const given = { mean: givenMean, rstd: givenVariance.add(eps).rsqrt() };
    const none = (): Tensor => input.new_empty([0], { dtype });
    return [laidOutFor(input, applyStatistics(input, given, weight, bias)), none(), none()];
  }
  const { mean, variance, rstd } = statisticsOf(widened(input), otherDims(input), eps);
  // Through `data`, since PyTorch's update does not count as an in-place change either.
  running_mean?.data.mul_(1 - momentum).add_(mean.flatten(), { alpha: momentum });
  running_var?.data.mul_(1 - momentum).add_(variance.flatten().mul(count / (count - 1)), { alpha: momentum });
  const out = applyStatistics(input, { mean, rstd }, weight, bias);
  return [laidOutFor(input, out), mean.flatten().to(dtype), rstd.flatten().to(dtype)];
}

type Step = Pick<BatchNorm, 'input' | 'weight' | 'running_mean' | 'running_var' | 'training' | 'eps'>;

function batchNormBackward(grad: Tensor, step: Step, saved: (Tensor | null)[], needsInput?: boolean): NormGradients {
  const { input, training, eps } = step;
  const statistics = training
    ? saved
    : [step.running_mean, step.running_var && widened(step.running_var).add(eps).rsqrt()];
  const [mean, rstd] = statistics.map((values) => values?.reshape(channelSizes(input)));
  check(mean && rstd, 'the statistics of the forward step must be defined');
  const weight = alongChannels(input, step.weight);
  const dims = training ? otherDims(input) : null;
  const found = standardizeBackward(
    grad,
    { input, weight, mean, rstd, eps, dims, parameterSizes: mean.sizes },
    needsInput,
  );
  return perChannel(found, input.sizes);
}

const batchNormDefinition: Definition<BatchNorm, Results> = {
  firstResultOnly: true,
  forward: batchNorm,
  backward: savingLater(
    ['input', 'weight', 'running_mean', 'running_var', 'result'],
    ([g], { result, ...step }, needs) => batchNormBackward(g, step, result.slice(1), needs.input),
  ),
};

/** `batch_norm`, with the batch's means and reciprocal deviations in training. */
export const native_batch_norm: Sig.native_batch_norm = op(
  aten(
    'native_batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)',
    batchNormDefinition,
  ),
);

/** The gradients of `native_batch_norm` for its input, weight and bias. */
export const native_batch_norm_backward: Sig.native_batch_norm_backward = op(
  aten(
    'native_batch_norm_backward(Tensor grad_out, Tensor input, Tensor? weight, Tensor? running_mean, Tensor? running_var, Tensor? save_mean, Tensor? save_invstd, bool train, float eps, bool[3] output_mask) -> (Tensor, Tensor, Tensor)',
    {
      forms: [],
      forward({ grad_out, save_mean, save_invstd, train, ...step }) {
        const found = batchNormBackward(grad_out, { ...step, training: train }, [save_mean, save_invstd], true);
        return asTuple(found, step.input.dtype, (step.weight ?? step.input).dtype);
      },
    },
  ),
);

const native = ({ input, weight, bias, running_mean, running_var, training, momentum, eps }: BatchNorm): Results =>
  native_batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps);

/** `native_batch_norm`, as exported graphs call it. */
export const _native_batch_norm_legit: Sig._native_batch_norm_legit = op(
  aten(
    '_native_batch_norm_legit(Tensor input, Tensor? weight, Tensor? bias, Tensor(a!) running_mean, Tensor(b!) running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)',
    { forms: [], forward: native },
  ),
  aten(
    '_native_batch_norm_legit.no_stats(Tensor input, Tensor? weight, Tensor? bias, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor)',
    { forms: [], forward: (args) => native({ ...args, running_mean: null, running_var: null }) },
  ),
);

/** `native_batch_norm` in evaluation mode, as exported graphs call it. */
export const _native_batch_norm_legit_no_training: Sig._native_batch_norm_legit_no_training = op(
  aten(
    '_native_batch_norm_legit_no_training(Tensor input, Tensor? weight, Tensor? bias, Tensor running_mean, Tensor running_var, float momentum, float eps) -> (Tensor, Tensor, Tensor)',
    { forms: [], forward: (args) => native({ ...args, training: false }) },
  ),
);

/** `native_batch_norm` that returns the new running statistics and leaves the old ones alone. */
export const _native_batch_norm_legit_functional: Sig._native_batch_norm_legit_functional = op(
  aten(
    '_native_batch_norm_legit_functional(Tensor input, Tensor? weight, Tensor? bias, Tensor running_mean, Tensor running_var, bool training, float momentum, float eps) -> (Tensor, Tensor, Tensor, Tensor running_mean_out, Tensor running_var_out)',
    {
      forms: [],
      forward(args) {
        const [running_mean, running_var] = [args.running_mean.clone(), args.running_var.clone()];
        return [...native({ ...args, running_mean, running_var }), running_mean, running_var];
      },
    },
  ),
);

/** `native_batch_norm` in evaluation mode, with the empty scratch tensor that other devices fill. */
export const _batch_norm_no_update: Sig._batch_norm_no_update = op(
  aten(
    '_batch_norm_no_update(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, float momentum, float eps) -> (Tensor, Tensor, Tensor, Tensor)',
    {
      forms: [],
      forward: (args) => [...native({ ...args, training: false }), args.input.new_empty([0], { dtype: uint8 })],
    },
  ),
);

function checkedBatchNorm(args: BatchNorm): Tensor {
  const { input, weight, bias, running_mean, running_var } = args;
  const channels = input.sizes[1] ?? 0;
  // An empty batch has no statistics, but its result stays joined to the parameters.
  if (input.numel() === 0) return affine(input.clone(), weight?.select(0, 0), bias?.select(0, 0));
  for (const [name, values] of Object.entries({ running_mean, running_var, weight, bias })) {
    check(
      values === null || values.numel() === channels,
      () => `${name} should contain ${channels} elements not ${values?.numel()}`,
    );
  }
  return native(args)[0];
}

/** Standardises each channel over the batch, then scales and shifts it. In training it updates the running statistics. */
export const batch_norm: Sig.batch_norm = op(
  aten(
    'batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, bool training, float momentum, float eps, bool cudnn_enabled) -> Tensor',
    { forward: checkedBatchNorm },
  ),
);

/** Standardises each channel over the batch, then scales and shifts it. In training it updates the running statistics. */
export const nn_batch_norm: Sig.nn_batch_norm = op(
  python(
    'nn_batch_norm(Tensor input, Tensor? running_mean, Tensor? running_var, Tensor? weight=None, Tensor? bias=None, bool training=False, float momentum=0.1, float eps=1e-05) -> Tensor',
    {
      forward(args) {
        const { input, training, eps } = args;
        if (training) {
          checkIndex(input.ndim > 0, 'tuple index out of range');
          checkValue(
            numelOf(input.sizes.toSpliced(1, 1)) !== 1,
            () => `Expected more than 1 value per channel when training, got input size ${formatSize(input.sizes)}`,
          );
          checkValue(!(eps <= 0), () => `batch_norm eps must be positive during training, but got ${formatFloat(eps)}`);
        }
        checkValue(!(eps < 0), () => `batch_norm eps must be non-negative, but got ${formatFloat(eps)}`);
        return checkedBatchNorm(args);
      },
    },
  ),
);

/** Batch norm over one sample whose channels are those of all the samples. */
function instanceNorm(args: Omit<BatchNorm, 'training'> & { use_input_stats: boolean }): Tensor {
  const { input, use_input_stats: training } = args;
  check(
    training || (args.running_mean !== null && args.running_var !== null),
    'Expected running_mean and running_var to be defined when use_input_stats is false',
  );
  const [batch, channels] = [input.size(0), input.size(1)];
  const { dtype } = args.weight ?? input;
  const running = [args.running_mean, args.running_var].map(
    (values) => values && (args.running_mean?.dtype === dtype ? values : values.to(dtype)),
  );
  const [weight, bias, running_mean, running_var] = [args.weight, args.bias, ...running].map(
    (values) => values && values.repeat([batch]),
  );
  const joined = input.contiguous().view(1, batch * channels, ...input.sizes.slice(2));
  const out = checkedBatchNorm({ ...args, input: joined, weight, bias, running_mean, running_var, training });
  if (running_mean) args.running_mean?.data.copy_(running_mean.data.view(batch, channels).mean(0));
  if (running_var) args.running_var?.data.copy_(running_var.data.view(batch, channels).mean(0));
  return out.view(input.sizes);
}

/** Standardises each channel of each sample, then scales and shifts it. */
export const instance_norm: Sig.instance_norm = op(
  aten(
    'instance_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, bool use_input_stats, float momentum, float eps, bool cudnn_enabled) -> Tensor',
    { forward: instanceNorm },
  ),
);

/** Standardises each channel of each sample, then scales and shifts it. */
export const nn_instance_norm: Sig.nn_instance_norm = op(
  python(
    'nn_instance_norm(Tensor input, Tensor? running_mean=None, Tensor? running_var=None, Tensor? weight=None, Tensor? bias=None, bool use_input_stats=True, float momentum=0.1, float eps=1e-05) -> Tensor',
    {
      forward(args) {
        const { sizes } = args.input;
        checkValue(
          !args.use_input_stats || numelOf(sizes.slice(2)) !== 1,
          () => `Expected more than 1 spatial element when training, got input size ${formatSize(sizes)}`,
        );
        return instanceNorm(args);
      },
    },
  ),
);

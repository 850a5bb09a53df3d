import { Scalar, type Tensor, check, checkValue, formatShape, numelOf } from '../../core/index.js';
import { type Sig, aten, isAbsent, op, python, savingLater } from '../../dispatch/index.js';
import { avg_pool2d, avg_pool3d } from '../pooling/average.js';
import { constant_pad_nd } from '../padding/pad.js';
import { normalizeRows } from './layer.js';
import {
  type NormGradients,
  type Statistics,
  applyStatistics,
  asTuple,
  laidOutFor,
  parameterType,
  perChannel,
  standardizeBackward,
} from './standardize.js';

interface Grouping {
  readonly input: Tensor;
  readonly weight: Tensor | null;
  readonly N: number;
  readonly C: number;
  readonly HxW: number;
  readonly group: number;
}

function checkGrouping({ input, weight, C, HxW, group }: Grouping, bias: Tensor | null): void {
  const sizes = formatShape(input.sizes);
  check(group > 0, `Expected num groups to be greater than 0, got ${group}`);
  check(
    C % group === 0,
    `Expected number of channels in input to be divisible by num_groups, but got input of shape ${sizes} and num_groups=${group}`,
  );
  for (const [name, parameter] of Object.entries({ weight, bias })) {
    check(
      parameter === null || (parameter.ndim === 1 && parameter.numel() === C),
      () =>
        `Expected ${name} to be a vector of size equal to the number of channels in input, but got ${name} of shape ` +
        `${formatShape(parameter?.sizes ?? [])} and input of shape ${sizes}`,
    );
  }
  check(C > 0, `Expected number of channels to be greater than 0, got ${C}`);
  check(HxW > 0, `Expected HxW to be greater than 0, got ${HxW}`);
}

function groupNormBackward(
  grad: Tensor,
  step: Grouping & Statistics,
  eps: number | null,
  needsInput?: boolean,
): NormGradients {
  const { N, C, HxW, group } = step;
  const parameterSizes = [group, C / group, 1];
  const [grouped, input] = [grad, step.input].map((tensor) => tensor.reshape(N, group, C / group, HxW));
  const [mean, rstd] = [step.mean, step.rstd].map((tensor) => tensor.reshape(N, group, 1, 1));
  const weight = step.weight?.reshape(parameterSizes);
  const found = standardizeBackward(
    grouped,
    { input, weight, mean, rstd, eps, parameterSizes, dims: [2, 3] },
    needsInput,
  );
  return perChannel(found, grad.sizes);
}

/** The input's gradient through the means and the reciprocal deviations, where those results are used too. */
function throughStatistics(
  { input, mean, rstd, N, C, HxW, group }: Grouping & Statistics,
  ofMean: Tensor,
  ofRstd: Tensor,
): Tensor {
  const count = (C / group) * HxW;
  const centered = input.reshape(N, group, count).sub(mean.unsqueeze(2));
  return ofMean
    .unsqueeze(2)
    .sub(centered.mul(ofRstd.mul(rstd.pow(3)).unsqueeze(2)))
    .div(count)
    .view(input.sizes);
}

/** `group_norm`, with the means and reciprocal deviations that it found. */
export const native_group_norm: Sig.native_group_norm = op(
  aten(
    'native_group_norm(Tensor input, Tensor? weight, Tensor? bias, SymInt N, SymInt C, SymInt HxW, int group, float eps) -> (Tensor, Tensor, Tensor)',
    {
      forward(args) {
        const { input, weight, bias, N, C, HxW, group, eps } = args;
        checkGrouping(args, bias);
        const dtype = parameterType(input, N === 0 ? [weight] : [weight, bias], 'GroupNormKernelImpl');
        const [, mean, rstd] = normalizeRows(input.reshape(N * group, (C / group) * HxW), null, null, eps);
        const statistics = { mean: mean.view(N, group, 1, 1), rstd: rstd.view(N, group, 1, 1) };
        const [scale, shift] = [weight, bias].map((parameter) => parameter?.reshape(group, C / group, 1));
        const out = applyStatistics(input.reshape(N, group, C / group, HxW), statistics, scale, shift);
        return [
          laidOutFor(input, out.reshape(input.sizes)),
          mean.view(N, group).to(dtype),
          rstd.view(N, group).to(dtype),
        ];
      },
      backward: savingLater(
        ['input', 'weight', 'result'],
        ([g, ofMean, ofRstd], { result: [, mean, rstd], ...rest }, needs) => {
          const step = { ...rest, mean, rstd };
          const found = groupNormBackward(g, step, step.eps, needs.input);
          if (found.input === null || (isAbsent(ofMean) && isAbsent(ofRstd))) return found;
          return { ...found, input: found.input.add(throughStatistics(step, ofMean, ofRstd)) };
        },
      ),
    },
  ),
);

/** The gradients of `native_group_norm` for its input, weight and bias. */
export const native_group_norm_backward: Sig.native_group_norm_backward = op(
  aten(
    'native_group_norm_backward(Tensor grad_out, Tensor input, Tensor mean, Tensor rstd, Tensor? weight, SymInt N, SymInt C, SymInt HxW, int group, bool[3] output_mask) -> (Tensor, Tensor, Tensor)',
    {
      forms: [],
      forward: (args) => asTuple(groupNormBackward(args.grad_out, args, null, true), args.input.dtype, args.mean.dtype),
    },
  ),
);

/** Standardises each of `num_groups` groups of channels in each sample, then scales and shifts each channel. */
export const group_norm: Sig.group_norm = op(
  aten(
    'group_norm(Tensor input, int num_groups, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, bool cudnn_enabled=True) -> Tensor',
    {
      forward: ({ input, num_groups, weight, bias, eps }) =>
        native_group_norm(
          input,
          weight,
          bias,
          input.size(0),
          input.size(1),
          numelOf(input.sizes.slice(2)),
          num_groups,
          eps,
        )[0],
    },
  ),
);

/** Standardises each of `num_groups` groups of channels in each sample, then scales and shifts each channel. */
export const nn_group_norm: Sig.nn_group_norm = op(
  python(
    'nn_group_norm(Tensor input, int num_groups, Tensor? weight=None, Tensor? bias=None, float eps=1e-05) -> Tensor',
    {
      forward({ input, num_groups, weight, bias, eps }) {
        check(input.ndim >= 2, `Expected at least 2 dimensions for input tensor but received ${input.ndim}`);
        const [batch, channels, ...spatial] = input.sizes;
        const perGroup = Math.floor((batch * channels) / num_groups);
        checkValue(
          perGroup * numelOf(spatial) !== 1,
          () =>
            `Expected more than 1 value per channel when training, got input size ${formatShape([perGroup, num_groups, ...spatial])}`,
        );
        return group_norm(input, num_groups, weight, bias, eps);
      },
    },
  ),
);

/** Divides each element by `(k + alpha * m) ** beta`, where `m` is the mean square over `size` neighbouring channels. */
export const nn_local_response_norm: Sig.nn_local_response_norm = op(
  python('nn_local_response_norm(Tensor input, int size, float alpha=0.0001, float beta=0.75, float k=1.0) -> Tensor', {
    forward({ input, size, alpha, beta, k }) {
      checkValue(
        input.ndim >= 3,
        `Expected 3D or higher dimensionality ${' '.repeat(25)}input (got ${input.ndim} dimensions)`,
      );
      if (input.numel() === 0) return input;
      const squares = input.mul(input).unsqueeze(1);
      const around = [Math.floor(size / 2), Math.floor((size - 1) / 2)];
      const means =
        input.ndim === 3
          ? avg_pool2d(constant_pad_nd(squares, [0, 0, ...around]), [size, 1], 1)
          : avg_pool3d(constant_pad_nd(squares.flatten(4), [0, 0, 0, 0, ...around]), [size, 1, 1], 1);
      return input.div(means.view(input.sizes).mul(Scalar.float(alpha)).add(k).pow(beta));
    },
  }),
);

/** Fills a parameter in place, unseen by autograd, drawing the random numbers that PyTorch draws. */
import { no_grad } from '../autograd/grad-mode.js';
import { type Tensor, ValueError, checkValue, float64, numelOf, scalarTensor, warn } from '../core/index.js';
import { type Bound, withSignature } from '../dispatch/python-signature.js';
import * as linalg from '../generated/namespaces/linalg.js';
import * as torch from '../generated/namespaces/torch.js';

/** Runs `fill` without recording it, and returns the tensor. */
function filling<Args extends { tensor: Tensor }>(fill: (args: Args) => unknown): (args: Args) => Tensor {
  return (args) => {
    no_grad(() => fill(args));
    return args.tensor;
  };
}

/** The factor by which a nonlinearity's input should be scaled. `param` is the slope of `leaky_relu`. */
export const calculate_gain = withSignature(
  'calculate_gain',
  'str nonlinearity, float? param=None',
  ({ nonlinearity, param }) => {
    if (/^(linear|sigmoid|conv(_transpose)?[123]d)$/.test(nonlinearity)) return 1;
    if (nonlinearity === 'tanh') return 5 / 3;
    if (nonlinearity === 'relu') return Math.SQRT2;
    if (nonlinearity === 'leaky_relu') return Math.sqrt(2 / (1 + (param ?? 0.01) ** 2));
    if (nonlinearity === 'selu') return 3 / 4;
    throw new ValueError(`Unsupported nonlinearity ${nonlinearity}`);
  },
);

/** How many inputs feed one output of a weight, and how many outputs one input feeds. */
export const _calculate_fan_in_and_fan_out = withSignature(
  '_calculate_fan_in_and_fan_out',
  'Tensor tensor',
  ({ tensor }): [number, number] => {
    checkValue(tensor.ndim >= 2, 'Fan in and fan out can not be computed for tensor with fewer than 2 dimensions');
    const [outputs, inputs, ...kernel] = tensor.sizes;
    return [inputs * numelOf(kernel), outputs * numelOf(kernel)];
  },
);

/** Uniform in `[a, b)`. */
export const uniform_ = withSignature(
  'uniform_',
  'Tensor tensor, float a=0, float b=1, Generator? generator=None',
  filling(({ tensor, a, b, generator }) => tensor.uniform_(a, b, { generator })),
);

/** Normal. */
export const normal_ = withSignature(
  'normal_',
  'Tensor tensor, float mean=0, float std=1, Generator? generator=None',
  filling(({ tensor, mean, std, generator }) => tensor.normal_(mean, std, { generator })),
);

/** Draws every element again until `draw` has accepted each one once. */
function rejectionSample(tensor: Tensor, draw: (candidates: Tensor) => Tensor): void {
  let pending = draw(tensor);
  while (!tensor.is_meta && pending.any().item()) {
    const candidates = torch.empty_like(tensor);
    const rejected = draw(candidates);
    tensor.copy_(candidates.where(pending, tensor));
    pending = pending.logical_and(rejected);
  }
}

/** Normal, restricted to `[a, b]`. */
export const trunc_normal_ = withSignature(
  'trunc_normal_',
  'Tensor tensor, float mean=0, float std=1, float a=-2, float b=2, Generator? generator=None',
  filling(({ tensor, mean, std, a, b, generator }) => {
    checkValue(std !== 0, 'trunc_normal_ expects std != 0');
    if (mean < a - 2 * std || mean > b + 2 * std) {
      warn(
        'mean is more than 2 std from [a, b] in nn.init.trunc_normal_. The distribution of values may be incorrect.',
      );
    }
    const erf = (x: number): number =>
      Number(
        scalarTensor((x - mean) / std / Math.SQRT2, float64)
          .erf()
          .item(),
      );
    if ((erf(b) - erf(a)) / 2 > 0.3) {
      rejectionSample(tensor, (x) => x.normal_(mean, std, { generator }).lt(a).logical_or(x.gt(b)));
      return;
    }
    // Few normal draws would land inside, so uniform ones are thinned by the density instead.
    const logPeak = -0.5 * ((Math.max(a, Math.min(mean, b)) - mean) / std) ** 2;
    rejectionSample(tensor, (x) => {
      const logDensity = x.uniform_(a, b, { generator }).sub(mean).div(std).pow(2).mul(-0.5).sub(logPeak);
      return torch.empty_like(x).uniform_({ generator }).log().gt(logDensity);
    });
  }),
);

/** One value everywhere. */
export const constant_ = withSignature(
  'constant_',
  'Tensor tensor, Scalar val',
  filling(({ tensor, val }) => tensor.fill_(val)),
);

/** Ones. */
export const ones_ = withSignature(
  'ones_',
  'Tensor tensor',
  filling(({ tensor }) => tensor.fill_(1)),
);

/** Zeros. */
export const zeros_ = withSignature(
  'zeros_',
  'Tensor tensor',
  filling(({ tensor }) => tensor.zero_()),
);

function checkMatrix(tensor: Tensor): void {
  checkValue(tensor.ndim === 2, 'Only tensors with 2 dimensions are supported');
}

/** The identity matrix. */
export const eye_ = withSignature(
  'eye_',
  'Tensor tensor',
  filling(({ tensor }) => {
    checkMatrix(tensor);
    tensor.zero_().diagonal().fill_(1);
  }),
);

/** The convolution kernel that passes each group's channels through. */
export const dirac_ = withSignature(
  'dirac_',
  'Tensor tensor, int groups=1',
  filling(({ tensor, groups }) => {
    checkValue(tensor.ndim >= 3 && tensor.ndim <= 5, 'Only tensors with 3, 4, or 5 dimensions are supported');
    checkValue(tensor.sizes[0] % groups === 0, 'dim 0 must be divisible by groups');
    const centres = tensor.sizes.slice(2).reduce((view, size) => view.select(2, size >> 1), tensor.zero_());
    for (const group of centres.chunk(groups)) group.diagonal().fill_(1);
  }),
);

function xavierDeviation(tensor: Tensor, gain: number): number {
  const [fanIn, fanOut] = _calculate_fan_in_and_fan_out(tensor);
  return gain * Math.sqrt(2 / (fanIn + fanOut));
}

/** Uniform with variance `2 gain² / (fan_in + fan_out)`. */
export const xavier_uniform_ = withSignature(
  'xavier_uniform_',
  'Tensor tensor, float gain=1, Generator? generator=None',
  ({ tensor, gain, generator }) => {
    const bound = Math.sqrt(3) * xavierDeviation(tensor, gain);
    return uniform_(tensor, -bound, bound, generator);
  },
);

/** Normal with variance `2 gain² / (fan_in + fan_out)`. */
export const xavier_normal_ = withSignature(
  'xavier_normal_',
  'Tensor tensor, float gain=1, Generator? generator=None',
  ({ tensor, gain, generator }) => normal_(tensor, 0, xavierDeviation(tensor, gain), generator),
);

function kaiming({ tensor, a, mode, nonlinearity }: Bound<'kaiming_normal_'>, fill: (std: number) => Tensor): Tensor {
  if (tensor.numel() === 0) {
    warn('Initializing zero-element tensors is a no-op');
    return tensor;
  }
  const side = ['fan_in', 'fan_out'].indexOf(mode.toLowerCase());
  checkValue(side >= 0, `Mode ${mode.toLowerCase()} not supported, please use one of ['fan_in', 'fan_out']`);
  const fan = _calculate_fan_in_and_fan_out(tensor)[side];
  return fill(calculate_gain(nonlinearity, a) / Math.sqrt(fan));
}

/** Uniform with variance `gain² / fan`. */
export const kaiming_uniform_ = withSignature(
  'kaiming_uniform_',
  'Tensor tensor, float a=0, str mode="fan_in", str nonlinearity="leaky_relu", Generator? generator=None',
  (args) => kaiming(args, (std) => uniform_(args.tensor, -Math.sqrt(3) * std, Math.sqrt(3) * std, args.generator)),
);

/** Normal with variance `gain² / fan`. */
export const kaiming_normal_ = withSignature(
  'kaiming_normal_',
  'Tensor tensor, float a=0, str mode="fan_in", str nonlinearity="leaky_relu", Generator? generator=None',
  (args) => kaiming(args, (std) => normal_(args.tensor, 0, std, args.generator)),
);

/** A random matrix with orthonormal rows or columns, times `gain`. Dimensions after the first count as one. */
export const orthogonal_ = withSignature(
  'orthogonal_',
  'Tensor tensor, float gain=1, Generator? generator=None',
  filling(({ tensor, gain, generator }) => {
    checkValue(tensor.ndim >= 2, 'Only tensors with 2 or more dimensions are supported');
    if (tensor.numel() === 0 || tensor.is_meta) return;
    const [rows, columns] = [tensor.sizes[0], tensor.numel() / tensor.sizes[0]];
    const flipIfWide = (matrix: Tensor): Tensor => (rows < columns ? matrix.t() : matrix);
    const [q, r] = linalg.qr(flipIfWide(tensor.new_empty([rows, columns]).normal_(0, 1, { generator })));
    // The signs make the distribution uniform over such matrices.
    tensor.copy_(flipIfWide(q.mul(r.diagonal().sign())).mul(gain).reshape(tensor.sizes));
  }),
);

/** Normal, with the share `sparsity` of each column set to zero. */
export const sparse_ = withSignature(
  'sparse_',
  'Tensor tensor, float sparsity, float std=0.01, Generator? generator=None',
  filling(({ tensor, sparsity, std, generator }) => {
    checkMatrix(tensor);
    const [rows] = tensor.sizes;
    for (const column of tensor.normal_(0, std, { generator }).unbind(1)) {
      column.index_fill_(
        0,
        torch.randperm(rows, { device: tensor.device }).narrow(0, 0, Math.min(rows, Math.ceil(sparsity * rows))),
        0,
      );
    }
  }),
);

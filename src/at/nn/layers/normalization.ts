import { type DType, type Dynamic, type Shape, type Tensor, checkValue, int64, warn } from '../../core/index.js';
import { type Bound, type Values, signature } from '../../dispatch/python-signature.js';
import { empty } from '../../generated/namespaces/torch.js';
import * as F from '../functional.js';
import * as init from '../init.js';
import type { Module } from '../module.js';
import type { Parameter } from '../parameter.js';
import type { StateDict } from '../state.js';
import { checkRank, layer, newParameter, perDimension, publish } from './layer.js';

interface Scaled {
  weight: Parameter | null;
  bias?: Parameter | null;
}

function buildScale(norm: Scaled, sizes: Shape, isAffine: boolean, hasBias: boolean, dtype: DType | null): void {
  norm.weight = isAffine ? newParameter(sizes, dtype) : null;
  norm.bias = isAffine && hasBias ? newParameter(sizes, dtype) : null;
}

function resetScale({ weight, bias }: Scaled): void {
  if (weight) init.ones_(weight);
  if (bias) init.zeros_(bias);
}

/** Normalises each sample over its last dimensions, then scales and shifts each element. */
export class LayerNorm extends layer(
  'LayerNorm',
  `int|int[] normalized_shape, float eps=1e-05, bool elementwise_affine=True, bool bias=True, Device? device=None,
   ScalarType? dtype=None`,
  'normalized_shape eps= elementwise_affine= bias=',
) {
  declare normalized_shape: readonly number[];

  /** @internal */
  protected override build({ normalized_shape, elementwise_affine, bias, dtype }: Bound<'LayerNorm'>): void {
    this.normalized_shape = perDimension(normalized_shape, 1);
    buildScale(this, this.normalized_shape, elementwise_affine, bias, dtype);
    this.reset_parameters();
  }

  reset_parameters(): void {
    resetScale(this);
  }

  override forward(input: Tensor, ..._more: Dynamic[]): Tensor {
    return F.layer_norm(input, this.normalized_shape, this.weight, this.bias, this.eps);
  }
}

/** Divides each sample by the root mean square of its last dimensions, then scales each element. */
export class RMSNorm extends layer(
  'RMSNorm',
  'int|int[] normalized_shape, float? eps=None, bool elementwise_affine=True, Device? device=None, ScalarType? dtype=None',
  'normalized_shape eps= elementwise_affine=',
) {
  declare normalized_shape: readonly number[];

  /** @internal */
  protected override build({ normalized_shape, elementwise_affine, dtype }: Bound<'RMSNorm'>): void {
    this.normalized_shape = perDimension(normalized_shape, 1);
    this.weight = elementwise_affine ? newParameter(this.normalized_shape, dtype) : null;
    this.reset_parameters();
  }

  reset_parameters(): void {
    resetScale(this);
  }

  override forward(x: Tensor): Tensor {
    return F.rms_norm(x, this.normalized_shape, this.weight, this.eps);
  }
}

/** Normalises each sample over groups of its channels, then scales and shifts each channel. */
export class GroupNorm extends layer(
  'GroupNorm',
  `int num_groups, int num_channels, float eps=1e-05, bool affine=True, Device? device=None, ScalarType? dtype=None, *,
   bool bias=True`,
  'num_groups num_channels eps= affine= bias=',
) {
  /** @internal */
  protected override build({ num_groups, num_channels, affine, bias, dtype }: Bound<'GroupNorm'>): void {
    checkValue(
      num_channels % num_groups === 0,
      `num_channels (${num_channels}) must be divisible by num_groups (${num_groups})`,
    );
    buildScale(this, [num_channels], affine, bias, dtype);
    this.reset_parameters();
  }

  reset_parameters(): void {
    resetScale(this);
  }

  override forward(input: Tensor, ..._more: Dynamic[]): Tensor {
    return F.group_norm(input, this.num_groups, this.weight, this.bias, this.eps);
  }
}

/** Divides each element by a power of the squares in the `size` channels around it. */
export class LocalResponseNorm extends layer(
  'LocalResponseNorm',
  'int size, float alpha=0.0001, float beta=0.75, float k=1',
  'size alpha= beta= k=',
) {
  override forward(input: Tensor): Tensor {
    return F.local_response_norm(input, this.size, this.alpha, this.beta, this.k);
  }
}

/** Checkpoints from before PyTorch 0.4.1 have no count. */
function supplyCount(module: Module, state: StateDict, prefix: string): void {
  const count = (module as RunningNorm).num_batches_tracked;
  if (count) state[`${prefix}num_batches_tracked`] ??= count;
}

/** A norm that can keep running statistics. */
export abstract class RunningNorm extends layer(
  'BatchNorm',
  `int num_features, float eps=1e-05, float? momentum=0.1, bool affine=True, bool track_running_stats=True,
   Device? device=None, ScalarType? dtype=None, *, bool bias=True`,
  'num_features eps= momentum= affine= bias= track_running_stats=',
) {
  /** @internal */
  protected override build({ num_features, affine, track_running_stats, bias, dtype }: Bound<'BatchNorm'>): void {
    buildScale(this, [num_features], affine, bias, dtype);
    const tracked = (sizes: Shape, type: DType | null): Tensor | null =>
      track_running_stats ? empty(sizes, { dtype: type }) : null;
    this.register_buffer('running_mean', tracked([num_features], dtype));
    this.register_buffer('running_var', tracked([num_features], dtype));
    this.register_buffer('num_batches_tracked', tracked([], int64));
    this.register_load_state_dict_pre_hook(supplyCount);
    this.reset_parameters();
  }

  reset_running_stats(): void {
    this.running_mean?.zero_();
    this.running_var?.fill_(1);
    this.num_batches_tracked?.zero_();
  }

  reset_parameters(): void {
    this.reset_running_stats();
    resetScale(this);
  }
}

/** The base of the batch norms. */
export class BatchNorm extends RunningNorm {
  _check_input_dim(input: Tensor): void {
    checkRank(input, ...(this.rank === 1 ? [2, 3] : [this.rank + 2]));
  }

  override forward(input: Tensor, ..._more: Dynamic[]): Tensor {
    this._check_input_dim(input);
    const { training, track_running_stats, weight, bias, eps } = this;
    const [mean, variance] = !training || track_running_stats ? [this.running_mean, this.running_var] : [null, null];
    const count = training && track_running_stats ? this.num_batches_tracked : null;
    // Without a momentum, the statistics are the mean over all batches so far.
    const momentum = this.momentum ?? (count ? 1 / (Number(count.item()) + 1) : 0);
    const output = F.batch_norm(input, mean, variance, weight, bias, training || !(mean || variance), momentum, eps);
    count?.add_(1);
    return output;
  }
}

/** Normalises each channel of a sequence over the batch in training, and by running statistics otherwise. */
export class BatchNorm1d extends BatchNorm {
  /** @internal */
  static override readonly rank = 1;
}

/** Normalises each channel of an image over the batch in training, and by running statistics otherwise. */
export class BatchNorm2d extends BatchNorm {
  /** @internal */
  static override readonly rank = 2;
}

/** Normalises each channel of a volume over the batch in training, and by running statistics otherwise. */
export class BatchNorm3d extends BatchNorm {
  /** @internal */
  static override readonly rank = 3;
}

const bindInstanceNorm = signature(
  'InstanceNorm',
  `int num_features, float eps=1e-05, float? momentum=0.1, bool affine=False, bool track_running_stats=False,
   Device? device=None, ScalarType? dtype=None, *, bool bias=True`,
);

/** The base of the instance norms. */
export class InstanceNorm extends RunningNorm {
  constructor(...values: Values<'InstanceNorm'>) {
    super(bindInstanceNorm(values, `new ${new.target.name}`));
  }

  override forward(input: Tensor): Tensor {
    checkRank(input, this.rank + 1, this.rank + 2);
    const dim = input.ndim - this.rank - 1;
    if (input.sizes[dim] !== this.num_features) {
      checkValue(
        !this.affine,
        `expected input's size at dim=${dim} to match num_features (${this.num_features}), but got: ${input.sizes[dim]}.`,
      );
      warn(`input's size at dim=${dim} does not match num_features, which is not used because affine=False`);
    }
    const { running_mean, running_var, weight, bias, momentum, eps } = this;
    const usesInput = this.training || !this.track_running_stats;
    const batch = dim === 0 ? input.unsqueeze(0) : input;
    const output = F.instance_norm(batch, running_mean, running_var, weight, bias, usesInput, momentum ?? 0, eps);
    return dim === 0 ? output.squeeze(0) : output;
  }
}

/** Normalises each channel of a sequence by itself. */
export class InstanceNorm1d extends InstanceNorm {
  /** @internal */
  static override readonly rank = 1;
}

/** Normalises each channel of an image by itself. */
export class InstanceNorm2d extends InstanceNorm {
  /** @internal */
  static override readonly rank = 2;
}

/** Normalises each channel of a volume by itself. */
export class InstanceNorm3d extends InstanceNorm {
  /** @internal */
  static override readonly rank = 3;
}

publish({
  BatchNorm1d,
  BatchNorm2d,
  BatchNorm3d,
  GroupNorm,
  InstanceNorm1d,
  InstanceNorm2d,
  InstanceNorm3d,
  LayerNorm,
  LocalResponseNorm,
  RMSNorm,
});

/** Layers that learn the width of their input on their first call, and then become the ordinary ones. */
import {
  type Device,
  type Dynamic,
  type Tensor,
  check,
  checkAssertion,
  checkValue,
  formatSize,
  int64,
  keepNames,
} from '../../core/index.js';
import {
  type Binder,
  type Bound,
  type SignatureName,
  type Values,
  signature,
} from '../../dispatch/python-signature.js';
import { zeros } from '../../generated/namespaces/torch.js';
import { type Lazy, LazyModuleMixin, type ModuleClass } from '../lazy.js';
import { fieldsOf, ownState } from '../members.js';
import type { AnyModule } from '../module.js';
import { Parameter } from '../parameter.js';
import { UninitializedBuffer, UninitializedParameter, is_lazy } from '../uninitialized.js';
import { Conv1d, Conv2d, Conv3d, ConvTranspose1d, ConvTranspose2d, ConvTranspose3d } from './convolution.js';
import { Linear } from './linear.js';
import {
  BatchNorm1d,
  BatchNorm2d,
  BatchNorm3d,
  InstanceNorm1d,
  InstanceNorm2d,
  InstanceNorm3d,
} from './normalization.js';

interface Family<Name extends SignatureName> {
  readonly bind: Binder<Bound<Name>>;
  /** The argument of the ordinary layer that this one learns. */
  readonly width: string;
  widthOf(input: Tensor, layer: AnyModule): number;
  /** The sizes of the weight, once the width is set, and then those of every other tensor. */
  sizesOf(layer: AnyModule): [number[], number[]];
  /** Runs on the first call where a `state_dict` has given the sizes already. */
  afterLoading?(input: Tensor, layer: AnyModule): void;
}

export interface LazyClass<Name extends SignatureName, Base extends ModuleClass> {
  new (...values: Values<Name>): InstanceType<Base> & Lazy;
}

function lazy<Name extends SignatureName, Base extends ModuleClass>(
  base: Base,
  family: Family<Name>,
): LazyClass<Name, Base> {
  const { bind, width, widthOf, sizesOf } = family;
  class Waiting extends LazyModuleMixin<ModuleClass>(base) {
    constructor(...values: unknown[]) {
      const args = bind(values, `new ${new.target.name}`);
      const { device, groups = 1 } = args as { device: Device | null; groups?: number };
      super({ ...args, [width]: groups, device: 'meta' });
      Object.assign(this, { cls_to_become: base, [width]: 0 });
      for (const [name, { dtype }] of ownState(this)) {
        const Blank = fieldsOf(this)[name] instanceof Parameter ? UninitializedParameter : UninitializedBuffer;
        fieldsOf(this)[name] = dtype === int64 ? zeros([], { device, dtype }) : new Blank({ device, dtype });
      }
    }

    reset_parameters(): void {
      if (!this.has_uninitialized_params() && fieldsOf(this)[width] !== 0) base.prototype.reset_parameters.call(this);
    }

    override initialize_parameters(first: Tensor | { input: Tensor }): void {
      const [layer, input]: [AnyModule, Dynamic] = [this, 'input' in first ? first.input : first];
      if (!this.has_uninitialized_params()) return family.afterLoading?.(input, layer);
      layer[width] = widthOf(input, layer);
      const [ofWeight, ofOthers] = sizesOf(layer);
      for (const [name, tensor] of ownState(this))
        if (is_lazy(tensor)) tensor.materialize(name === 'weight' ? ofWeight : ofOthers);
      this.reset_parameters();
    }
  }
  return Waiting as unknown as LazyClass<Name, Base>;
}

const LINEAR: Family<'LazyLinear'> = {
  bind: signature('LazyLinear', 'int out_features, bool bias=True, Device? device=None, ScalarType? dtype=None'),
  width: 'in_features',
  widthOf: (input) => input.size(-1),
  sizesOf: ({ in_features, out_features }) => [[out_features, in_features], [out_features]],
  afterLoading(input, layer) {
    const [found, wanted] = [input.size(-1), layer.weight.size(-1)];
    checkAssertion(
      found === wanted,
      `The in_features inferred from input: ${found} is not equal to in_features from self.weight: ${wanted}`,
    );
    layer.in_features = found;
  },
};

function channelsOf(input: Tensor, layer: AnyModule): number {
  const rank = layer.kernel_size.length + 1;
  check(
    input.ndim === rank || input.ndim === rank + 1,
    `Expected ${rank}D (unbatched) or ${rank + 1}D (batched) input to ${layer._get_name()}, but got input of size: ${formatSize(input.sizes)}`,
  );
  checkValue(input.size(-rank) % layer.groups === 0, 'in_channels must be divisible by groups');
  return input.size(-rank);
}

const CONV: Family<'LazyConv'> = {
  bind: signature(
    'LazyConv',
    `int out_channels, int|int[] kernel_size, int|int[] stride=1, int|int[]|str padding=0, int|int[] dilation=1,
     int groups=1, bool bias=True, str padding_mode="zeros", Device? device=None, ScalarType? dtype=None`,
  ),
  width: 'in_channels',
  widthOf: channelsOf,
  sizesOf: ({ in_channels, out_channels, groups, kernel_size }) => [
    [out_channels, in_channels / groups, ...kernel_size],
    [out_channels],
  ],
};

const TRANSPOSED: Family<'LazyConvTranspose'> = {
  bind: signature(
    'LazyConvTranspose',
    `int out_channels, int|int[] kernel_size, int|int[] stride=1, int|int[] padding=0, int|int[] output_padding=0,
     int groups=1, bool bias=True, int|int[] dilation=1, str padding_mode="zeros", Device? device=None,
     ScalarType? dtype=None`,
  ),
  width: 'in_channels',
  widthOf: channelsOf,
  sizesOf: ({ in_channels, out_channels, groups, kernel_size }) => [
    [in_channels, out_channels / groups, ...kernel_size],
    [out_channels],
  ],
};

const NORM: Family<'LazyNorm'> = {
  bind: signature(
    'LazyNorm',
    `float eps=1e-05, float? momentum=0.1, bool affine=True, bool track_running_stats=True, Device? device=None,
     ScalarType? dtype=None, *, bool bias=True`,
  ),
  width: 'num_features',
  widthOf: (input) => input.size(1),
  sizesOf: ({ num_features }) => [[num_features], [num_features]],
};

/** A `Linear` that learns its `in_features`. */
export class LazyLinear extends lazy(Linear, LINEAR) {}

/** A `Conv1d` that learns its `in_channels`. */
export class LazyConv1d extends lazy(Conv1d, CONV) {}

/** A `Conv2d` that learns its `in_channels`. */
export class LazyConv2d extends lazy(Conv2d, CONV) {}

/** A `Conv3d` that learns its `in_channels`. */
export class LazyConv3d extends lazy(Conv3d, CONV) {}

/** A `ConvTranspose1d` that learns its `in_channels`. */
export class LazyConvTranspose1d extends lazy(ConvTranspose1d, TRANSPOSED) {}

/** A `ConvTranspose2d` that learns its `in_channels`. */
export class LazyConvTranspose2d extends lazy(ConvTranspose2d, TRANSPOSED) {}

/** A `ConvTranspose3d` that learns its `in_channels`. */
export class LazyConvTranspose3d extends lazy(ConvTranspose3d, TRANSPOSED) {}

/** A `BatchNorm1d` that learns its `num_features`. */
export class LazyBatchNorm1d extends lazy(BatchNorm1d, NORM) {}

/** A `BatchNorm2d` that learns its `num_features`. */
export class LazyBatchNorm2d extends lazy(BatchNorm2d, NORM) {}

/** A `BatchNorm3d` that learns its `num_features`. */
export class LazyBatchNorm3d extends lazy(BatchNorm3d, NORM) {}

/** An `InstanceNorm1d` that learns its `num_features`. */
export class LazyInstanceNorm1d extends lazy(InstanceNorm1d, NORM) {}

/** An `InstanceNorm2d` that learns its `num_features`. */
export class LazyInstanceNorm2d extends lazy(InstanceNorm2d, NORM) {}

/** An `InstanceNorm3d` that learns its `num_features`. */
export class LazyInstanceNorm3d extends lazy(InstanceNorm3d, NORM) {}

keepNames({
  LazyBatchNorm1d,
  LazyBatchNorm2d,
  LazyBatchNorm3d,
  LazyConv1d,
  LazyConv2d,
  LazyConv3d,
  LazyConvTranspose1d,
  LazyConvTranspose2d,
  LazyConvTranspose3d,
  LazyInstanceNorm1d,
  LazyInstanceNorm2d,
  LazyInstanceNorm3d,
  LazyLinear,
});

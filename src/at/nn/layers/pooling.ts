import { type Tensor, checkValue } from '../../core/index.js';
import { type Bound, type Values, signature } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import { formatSetting } from '../repr.js';
import { layer, perDimension, publish } from './layer.js';

/** The maxima, and with `return_indices` their positions too. */
type Pooled<Indices> = Indices extends true ? [Tensor, Tensor] : Tensor;

class MaxPool<Indices extends boolean> extends layer(
  'MaxPool',
  `int|int[] kernel_size, int|int[]? stride=None, int|int[] padding=0, int|int[] dilation=1,
   bool<Flag> return_indices=False, bool ceil_mode=False`,
  'kernel_size= stride= padding= dilation= ceil_mode=',
) {
  constructor(...values: Values<'MaxPool', Indices>) {
    super(...values);
    this.stride ??= this.kernel_size;
  }

  override forward(input: Tensor): Pooled<Indices> {
    const { kernel_size, stride, padding, dilation, ceil_mode, return_indices } = this;
    const pool = [F.max_pool1d, F.max_pool2d, F.max_pool3d][this.rank - 1];
    return pool(input, kernel_size, stride, padding, dilation, ceil_mode, return_indices) as Pooled<Indices>;
  }
}

/** The maximum of each window of a sequence. */
export class MaxPool1d<Indices extends boolean = false> extends MaxPool<Indices> {
  /** @internal */
  static override readonly rank = 1;
}

/** The maximum of each window of an image. */
export class MaxPool2d<Indices extends boolean = false> extends MaxPool<Indices> {
  /** @internal */
  static override readonly rank = 2;
}

/** The maximum of each window of a volume. */
export class MaxPool3d<Indices extends boolean = false> extends MaxPool<Indices> {
  /** @internal */
  static override readonly rank = 3;
}

const bindUnpool = signature('MaxUnpool.forward', 'Tensor input, Tensor indices, int[]? output_size=None');

class MaxUnpool extends layer(
  'MaxUnpool',
  'int|int[] kernel_size, int|int[]? stride=None, int|int[] padding=0',
  'kernel_size= stride= padding=',
) {
  /** @internal */
  protected override build(): void {
    expandWindow(this, this.rank);
  }

  override forward(...values: Values<'MaxUnpool.forward'>): Tensor {
    const { input, indices, output_size } = bindUnpool(values, `${this._get_name()}.forward`);
    const unpool = [F.max_unpool1d, F.max_unpool2d, F.max_unpool3d][this.rank - 1];
    return unpool(input, indices, this.kernel_size, this.stride, this.padding, output_size);
  }
}

function expandWindow(window: Bound<'MaxUnpool'>, rank: number): void {
  window.kernel_size = perDimension(window.kernel_size, rank);
  window.stride = perDimension(window.stride ?? window.kernel_size, rank);
  window.padding = perDimension(window.padding, rank);
}

/** Puts pooled maxima back at their positions in a sequence of zeros. */
export class MaxUnpool1d extends MaxUnpool {
  /** @internal */
  static override readonly rank = 1;
}

/** Puts pooled maxima back at their positions in an image of zeros. */
export class MaxUnpool2d extends MaxUnpool {
  /** @internal */
  static override readonly rank = 2;
}

/** Puts pooled maxima back at their positions in a volume of zeros. */
export class MaxUnpool3d extends MaxUnpool {
  /** @internal */
  static override readonly rank = 3;
}

/** The mean of each window of a sequence. */
export class AvgPool1d extends layer(
  'AvgPool1d',
  'int|int[] kernel_size, int|int[]? stride=None, int|int[] padding=0, bool ceil_mode=False, bool count_include_pad=True',
  'kernel_size= stride= padding=',
) {
  /** @internal */
  protected override build(): void {
    expandWindow(this, 1);
  }

  override forward(input: Tensor): Tensor {
    return F.avg_pool1d(
      input,
      this.kernel_size,
      this.stride ?? [],
      this.padding,
      this.ceil_mode,
      this.count_include_pad,
    );
  }
}

class AvgPool extends layer(
  'AvgPool',
  `int|int[] kernel_size, int|int[]? stride=None, int|int[] padding=0, bool ceil_mode=False,
   bool count_include_pad=True, int? divisor_override=None`,
  'kernel_size= stride= padding=',
) {
  /** @internal */
  protected override build(): void {
    this.stride ??= this.kernel_size;
  }

  override forward(input: Tensor): Tensor {
    const { kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override } = this;
    const pool = this.rank === 2 ? F.avg_pool2d : F.avg_pool3d;
    return pool(input, kernel_size, stride ?? [], padding, ceil_mode, count_include_pad, divisor_override);
  }
}

/** The mean of each window of an image. */
export class AvgPool2d extends AvgPool {
  /** @internal */
  static override readonly rank = 2;
}

/** The mean of each window of a volume. */
export class AvgPool3d extends AvgPool {
  /** @internal */
  static override readonly rank = 3;
}

class LPPool extends layer(
  'LPPool',
  'int|float norm_type, int|int[] kernel_size, int|int[]? stride=None, bool ceil_mode=False',
  'norm_type= kernel_size= stride= ceil_mode=',
) {
  /** @internal */
  protected override build(): void {
    checkValue(this.norm_type !== 0, 'norm_type must be a non-zero value, but got 0');
  }

  override forward(input: Tensor): Tensor {
    const pool = [F.lp_pool1d, F.lp_pool2d, F.lp_pool3d][this.rank - 1];
    return pool(input, this.norm_type, this.kernel_size, this.stride, this.ceil_mode);
  }
}

/** The `norm_type`-norm of each window of a sequence. */
export class LPPool1d extends LPPool {
  /** @internal */
  static override readonly rank = 1;
}

/** The `norm_type`-norm of each window of an image. */
export class LPPool2d extends LPPool {
  /** @internal */
  static override readonly rank = 2;
}

/** The `norm_type`-norm of each window of a volume. */
export class LPPool3d extends LPPool {
  /** @internal */
  static override readonly rank = 3;
}

class AdaptiveMaxPool<Indices extends boolean> extends layer(
  'AdaptiveMaxPool',
  'int|int?[] output_size, bool<Flag> return_indices=False',
  'output_size=',
) {
  // oxlint-disable-next-line no-useless-constructor -- It lets TypeScript infer `Indices`.
  constructor(...values: Values<'AdaptiveMaxPool', Indices>) {
    super(...values);
  }

  override forward(input: Tensor): Pooled<Indices> {
    const pool = [F.adaptive_max_pool1d, F.adaptive_max_pool2d, F.adaptive_max_pool3d][this.rank - 1];
    return (pool as typeof F.adaptive_max_pool2d)(input, this.output_size, this.return_indices) as Pooled<Indices>;
  }
}

/** Max pooling of a sequence to a given size. */
export class AdaptiveMaxPool1d<Indices extends boolean = false> extends AdaptiveMaxPool<Indices> {
  /** @internal */
  static override readonly rank = 1;
}

/** Max pooling of an image to a given size. */
export class AdaptiveMaxPool2d<Indices extends boolean = false> extends AdaptiveMaxPool<Indices> {
  /** @internal */
  static override readonly rank = 2;
}

/** Max pooling of a volume to a given size. */
export class AdaptiveMaxPool3d<Indices extends boolean = false> extends AdaptiveMaxPool<Indices> {
  /** @internal */
  static override readonly rank = 3;
}

class AdaptiveAvgPool extends layer('AdaptiveAvgPool', 'int|int?[] output_size', 'output_size=') {
  override forward(input: Tensor): Tensor {
    const pool = [F.adaptive_avg_pool1d, F.adaptive_avg_pool2d, F.adaptive_avg_pool3d][this.rank - 1];
    return (pool as typeof F.adaptive_avg_pool2d)(input, this.output_size);
  }
}

/** Average pooling of a sequence to a given size. */
export class AdaptiveAvgPool1d extends AdaptiveAvgPool {
  /** @internal */
  static override readonly rank = 1;
}

/** Average pooling of an image to a given size. */
export class AdaptiveAvgPool2d extends AdaptiveAvgPool {
  /** @internal */
  static override readonly rank = 2;
}

/** Average pooling of a volume to a given size. */
export class AdaptiveAvgPool3d extends AdaptiveAvgPool {
  /** @internal */
  static override readonly rank = 3;
}

class FractionalMaxPool<Indices extends boolean> extends layer(
  'FractionalMaxPool',
  `int|int[] kernel_size, int|int[]? output_size=None, float|float[]? output_ratio=None,
   bool<Flag> return_indices=False, Tensor? _random_samples=None`,
) {
  declare _random_samples: Tensor | null;

  // oxlint-disable-next-line no-useless-constructor -- It lets TypeScript infer `Indices`.
  constructor(...values: Values<'FractionalMaxPool', Indices>) {
    super(...values);
  }

  /** @internal */
  protected override build({
    kernel_size,
    output_size,
    output_ratio,
    _random_samples,
  }: Bound<'FractionalMaxPool'>): void {
    const { rank } = this;
    checkValue(
      rank === 2 || [kernel_size].flat().every((size) => size > 0),
      `kernel_size must be greater than 0, but got ${formatSetting(kernel_size)}`,
    );
    checkValue(
      output_size !== null || output_ratio !== null,
      `FractionalMaxPool${rank}d requires specifying either an output size, or a pooling ratio`,
    );
    checkValue(
      output_size === null || output_ratio === null,
      'only one of output_size and output_ratio may be specified',
    );
    checkValue(
      [output_ratio ?? []].flat().every((ratio) => ratio > 0 && ratio < 1),
      `output_ratio must be between 0 and 1 (got ${formatSetting(output_ratio)})`,
    );
    this.kernel_size = perDimension(kernel_size, rank);
    if (output_size !== null) this.output_size = perDimension(output_size, rank);
    if (output_ratio !== null) this.output_ratio = perDimension(output_ratio, rank);
    this.register_buffer('_random_samples', _random_samples);
  }

  override forward(input: Tensor): Pooled<Indices> {
    const { kernel_size, output_size, output_ratio, return_indices, _random_samples } = this;
    const pool = this.rank === 2 ? F.fractional_max_pool2d : F.fractional_max_pool3d;
    return pool(input, kernel_size, output_size, output_ratio, return_indices, _random_samples) as Pooled<Indices>;
  }
}

/** Max pooling of an image with randomly spaced windows. */
export class FractionalMaxPool2d<Indices extends boolean = false> extends FractionalMaxPool<Indices> {
  /** @internal */
  static override readonly rank = 2;
}

/** Max pooling of a volume with randomly spaced windows. */
export class FractionalMaxPool3d<Indices extends boolean = false> extends FractionalMaxPool<Indices> {
  /** @internal */
  static override readonly rank = 3;
}

publish({
  AdaptiveAvgPool1d,
  AdaptiveAvgPool2d,
  AdaptiveAvgPool3d,
  AdaptiveMaxPool1d,
  AdaptiveMaxPool2d,
  AdaptiveMaxPool3d,
  AvgPool1d,
  AvgPool2d,
  AvgPool3d,
  FractionalMaxPool2d,
  FractionalMaxPool3d,
  LPPool1d,
  LPPool2d,
  LPPool3d,
  MaxPool1d,
  MaxPool2d,
  MaxPool3d,
  MaxUnpool1d,
  MaxUnpool2d,
  MaxUnpool3d,
});

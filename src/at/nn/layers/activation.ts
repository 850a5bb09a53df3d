import { type Tensor, checkAssertion, checkValue, formatFloat } from '../../core/index.js';
import type { Bound } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import * as init from '../init.js';
import type { Parameter } from '../parameter.js';
import { layer, newParameter, publish } from './layer.js';

const Plain = layer('Plain', '');
const MaybeInplace = layer('MaybeInplace', 'bool inplace=False', 'inplace?');
const SilentlyInplace = layer('SilentlyInplace', 'bool inplace=False');
const Exponential = layer('ELU', 'float alpha=1, bool inplace=False', 'alpha= inplace?');
const Shrink = layer('Shrink', 'float lambd=0.5', 'lambd');
const AlongDim = layer('Softmax', 'int? dim=None', 'dim=');

/** `max(x, 0)`. */
export class ReLU extends MaybeInplace {
  override forward(input: Tensor): Tensor {
    return F.relu(input, this.inplace);
  }
}

/** `x` clamped to `[0, 6]`. */
export class ReLU6 extends MaybeInplace {
  override forward(input: Tensor): Tensor {
    return F.hardtanh(input, 0, 6, this.inplace);
  }
}

/** `x` where it is positive, else `negative_slope * x`. */
export class LeakyReLU extends layer(
  'LeakyReLU',
  'float negative_slope=0.01, bool inplace=False',
  'negative_slope= inplace?',
) {
  override forward(input: Tensor): Tensor {
    return F.leaky_relu(input, this.negative_slope, this.inplace);
  }
}

/** `LeakyReLU` with slopes drawn from `[lower, upper)` in training, and their mean otherwise. */
export class RReLU extends layer(
  'RReLU',
  'float lower=0.125, float upper=0.3333333333333333, bool inplace=False',
  'lower= upper= inplace?',
) {
  override forward(input: Tensor): Tensor {
    return F.rrelu(input, this.lower, this.upper, this.training, this.inplace);
  }
}

/** `x` where it is above `threshold`, else `value`. */
export class Threshold extends layer(
  'Threshold',
  'int|float threshold, int|float value, bool inplace=False',
  'threshold= value= inplace?',
) {
  override forward(input: Tensor): Tensor {
    return F.threshold(input, this.threshold, this.value, this.inplace);
  }
}

/** `x` where it is positive, else `alpha * (exp(x) - 1)`. */
export class ELU extends Exponential {
  override forward(input: Tensor): Tensor {
    return F.elu(input, this.alpha, this.inplace);
  }
}

/** `x` where it is positive, else `alpha * (exp(x / alpha) - 1)`. */
export class CELU extends Exponential {
  override forward(input: Tensor): Tensor {
    return F.celu(input, this.alpha, this.inplace);
  }
}

/** `ELU` with the constants that make a network normalise itself. */
export class SELU extends MaybeInplace {
  override forward(input: Tensor): Tensor {
    return F.selu(input, this.inplace);
  }
}

/** `x` times the normal distribution function at `x`, or with `approximate: 'tanh'` its estimate. */
export class GELU extends layer('GELU', 'str approximate="none"', "approximate='") {
  override forward(input: Tensor): Tensor {
    return F.gelu(input, { approximate: this.approximate });
  }
}

/** `x * sigmoid(x)`. */
export class SiLU extends MaybeInplace {
  override forward(input: Tensor): Tensor {
    return F.silu(input, this.inplace);
  }
}

/** `x * tanh(softplus(x))`. */
export class Mish extends MaybeInplace {
  override forward(input: Tensor): Tensor {
    return F.mish(input, this.inplace);
  }
}

/** The first half along `dim` times the sigmoid of the second. */
export class GLU extends layer('GLU', 'int dim=-1', 'dim=') {
  override forward(input: Tensor): Tensor {
    return F.glu(input, this.dim);
  }
}

/** `1 / (1 + exp(-x))`. */
export class Sigmoid extends Plain {
  override forward(input: Tensor): Tensor {
    return input.sigmoid();
  }
}

/** `log(sigmoid(x))`. */
export class LogSigmoid extends Plain {
  override forward(input: Tensor): Tensor {
    return F.logsigmoid(input);
  }
}

/** `x / 6 + 1 / 2`, clamped to `[0, 1]`. */
export class Hardsigmoid extends SilentlyInplace {
  override forward(input: Tensor): Tensor {
    return F.hardsigmoid(input, this.inplace);
  }
}

/** `x * hardsigmoid(x)`. */
export class Hardswish extends SilentlyInplace {
  override forward(input: Tensor): Tensor {
    return F.hardswish(input, this.inplace);
  }
}

/** The hyperbolic tangent. */
export class Tanh extends Plain {
  override forward(input: Tensor): Tensor {
    return input.tanh();
  }
}

/** `x - tanh(x)`. */
export class Tanhshrink extends Plain {
  override forward(input: Tensor): Tensor {
    return F.tanhshrink(input);
  }
}

/** `x / (1 + |x|)`. */
export class Softsign extends Plain {
  override forward(input: Tensor): Tensor {
    return F.softsign(input);
  }
}

/** `log(1 + exp(beta * x)) / beta`, or `x` where `beta * x` is above `threshold`. */
export class Softplus extends layer('Softplus', 'float beta=1, float threshold=20', 'beta= threshold=') {
  override forward(input: Tensor): Tensor {
    return F.softplus(input, this.beta, this.threshold);
  }
}

/** `x` where `|x|` is above `lambd`, else 0. */
export class Hardshrink extends Shrink {
  override forward(input: Tensor): Tensor {
    return F.hardshrink(input, this.lambd);
  }
}

/** `x` moved towards 0 by at most `lambd`. */
export class Softshrink extends Shrink {
  override forward(input: Tensor): Tensor {
    return F.softshrink(input, this.lambd);
  }
}

/** `exp(x)`, scaled to sum to 1 along `dim`. */
export class Softmax extends AlongDim {
  override forward(input: Tensor): Tensor {
    return F.softmax(input, this.dim);
  }
}

/** `Softmax` of `-x`. */
export class Softmin extends AlongDim {
  override forward(input: Tensor): Tensor {
    return F.softmin(input, this.dim);
  }
}

/** The logarithm of `Softmax`. */
export class LogSoftmax extends AlongDim {
  override forward(input: Tensor): Tensor {
    return F.log_softmax(input, this.dim);
  }
}

/** `Softmax` over the channels of an image. */
export class Softmax2d extends Plain {
  override forward(input: Tensor): Tensor {
    checkValue([3, 4].includes(input.ndim), `Softmax2d: expected input to be 3D or 4D, got ${input.ndim}D instead`);
    return F.softmax(input, -3);
  }
}

/** `x` clamped to `[min_val, max_val]`. */
export class Hardtanh extends layer(
  'Hardtanh',
  'float min_val=-1, float max_val=1, bool inplace=False',
  'min_val= max_val= inplace?',
) {
  /** @internal */
  protected override build({ min_val, max_val }: Bound<'Hardtanh'>): void {
    checkAssertion(
      max_val > min_val,
      `max_val (${formatFloat(max_val)}) must be greater than min_val (${formatFloat(min_val)})`,
    );
  }

  override forward(input: Tensor): Tensor {
    return F.hardtanh(input, this.min_val, this.max_val, this.inplace);
  }
}

/** `LeakyReLU` with a trained slope, one for all channels or one for each. */
export class PReLU extends layer(
  'PReLU',
  'int num_parameters=1, float init=0.25, Device? device=None, ScalarType? dtype=None',
  'num_parameters=',
) {
  declare weight: Parameter;

  /** @internal */
  protected override build({ num_parameters, dtype }: Bound<'PReLU'>): void {
    this.weight = newParameter([num_parameters], dtype);
    this.reset_parameters();
  }

  reset_parameters(): void {
    init.constant_(this.weight, this.init);
  }

  override forward(input: Tensor): Tensor {
    return F.prelu(input, this.weight);
  }
}

publish({
  CELU,
  ELU,
  GELU,
  GLU,
  Hardshrink,
  Hardsigmoid,
  Hardswish,
  Hardtanh,
  LeakyReLU,
  LogSigmoid,
  LogSoftmax,
  Mish,
  PReLU,
  RReLU,
  ReLU,
  ReLU6,
  SELU,
  SiLU,
  Sigmoid,
  Softmax,
  Softmax2d,
  Softmin,
  Softplus,
  Softshrink,
  Softsign,
  Tanh,
  Tanhshrink,
  Threshold,
});

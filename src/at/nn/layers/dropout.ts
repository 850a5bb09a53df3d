import { type Tensor, checkValue } from '../../core/index.js';
import * as F from '../functional.js';
import { formatSetting } from '../repr.js';
import { layer, publish } from './layer.js';

class DropoutBase extends layer('Dropout', 'float p=0.5, bool inplace=False', 'p= inplace=') {
  /** @internal */
  protected override build(): void {
    const { p } = this;
    checkValue(!(p < 0 || p > 1), `dropout probability has to be between 0 and 1, but got ${formatSetting(p)}`);
  }
}

/** In training, zeroes each element with probability `p` and scales the rest by `1 / (1 - p)`. */
export class Dropout extends DropoutBase {
  override forward(input: Tensor): Tensor {
    return F.dropout(input, this.p, this.training, this.inplace);
  }
}

/** `Dropout` of whole channels of a sequence. */
export class Dropout1d extends DropoutBase {
  override forward(input: Tensor): Tensor {
    return F.dropout1d(input, this.p, this.training, this.inplace);
  }
}

/** `Dropout` of whole channels of an image. */
export class Dropout2d extends DropoutBase {
  override forward(input: Tensor): Tensor {
    return F.dropout2d(input, this.p, this.training, this.inplace);
  }
}

/** `Dropout` of whole channels of a volume. */
export class Dropout3d extends DropoutBase {
  override forward(input: Tensor): Tensor {
    return F.dropout3d(input, this.p, this.training, this.inplace);
  }
}

/** The dropout for `SELU` networks, which keeps the mean and the variance. */
export class AlphaDropout extends DropoutBase {
  override forward(input: Tensor): Tensor {
    return F.alpha_dropout(input, this.p, this.training);
  }
}

/** `AlphaDropout` of whole channels. */
export class FeatureAlphaDropout extends DropoutBase {
  override forward(input: Tensor): Tensor {
    return F.feature_alpha_dropout(input, this.p, this.training);
  }
}

publish({ AlphaDropout, Dropout, Dropout1d, Dropout2d, Dropout3d, FeatureAlphaDropout });

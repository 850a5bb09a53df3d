import type { Tensor } from '../../core/index.js';
import type { Bound } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import { checkRank, layer, perDimension, publish } from './layer.js';

class Pad extends layer('Pad', 'int|int[] padding', 'padding') {
  /** Before and after each dimension, the last dimension first. */
  declare padding: readonly number[];

  /** @internal */
  protected override build({ padding }: Bound<'Pad'>): void {
    this.padding = perDimension(padding, 2 * this.rank);
  }
}

class ZeroPad extends Pad {
  override forward(input: Tensor): Tensor {
    return F.pad(input, this.padding);
  }
}

/** Pads a sequence with zeros. */
export class ZeroPad1d extends ZeroPad {
  /** @internal */
  static override readonly rank = 1;
}

/** Pads an image with zeros. */
export class ZeroPad2d extends ZeroPad {
  /** @internal */
  static override readonly rank = 2;
}

/** Pads a volume with zeros. */
export class ZeroPad3d extends ZeroPad {
  /** @internal */
  static override readonly rank = 3;
}

class ReflectionPad extends Pad {
  override forward(input: Tensor): Tensor {
    return F.pad(input, this.padding, 'reflect');
  }
}

/** Pads a sequence with its mirror image. */
export class ReflectionPad1d extends ReflectionPad {
  /** @internal */
  static override readonly rank = 1;
}

/** Pads an image with its mirror image. */
export class ReflectionPad2d extends ReflectionPad {
  /** @internal */
  static override readonly rank = 2;
}

/** Pads a volume with its mirror image. */
export class ReflectionPad3d extends ReflectionPad {
  /** @internal */
  static override readonly rank = 3;
}

class ReplicationPad extends Pad {
  override forward(input: Tensor): Tensor {
    return F.pad(input, this.padding, 'replicate');
  }
}

/** Pads a sequence with copies of its border. */
export class ReplicationPad1d extends ReplicationPad {
  /** @internal */
  static override readonly rank = 1;
}

/** Pads an image with copies of its border. */
export class ReplicationPad2d extends ReplicationPad {
  /** @internal */
  static override readonly rank = 2;
}

/** Pads a volume with copies of its border. */
export class ReplicationPad3d extends ReplicationPad {
  /** @internal */
  static override readonly rank = 3;
}

class CircularPad extends Pad {
  override forward(input: Tensor): Tensor {
    checkRank(input, this.rank + 1, this.rank + 2);
    return F.pad(input, this.padding, 'circular');
  }
}

/** Pads a sequence with what is at its other end. */
export class CircularPad1d extends CircularPad {
  /** @internal */
  static override readonly rank = 1;
}

/** Pads an image with what is at its other end. */
export class CircularPad2d extends CircularPad {
  /** @internal */
  static override readonly rank = 2;
}

/** Pads a volume with what is at its other end. */
export class CircularPad3d extends CircularPad {
  /** @internal */
  static override readonly rank = 3;
}

class ConstantPad extends layer('ConstantPad', 'int|int[] padding, int|float value', 'padding= value=') {
  /** Before and after each dimension, the last dimension first. */
  declare padding: readonly number[];

  /** @internal */
  protected override build({ padding }: Bound<'ConstantPad'>): void {
    this.padding = perDimension(padding, 2 * this.rank);
  }

  override forward(input: Tensor): Tensor {
    return F.pad(input, this.padding, 'constant', this.value);
  }
}

/** Pads a sequence with `value`. */
export class ConstantPad1d extends ConstantPad {
  /** @internal */
  static override readonly rank = 1;
}

/** Pads an image with `value`. */
export class ConstantPad2d extends ConstantPad {
  /** @internal */
  static override readonly rank = 2;
}

/** Pads a volume with `value`. */
export class ConstantPad3d extends ConstantPad {
  /** @internal */
  static override readonly rank = 3;
}

publish({
  CircularPad1d,
  CircularPad2d,
  CircularPad3d,
  ConstantPad1d,
  ConstantPad2d,
  ConstantPad3d,
  ReflectionPad1d,
  ReflectionPad2d,
  ReflectionPad3d,
  ReplicationPad1d,
  ReplicationPad2d,
  ReplicationPad3d,
  ZeroPad1d,
  ZeroPad2d,
  ZeroPad3d,
});

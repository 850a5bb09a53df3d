import { type Dynamic, type Tensor, checkValue } from '../../core/index.js';
import type { Bound } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import type { Parameter } from '../parameter.js';
import { BuiltIn, layer, newParameter, publish, resetAffine, resetUniform } from './layer.js';

/** Returns its input. It takes and ignores any arguments, so that it can stand in for another module. */
export class Identity extends BuiltIn {
  constructor(..._ignored: unknown[]) {
    super();
  }

  override forward(input: Tensor): Tensor {
    return input;
  }
}

/** `input @ weight.T + bias`, over the last dimension. */
export class Linear extends layer(
  'Linear',
  'int in_features, int out_features, bool bias=True, Device? device=None, ScalarType? dtype=None',
  'in_features= out_features= bias=',
) {
  declare weight: Parameter;

  /** @internal */
  protected override build({ in_features, out_features, bias, dtype }: Bound<'Linear'>): void {
    this.weight = newParameter([out_features, in_features], dtype);
    this.bias = bias ? newParameter([out_features], dtype) : null;
    this.reset_parameters();
  }

  reset_parameters(): void {
    resetAffine(this.weight, this.bias);
  }

  override forward(input: Tensor, ..._more: Dynamic[]): Tensor {
    return F.linear(input, this.weight, this.bias);
  }
}

/** `input1 @ weight[k] @ input2 + bias[k]` for each output feature `k`. */
export class Bilinear extends layer(
  'Bilinear',
  'int in1_features, int in2_features, int out_features, bool bias=True, Device? device=None, ScalarType? dtype=None',
  'in1_features= in2_features= out_features= bias=',
) {
  /** @internal */
  static override readonly inputs = 'Tensor input1, Tensor input2';
  declare weight: Parameter;

  /** @internal */
  protected override build({ in1_features, in2_features, out_features, bias, dtype }: Bound<'Bilinear'>): void {
    this.weight = newParameter([out_features, in1_features, in2_features], dtype);
    this.bias = bias ? newParameter([out_features], dtype) : null;
    checkValue(in1_features > 0, `in1_features must be > 0, but got (in1_features=${in1_features})`);
    this.reset_parameters();
  }

  reset_parameters(): void {
    resetUniform([this.weight, this.bias], this.in1_features);
  }

  override forward(input1: Tensor, input2: Tensor): Tensor {
    return F.bilinear(input1, input2, this.weight, this.bias);
  }
}

publish({ Bilinear, Identity, Linear });

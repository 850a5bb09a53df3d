/** The modules that mark a model for `torch.ao.quantization`. Until it is converted, they compute in floats. */
import { type Tensor, cat, nn } from '../../index.js';
import { type Arguments, named } from '../core/index.js';

export class QuantStub extends nn.Identity {}
named('QuantStub', QuantStub);

export class DeQuantStub extends nn.Identity {}
named('DeQuantStub', DeQuantStub);

export class FloatFunctional extends nn.Module {
  activation_post_process = new nn.Identity();

  add = (x: Tensor, y: Tensor | number): Tensor => x.add(y);
  add_scalar = this.add;
  add_relu = (x: Tensor, y: Tensor): Tensor => x.add(y).relu();
  mul = (x: Tensor, y: Tensor | number): Tensor => x.mul(y);
  mul_scalar = this.mul;
  matmul = (x: Tensor, y: Tensor): Tensor => x.matmul(y);
  cat = (tensors: Tensor[], ...dim: Arguments): Tensor => cat(tensors, dim[0] ?? 0);
}
named('FloatFunctional', FloatFunctional);

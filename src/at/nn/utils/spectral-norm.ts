import { no_grad } from '../../autograd/grad-mode.js';
import { type Tensor, check, checkValue } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import { ConvTranspose1d, ConvTranspose2d, ConvTranspose3d } from '../layers/convolution.js';
import { fieldsOf, removeField } from '../members.js';
import type { Module } from '../module.js';
import { Parameter } from '../parameter.js';
import { tensorAt, weightOf } from './reparametrize.js';

const bind = signature('spectral_norm', 'str name="weight", int n_power_iterations=1, float eps=1e-12, int? dim=None');

/** Divides a weight by its largest singular value, whose estimate each call in training improves. */
export function spectral_norm<Owner extends Module>(module: Owner, ...values: Values<'spectral_norm'>): Owner {
  const { name, n_power_iterations, eps, dim } = bind(values);
  const weight = weightOf(module, name);
  check(!(`${name}_orig` in module), `Cannot register two spectral_norm hooks on the same parameter ${name}`);
  checkValue(
    n_power_iterations > 0,
    `Expected n_power_iterations to be positive, but got n_power_iterations=${n_power_iterations}`,
  );
  checkValue(weight instanceof Parameter, `only a parameter can be normalised, and '${name}' is none`);
  const isTransposed = [ConvTranspose1d, ConvTranspose2d, ConvTranspose3d].some((kind) => module instanceof kind);
  const rowDim = dim ?? Number(isTransposed);
  const asMatrix = (tensor: Tensor): Tensor => tensor.movedim(rowDim, 0).reshape(tensor.size(rowDim), -1);
  const unit = (vector: Tensor): Tensor => F.normalize(vector, { dim: 0, eps });

  const [left, right] = asMatrix(weight).sizes.map((size) => unit(weight.new_empty([size]).normal_()));
  removeField(module, name);
  module.register_parameter(`${name}_orig`, weight);
  fieldsOf(module)[name] = weight.detach();
  module.register_buffer(`${name}_u`, left);
  module.register_buffer(`${name}_v`, right);
  module.register_forward_pre_hook((owner) => {
    const [original, u, v] = ['orig', 'u', 'v'].map((part) => tensorAt(owner, `${name}_${part}`));
    const matrix = asMatrix(original);
    no_grad(() => {
      for (let i = 0; owner.training && i < n_power_iterations; i++)
        u.copy_(unit(matrix.mv(v.copy_(unit(matrix.t().mv(u))))));
    });
    // Copies, so that a second call does not change what the first one's backward pass needs.
    fieldsOf(owner)[name] = original.div(u.clone().dot(matrix.mv(v.clone())));
  });
  return module;
}

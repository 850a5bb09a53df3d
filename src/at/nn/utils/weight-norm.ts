import { AttributeError, type Tensor, check, checkValue } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { _weight_norm, norm_except_dim } from '../../generated/namespaces/torch.js';
import { removeField } from '../members.js';
import { Module } from '../module.js';
import { Parameter } from '../parameter.js';
import { isComputed, makeComputed, tensorAt, weightOf } from './computed.js';
import { type Parametrized, is_parametrized, register_parametrization } from './parametrize.js';

const bind = signature('weight_norm', 'str name="weight", int? dim=0');
const bindName = signature('remove_weight_norm', 'str name="weight"');

/** Trains a weight as a length `weight_g` and a direction `weight_v`, for each slice along `dim` or with `null` for all. */
export function weight_norm<Owner extends Module>(
  module: Owner,
  ...values: Values<'weight_norm'>
): Owner & Record<`${string}_${'g' | 'v'}`, Parameter> {
  const { name, dim: given } = bind(values);
  const [weight, dim] = [weightOf(module, name), given ?? -1];
  check(!isComputed(module, name), `Cannot register two weight_norm hooks on the same parameter ${name}`);
  module.register_parameter(`${name}_g`, new Parameter(norm_except_dim(weight, 2, dim)));
  module.register_parameter(`${name}_v`, new Parameter(weight));
  makeComputed(
    module,
    name,
    (owner) => _weight_norm(tensorAt(owner, `${name}_v`), tensorAt(owner, `${name}_g`), dim),
    () => {
      throw new AttributeError(
        `'${name}' is computed from ${name}_g and ${name}_v, so assigning to it would have no effect`,
        'assign to those, or use nn.utils.parametrizations.weight_norm',
      );
    },
  );
  return module as never;
}

/** Undoes `weight_norm`, keeping the weight's present value. */
export function remove_weight_norm<Owner extends Module>(
  module: Owner,
  ...values: Values<'remove_weight_norm'>
): Owner {
  const { name } = bindName(values);
  checkValue(
    isComputed(module, name) && `${name}_g` in module,
    () => `weight_norm of '${name}' not found in ${module}`,
  );
  const weight = new Parameter(tensorAt(module, name));
  for (const suffix of ['', '_g', '_v']) removeField(module, name + suffix);
  module.register_parameter(name, weight);
  return module;
}

class WeightNorm extends Module {
  constructor(readonly dim: number) {
    super();
  }

  override _get_name(): string {
    return '_WeightNorm';
  }

  override forward(length: Tensor, direction: Tensor): Tensor {
    return _weight_norm(direction, length, this.dim);
  }

  right_inverse(weight: Tensor): Tensor[] {
    return [norm_except_dim(weight, 2, this.dim), weight];
  }
}

/** `nn.utils.weight_norm` as a parametrization. It also loads the checkpoints of that one. */
export function parametrizedWeightNorm<Owner extends Module>(
  module: Owner,
  ...values: Values<'weight_norm'>
): Parametrized<Owner> {
  const { name, dim } = bind(values);
  const parametrized = register_parametrization(module, name, new WeightNorm(dim ?? -1), { unsafe: true });
  module.register_load_state_dict_pre_hook((owner, state, prefix) => {
    const keys = [`${prefix}${name}_g`, `${prefix}${name}_v`];
    if (!is_parametrized(owner, name) || !keys.every((key) => key in state)) return;
    for (const [i, key] of keys.entries()) {
      state[`${prefix}parametrizations.${name}.original${i}`] = state[key];
      delete state[key];
    }
  });
  return parametrized;
}

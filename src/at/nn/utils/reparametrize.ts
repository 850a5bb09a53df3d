/** Weights that are computed from other parameters each time they are read. */
import { no_grad } from '../../autograd/grad-mode.js';
import { Tensor, check, checkType, checkValue, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { typeName } from '../../dispatch/signature.js';
import * as torch from '../../generated/namespaces/torch.js';
import { ModuleDict, ModuleList } from '../containers.js';
import { fieldsOf, ownParameters, removeField } from '../members.js';
import { Module } from '../module.js';
import { Parameter } from '../parameter.js';

export const tensorAt = (module: Module, name: string): Tensor => fieldsOf(module)[name] as Tensor;

function isComputed(module: Module, name: string): boolean {
  return Object.getOwnPropertyDescriptor(module, name)?.get !== undefined;
}

/** `compute` takes the owner, so that a copy of the module computes from its own parameters. */
function makeComputed(module: Module, name: string, compute: (owner: Module) => Tensor): void {
  removeField(module, name);
  Object.defineProperty(module, name, {
    configurable: true,
    get(this: Module): Tensor {
      return compute(this);
    },
  });
}

function makeStored(module: Module, name: string, value: Tensor, obsolete: string[]): void {
  for (const field of [name, ...obsolete]) removeField(module, field);
  module.register_parameter(name, new Parameter(value));
}

export function weightOf(module: Module, name: string): Tensor {
  checkType(module instanceof Module, () => `${typeName(module)} is not a Module subclass`);
  const weight = fieldsOf(module)[name];
  checkValue(
    weight instanceof Tensor,
    () => `Module '${module}' does not have a parameter, a buffer, or a parametrized element with name '${name}'`,
  );
  return weight;
}

const bindWeightNorm = signature('weight_norm', 'str name="weight", int? dim=0');
const bindName = signature('remove_weight_norm', 'str name="weight"');

/** Trains a weight as a length `weight_g` and a direction `weight_v`, for each slice along `dim` or with `null` for all. */
export function weight_norm<Owner extends Module>(module: Owner, ...values: Values<'weight_norm'>): Owner {
  const { name, dim: given } = bindWeightNorm(values);
  const [weight, dim] = [weightOf(module, name), given ?? -1];
  check(!isComputed(module, name), `Cannot register two weight_norm hooks on the same parameter ${name}`);
  module.register_parameter(`${name}_g`, new Parameter(torch.norm_except_dim(weight, 2, dim)));
  module.register_parameter(`${name}_v`, new Parameter(weight));
  makeComputed(module, name, (owner) =>
    torch._weight_norm(tensorAt(owner, `${name}_v`), tensorAt(owner, `${name}_g`), dim),
  );
  return module;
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
  makeStored(module, name, tensorAt(module, name), [`${name}_g`, `${name}_v`]);
  return module;
}

/** A module that computes a tensor. With `right_inverse`, it says which originals give a wanted one. */
export interface Parametrization extends Module {
  forward(...originals: Tensor[]): Tensor;
  right_inverse?(value: Tensor): Tensor | Tensor[];
}

/** The originals of one tensor, and the modules that they go through. */
class ParametrizationList extends ModuleList<Parametrization> {
  override _get_name(): string {
    return 'ParametrizationList';
  }

  override forward(): Tensor {
    const originals: Tensor[] = ownParameters(this).map(([, original]) => original);
    return [...this].reduce((inputs, step) => [step(...inputs)], originals)[0];
  }
}

type Lists = ModuleDict<Record<string, ParametrizationList>>;
const listsOf = (module: Module): Lists | undefined => fieldsOf(module).parametrizations as Lists | undefined;
const listOf = (module: Module, name: string): ParametrizationList | undefined =>
  listsOf(module)
    ?.items()
    .find(([key]) => key === name)?.[1];

/** Whether a module has parametrizations at all, or one of a given tensor. */
export function is_parametrized(module: Module, tensor_name: string | null = null): boolean {
  return (tensor_name === null ? listsOf(module) : listOf(module, tensor_name)) !== undefined;
}

/** Makes a parameter the output of `parametrization`. Its originals move to `module.parametrizations[tensor_name]`. */
export function register_parametrization<Owner extends Module>(
  module: Owner,
  tensor_name: string,
  parametrization: Parametrization,
): Owner {
  const weight = weightOf(module, tensor_name);
  if (listOf(module, tensor_name)?.append(parametrization)) return module;
  checkValue(weight instanceof Parameter, `only a parameter can be parametrized, and '${tensor_name}' is none`);
  const list = new ParametrizationList([parametrization]);
  const originals = no_grad(() => parametrization.right_inverse?.(weight) ?? weight);
  if (originals instanceof Tensor) {
    weight.data = originals;
    list.register_parameter('original', weight);
  } else {
    originals.forEach((original, i) =>
      list.register_parameter(`original${i}`, new Parameter(original, weight.requires_grad)),
    );
  }
  if (!is_parametrized(module)) module.add_module('parametrizations', new ModuleDict());
  listsOf(module)?.update([[tensor_name, list]]);
  makeComputed(module, tensor_name, (owner) => (listOf(owner, tensor_name) as ParametrizationList)());
  return module;
}

/** Makes a parametrized tensor a plain parameter again, keeping its present value. */
export function remove_parametrizations<Owner extends Module>(module: Owner, tensor_name: string): Owner {
  checkValue(
    is_parametrized(module, tensor_name),
    () => `Module ${module} does not have a parametrization on ${tensor_name}`,
  );
  const value = tensorAt(module, tensor_name);
  listsOf(module)?.pop(tensor_name);
  makeStored(module, tensor_name, value, listsOf(module)?.length ? [] : ['parametrizations']);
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
    return torch._weight_norm(direction, length, this.dim);
  }

  right_inverse(weight: Tensor): Tensor[] {
    return [torch.norm_except_dim(weight, 2, this.dim), weight];
  }
}

/** `nn.utils.weight_norm` as a parametrization. It also loads the checkpoints of that one. */
export function parametrizedWeightNorm<Owner extends Module>(module: Owner, ...values: Values<'weight_norm'>): Owner {
  const { name, dim } = bindWeightNorm(values);
  register_parametrization(module, name, new WeightNorm(dim ?? -1));
  module.register_load_state_dict_pre_hook((owner, state, prefix) => {
    const keys = [`${prefix}${name}_g`, `${prefix}${name}_v`];
    if (!is_parametrized(owner, name) || !keys.every((key) => key in state)) return;
    for (const [i, key] of keys.entries()) {
      state[`${prefix}parametrizations.${name}.original${i}`] = state[key];
      delete state[key];
    }
  });
  return module;
}

keepNames({ ParametrizationList });

/** Tensors of a module that are computed from other ones each time they are read. */
import { no_grad } from '../../autograd/grad-mode.js';
import { type Synchronous, Tensor, checkValue, runBlock, typeName } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { ModuleDict } from '../containers/dicts.js';
import { classOf, fieldsOf, ownState, removeField, substitute } from '../members.js';
import type { Module } from '../module.js';
import { Parameter } from '../parameter.js';
import { REGISTRY } from '../registry.js';
import { makeComputed, tensorAt, weightOf } from './computed.js';
import {
  type Parametrization,
  ParametrizationList,
  checkAlike,
  checkedResult,
  inverseIfAny,
  registerTensor,
} from './parametrization-list.js';

export { type Parametrization, ParametrizationList };

type Lists = ModuleDict<Record<string, ParametrizationList>>;

/** A module with parametrizations, which are listed by the name of their tensor. */
export type Parametrized<Owner> = Owner & { readonly parametrizations: Lists };

function listsOf(module: Module): Lists | undefined {
  const { parametrizations } = fieldsOf(module);
  return parametrizations instanceof ModuleDict ? (parametrizations as Lists) : undefined;
}

const listOf = (module: Module, name: string): ParametrizationList =>
  listsOf(module)?._modules[name] as ParametrizationList;

let cache: Map<ParametrizationList, Tensor> | null = null;

/** Runs `body`, in which each parametrized tensor is computed only once. */
export function cached<Result>(body: () => Synchronous<Result>): Result {
  const outer = cache;
  cache ??= new Map();
  try {
    return runBlock('cached', body, (block) => block());
  } finally {
    cache = outer;
  }
}

function valueOf(list: ParametrizationList): Tensor {
  const value = cache?.get(list) ?? list();
  cache?.set(list, value);
  return value;
}

const bindName = signature('is_parametrized', 'str? tensor_name=None');

/** Whether a module has parametrizations at all, or one of a given tensor. */
export function is_parametrized(module: Module, ...values: Values<'is_parametrized'>): boolean {
  const { tensor_name } = bindName(values);
  return Boolean(tensor_name === null ? listsOf(module)?.__len__() : listOf(module, tensor_name));
}

function checkFurther(name: string, before: Tensor, step: Parametrization): void {
  const after = checkedResult(step(before));
  const lead = (property: string, was: string): string =>
    `, unless the \`unsafe\` flag is enabled.\nmodule.${name}.${property}: ${was}\n`;
  checkAlike(
    before,
    after,
    (property, was, now) =>
      `Registering a parametrization may not change the ${property} of the tensor${lead(property, was)}` +
      `parametrization(module.${name}).${property}: ${now}`,
  );
  const back = inverseIfAny(step, after);
  checkValue(back instanceof Tensor, `parametrization.right_inverse must return a tensor. Got: ${typeName(back)}`);
  checkAlike(
    before,
    back,
    (property, was, now) =>
      `The tensor returned by parametrization.right_inverse must have the same ${property} as module.${name}` +
      `${lead(property, was)}returned ${property}: ${now}`,
  );
}

const bindUnsafe = signature('register_parametrization', '*, bool unsafe=False');

/**
 * Makes a parameter or buffer the output of `parametrization`. Its originals move to
 * `module.parametrizations[tensor_name]`, and assigning to it sets them through `right_inverse`.
 */
export function register_parametrization<Owner extends Module>(
  module: Owner,
  tensor_name: string,
  parametrization: Parametrization,
  ...values: Values<'register_parametrization'>
): Parametrized<Owner> {
  const { unsafe } = bindUnsafe(values);
  parametrization.train(module.training);
  const list = listOf(module, tensor_name);
  if (list) {
    if (!unsafe) checkFurther(tensor_name, tensorAt(module, tensor_name), parametrization);
    list.append(parametrization).unsafe ||= unsafe;
  } else {
    const original = weightOf(module, tensor_name);
    checkValue(
      module[REGISTRY].kinds.has(tensor_name),
      () =>
        `Module '${module}' does not have a parameter, a buffer, or a parametrized element with name '${tensor_name}'`,
    );
    const first = new ParametrizationList([parametrization], original, unsafe);
    if (!is_parametrized(module)) module.add_module('parametrizations', new ModuleDict());
    listsOf(module)?.add_module(tensor_name, first);
    makeComputed(
      module,
      tensor_name,
      (owner) => valueOf(listOf(owner, tensor_name)),
      (owner, value) => listOf(owner, tensor_name).right_inverse(value),
    );
  }
  return module as Parametrized<Owner>;
}

const bindRemove = signature('remove_parametrizations', 'str tensor_name, bool leave_parametrized=True');

/** Makes a parametrized tensor a plain one again, with its present value or else with its original's. */
export function remove_parametrizations<Owner extends Module>(
  module: Owner,
  ...values: Values<'remove_parametrizations'>
): Owner {
  const { tensor_name, leave_parametrized } = bindRemove(values);
  const list = listOf(module, tensor_name);
  checkValue(list, () => `Module ${module} does not have a parametrization on ${tensor_name}`);
  checkValue(
    list.is_tensor || leave_parametrized,
    'Cannot leave unparametrized (`leave_parametrized=False`) a tensor that is parametrized in terms of a sequence of tensors.',
  );
  let plain: Tensor = list.original;
  if (!list.is_tensor) {
    const value = valueOf(list);
    plain = value.requires_grad ? new Parameter(value) : value;
  } else if (leave_parametrized) no_grad(() => plain.set_(valueOf(list)));
  removeField(module, tensor_name);
  listsOf(module)?.pop(tensor_name);
  if (!is_parametrized(module)) removeField(module, 'parametrizations');
  registerTensor(module, tensor_name, plain);
  return module;
}

/** The module's class, which parametrizing does not change here. */
export function type_before_parametrizations(module: Module): typeof Module {
  return classOf(module);
}

/** Gives `to_module` the parametrizations of `from_module`, or those of one tensor. The two then share the originals. */
export function transfer_parametrizations_and_params<Target extends Module>(
  from_module: Module,
  to_module: Target,
  ...values: Values<'is_parametrized'>
): Target {
  const { tensor_name } = bindName(values, 'transfer_parametrizations_and_params');
  for (const [name, list] of listsOf(from_module)?.items() ?? []) {
    if (name !== (tensor_name ?? name)) continue;
    if (!(name in to_module)) to_module.register_parameter(name, new Parameter(tensorAt(from_module, name)));
    for (const step of list) register_parametrization(to_module, name, step);
    for (const [key, original] of ownState(list)) substitute(listOf(to_module, name), key, original);
  }
  return to_module;
}

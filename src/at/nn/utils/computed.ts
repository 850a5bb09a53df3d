/** What the utilities share that make a weight out of other parameters. */
import { Tensor, checkType, checkValue, typeName } from '../../core/index.js';
import type { Hook } from '../hook-lists.js';
import { ConvTranspose1d, ConvTranspose2d, ConvTranspose3d } from '../layers/convolution.js';
import { fieldsOf, removeField } from '../members.js';
import { Module } from '../module.js';
import { REGISTRY } from '../registry.js';

export const tensorAt = (module: Module, name: string): Tensor => fieldsOf(module)[name] as Tensor;

export function weightOf(
  module: Module,
  name: string,
  what = 'does not have a parameter, a buffer, or a parametrized element',
): Tensor {
  checkType(module instanceof Module, () => `${typeName(module)} is not a Module subclass`);
  const weight = fieldsOf(module)[name];
  checkValue(weight instanceof Tensor, () => `Module '${module}' ${what} with name '${name}'`);
  return weight;
}

export function isComputed(module: Module, name: string): boolean {
  return Object.getOwnPropertyDescriptor(module, name)?.get !== undefined;
}

/** Both functions take the owner, so that a copy of the module uses its own parameters. */
export function makeComputed(
  module: Module,
  name: string,
  compute: (owner: Module) => Tensor,
  assign: (owner: Module, value: Tensor) => void,
): void {
  removeField(module, name);
  Object.defineProperty(module, name, {
    configurable: true,
    get(this: Module): Tensor {
      return compute(this);
    },
    set(this: Module, value: Tensor): void {
      assign(this, value);
    },
  });
}

/** The dimension of a weight that counts the outputs. */
export const outputDimOf = (module: Module): number =>
  Number([ConvTranspose1d, ConvTranspose2d, ConvTranspose3d].some((kind) => module instanceof kind));

/** The hooks that recompute a field before each call, with the object that each belongs to. Copies of a module share them. */
const refreshers = new WeakMap<Hook['run'], { readonly name: string; readonly source: object }>();

export function addRefresher(module: Module, name: string, source: object, compute: (owner: Module) => Tensor): void {
  const run = (owner: Module): void => void (fieldsOf(owner)[name] = compute(owner));
  refreshers.set(run, { name, source });
  module.register_forward_pre_hook(run);
}

/** What recomputes the field `name`, or with `null` any field, if that is a `Kind`. */
export function refresherOf<Source>(
  module: Module,
  name: string | null,
  Kind: abstract new (...args: never) => Source,
): Source | undefined {
  const found = module[REGISTRY].hooks?.forwardPre?.map(({ run }) => refreshers.get(run));
  return found?.find((one) => one?.source instanceof Kind && one.name === (name ?? one.name))?.source as Source;
}

export function removeRefresher(module: Module, source: object): void {
  const { hooks } = module[REGISTRY];
  if (hooks) hooks.forwardPre = hooks.forwardPre?.filter(({ run }) => refreshers.get(run)?.source !== source);
}

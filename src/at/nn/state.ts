/** Saving and loading a module's state. */
import { no_grad } from '../autograd/grad-mode.js';
import {
  type Dynamic,
  RuntimeError,
  Tensor,
  check,
  checkAssertion,
  checkType,
  formatSize,
  isPlainObject,
  sameShape,
  typeName,
  warn,
} from '../core/index.js';
import { namedTuple } from '../dispatch/index.js';
import { hooksOf } from './hooks.js';
import { ownChildren, ownState, substitute } from './members.js';
import type { Module } from './module.js';
import { Parameter } from './parameter.js';
import { REGISTRY } from './registry.js';

/** Tensors by their dotted names. */
export type StateDict = Record<string, Tensor>;

/** The keys that `load_state_dict` could not match. */
export type IncompatibleKeys = [string[], string[]] & {
  readonly missing_keys: string[];
  readonly unexpected_keys: string[];
};

/** What a module is given to load itself from. `state_dict` is a copy that holds only the keys under `prefix`. */
export type LoadArguments = [
  state_dict: StateDict,
  prefix: string,
  local_metadata: Record<string, Dynamic>,
  strict: boolean,
  missing_keys: string[],
  unexpected_keys: string[],
  error_msgs: string[],
];

const EXTRA = '_extra_state';

/** Whether a subclass defines a method again. */
function overrides(module: Module, name: keyof Module): boolean {
  let definitions = 0;
  for (let owner = module; owner !== null; owner = Object.getPrototypeOf(owner))
    if (Object.hasOwn(owner, name)) definitions++;
  return definitions > 1;
}

export function saveOwn(module: Module, destination: StateDict, prefix: string, keep_vars: boolean): void {
  for (const [name, tensor] of ownState(module)) destination[prefix + name] = keep_vars ? tensor : tensor.detach();
  if (overrides(module, 'get_extra_state')) destination[prefix + EXTRA] = module.get_extra_state();
}

export function saveState(module: Module, destination: StateDict, prefix: string, keep_vars: boolean): StateDict {
  for (const { run } of hooksOf(module, 'savePre')) run(module, prefix, keep_vars);
  module._save_to_state_dict(destination, prefix, keep_vars);
  for (const [name, child] of ownChildren(module)) {
    const below = { destination, prefix: `${prefix}${name}.`, keep_vars };
    // An override that does not pass its keywords on has written nothing.
    if (child.state_dict(below) !== destination) saveState(child, destination, below.prefix, keep_vars);
  }
  for (const { run } of hooksOf(module, 'save'))
    check((run(module, destination, prefix, {}) ?? null) === null, 'state_dict post-hook must return None');
  return destination;
}

/** The writes that each load in progress has put off, by its list of errors. */
const putOff = new WeakMap<string[], (() => void)[]>();

function flush(errors: string[]): void {
  if (errors.length === 0)
    no_grad(() =>
      putOff
        .get(errors)
        ?.splice(0)
        .forEach((write) => write()),
    );
}

/** How to load one tensor, or why that cannot be done. */
function planTensor(
  module: Module,
  name: string,
  target: Tensor,
  key: string,
  given: unknown,
  assign: boolean,
): string | (() => void) {
  if (!(given instanceof Tensor)) {
    return (
      `While copying the parameter named "${key}", expected torch.Tensor or Tensor-like object from checkpoint ` +
      `but received <class '${typeName(given)}'>`
    );
  }
  // Checkpoints from before PyTorch 0.4 hold scalars as vectors.
  const source = target.ndim === 0 && sameShape(given.sizes, [1]) ? given.select(0, 0) : given;
  if (!sameShape(source.sizes, target.sizes)) {
    return (
      `size mismatch for ${key}: copying a param with shape ${formatSize(source.sizes)} from checkpoint, ` +
      `the shape in current model is ${formatSize(target.sizes)}.`
    );
  }
  if (assign) {
    if (!(target instanceof Parameter)) return () => substitute(module, name, source);
    const parameter = source instanceof Parameter ? source : new Parameter(source, target.requires_grad);
    return () => substitute(module, name, parameter.requires_grad_(target.requires_grad));
  }
  if (source.is_meta && !target.is_meta)
    return `While copying the parameter named "${key}": Cannot copy out of meta tensor; no data!`;
  if (target.is_meta && !source.is_meta) {
    warn(
      `for ${key}: copying from a non-meta parameter in the checkpoint to a meta parameter in the current model, ` +
        'which is a no-op. (Did you mean to pass `assign=True`?)',
    );
  }
  return () => target.copy_(source);
}

export function loadOwn(module: Module, args: LoadArguments): void {
  for (const { run } of hooksOf(module, 'loadPre')) run(module, ...args);
  const [state, prefix, metadata, strict, missing, unexpected, errors] = args;
  if (!putOff.has(errors)) putOff.set(errors, []);
  const plans = new Map<string, (given: unknown) => string | (() => void)>();
  for (const [name, target] of ownState(module))
    plans.set(name, (given) =>
      planTensor(module, name, target, prefix + name, given, metadata.assign_to_params_buffers),
    );
  if (overrides(module, 'set_extra_state')) plans.set(EXTRA, (given) => () => module.set_extra_state(given));
  for (const [name, planOf] of plans) {
    const plan = Object.hasOwn(state, prefix + name) ? planOf(state[prefix + name]) : null;
    if (typeof plan === 'string') errors.push(plan);
    else if (plan) putOff.get(errors)?.push(plan);
    else if (strict) missing.push(prefix + name);
  }
  for (const key of strict ? Object.keys(state) : []) {
    const [name, rest] = key.slice(prefix.length).split('.', 2);
    const isKnown = rest === undefined ? plans.has(name) : module[REGISTRY].kinds.get(name) === 'module';
    if (key.startsWith(prefix) && !isKnown) unexpected.push(key);
  }
  // Only `load_state_dict` flushes later, and an override may go on to use what it has loaded.
  if (!('assign_to_params_buffers' in metadata) || overrides(module, '_load_from_state_dict')) flush(errors);
}

/** Checks everything before it writes anything, unless code of the user's is waiting to see the values. */
export function loadState(root: Module, given: unknown, strict: boolean, assign: boolean): IncompatibleKeys {
  checkType(isPlainObject(given) || given instanceof Map, () => {
    const advice = given instanceof Promise ? ' Await it first.' : '';
    return `Expected state_dict to be dict-like, got <class '${typeName(given)}'>.${advice}`;
  });
  const [missing, unexpected, errors]: string[][] = [[], [], []];
  const keys = namedTuple(['missing_keys', 'unexpected_keys'], [missing, unexpected]) as IncompatibleKeys;
  const visit = (module: Module, entries: Iterable<[string, Tensor]>, prefix: string): void => {
    const state = Object.fromEntries(entries);
    module._load_from_state_dict(
      state,
      prefix,
      { assign_to_params_buffers: assign },
      true,
      missing,
      unexpected,
      errors,
    );
    const children = ownChildren(module);
    const shares = new Map(children.map(([name]): [string, [string, Tensor][]] => [name, []]));
    for (const [key, value] of Object.entries(state))
      shares.get(key.slice(prefix.length, key.indexOf('.', prefix.length)))?.push([key, value]);
    for (const [name, child] of children) visit(child, shares.get(name) ?? [], `${prefix}${name}.`);
    for (const { run } of hooksOf(module, 'load')) {
      flush(errors);
      checkAssertion(
        (run(module, keys) ?? null) === null,
        'Hooks registered with ``register_load_state_dict_post_hook`` are not expected to return new values, if ' +
          'incompatible_keys need to be modified, it should be done inplace.',
      );
    }
  };
  visit(root, given instanceof Map ? given : Object.entries(given as StateDict), '');
  const report = (kind: string, names: string[]): string[] =>
    strict && names.length > 0 ? [`${kind} key(s) in state_dict: ${names.map((key) => `"${key}"`).join(', ')}. `] : [];
  const lines = [...report('Missing', missing), ...report('Unexpected', unexpected), ...errors];
  if (lines.length > 0) {
    throw new RuntimeError([`Error(s) in loading state_dict for ${root._get_name()}:`, ...lines].join('\n\t'));
  }
  flush(errors);
  return keys;
}

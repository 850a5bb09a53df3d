/** The parts of PyTorch that only translated code needs: private helpers, and what takes Python's own values. */
import {
  type Tensor,
  autograd,
  contiguous_format,
  finfo as limitsOf,
  float32,
  is_anomaly_check_nan_enabled,
  is_anomaly_enabled,
  nn,
  strided,
  tensor,
} from '../../index.js';
import { Dict, type Dynamic, RuntimeError, asFloat, call, def, entriesOf, isDict } from '../core/index.js';
import { bool, like } from '../operators/index.js';
import { deepcopy } from './copy.js';
import { abstractType } from './support/abstract.js';
import { Manager } from './support/manager.js';
import { SimpleNamespace } from './types.js';

export * from './support/foreach.js';

const typeOf = (name: string, example: object): Dynamic =>
  abstractType(name, (value) => value instanceof example.constructor);

export const dtype = typeOf('dtype', float32);
export const layout = typeOf('layout', strided);
export const memory_format = typeOf('memory_format', contiguous_format);

/** The largest numbers are whole, and are floats all the same. */
export const finfo = def('finfo(type=)', (type?: Dynamic): Dynamic => {
  const limits = limitsOf(type);
  return new SimpleNamespace({ ...limits, max: asFloat(limits.max), min: asFloat(limits.min) });
});

/** The default of an optimizer's option that has to be given. */
export const required = new SimpleNamespace();

export const _Loss: Dynamic = Object.getPrototypeOf(nn.L1Loss);
export const _WeightedLoss: Dynamic = Object.getPrototypeOf(nn.BCELoss);

export function _check(condition: Dynamic, message?: Dynamic): void {
  if (!bool(condition)) throw new RuntimeError(message ? call(message) : 'Expected cond to be True, but got False.');
}

export const _shape_as_tensor = (input: Tensor): Tensor => tensor(input.shape);

export const _get_clones = (module: nn.Module, count: number): nn.ModuleList =>
  new nn.ModuleList(Array.from({ length: count }, () => deepcopy(module)));

export function _get_activation_fn(name: string): Dynamic {
  if (name === 'relu' || name === 'gelu') return nn.functional[name];
  throw new RuntimeError(`activation should be relu/gelu, not ${name}`);
}

/** A copy of nested lists, tuples and dicts, with each leaf replaced. */
function mapLeaves(tree: Dynamic, replace: (leaf: Dynamic) => unknown): Dynamic {
  if (isDict(tree)) return new Dict(entriesOf(tree).map(([key, item]) => [key, mapLeaves(item, replace)]));
  if (!Array.isArray(tree)) return replace(tree);
  const items = Array.from(tree, (item) => mapLeaves(item, replace));
  return tree.constructor === Array ? like(tree, items) : call(tree.constructor, ...items);
}

export const tree_map = def('tree_map(func, tree, *rests)', (fn: Dynamic, tree: Dynamic, rests: Dynamic[]) => {
  const others = rests.map((rest) => tree_leaves(rest).values());
  return mapLeaves(tree, (leaf) => call(fn, leaf, ...others.map((leaves) => leaves.next().value)));
});

export const tree_flatten = def('tree_flatten(tree)', (tree: Dynamic): Dynamic => {
  const leaves: unknown[] = [];
  return Object.freeze([leaves, mapLeaves(tree, (leaf) => leaves.push(leaf) - 1)]);
});

export const tree_leaves = (tree: Dynamic): Dynamic[] => tree_flatten(tree)[0];

export const tree_unflatten = def('tree_unflatten(leaves, treespec)', (leaves: Dynamic, shape: Dynamic) => {
  const items = [...leaves];
  return mapLeaves(shape, (position) => items[position]);
});

export function consume_prefix_in_state_dict_if_present(state: Dict<string>, prefix: string): void {
  for (const [key] of state.items()) if (key.startsWith(prefix)) state.set(key.slice(prefix.length), state.pop(key));
}

/** Sets the mode at once. As a `with`, it puts the old one back. */
export const set_detect_anomaly = def('set_detect_anomaly(mode, check_nan=)', (mode: boolean, check_nan = true) => {
  const before = [is_anomaly_enabled(), is_anomaly_check_nan_enabled()] as const;
  autograd.set_detect_anomaly(mode, check_nan);
  return new Manager(
    () => null,
    () => autograd.set_detect_anomaly(...before),
  );
});

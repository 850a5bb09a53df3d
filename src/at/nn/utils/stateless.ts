// Calling a module with other tensors than its own.
import { type Dynamic, Tensor, check, checkType, checkValue, childrenOf } from '../../core/index.js';
import { classOf as pythonClassOf } from '../../func/structure.js';
import { binderOf } from '../../dispatch/python-signature.js';
import { isKeywords } from '../../dispatch/signature.js';
import { stack } from '../../ops/shapes/join.js';
import { BatchNorm1d, BatchNorm2d, BatchNorm3d } from '../layers/normalization.js';
import { type Named, classOf, fieldsOf, locate, substitute } from '../members.js';
import type { Module } from '../module.js';

/** Tensors by their dotted names. */
export type TensorsByName = Readonly<Record<string, Tensor | null>> | ReadonlyMap<string, Tensor | null>;

const quoted = (names: Iterable<string>): string =>
  [...names]
    .sort()
    .map((name) => `'${name}'`)
    .join(', ');

function merged(given: unknown): Map<string, Tensor | null> {
  checkValue(
    childrenOf(given),
    () => `Expected parameter_and_buffer_dicts to be a dict, or a list/tuple of dicts, but got ${pythonClassOf(given)}`,
  );
  const entries = [given].flat().flatMap((table) => {
    const children = Array.isArray(table) ? null : childrenOf(table);
    checkValue(children, 'Expected all elements of parameter_and_buffer_dicts to be dictionaries');
    return [...children] as Named<Tensor | null>[];
  });
  const seen = new Set<string>();
  const repeated = new Set(entries.flatMap(([name]) => (seen.has(name) ? name : (seen.add(name), []))));
  checkValue(
    repeated.size === 0,
    () => `[${quoted(repeated)}] appeared in multiple dictionaries; behavior of functional call is ambiguous`,
  );
  for (const [, tensor] of entries) {
    checkType(tensor === null || tensor instanceof Tensor, () => `${tensor} is not an instance of torch.Tensor`);
  }
  return new Map(entries);
}

const stateOf = (module: Module): Named<Tensor>[] => [
  ...module.named_parameters({ remove_duplicate: false }),
  ...module.named_buffers({ remove_duplicate: false }),
];

/** Gives each name of a tied tensor the value that one of them has. */
function tie(module: Module, tensors: Map<string, Tensor | null>): void {
  const namesOf = new Map<Tensor, string[]>();
  for (const [name, tensor] of stateOf(module)) namesOf.set(tensor, [...(namesOf.get(tensor) ?? []), name]);
  for (const names of namesOf.values()) {
    const values = new Set(names.filter((name) => tensors.has(name)).map((name) => tensors.get(name) ?? null));
    checkValue(
      values.size <= 1,
      () =>
        `functional_call got multiple values for keys [${quoted(names)}], which are tied. Consider using tie_weights=False`,
    );
    for (const value of values) for (const name of names) tensors.set(name, value);
  }
}

function checkComplete(module: Module, given: ReadonlyMap<string, unknown>): void {
  const own = new Map(stateOf(module));
  const faults = Object.entries({
    Unexpected: [...given.keys()].filter((name) => !own.has(name)),
    Missing: [...own.keys()].filter((name) => !given.has(name)),
  }).flatMap(([kind, names]) => (names.length > 0 ? `${kind} key(s): ${quoted(names)}.` : []));
  check(faults.length === 0, () => `Error(s) in reparametrizing for ${module._get_name()}:\n\t${faults.join('\n\t')}`);
}

interface Keywords {
  args?: unknown;
  kwargs?: object | null;
  /** Whether a value for one name of a tied tensor serves all its names. True by default. */
  tie_weights?: boolean;
  /** Whether the names must be exactly the module's. */
  strict?: boolean;
}

const bind = binderOf('functional_call', 'Any args=None, Any kwargs=None, *, bool tie_weights=True, bool strict=False');

/** A last plain object is the module's keywords, unless it holds only `functional_call`'s own. */
function bound(values: readonly unknown[]): Keywords {
  const last = values.at(-1);
  const isTheirs = isKeywords(last) && Object.keys(last).some((key) => !/^(k?w?args|tie_weights|strict)$/.test(key));
  return bind(isTheirs ? [...values, {}] : values);
}

/**
 * Calls `module` with the given tensors in place of its parameters and buffers. `args` is one argument, or an array of them.
 *
 * ```ts
 * const y = at.func.functional_call(model, { weight, bias }, [x]);
 * ```
 */
export function functional_call(
  module: Module,
  parameter_and_buffer_dicts: TensorsByName | readonly TensorsByName[],
  ...values: [args?: unknown, kwargs?: object | null, keywords?: Keywords]
): Dynamic {
  const { args, kwargs, tie_weights, strict } = bound(values);
  const tensors = merged(parameter_and_buffer_dicts);
  if (tie_weights) tie(module, tensors);
  if (strict) checkComplete(module, tensors);
  const places = [...tensors].map(([path, tensor]) => {
    const [owner, name] = locate(module, path);
    return { owner, name, tensor, isNew: !(name in owner), before: fieldsOf(owner)[name] as Tensor | null };
  });
  const positional = Array.isArray(args) ? args : args === null ? [] : [args];
  const keywords = kwargs ? [Object.fromEntries(childrenOf(kwargs) ?? [])] : [];
  try {
    for (const { owner, name, tensor } of places) substitute(owner, name, tensor);
    return module(...positional, ...keywords.filter((one) => Object.keys(one).length > 0));
  } finally {
    for (const { owner, name, before, isNew } of places) {
      if (isNew) delete fieldsOf(owner)[name];
      else substitute(owner, name, before);
    }
  }
}

/** Stacks the parameters of like modules, and their buffers, so that `vmap` can run them as one ensemble. */
export function stack_module_state(
  models: Iterable<Module>,
): [params: Record<string, Tensor>, buffers: Record<string, Tensor>] {
  const all = [...models];
  check(all.length > 0, 'stack_module_state: Expected at least one model, got 0.');
  check(
    all.every(({ training }) => training === all[0].training),
    'stack_module_state: Expected all models to have the same training/eval mode.',
  );
  check(
    all.every((model) => classOf(model) === classOf(all[0])),
    'stack_module_state: Expected all models to be of the same class.',
  );
  function stacked(membersOf: (model: Module) => Iterable<Named<Tensor>>): Record<string, Tensor> {
    const tables = all.map((model) => new Map(membersOf(model)));
    const entries = [...tables[0]].map(([name, { requires_grad }]) => {
      const tensors = tables.map((table) => table.get(name) as Tensor);
      check(
        tensors.every((tensor) => tensor.requires_grad === requires_grad),
        `Expected ${name} from each model to have the same .requires_grad`,
      );
      return [name, stack(tensors).detach().requires_grad_(requires_grad)];
    });
    return Object.fromEntries(entries);
  }
  return [stacked((model) => model.named_parameters()), stacked((model) => model.named_buffers())];
}

/** Makes every batch norm in `root` stop tracking running statistics, which `vmap` cannot update. */
export function replace_all_batch_norm_modules_<Root extends Module>(root: Root): Root {
  for (const module of root.modules()) {
    if (![BatchNorm1d, BatchNorm2d, BatchNorm3d].some((Kind) => module instanceof Kind)) continue;
    Object.assign(module, {
      running_mean: null,
      running_var: null,
      num_batches_tracked: null,
      track_running_stats: false,
    });
  }
  return root;
}

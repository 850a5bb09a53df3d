import { no_grad } from '../autograd/grad-mode.js';
import { RuntimeError, Tensor, checkType, formatSize, isPlainObject, sameShape } from '../core/index.js';
import { namedTuple } from '../dispatch/index.js';
import { typeName } from '../dispatch/signature.js';
import { REGISTRY, fieldsOf, ownChildren, ownState } from './members.js';
import type { Module } from './module.js';
import { Parameter } from './parameter.js';

/** Tensors by their dotted names. */
export type StateDict = Record<string, Tensor>;

/** The keys that `load_state_dict` could not match. */
export type IncompatibleKeys = [string[], string[]] & {
  readonly missing_keys: string[];
  readonly unexpected_keys: string[];
};

interface Plan {
  readonly missing: string[];
  readonly unexpected: string[];
  readonly errors: string[];
  readonly writes: { module: Module; name: string; target: Tensor; source: Tensor }[];
}

function planTensor(plan: Plan, module: Module, name: string, target: Tensor, key: string, given: unknown): void {
  if (!(given instanceof Tensor)) {
    plan.errors.push(
      `While copying the parameter named "${key}", expected torch.Tensor or Tensor-like object from checkpoint ` +
        `but received <class '${typeName(given)}'>`,
    );
    return;
  }
  // Checkpoints from before PyTorch 0.4 hold scalars as vectors.
  const source = target.ndim === 0 && sameShape(given.sizes, [1]) ? given.select(0, 0) : given;
  if (sameShape(source.sizes, target.sizes)) {
    plan.writes.push({ module, name, target, source });
    return;
  }
  plan.errors.push(
    `size mismatch for ${key}: copying a param with shape ${formatSize(source.sizes)} from checkpoint, ` +
      `the shape in current model is ${formatSize(target.sizes)}.`,
  );
}

/** `state` is a copy that holds only the keys under `prefix`. */
function planModule(plan: Plan, module: Module, state: Record<string, unknown>, prefix: string): void {
  for (const { run } of module[REGISTRY].loadHooks) run(module, state, prefix);
  const own = new Map(ownState(module));
  for (const [name, target] of own) {
    const key = prefix + name;
    if (key in state) planTensor(plan, module, name, target, key, state[key]);
    else plan.missing.push(key);
  }
  const children = ownChildren(module);
  const shares = new Map<string, Record<string, unknown>>(children.map(([name]) => [name, Object.create(null)]));
  for (const [key, value] of Object.entries(state)) {
    if (!key.startsWith(prefix)) continue;
    const [name, rest] = key.slice(prefix.length).split('.', 2);
    const share = rest === undefined ? undefined : shares.get(name);
    if (share) share[key] = value;
    else if (rest !== undefined || !own.has(name)) plan.unexpected.push(key);
  }
  for (const [name, child] of children) planModule(plan, child, shares.get(name) ?? {}, `${prefix}${name}.`);
}

/** Checks everything before it writes anything. */
export function loadState(root: Module, given: unknown, strict: boolean, assign: boolean): IncompatibleKeys {
  checkType(isPlainObject(given) || given instanceof Map, () => {
    const advice = given instanceof Promise ? ' Await it first.' : '';
    return `Expected state_dict to be dict-like, got <class '${typeName(given)}'>.${advice}`;
  });
  const plan: Plan = { missing: [], unexpected: [], errors: [], writes: [] };
  planModule(
    plan,
    root,
    Object.assign(Object.create(null), given instanceof Map ? Object.fromEntries(given) : given),
    '',
  );
  const { missing, unexpected, errors, writes } = plan;
  const report = (kind: string, keys: string[]): string[] =>
    strict && keys.length > 0 ? [`${kind} key(s) in state_dict: ${keys.map((key) => `"${key}"`).join(', ')}. `] : [];
  const lines = [...report('Missing', missing), ...report('Unexpected', unexpected), ...errors];
  if (lines.length > 0) {
    throw new RuntimeError([`Error(s) in loading state_dict for ${root._get_name()}:`, ...lines].join('\n\t'));
  }
  if (assign) {
    const values = writes.map(({ target, source }) =>
      target instanceof Parameter ? new Parameter(source, target.requires_grad) : source,
    );
    for (const [i, { module, name }] of writes.entries()) fieldsOf(module)[name] = values[i];
  } else {
    no_grad(() => writes.forEach(({ target, source }) => target.copy_(source)));
  }
  return namedTuple(['missing_keys', 'unexpected_keys'], [missing, unexpected]) as IncompatibleKeys;
}

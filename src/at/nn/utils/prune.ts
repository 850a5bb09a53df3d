/** Pruning keeps a parameter as `name_orig` and a buffer `name_mask`. Before each call, `name` becomes their product. */
import { type Dynamic, type Tensor, checkType, checkValue } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { cat, ones_like } from '../../generated/namespaces/torch.js';
import type { Module } from '../module.js';
import type { Parameter } from '../parameter.js';
import { refresherOf, tensorAt, weightOf } from './computed.js';
import {
  BasePruningMethod,
  CustomFromMask,
  Identity,
  L1Unstructured,
  LnStructured,
  PruningContainer,
  RandomStructured,
  RandomUnstructured,
  applyMethod,
  prunedFurther,
  typeOfMethod,
} from './pruning-methods.js';

export {
  BasePruningMethod,
  CustomFromMask,
  Identity,
  L1Unstructured,
  LnStructured,
  PruningContainer,
  RandomStructured,
  RandomUnstructured,
};

/** A module with a pruned parameter. */
export type Pruned<Owner> = Owner & Record<`${string}_orig`, Parameter> & Record<`${string}_mask`, Tensor>;

interface Request {
  readonly name: string;
  readonly importance_scores?: Tensor | null;
}

function pruned<Owner extends Module>(
  module: Owner,
  method: BasePruningMethod,
  { name, importance_scores }: Request,
): Pruned<Owner> {
  applyMethod(module, name, method, importance_scores);
  return module as Pruned<Owner>;
}

const bindName = signature('prune.identity', 'str name');
const bindRandom = signature('random_unstructured', 'str name, Scalar amount');
const bindLeast = signature('l1_unstructured', 'str name, Scalar amount, Tensor? importance_scores=None');
const bindSlices = signature('random_structured', 'str name, Scalar amount, int dim');
const bindNorm = signature(
  'ln_structured',
  'str name, Scalar amount, float|str n, int dim, Tensor? importance_scores=None',
);
const bindMask = signature('custom_from_mask', 'str name, Tensor mask');

/** Adds a mask of ones, so that a pruned checkpoint can be loaded. */
export function identity<Owner extends Module>(module: Owner, ...values: Values<'prune.identity'>): Pruned<Owner> {
  return pruned(module, new Identity(), bindName(values));
}

/** Prunes elements at random. A whole `amount` is a count, and any other a share. */
export function random_unstructured<Owner extends Module>(
  module: Owner,
  ...values: Values<'random_unstructured'>
): Pruned<Owner> {
  const args = bindRandom(values);
  return pruned(module, new RandomUnstructured(args.amount), args);
}

/** Prunes the elements of least magnitude. A whole `amount` is a count, and any other a share. */
export function l1_unstructured<Owner extends Module>(
  module: Owner,
  ...values: Values<'l1_unstructured'>
): Pruned<Owner> {
  const args = bindLeast(values);
  return pruned(module, new L1Unstructured(args.amount), args);
}

/** Prunes whole slices along `dim` at random. */
export function random_structured<Owner extends Module>(
  module: Owner,
  ...values: Values<'random_structured'>
): Pruned<Owner> {
  const args = bindSlices(values);
  return pruned(module, new RandomStructured(args.amount, args.dim), args);
}

/** Prunes the slices along `dim` whose `n`-norm is least. */
export function ln_structured<Owner extends Module>(module: Owner, ...values: Values<'ln_structured'>): Pruned<Owner> {
  const args = bindNorm(values);
  return pruned(module, new LnStructured(args.amount, args.n, args.dim), args);
}

/** Prunes where `mask` is zero. */
export function custom_from_mask<Owner extends Module>(
  module: Owner,
  ...values: Values<'custom_from_mask'>
): Pruned<Owner> {
  const args = bindMask(values);
  return pruned(module, new CustomFromMask(args.mask), args);
}

type Target = readonly [module: Module, name: string];
type MethodClass = new (...values: Dynamic[]) => BasePruningMethod;

/** The method's own keywords, such as `amount`, go beside these. */
export interface GlobalOptions {
  /** Pairs of a `[module, name]` and what is judged in that parameter's place. */
  importance_scores?: Iterable<readonly [Target, Tensor]> | null;
  [keyword: string]: unknown;
}

/** Prunes several parameters as if they were one, so that some may lose more than others. */
export function global_unstructured(
  parameters: Iterable<Target>,
  ...values:
    | [pruning_method: MethodClass, keywords?: GlobalOptions]
    | [keywords: GlobalOptions & { pruning_method: MethodClass }]
): void {
  checkType(Symbol.iterator in Object(parameters), 'global_unstructured(): parameters is not an Iterable');
  const [first, second] = values;
  const { pruning_method, importance_scores, ...keywords } =
    typeof first === 'function' ? { ...second, pruning_method: first } : first;
  const method = new pruning_method(keywords);
  checkType(
    typeOfMethod(method) === 'unstructured',
    'Only "unstructured" PRUNING_TYPE supported for the `pruning_method`. ' +
      `Found method ${pruning_method.name} of type ${typeOfMethod(method)}`,
  );
  const [targets, given] = [[...parameters], [...(importance_scores ?? [])]];
  const weights = targets.map(([module, name]) => weightOf(module, name));
  const scores = targets.map(
    ([module, name], i) => given.find(([key]) => key[0] === module && key[1] === name)?.[1] ?? weights[i],
  );
  const masks = targets.map(([module, name], i) => tensorAt(module, `${name}_mask`) ?? ones_like(weights[i]));
  const [allScores, allMasks] = [scores, masks].map((list) => cat(list.map((tensor) => tensor.flatten())));
  const parts = prunedFurther(method, allScores, allMasks).split(weights.map((weight) => weight.numel()));
  targets.forEach(([module, name], i) => custom_from_mask(module, name, parts[i].view_as(weights[i])));
}

/** Makes the pruning permanent: the parameter keeps its zeros, and the mask goes. */
export function remove<Owner extends Module>(module: Owner, ...values: Values<'prune.identity'>): Owner {
  const { name } = bindName(values, 'remove');
  const method = refresherOf(module, name, BasePruningMethod);
  checkValue(method, () => `Parameter '${name}' of module ${module} has to be pruned before pruning can be removed`);
  method.remove(module);
  return module;
}

/** Whether a module or any below it is pruned. */
export function is_pruned(module: Module): boolean {
  return module.modules().some((one) => refresherOf(one, null, BasePruningMethod) !== undefined);
}

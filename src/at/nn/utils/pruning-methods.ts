/** Ways to choose the elements of a tensor that are set to zero. */
import { no_grad } from '../../autograd/grad-mode.js';
import {
  AttributeError,
  Category,
  type Dynamic,
  NotImplementedError,
  type ScalarLike,
  type Tensor,
  checkAssertion,
  checkIndex,
  checkType,
  checkValue,
  float64,
  formatSize,
  categoryOf,
  keepNames,
  range,
  sameShape,
  scalarTensor,
  toNumber,
  typeName,
} from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { isKeywords } from '../../dispatch/signature.js';
import { matrix_norm, vector_norm } from '../../generated/namespaces/linalg.js';
import { ones_like, rand, rand_like } from '../../generated/namespaces/torch.js';
import { fieldsOf, removeField } from '../members.js';
import type { Module } from '../module.js';
import type { Parameter } from '../parameter.js';
import { formatSetting } from '../repr.js';
import { addRefresher, refresherOf, removeRefresher, tensorAt, weightOf } from './computed.js';

function checkScores(scores: Tensor, wanted: Tensor, what: () => string): Tensor {
  checkAssertion(
    sameShape(scores.sizes, wanted.sizes),
    () =>
      `importance_scores should have the same shape as ${what()}, got ${formatSize(scores.sizes)} vs ${formatSize(wanted.sizes)}`,
  );
  return scores;
}

const bindPrune = signature(
  'BasePruningMethod.prune',
  'Tensor t, Tensor? default_mask=None, Tensor? importance_scores=None',
);

/** The base of all pruning methods. A subclass sets `PRUNING_TYPE` and defines `compute_mask`. */
export class BasePruningMethod {
  /** What the method is shown of a tensor that is pruned already: the elements left, the slices left, or all of it. */
  declare PRUNING_TYPE: string;
  _tensor_name = '';

  /** Prunes a module's parameter by `new this(...args)`. A keyword `importance_scores` is judged in its place. */
  static apply(module: Module, name: string, ...args: Dynamic[]): BasePruningMethod {
    const [last] = args.slice(-1).filter(isKeywords);
    const { importance_scores, ...keywords } = last ?? {};
    const own = last ? [...args.slice(0, -1), ...(Object.keys(keywords).length > 0 ? [keywords] : [])] : args;
    return applyMethod(module, name, Reflect.construct(this, own), importance_scores as Tensor | undefined);
  }

  /** `default_mask` with more zeros, chosen by the values of `t`. */
  compute_mask(_t: Tensor, _default_mask: Tensor): Tensor {
    throw new NotImplementedError(`${typeName(this)} does not define compute_mask()`);
  }

  /** The module's tensor as it is pruned. */
  apply_mask(module: Module): Tensor {
    const [original, mask] = ['orig', 'mask'].map((part) => tensorAt(module, `${this._tensor_name}_${part}`));
    return mask.to(original.dtype).mul(original);
  }

  /** A pruned copy of a tensor. */
  prune(...values: Values<'BasePruningMethod.prune'>): Tensor {
    const { t, default_mask, importance_scores } = bindPrune(values);
    return t.mul(
      this.compute_mask(
        checkScores(importance_scores ?? t, t, () => 'tensor t'),
        default_mask ?? ones_like(t),
      ),
    );
  }

  /** Makes the pruned values the parameter's own, and drops the mask. */
  remove(module: Module): void {
    const name = this._tensor_name;
    const original = tensorAt(module, `${name}_orig`) as Parameter;
    original.data = no_grad(() => this.apply_mask(module));
    for (const suffix of ['', '_orig', '_mask']) removeField(module, name + suffix);
    module.register_parameter(name, original);
    removeRefresher(module, this);
  }
}

export function applyMethod(
  module: Module,
  name: string,
  method: BasePruningMethod,
  given?: Tensor | null,
): BasePruningMethod {
  const weight = weightOf(module, name);
  const scores = checkScores(given ?? weight, weight, () => `parameter ${name} of ${module}`);
  const earlier = refresherOf(module, name, BasePruningMethod);
  method._tensor_name = name;
  // A new container each time, since copies of the module share the old one.
  const whole = earlier
    ? new PruningContainer(...(earlier instanceof PruningContainer ? earlier : [earlier]), method)
    : method;
  const mask = whole.compute_mask(scores, earlier ? tensorAt(module, `${name}_mask`).clone() : ones_like(weight));
  if (earlier) removeRefresher(module, earlier);
  else {
    module.register_parameter(`${name}_orig`, weight as Parameter);
    removeField(module, name);
  }
  module.register_buffer(`${name}_mask`, mask);
  fieldsOf(module)[name] = whole.apply_mask(module);
  addRefresher(module, name, whole, (owner) => whole.apply_mask(owner));
  return whole;
}

/** A subclass may state its type in a field or, as in Python, on the class. */
export const typeOfMethod = (method: BasePruningMethod): string =>
  method.PRUNING_TYPE ?? Reflect.get(method.constructor, 'PRUNING_TYPE');

const otherDims = ({ ndim }: Tensor, dim: number): number[] => range(ndim).filter((one) => one !== (dim + ndim) % ndim);

/** `mask` with what `method` prunes of the part that is left. */
export function prunedFurther(method: BasePruningMethod, t: Tensor, given: Tensor): Tensor {
  const mask = given.to(t.dtype, { copy: true });
  const type = typeOfMethod(method);
  if (type === 'global') return method.compute_mask(t, mask).to(mask.dtype);
  if (type === 'unstructured') {
    const left = mask.eq(1);
    return mask.masked_scatter(
      left,
      method.compute_mask(t.masked_select(left), mask.masked_select(left)).to(mask.dtype),
    );
  }
  checkValue(type === 'structured', `Unrecognized PRUNING_TYPE ${type}`);
  const { dim } = fieldsOf(method);
  if (typeof dim !== 'number')
    throw new AttributeError('Pruning methods of PRUNING_TYPE "structured" need to have the attribute `dim` defined.');
  const left = mask.sum(otherDims(t, dim)).nonzero().squeeze(1);
  return mask.index_copy(
    dim,
    left,
    method.compute_mask(t.index_select(dim, left), mask.index_select(dim, left)).to(mask.dtype),
  );
}

/** The methods that have pruned one tensor, in order. */
export class PruningContainer extends BasePruningMethod {
  readonly _pruning_methods: BasePruningMethod[] = [];

  constructor(...methods: BasePruningMethod[]) {
    super();
    this._tensor_name = methods[0]?._tensor_name ?? '';
    for (const method of methods) this.add_pruning_method(method);
  }

  add_pruning_method(method: BasePruningMethod): void {
    checkType(
      method instanceof BasePruningMethod,
      () => `<class '${typeName(method)}'> is not a BasePruningMethod subclass`,
    );
    checkValue(
      method._tensor_name === this._tensor_name,
      `Can only add pruning methods acting on the parameter named '${this._tensor_name}' to PruningContainer. Found '${method._tensor_name}'`,
    );
    this._pruning_methods.push(method);
  }

  __len__(): number {
    return this._pruning_methods.length;
  }

  [Symbol.iterator](): IterableIterator<BasePruningMethod> {
    return this._pruning_methods.values();
  }

  override compute_mask(t: Tensor, default_mask: Tensor): Tensor {
    return prunedFurther(this._pruning_methods[this.__len__() - 1], t, default_mask);
  }
}

/** Prunes nothing. */
export class Identity extends BasePruningMethod {
  override PRUNING_TYPE = 'unstructured';

  override compute_mask(_t: Tensor, default_mask: Tensor): Tensor {
    return default_mask;
  }
}

const bindMask = signature('CustomFromMask', 'Tensor mask');

/** Prunes where a given mask is zero. */
export class CustomFromMask extends BasePruningMethod {
  override PRUNING_TYPE = 'global';
  readonly mask: Tensor;

  constructor(...values: Values<'CustomFromMask'>) {
    super();
    this.mask = bindMask(values).mask;
  }

  override compute_mask(_t: Tensor, default_mask: Tensor): Tensor {
    checkAssertion(
      sameShape(default_mask.sizes, this.mask.sizes),
      `default_mask shape ${formatSize(default_mask.sizes)} must match self.mask shape ${formatSize(this.mask.sizes)}`,
    );
    return default_mask.mul(this.mask.to(default_mask.dtype));
  }
}

const isCount = (amount: ScalarLike): boolean => categoryOf(amount) === Category.integer;

/** A method that prunes `amount` items where that is an int, and otherwise that share of them. */
abstract class ByAmount extends BasePruningMethod {
  constructor(readonly amount: ScalarLike) {
    super();
    const value = toNumber(amount);
    checkValue(
      value >= 0 && (value <= 1 || isCount(amount)),
      `amount=${formatSetting(value, !isCount(amount))} should either be a float in the range [0, 1] or a non-negative integer`,
    );
  }

  /** @internal How many of `total` items to prune. Halves are rounded to even, as in Python. */
  protected countOf(total: number): number {
    const value = toNumber(this.amount);
    if (!isCount(this.amount))
      return scalarTensor(value * total, float64)
        .round()
        .item();
    checkValue(value <= total, `amount=${value} should be smaller than the number of parameters to prune=${total}`);
    return value;
  }
}

const bindAmount = signature('Unstructured', 'Scalar amount');

abstract class Unstructured extends ByAmount {
  override PRUNING_TYPE = 'unstructured';

  constructor(...values: Values<'Unstructured'>) {
    super(bindAmount(values, `new ${new.target.name}`).amount);
  }

  /** @internal The flat positions to prune. */
  protected choose(t: Tensor, _count: number): Tensor {
    return t;
  }

  override compute_mask(t: Tensor, default_mask: Tensor): Tensor {
    const count = this.countOf(t.numel());
    return count === 0
      ? default_mask.clone()
      : default_mask.flatten().index_fill(0, this.choose(t, count), 0).view(t.sizes);
  }
}

/** Prunes elements at random. */
export class RandomUnstructured extends Unstructured {
  /** @internal */
  protected override choose(t: Tensor, count: number): Tensor {
    return rand_like(t).flatten().topk(count).indices;
  }
}

/** Prunes the elements of least magnitude. */
export class L1Unstructured extends Unstructured {
  /** @internal */
  protected override choose(t: Tensor, count: number): Tensor {
    return t.abs().flatten().topk(count, { largest: false }).indices;
  }
}

abstract class Structured extends ByAmount {
  override PRUNING_TYPE = 'structured';

  constructor(
    amount: ScalarLike,
    readonly dim: number,
  ) {
    super(amount);
  }

  /** @internal A score for each slice along `dim`. The lowest are pruned. */
  protected scoresOf(t: Tensor): Tensor {
    return t;
  }

  override compute_mask(t: Tensor, default_mask: Tensor): Tensor {
    const { dim } = this;
    checkValue(
      t.ndim > 1,
      `Structured pruning can only be applied to multidimensional tensors. Found tensor of shape ${formatSize(t.sizes)} with ${t.ndim} dims`,
    );
    checkIndex(dim < t.ndim, `Invalid index ${dim} for tensor of size ${formatSize(t.sizes)}`);
    const count = this.countOf(t.size(dim));
    if (count === 0) return default_mask;
    const kept = this.scoresOf(t).topk(t.size(dim) - count).indices;
    return t.new_zeros(t.sizes).index_fill_(dim, kept, 1).mul_(default_mask);
  }
}

const bindRandom = signature('RandomStructured', 'Scalar amount, int dim=-1');

/** Prunes whole slices along `dim` at random. */
export class RandomStructured extends Structured {
  constructor(...values: Values<'RandomStructured'>) {
    const { amount, dim } = bindRandom(values);
    super(amount, dim);
  }

  /** @internal */
  protected override scoresOf(t: Tensor): Tensor {
    return rand([t.size(this.dim)]);
  }
}

const bindNorm = signature('LnStructured', 'Scalar amount, float|str n, int dim=-1');

/** Prunes the slices along `dim` whose `n`-norm is least. */
export class LnStructured extends Structured {
  readonly n: number | string;

  constructor(...values: Values<'LnStructured'>) {
    const { amount, n, dim } = bindNorm(values);
    super(amount, dim);
    this.n = n;
  }

  /** @internal */
  protected override scoresOf(t: Tensor): Tensor {
    const [{ n }, dim] = [this, otherDims(t, this.dim)];
    if (typeof n === 'string' && n !== 'fro') return matrix_norm(t, n, dim);
    return vector_norm(t, n === 'fro' ? 2 : n, dim);
  }
}

keepNames({
  BasePruningMethod,
  CustomFromMask,
  Identity,
  L1Unstructured,
  LnStructured,
  PruningContainer,
  RandomStructured,
  RandomUnstructured,
});

import {
  Tensor,
  aliasOf,
  check,
  checkType,
  extendTensor,
  formatShape,
  isFloatingOrComplex,
  sameShape,
  typeName,
} from '../core/index.js';
import { claim, repoint } from '../memory/index.js';
import { AccumulateGrad, setGrad } from '../autograd/accumulate.js';
import { edgeOf, gradFnOf, historyOf, requiresGrad, setRequiresGrad } from '../autograd/history.js';
import type { GradientHook, Node, RemovableHandle } from '../autograd/node.js';

declare module '../core/tensor.js' {
  interface Tensor {
    /** Whether ops on this tensor are recorded for `backward`. */
    requires_grad: boolean;
    /** The gradients that `backward` has added up, or null. */
    grad: Tensor | null;
    /** The backward step of the op that made this tensor, or null for a leaf. */
    readonly grad_fn: Node | null;
    /** Whether no recorded op made this tensor. */
    readonly is_leaf: boolean;
    /** Whether `retain_grad` was called. */
    readonly retains_grad: boolean;
    /** The same memory, hidden from autograd and its version checks. Assigning swaps the tensor's contents. */
    data: Tensor;
    /** How many in-place ops have changed this tensor or its aliases. */
    readonly _version: number;
    /** The tensor that this one is a view of, or null. */
    readonly _base: Tensor | null;
    /** Sets `requires_grad` and returns this tensor. */
    requires_grad_(requires_grad?: boolean | { requires_grad: boolean }): Tensor;
    /** Makes this tensor a leaf, cut off from the ops that made it. */
    detach_(): Tensor;
    /** Makes `backward` fill in `grad` although this tensor is no leaf. */
    retain_grad(): void;
    /** Calls `hook` with this tensor's gradient in each backward pass. A tensor that it returns takes the gradient's place. */
    register_hook(hook: GradientHook): RemovableHandle;
    /** Calls `hook` with this leaf in each backward pass, once its `grad` is complete. */
    register_post_accumulate_grad_hook(hook: (leaf: Tensor) => void): RemovableHandle;
  }
}

extendTensor({
  get requires_grad(): boolean {
    return requiresGrad(this);
  },
  set requires_grad(wanted: boolean) {
    check(typeof wanted === 'boolean', 'requires_grad must be a bool');
    check(!wanted || this.is_leaf, 'you can only change requires_grad flags of leaf variables.');
    check(
      !wanted || isFloatingOrComplex(this.dtype),
      'only Tensors of floating point and complex dtype can require gradients',
    );
    this.requires_grad_(wanted);
  },
  requires_grad_(given: boolean | { requires_grad: boolean } = true): Tensor {
    const wanted = typeof given === 'object' ? given?.requires_grad : given;
    checkType(
      typeof wanted === 'boolean',
      `requires_grad_(): argument 'requires_grad' must be bool, not ${typeName(wanted)}`,
    );
    check(
      wanted || this.is_leaf,
      'you can only change requires_grad flags of leaf variables. If you want to use a computed variable in a ' +
        "subgraph that doesn't require differentiation use var_no_grad = var.detach().",
    );
    check(!wanted || isFloatingOrComplex(this.dtype), 'only Tensors of floating point dtype can require gradients');
    setRequiresGrad(this, wanted);
    return this;
  },

  get grad(): Tensor | null {
    return this.history?.grad ?? null;
  },
  set grad(grad: Tensor | null) {
    if (grad !== null && grad !== undefined) {
      checkType(
        grad instanceof Tensor,
        `assigned grad expected to be a Tensor or None but got grad of type ${typeName(grad)}`,
      );
      check(grad !== this, "can't assign Variable as its own grad");
      check(
        grad.dtype === this.dtype,
        `attempting to assign a gradient with dtype '${grad.dtype.cppName}' to a tensor with grad_dtype ` +
          `'${this.dtype.scalarName}'. The gradient must match the tensor's grad_dtype (defaults to the tensor's dtype). ` +
          "You can set the tensor's grad_dtype attribute with a specific dtype, or None to allow any dtype. " +
          'Set grad_dtype with caution. Diverging the dtypes of a tensor and its gradient may break downstream systems ' +
          'that assume they match.',
      );
      check(
        sameShape(grad.sizes, this.sizes),
        `attempting to assign a gradient of size '${formatShape(grad.sizes)}' to a tensor of size ` +
          `'${formatShape(this.sizes)}'. Please ensure that the gradient and the tensor are the same size`,
      );
    }
    setGrad(this, historyOf(this), grad ?? null);
  },

  get grad_fn(): Node | null {
    return gradFnOf(this);
  },
  get is_leaf(): boolean {
    return gradFnOf(this) === null;
  },
  get _version(): number {
    return this.counter.version;
  },
  get _base(): Tensor | null {
    return this.history?.base ?? null;
  },

  get data(): Tensor {
    const alias = aliasOf(this);
    claim(alias.storage);
    alias.counter = { version: 0 };
    return alias;
  },
  set data(source: Tensor) {
    checkType(source instanceof Tensor, `Variable data has to be a tensor, but got ${typeName(source)}`);
    check(
      !requiresGrad(this) || isFloatingOrComplex(source.dtype),
      'data set to a tensor that requires gradients must be floating point or complex dtype',
    );
    repoint(this, source);
  },

  detach_(): Tensor {
    check(
      this._base === null,
      "Can't detach views in-place. Use detach() instead. If you are using DistributedDataParallel (DDP) for " +
        'training, and gradient_as_bucket_view is set as True, gradients are views of DDP buckets, and hence ' +
        'detach_() cannot be called on these gradients. To fix this error, please refer to the Optimizer.zero_grad() ' +
        'function in torch/optim/optimizer.py as the solution.',
    );
    // A new record, since a step that saved this result shares the old one.
    this.history = { ...historyOf(this), wantsGrad: false, node: null, outputIndex: 0 };
    return this;
  },

  get retains_grad(): boolean {
    return gradFnOf(this)?.retainers?.get(historyOf(this).outputIndex) === this;
  },
  retain_grad(): void {
    check(requiresGrad(this), "can't retain_grad on Tensor that has requires_grad=False");
    const node = gradFnOf(this);
    if (node !== null) (node.retainers ??= new Map()).set(historyOf(this).outputIndex, this);
  },

  register_hook(hook: GradientHook): RemovableHandle {
    checkType(typeof hook === 'function', `register_hook(): hook must be a function, not ${typeName(hook)}`);
    const edge = edgeOf(this);
    check(edge, "cannot register a hook on a tensor that doesn't require gradient");
    const byOutput = (edge.node.hooks ??= new Map());
    const hooks: Set<GradientHook> = byOutput.get(edge.index) ?? new Set();
    // Bound, so that a function registered twice runs twice.
    const entry = Object.defineProperty(hook.bind(undefined), 'name', { value: hook.name || '<lambda>' });
    byOutput.set(edge.index, hooks.add(entry));
    return { remove: () => void hooks.delete(entry) };
  },

  register_post_accumulate_grad_hook(hook: (leaf: Tensor) => void): RemovableHandle {
    const node = edgeOf(this)?.node;
    check(node, "cannot register a hook on a tensor that doesn't require gradient");
    check(node instanceof AccumulateGrad, 'post accumulate grad hooks cannot be registered on non-leaf tensors');
    const entry = hook.bind(undefined);
    node.afterwards.add(entry);
    return { remove: () => void node.afterwards.delete(entry) };
  },
});

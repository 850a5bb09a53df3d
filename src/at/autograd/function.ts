import {
  RuntimeError,
  Tensor,
  aliasOf,
  check,
  checkImplemented,
  checkType,
  isFloatingOrComplex,
  isNone,
  isTensor,
  newTensor,
  runBlock,
  typeName,
} from '../core/index.js';
import { noteResults } from './anomaly.js';
import { isRecording, withGradMode } from './grad-mode.js';
import { edgeOf, gradFnOf, historyOf, rebaseHistory, requiresGrad, setGradFn } from './history.js';
import { type Edge, type Gradients, Node, describe } from './node.js';
import { type Saved, freedError, save } from './saved.js';

/** What `forward` leaves for `backward`. To keep other values on it, type it as `FunctionCtx & { scale: number }`. */
export interface FunctionCtx {
  /** For each argument of `apply`, whether it is a tensor that requires a gradient. */
  readonly needs_input_grad: readonly boolean[];
  /** What `save_for_backward` was given. Reading it throws if one has been changed in place since. */
  readonly saved_tensors: Tensor[];
  /** Keeps tensors for `backward`. */
  save_for_backward(...tensors: (Tensor | null | undefined)[]): void;
  /** Declares the inputs that `forward` changed in place. It must return them. */
  mark_dirty(...tensors: Tensor[]): void;
  /** Declares the outputs that have no gradient. */
  mark_non_differentiable(...tensors: Tensor[]): void;
  /** With false, `backward` gets null instead of zeros for an output that was not used. */
  set_materialize_grads(value: boolean): void;
}

const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : [value]);

/** What a context has been told. */
interface Notes {
  toSave: readonly (Tensor | null | undefined)[];
  /** Null once the graph is freed. */
  saved: readonly (Saved | null)[] | null;
  dirty: readonly Tensor[];
  constant: readonly Tensor[];
  materializes: boolean;
}

class Context implements FunctionCtx {
  // Private, since users keep fields of any name here.
  readonly #notes: Notes;

  constructor(
    readonly needs_input_grad: readonly boolean[],
    notes: Notes,
  ) {
    this.#notes = notes;
  }

  get saved_tensors(): Tensor[] {
    const { saved } = this.#notes;
    if (saved === null) throw freedError();
    return saved.map((one) => one?.unpack() ?? null) as Tensor[];
  }

  save_for_backward(...tensors: (Tensor | null | undefined)[]): void {
    tensors.forEach((tensor, i) => {
      const why = (): string =>
        `save_for_backward can only save variables, but argument ${i} is of type ${typeName(tensor)}`;
      checkType(isNone(tensor) || isTensor(tensor), why);
    });
    this.#notes.toSave = tensors;
  }

  mark_dirty(...tensors: Tensor[]): void {
    tensors.forEach((tensor, i) => {
      check(
        isTensor(tensor),
        () => `mark_dirty can only accept variables, but argument ${i} is of type ${typeName(tensor)}`,
      );
    });
    this.#notes.dirty = tensors;
  }

  mark_non_differentiable(...tensors: Tensor[]): void {
    for (const tensor of tensors) {
      check(
        isTensor(tensor),
        () => `mark_non_differentiable only accepts variable arguments, but got ${typeName(tensor)}`,
      );
    }
    this.#notes.constant = tensors;
  }

  set_materialize_grads(value: boolean): void {
    checkType(typeof value === 'boolean', () => `set_materialize_grads(): value must be bool, not ${typeName(value)}`);
    this.#notes.materializes = value;
  }
}

/** A user's subclass. */
export interface FunctionDefinition {
  readonly name: string;
  forward?(...args: unknown[]): unknown;
  setup_context?(ctx: FunctionCtx, inputs: readonly unknown[], output: unknown): void;
  backward?(ctx: FunctionCtx, ...grads: Gradients): unknown;
}

class FunctionNode extends Node {
  constructor(
    private readonly definition: FunctionDefinition,
    private readonly ctx: Context,
    private readonly notes: Notes,
    /** For each argument, whether it was a tensor. Only those have edges. */
    private readonly areTensors: readonly boolean[],
  ) {
    super();
  }

  name(): string {
    return `${this.definition.name}Backward`;
  }

  apply(grads: Gradients): Gradients {
    const { definition, areTensors } = this;
    checkImplemented(
      definition.backward,
      'You must implement either the backward or vjp method for your custom autograd.Function to use it with backward mode AD.',
    );
    const given = this.outputs.map(
      (output, i) => grads[i] ?? (output && this.notes.materializes ? newTensor(output.sizes, output.dtype) : null),
    );
    const found = listOf(definition.backward(this.ctx, ...given));
    check(
      found.length >= areTensors.length && found.slice(areTensors.length).every(isNone),
      () =>
        `function ${this.name()} returned an incorrect number of gradients (expected ${areTensors.length}, got ${found.length})`,
    );
    return areTensors.flatMap((wasTensor, i) => {
      const grad = found[i] ?? null;
      check(
        wasTensor || grad === null,
        () =>
          `function ${this.name()} returned a gradient different than None at position ${i + 1}, but the ` +
          'corresponding forward input was not a Variable',
      );
      check(grad === null || isTensor(grad), () => `expected Variable or None (got ${typeName(grad)})`);
      return wasTensor ? [grad] : [];
    });
  }

  override kept(): readonly unknown[] {
    return [this.notes.saved?.map((one) => one?.kept), Object.values(this.ctx).flat().filter(isTensor)];
  }

  override release(): void {
    this.notes.saved = null;
  }
}

/** Makes `node` the latest step of an input that `forward` changed in place. */
function rebaseDirty(output: Tensor, index: number, node: Node, inputs: readonly Tensor[]): void {
  const base = output.history?.base;
  check(
    !requiresGrad(output) || gradFnOf(base ?? output) !== null,
    'a leaf Variable that requires grad has been used in an in-place operation.',
  );
  if (!base) return setGradFn(output, node, index);
  check(
    node.outputs.length === 1,
    'If your Function modifies inplace an input that is a view of another Tensor, your Function cannot return more ' +
      'than one Tensor. This is not supported by the current autograd engine. You should either make sure the input ' +
      'is not a view (using .clone() for example) or make your Function only return one Tensor (potentially ' +
      'splitting it into two Functions: one doing the inplace that returns a single Tensor and a second one that ' +
      'does the other operations). You can ask on the forum https://discuss.pytorch.org/ if you need help to do this change.',
  );
  checkImplemented(output === inputs[0], 'a view that a Function modifies in place must be its first tensor argument');
  rebaseHistory(output, node);
}

/** The tensor that the caller gets for a differentiable output, with `node` as its `grad_fn`. */
function attached(output: Tensor, index: number, node: Node, inputs: readonly Tensor[]): Tensor {
  const isInput = inputs.includes(output);
  const base = output.history?.base ?? (isInput ? output : null);
  // A tensor that was there before keeps its own history.
  const isOlder = isInput || (base === null && requiresGrad(output) && output.history?.node !== node);
  const result = isOlder ? aliasOf(output) : output;
  // Some ops return a view of a temporary here and not in PyTorch, and nothing else can see a write to that.
  const isShared =
    base !== null &&
    (node.outputs.length > 1 || requiresGrad(base) || inputs.some(({ storage }) => storage === base.storage));
  Object.assign(historyOf(result), isShared ? { base, restriction: 'ofCustomFunction' } : { base: null });
  setGradFn(result, node, index);
  return result;
}

export function applyFunction(definition: FunctionDefinition, args: readonly unknown[]): unknown {
  checkImplemented(definition.forward, 'You must implement the forward function for custom autograd.Function.');
  const inputs = args.filter(isTensor);
  const isRecorded = isRecording() && inputs.some(requiresGrad);
  const edges: (Edge | null)[] = isRecorded ? inputs.map(edgeOf) : [];
  const notes: Notes = { toSave: [], saved: [], dirty: [], constant: [], materializes: true };
  const ctx = new Context(
    args.map((arg) => isTensor(arg) && requiresGrad(arg)),
    notes,
  );
  const run = (): unknown => {
    if (!definition.setup_context) return definition.forward?.(ctx, ...args);
    const output = definition.forward?.(...args);
    definition.setup_context(ctx, args, output);
    return output;
  };
  const returned = runBlock(`${definition.name}.forward`, run, (block) => withGradMode(false, block));
  const outputs = listOf(returned);
  for (const tensor of notes.dirty) {
    tensor.counter.version++;
    check(
      outputs.includes(tensor),
      'Some elements marked as dirty during the forward method were not returned as output. The inputs that are ' +
        'modified inplace must all be outputs of the Function.',
    );
  }

  const node = new FunctionNode(definition, ctx, notes, args.map(isTensor));
  node.edges = edges;
  node.outputs = outputs.map((output) => (isTensor(output) ? describe(output) : null));
  const results = outputs.map((output, index) => {
    if (!isTensor(output)) return output;
    const isDirty = notes.dirty.includes(output);
    if (!isRecorded || !isFloatingOrComplex(output.dtype) || notes.constant.includes(output)) {
      if (isDirty) return isRecorded && requiresGrad(output) ? output.detach_() : output;
      return requiresGrad(output) ? output.detach() : output;
    }
    if (!isDirty) return attached(output, index, node, inputs);
    rebaseDirty(output, index, node, inputs);
    return output;
  });
  if (isRecorded) {
    notes.saved = notes.toSave.map((tensor) => (tensor ? save(tensor, node, tensor.history?.node === node) : null));
    if (node.origin !== null) noteResults(node.origin, results);
  }
  notes.toSave = notes.dirty = notes.constant = [];
  return Array.isArray(returned) ? results : results[0];
}

class Undifferentiable extends Node {
  name(): string {
    return 'torch::autograd::Error';
  }

  apply(): Gradients {
    throw new RuntimeError('trying to differentiate twice a function that was marked with @once_differentiable');
  }
}

/** Wraps a `backward` whose own steps autograd cannot follow, so that a second derivative throws instead of being wrong. */
export function once_differentiable<Args extends unknown[], Result>(
  backward: (...args: Args) => Result,
): (...args: Args) => Result {
  return (...args) => {
    const returned = withGradMode(false, () => backward(...args));
    const grads = args.filter(isTensor);
    if (!isRecording() || !grads.some(requiresGrad)) return returned;
    const edges = grads.map(edgeOf);
    const node = new Undifferentiable();
    const results = listOf(returned).map((grad) => (isTensor(grad) ? aliasOf(grad) : null));
    node.edges = edges;
    node.outputs = results.map((grad) => grad && describe(grad));
    results.forEach((grad, index) => grad && setGradFn(grad, node, index));
    return (Array.isArray(returned) ? results : results[0]) as Result;
  };
}

import { NotImplementedError, Tensor, isFloatingOrComplex } from '../core/index.js';
import { noteResults } from './anomaly.js';
import { type Backward, type Derivative, absentGradient } from './derivative.js';
import { edgeOf, setGradFn } from './history.js';
import { type Edge, type Gradients, Node, describe } from './node.js';
import { asScratch } from './pass-memory.js';
import { type Recomputation, SavedTensor, type Saver, enlistSaver, freedError } from './saved.js';

type Scope = Record<string, unknown>;
type Formula = Derivative<Scope, unknown, unknown>;

/** A tensor among the arguments: the parameter's name, and its position where that is a list. */
interface Input {
  readonly name: string;
  readonly position: number;
}

const isDifferentiable = (value: unknown): value is Tensor =>
  value instanceof Tensor && isFloatingOrComplex(value.dtype);

/** The backward step of a declared op, which runs its derivative formulas. */
export class OpNode extends Node implements Saver {
  recomputation: Recomputation | null = null;
  private readonly backward: Formula | Readonly<Record<string, Formula | null | undefined>>;
  private readonly inputs: readonly Input[];
  private readonly kept: readonly string[];
  private scope: Scope | null;
  private saved: SavedTensor[] = [];
  private returnsList = false;

  /** `overwritten` is the argument that an in-place call is about to change. */
  static record(
    name: string,
    backward: Backward<Scope, unknown>,
    args: Scope,
    inputNames: readonly string[],
    overwritten?: Tensor,
  ): OpNode {
    const formulas = backward as OpNode['backward'];
    const inputs: Input[] = [];
    const edges: (Edge | null)[] = [];
    const kept: string[] = [];
    for (const inputName of inputNames) {
      const formula = typeof formulas === 'function' ? formulas : formulas[inputName];
      // As in PyTorch, a later argument through which no gradient flows has no place among the edges.
      if (formula === null && inputs.length > 0) continue;
      const add = (value: unknown, position: number): void => {
        const edge = formula !== null && value instanceof Tensor ? edgeOf(value) : null;
        inputs.push({ name: inputName, position });
        edges.push(edge);
        if (edge !== null && formula?.saves) kept.push(...formula.saves);
      };
      const value = args[inputName];
      if (Array.isArray(value)) value.forEach(add);
      else add(value, -1);
    }
    const scope = { ...args };
    if (overwritten !== undefined && kept.includes(inputNames[0])) scope[inputNames[0]] = overwritten.clone();
    // Made last, since finding the edges and cloning make nodes that must come before it.
    return new OpNode(name, formulas, inputs, edges, kept, scope, inputNames);
  }

  private constructor(
    private readonly label: string,
    backward: OpNode['backward'],
    inputs: Input[],
    edges: readonly (Edge | null)[],
    kept: string[],
    scope: Scope,
    inputNames: readonly string[],
  ) {
    super();
    this.backward = backward;
    this.inputs = inputs;
    this.edges = edges;
    this.kept = kept;
    this.scope = scope;
    for (const name of inputNames) scope[name] = this.remember(scope[name], kept.includes(name));
  }

  name(): string {
    return this.label;
  }

  /** Becomes the `grad_fn` of a new result. */
  attach(result: unknown, firstOnly = false): void {
    if (this.edges.every((edge) => edge === null)) return;
    this.saveResult(result);
    const outputs = Array.isArray(result) ? result.slice(0, firstOnly ? 1 : undefined) : [result];
    outputs.forEach((output, index) => isDifferentiable(output) && setGradFn(output, this, index));
  }

  saveResult(result: unknown): void {
    this.returnsList = Array.isArray(result);
    const outputs: unknown[] = Array.isArray(result) ? result : [result];
    enlistSaver(this);
    if (this.origin !== null) noteResults(this.origin, outputs);
    this.outputs = outputs.map((output) => (output instanceof Tensor ? describe(output) : null));
    const remembered = outputs.map((output, index) =>
      this.remember(output, this.kept.includes('result') || this.kept.includes(`result[${index}]`), this),
    );
    (this.scope as Scope).result = this.returnsList ? remembered : remembered[0];
  }

  private remember(value: unknown, isKept: boolean, producer?: Node): unknown {
    if (Array.isArray(value)) return value.map((item) => this.remember(item, isKept));
    if (!(value instanceof Tensor)) return value;
    if (!isKept) return describe(value);
    this.saved.push(new SavedTensor(value, producer));
    return value;
  }

  apply(grads: Gradients, needed: readonly boolean[]): Gradients {
    this.recomputation?.run();
    const { scope } = this;
    if (scope === null) throw freedError();
    for (const saved of this.saved) saved.unpack();
    return asScratch(() => this.differentiate(grads, needed, scope));
  }

  private differentiate(grads: Gradients, needed: readonly boolean[], scope: Scope): Gradients {
    const { backward, inputs } = this;
    const grad = this.returnsList
      ? this.outputs.map((output, index) => grads[index] ?? (output && absentGradient(output)))
      : grads[0];
    const needs: Record<string, boolean> = {};
    inputs.forEach(({ name }, index) => (needs[name] ||= needed[index]));
    const found = (typeof backward === 'function' ? backward(grad, scope as never, needs) : {}) as Scope;
    return inputs.map(({ name, position }, index) => {
      if (!needed[index]) return null;
      if (typeof backward !== 'function' && !(name in found))
        found[name] = backward[name]?.(grad, scope as never, needs);
      const gradient = found[name] as Tensor | Gradients | null | undefined;
      if (gradient === undefined) throw new NotImplementedError(`the derivative for '${name}' is not implemented.`);
      return position < 0 || gradient === null ? (gradient as Tensor | null) : (gradient as Gradients)[position];
    });
  }

  override savedTensors(): readonly Tensor[] {
    return this.recomputation?.inputs ?? this.saved.map(({ tensor }) => tensor);
  }

  adopt(twin: OpNode): void {
    ({ scope: this.scope, saved: this.saved } = twin);
  }

  override release(): void {
    this.recomputation = null;
    // As in PyTorch, a step that saved no tensor can run again.
    if (this.saved.length === 0) return;
    this.saved = [];
    this.scope = null;
  }
}

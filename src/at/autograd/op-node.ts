import { NotImplementedError, Tensor, isFloatingOrComplex } from '../core/index.js';
import { asScratch } from '../memory/index.js';
import { noteResults } from './anomaly.js';
import { type Backward, type Derivative, absentGradient } from './derivative.js';
import { edgeOf, setGradFn } from './history.js';
import { type Edge, type Gradients, Node, describe } from './node.js';
import { type Saved, freedError, save } from './saved.js';

type Scope = Record<string, unknown>;
type Formula = Derivative<Scope, unknown, unknown>;

/** A tensor among the arguments: the parameter's name, and its position where that is a list. */
interface Input {
  readonly name: string;
  readonly position: number;
}

/** A saved tensor, with the place in the scope where formulas find it. */
interface Slot extends Input {
  readonly saved: Saved;
}

const isDifferentiable = (value: unknown): value is Tensor =>
  value instanceof Tensor && isFloatingOrComplex(value.dtype);

/** The backward step of a declared op, which runs its derivative formulas. */
export class OpNode extends Node {
  private readonly backward: Formula | Readonly<Record<string, Formula | null | undefined>>;
  private readonly inputs: readonly Input[];
  private readonly keptNames: readonly string[];
  private scope: Scope | null;
  private saved: Slot[] = [];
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
    this.keptNames = kept;
    this.scope = scope;
    for (const name of inputNames) scope[name] = this.remember(name, scope[name]);
  }

  name(): string {
    return this.label;
  }

  /** Becomes the `grad_fn` of a new result. */
  attach(result: unknown, firstOnly = false): void {
    if (this.edges.every((edge) => edge === null)) return;
    const outputs = Array.isArray(result) ? result.slice(0, firstOnly ? 1 : undefined) : [result];
    outputs.forEach((output, index) => isDifferentiable(output) && setGradFn(output, this, index));
    this.saveResult(result);
  }

  /** Call this once the result has its history. */
  saveResult(result: unknown): void {
    this.returnsList = Array.isArray(result);
    const outputs: unknown[] = Array.isArray(result) ? result : [result];
    if (this.origin !== null) noteResults(this.origin, outputs);
    this.outputs = outputs.map((output) => (output instanceof Tensor ? describe(output) : null));
    (this.scope as Scope).result = this.remember('result', result);
  }

  /** Saves the tensors that a formula reads, and gives `value` with every tensor described. */
  private remember(name: string, value: unknown, position = -1): unknown {
    if (Array.isArray(value)) return value.map((item, i) => this.remember(name, item, i));
    if (!(value instanceof Tensor)) return value;
    if (this.keptNames.includes(name) || (position > 0 && this.keptNames.includes(`${name}[${position}]`))) {
      this.saved.push({ name, position, saved: save(value, this, name === 'result') });
    }
    return describe(value);
  }

  apply(grads: Gradients, needed: readonly boolean[]): Gradients {
    if (this.scope === null) throw freedError();
    const scope = { ...this.scope };
    for (const { name, position, saved } of this.saved) {
      if (position < 0) scope[name] = saved.unpack();
      else {
        if (scope[name] === this.scope[name]) scope[name] = [...(scope[name] as unknown[])];
        (scope[name] as unknown[])[position] = saved.unpack();
      }
    }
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

  override kept(): readonly unknown[] {
    return this.saved.map(({ saved }) => saved.kept);
  }

  override release(): void {
    // As in PyTorch, a step that saved no tensor can run again.
    if (this.saved.length === 0) return;
    this.saved = [];
    this.scope = null;
  }
}

/** Compiles a graph to a list of closures over numbered slots. */
import { Scalar, Tensor, check, toNumber } from '../core/index.js';
import { withBatching } from '../func/batching/mode.js';
import { Frame } from '../memory/index.js';
import { checkIntact } from '../io/refusal.js';
import { operationNamed } from './arithmetic.js';
import { type Operand, bindAten } from './aten.js';
import { CONTROL_FLOW, type Routine } from './control.js';
import { type Argument, type Graph, type GraphNode, POSITIONAL, Reference, Subgraph, Unsupported } from './format.js';
import { VMAP_MARKS, VMAP_PREFIX } from './vmap.js';

type Evaluator = (frame: Frame) => unknown;

interface Step {
  readonly target: string;
  readonly evaluate: Evaluator;
  /** The slot of each result, or -1 for one that the graph does not name. */
  readonly outputs: readonly number[];
  /** The slots that no later step reads. */
  readonly released: number[];
}

/** Ops of other namespaces that are ATen's under another name. */
const STAND_INS: Readonly<Record<string, string>> = {
  'torch.ops.prims.scalar_tensor.default': 'scalar_tensor.default',
  'torch.ops.transformers.grouped_mm_fallback.default': '_grouped_mm.default',
};

const isMark = ({ target }: GraphNode): boolean => target.startsWith(VMAP_PREFIX);

function readerOf(slot: number, kind: Reference['kind']): Evaluator {
  if (kind === 'float') return ({ values }) => Scalar.float(toNumber((values[slot] ?? NaN) as number));
  if (kind === 'bool') return ({ values }) => Boolean(values[slot]);
  // Adding zero turns -0, which counts as a float, into 0.
  if (kind === 'int')
    return ({ values }) => (typeof values[slot] === 'bigint' ? values[slot] : Number(values[slot]) + 0);
  return ({ values }) => values[slot];
}

function bindArithmetic({ target, outputs }: GraphNode, operands: readonly Operand[]): Evaluator | null {
  const operation = target.includes('.') ? operationNamed(target) : undefined;
  const [output] = outputs;
  if (operation === undefined || !(output instanceof Reference) || output.kind === 'Tensor') return null;
  return (frame) => {
    const result = operation(
      ...operands.flatMap(({ read }) => read(frame)).map((value) => toNumber((value ?? NaN) as number)),
    );
    check(
      output.kind !== 'int' || Number.isSafeInteger(Number(result)),
      () => `${target} gave ${result}, which is no integer below 2^53`,
    );
    return result;
  };
}

function bindMark({ target }: GraphNode, operands: readonly Operand[]): Evaluator | null {
  const mark = VMAP_MARKS.get(target.slice(VMAP_PREFIX.length));
  return mark === undefined ? null : (frame) => mark(...operands.map(({ read }) => read(frame)));
}

/** An op with a side effect takes and gives a token, which orders it. Nodes run in order here anyway. */
function bindEffect([_token, op, ...operands]: readonly Operand[]): Evaluator | null {
  const [, name] = /^torch\.ops\.aten\.(.+)$/.exec(typeof op?.value === 'string' ? op.value : '') ?? [];
  const evaluate = name === undefined ? null : bindAten(name, operands);
  return evaluate && ((frame) => [null, evaluate(frame)]);
}

function bindNode(node: GraphNode, operands: readonly Operand[]): Evaluator | null {
  if (isMark(node)) return bindMark(node, operands);
  const [, namespace, name] = /^torch\.ops\.(\w+)\.(.+)$/.exec(node.target) ?? [];
  if (namespace === undefined) return bindArithmetic(node, operands);
  if (namespace === 'aten') return bindAten(name, operands);
  if (Object.hasOwn(STAND_INS, node.target)) {
    return bindAten(
      STAND_INS[node.target],
      operands.map((operand, i) => (node.inputs[i].kind === POSITIONAL ? { ...operand, name: '' } : operand)),
    );
  }
  if (node.target === 'torch.ops.higher_order.with_effects') return bindEffect(operands);
  const control = namespace === 'higher_order' ? CONTROL_FLOW.get(name) : undefined;
  if (control === undefined) return null;
  return (frame) =>
    control(
      operands.map(({ read }) => read(frame)),
      frame,
    );
}

/** Compiles a graph, and adds to `unsupported` whatever in it cannot run here. */
export function compileGraph(graph: Graph, unsupported: Set<string>): Routine {
  const slots = new Map<string, number>();
  /** For each slot, the last step that needs it. */
  const lastUses: number[] = [];
  const steps: Step[] = [];

  function define(arg: Argument): number {
    if (!(arg instanceof Reference)) return -1;
    slots.set(arg.name, lastUses.length);
    return lastUses.push(steps.length) - 1;
  }

  function operandOf(arg: Argument, name = ''): Operand {
    if (arg instanceof Reference) {
      const slot = slots.get(arg.name);
      checkIntact(slot !== undefined, `the graph uses ${arg.name} before it is computed`);
      lastUses[slot] = steps.length;
      return { name, isConstant: false, read: readerOf(slot, arg.kind) };
    }
    const items = Array.isArray(arg) ? arg.map((item) => operandOf(item)) : [];
    if (items.some(({ isConstant }) => !isConstant)) {
      return { name, isConstant: false, read: (frame) => items.map(({ read }) => read(frame)) };
    }
    if (arg instanceof Unsupported) unsupported.add(arg.what);
    const value = arg instanceof Subgraph ? compileGraph(arg.graph, unsupported) : arg;
    return { name, isConstant: true, value, read: () => value };
  }

  const hasVmap = graph.nodes.some(isMark);
  const inputs = graph.inputs.map(define);
  const inputCount = lastUses.length;
  for (const node of graph.nodes) {
    const operands = node.inputs.map(({ name, arg }) => operandOf(arg, name));
    const isReadable = !node.inputs.some(({ arg }) => arg instanceof Unsupported);
    const evaluate = isReadable ? bindNode(node, operands) : null;
    if (evaluate === null) unsupported.add(node.target.replace(/^torch\.ops\./, ''));
    const outputs = node.outputs.flat().map(define);
    if (evaluate !== null) steps.push({ target: node.target, evaluate, outputs, released: [] });
  }
  const results = graph.outputs.map((arg) => operandOf(arg).read);
  // The inputs are the caller's, and the results' last use is past the last step.
  for (let slot = inputCount; slot < lastUses.length; slot++) steps[lastUses[slot]]?.released.push(slot);

  const run: Routine = (values, { lifetime, firstNode }) => {
    checkIntact(values.length === inputs.length, () => `a graph of ${inputs.length} inputs is given ${values.length}`);
    // A frame cannot count the views inside a batch.
    const frame = new Frame(lastUses.length, hasVmap ? null : lifetime, firstNode);
    inputs.forEach((slot, i) => frame.store(slot, values[i]));
    for (const step of steps) {
      storeResults(frame, step, step.evaluate(frame));
      for (const slot of step.released) frame.release(slot);
    }
    return results.map((read) => read(frame));
  };
  return hasVmap ? (values, caller) => withBatching(() => run(values, caller)) : run;
}

function storeResults(frame: Frame, { target, outputs }: Step, result: unknown): void {
  if (result instanceof Tensor && outputs.length === 1) return frame.store(outputs[0], result);
  if (outputs.every((slot) => slot < 0)) return;
  const values = [result].flat(2);
  check(
    values.length === outputs.length,
    () => `${target} gave ${values.length} results, but the program expects ${outputs.length}`,
  );
  outputs.forEach((slot, i) => frame.store(slot, values[i]));
}

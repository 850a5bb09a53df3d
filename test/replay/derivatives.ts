/** Compares the derivatives of a recorded gradient case with central differences, in float64. */
import { at } from '#at';
import { Mismatch } from './compare.js';
import { type Case, type Step, type Value, flatten, listing, tensorOf } from './format.js';
import { perform } from './run.js';

type TensorFunction = (inputs: at.Tensor[]) => at.Tensor[];

const STEP = 1e-6;
const TOLERANCE = 1e-4;

const numbersOf = (tensor: at.Tensor): number[] => flatten(tensor).map(Number);
const widest = ({ is_complex }: at.DType): at.DType => (is_complex ? at.complex128 : at.float64);
const isInexact = ({ is_complex, is_floating_point }: at.DType): boolean => is_complex || is_floating_point;

/** A new tensor like `tensor`, in double precision, with each part changed. */
function mapParts(tensor: at.Tensor, change: (value: number, i: number) => number): at.Tensor {
  return tensorOf(numbersOf(tensor).map(change), tensor.shape, widest(tensor.dtype));
}

/** Fixed numbers in [-1, 1] with no pattern that an op could share. */
const noise = (i: number, stream: number): number => Math.sin(1 + 12.9898 * i * (i + 1) + 78.233 * stream);
const noiseLike = (tensor: at.Tensor, stream: number): at.Tensor => mapParts(tensor, (_, i) => noise(i, stream));

function dot(left: at.Tensor, right: at.Tensor): number {
  const other = numbersOf(right);
  return numbersOf(left).reduce((sum, value, i) => sum + value * other[i], 0);
}

function vectorJacobian(outputs: at.Tensor[], inputs: at.Tensor[], weights: at.Tensor[]): at.Tensor[] {
  const live = <Item>(items: Item[]): Item[] => items.filter((_, i) => outputs[i].requires_grad);
  if (live(outputs).length === 0) return inputs.map((input) => mapParts(input, () => 0));
  const options = { create_graph: true, allow_unused: true, materialize_grads: true };
  return at.autograd.grad(live(outputs), inputs, live(weights), options);
}

/** Checks the slope of a weighted sum of the outputs, along one direction for each input. */
function checkSlopes(label: string, fn: TensorFunction, inputs: at.Tensor[]): void {
  const outputs = fn(inputs);
  const weights = outputs.map((output, k) => noiseLike(output, k + 0.5));
  vectorJacobian(outputs, inputs, weights).forEach((grad, k) => {
    const valueAt = (step: number): number => {
      const moved = mapParts(inputs[k], (value, i) => value + step * noise(i, -k)).requires_grad_();
      return fn(inputs.with(k, moved)).reduce((sum, output, i) => sum + dot(output, weights[i]), 0);
    };
    const numeric = (valueAt(STEP) - valueAt(-STEP)) / (2 * STEP);
    const analytic = dot(grad, noiseLike(grad, -k));
    if (!(Math.abs(analytic - numeric) <= TOLERANCE * Math.max(1, Math.abs(numeric)))) {
      throw new Mismatch(`${label} derivative for input ${k}: autograd gives ${analytic}, differences ${numeric}`);
    }
  });
}

/** Runs the steps in double precision, with some results given. */
function runWidened(steps: Step[], given: Map<number, at.Tensor>): at.Tensor[] {
  const results: unknown[] = [];
  for (const [i, step] of steps.entries()) {
    const result = given.get(i) ?? perform(step, results);
    const isLiteral = step.f === 'value' && !given.has(i) && result instanceof at.Tensor;
    results.push(isLiteral && isInexact(result.dtype) ? mapParts(result, (value) => value) : result);
  }
  return results as at.Tensor[];
}

const refsOf = (value: Value): number[] => (value as { ref: number }[]).map(({ ref }) => ref);

/** Gives a report where a derivative up to the case's `order` is wrong, and null otherwise. */
export function checkDerivatives({ id, op, steps, order = 0 }: Case): string | null {
  const forward = steps.slice(0, -1);
  const [outputs, leaves] = steps[forward.length].args.slice(0, 2).map(refsOf);
  const fn: TensorFunction = (inputs) => {
    const results = runWidened(forward, new Map(leaves.map((step, k) => [step, inputs[k]])));
    return outputs.map((step) => results[step]);
  };
  // The gradient is a function of the inputs and of the incoming gradients.
  const gradient: TensorFunction = (all) => {
    const inputs = all.slice(0, leaves.length);
    return vectorJacobian(fn(inputs), inputs, all.slice(leaves.length));
  };
  try {
    const start = runWidened(forward, new Map());
    const inputs = leaves.map((step) => start[step]);
    const incoming = outputs.map((step) => noiseLike(start[step], step).requires_grad_());
    if (order >= 1) checkSlopes('first', fn, inputs);
    if (order >= 2) checkSlopes('second', gradient, [...inputs, ...incoming]);
    return null;
  } catch (error) {
    const why = error instanceof Mismatch ? error.message : `threw ${error}`;
    return [`${op} ${id}`, ...listing(steps), why].join('\n  ');
  }
}

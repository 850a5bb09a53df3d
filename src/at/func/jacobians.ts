// Whole Jacobians, a row or a column at a time.
import {
  type Dynamic,
  Tensor,
  check,
  checkImplemented,
  checkValue,
  leavesOf,
  range,
  withLeaves,
} from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { zeros } from '../ops/creation/filled.js';
import { watchingDraws } from '../ops/random/state.js';
import { stack } from '../ops/shapes/join.js';
import { checkMayDraw } from './batching/examples.js';
import { type Differentiable, Trace, positionsOf, zerosLike } from './trace.js';
import { randomnessOf } from './vmap.js';

function checkReal(api: string, role: 'input' | 'output', tree: unknown): void {
  leavesOf(tree).forEach((leaf, i) => {
    check(
      !(leaf instanceof Tensor && leaf.dtype.is_complex),
      () => `${api}: Expected all ${role}s to be real but received complex tensor at flattened ${role} idx: ${i}`,
    );
  });
}

/** Calls `product` with each unit vector shaped like `tensor`. For each of `others`, stacks what it gives along `dim`. */
function overUnitVectors(
  tensor: Tensor,
  others: readonly Tensor[],
  dim: 0 | -1,
  product: (unit: Tensor) => readonly (Tensor | null)[],
): Tensor[] {
  const found = range(tensor.numel()).map((position) => {
    const unit = zeros(tensor.sizes, { dtype: tensor.dtype });
    unit.view(-1).select(0, position).fill_(1);
    return product(unit);
  });
  return others.map((other, i) => {
    const sizes = dim === 0 ? [...tensor.sizes, ...other.sizes] : [...other.sizes, ...tensor.sizes];
    if (found.length === 0) return other.new_zeros(sizes);
    return stack(
      found.map((row) => row[i] ?? zerosLike(other)),
      dim,
    ).view(sizes);
  });
}

/** A list that holds `value` at `position`, and nothing elsewhere. */
const only = (position: number, value: Tensor): Tensor[] => Object.assign([], { [position]: value });

function jacobianOf(
  api: string,
  func: Differentiable,
  argnums: number | readonly number[],
  hasAux: boolean,
): Differentiable {
  const isForward = api === 'jacfwd';
  const caller = isForward ? 'jvp(f, primals, tangents)' : 'vjp(f, *primals)';
  return (...args) => {
    const positions = positionsOf(argnums, args.length);
    checkReal(api, 'input', isForward ? args : positions.map((position) => args[position]));
    const trace = new Trace(func, args, { api: caller, positions, hasAux, isForward });
    const [outputs, { variables }] = [trace.outputs(caller), trace];
    checkReal(api, 'output', outputs);
    let blocks: Tensor[][];
    if (isForward) {
      const push = trace.linearized(outputs);
      const columns = variables.map((one, i) => overUnitVectors(one, outputs, -1, (unit) => push(only(i, unit))));
      blocks = outputs.map((_, i) => columns.map((column) => column[i]));
    } else {
      blocks = outputs.map((one) => overUnitVectors(one, variables, 0, (unit) => trace.pullBack([one], [unit])));
    }
    const inputs = typeof argnums === 'number' ? trace.inputs[0] : trace.inputs;
    const jacobian = withLeaves(
      trace.output,
      blocks.map((row) => withLeaves(inputs, row)),
    );
    return hasAux ? [jacobian, ...trace.extras] : jacobian;
  };
}

/** The Jacobian of a function of tensors is a tensor. Otherwise it nests as the result does, and then as the argument. */
type Jacobian<Args extends unknown[], Result> = [Args[0], Result] extends [Tensor, Tensor] ? Tensor : Dynamic;

const bindReverse = signature('jacrev', 'int|int[] argnums=0, *, bool has_aux=False, int? chunk_size=None');

/**
 * Turns a function into one that gives its Jacobian for the first argument, or for `argnums`. It takes one backward pass
 * for each element of the result, so use `jacfwd` where the argument is the smaller one.
 */
export function jacrev<Args extends Dynamic[], Result>(
  func: (...args: Args) => Result,
): (...args: Args) => Jacobian<Args, Result>;
export function jacrev<Args extends Dynamic[]>(
  func: (...args: Args) => unknown,
  ...values: Values<'jacrev'>
): (...args: Args) => Dynamic;
export function jacrev(func: Differentiable, ...values: Values<'jacrev'>): Differentiable {
  const { argnums, has_aux, chunk_size } = bindReverse(values);
  // Rows are computed one by one, which is within any chunk size.
  checkValue(chunk_size === null || chunk_size > 0, 'jacrev: `chunk_size` should be greater than 0.');
  return jacobianOf('jacrev', func, argnums, has_aux);
}

const bindForward = signature('jacfwd', 'int|int[] argnums=0, bool has_aux=False, *, str randomness="error"');

/** `jacrev` with one pass for each element of the argument. */
export function jacfwd<Args extends Dynamic[], Result>(
  func: (...args: Args) => Result,
): (...args: Args) => Jacobian<Args, Result>;
export function jacfwd<Args extends Dynamic[]>(
  func: (...args: Args) => unknown,
  ...values: Values<'jacfwd'>
): (...args: Args) => Dynamic;
export function jacfwd(func: Differentiable, ...values: Values<'jacfwd'>): Differentiable {
  const { argnums, has_aux, ...options } = bindForward(values);
  const randomness = randomnessOf(options.randomness);
  // The function runs once, so that every column has the same random numbers.
  const onDraw = (): void => {
    checkMayDraw({ size: 1, randomness });
    checkImplemented(randomness === 'same', "jacfwd with randomness='different' is not implemented in tfjs-aten");
  };
  return jacobianOf('jacfwd', (...args) => watchingDraws(onDraw, () => func(...args)), argnums, has_aux);
}

const bindHessian = signature('func.hessian', 'int|int[] argnums=0');

/** Turns a function into one that gives its second derivatives for the first argument, or for `argnums`. */
export function hessian<Args extends Dynamic[], Result>(
  func: (...args: Args) => Result,
): (...args: Args) => Jacobian<Args, Result>;
export function hessian<Args extends Dynamic[]>(
  func: (...args: Args) => unknown,
  ...values: Values<'func.hessian'>
): (...args: Args) => Dynamic;
export function hessian(func: Differentiable, ...values: Values<'func.hessian'>): Differentiable {
  const { argnums } = bindHessian(values, 'hessian');
  // PyTorch's outer pass is a forward one, which here would need third derivatives.
  return jacrev(jacrev(func, argnums), argnums);
}

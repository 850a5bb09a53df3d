import { Tensor, check, checkAssertion, checkType, formatSize, range, sameShape, typeName } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { stack } from '../generated/namespaces/torch.js';
import { withGradMode } from '../autograd/grad-mode.js';
import type { Gradients } from '../autograd/node.js';
import { gradientsOf } from './partial.js';

/** A tensor, or a tuple of them. */
type Tensors = Tensor | readonly Tensor[] | [];
type Func<Inputs, Output> = (
  ...inputs: Inputs extends readonly unknown[] ? { -readonly [I in keyof Inputs]: Tensor } : [Tensor]
) => Output;
/** `Leaf` in the place of each tensor. */
type Like<Shape, Leaf = Tensor> = Shape extends readonly unknown[] ? { -readonly [I in keyof Shape]: Leaf } : Leaf;

interface Mode {
  readonly create_graph: boolean;
  readonly strict: boolean;
}

interface Evaluation {
  readonly inputs: Tensor[];
  readonly outputs: Tensor[];
  readonly returned: unknown;
}

const STRICT = 'This is not allowed in strict mode';
const OF_FUNCTION = 'of the user-provided function';

function tensorsOf(value: unknown, what: string, caller: string): Tensor[] {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  return items.map((item, i) => {
    checkType(
      item instanceof Tensor,
      () =>
        `The ${what} given to ${caller} must be either a Tensor or a tuple of Tensors but the ` +
        `${Array.isArray(value) ? `value at index ${i}` : `given ${what}`} has type <class '${typeName(item)}'>.`,
    );
    return item;
  });
}

const packedLike = <Item>(model: unknown, items: readonly Item[]): unknown => (Array.isArray(model) ? items : items[0]);
const finished = (model: unknown, tensors: readonly Tensor[], { create_graph }: Mode): unknown =>
  packedLike(model, create_graph ? tensors : tensors.map((tensor) => tensor.detach()));

function requireGraph(tensors: Gradients, { strict }: Mode, why: (index: number) => string): void {
  if (!strict) return;
  tensors.forEach((tensor, i) => {
    check(tensor, `The output ${OF_FUNCTION} is independent of input ${i}. ${STRICT}.`);
    check(tensor.requires_grad, why(i));
  });
}

/** Calls `func` on tensors of its own, so that an input that appears twice counts as two. */
function evaluate(caller: string, func: unknown, given: unknown, mode: Mode): Evaluation {
  checkType(typeof func === 'function', () => `${caller}(): func must be a function, not ${typeName(func)}`);
  return withGradMode(true, () => {
    const inputs = tensorsOf(given, 'inputs', caller).map((input) =>
      mode.create_graph && input.requires_grad ? input.view_as(input) : input.detach().requires_grad_(),
    );
    const returned: unknown = func(...inputs);
    const outputs = tensorsOf(returned, `outputs ${OF_FUNCTION}`, caller);
    requireGraph(
      outputs,
      mode,
      (i) =>
        `Output ${i} ${OF_FUNCTION} does not require gradients. The outputs must be computed in a differentiable ` +
        'manner from the input when running in strict mode.',
    );
    return { inputs, outputs, returned };
  });
}

/** The vector of a product, which has the shapes of `like`: the function's inputs or its outputs. */
function vectorFor(caller: string, v: unknown, like: readonly Tensor[], isTuple: boolean): Tensor[] {
  if (v === null) {
    const subject = caller === 'vjp' ? 'user-provided function returns' : 'input to the user-provided function is';
    check(
      like.length === 1 && like[0].numel() === 1,
      `The vector v can only be None if the ${subject} a single Tensor with a single element.`,
    );
    return [like[0].new_ones(like[0].sizes)];
  }
  const vector = tensorsOf(v, 'v', caller);
  check(
    vector.length === like.length,
    isTuple
      ? `v is a tuple of invalid length: should be ${like.length} but got ${vector.length}.`
      : 'The given v should contain a single Tensor.',
  );
  vector.forEach(({ sizes }, i) => {
    check(
      sameShape(sizes, like[i].sizes),
      `${isTuple ? `Entry ${i} in ` : ''}v has invalid size: should be ${formatSize(like[i].sizes)} but got ${formatSize(sizes)}.`,
    );
  });
  return vector;
}

/** Zeros for the gradients that do not exist, which strict mode refuses with `missing`. */
function filled(
  grads: Gradients,
  like: readonly Tensor[],
  mode: Mode,
  order: 'jacobian' | 'hessian',
  missing: (index: number) => string,
): Tensor[] {
  return grads.map((grad, i) => {
    check(grad || !mode.strict, missing(i));
    check(
      !mode.strict || !mode.create_graph || grad?.requires_grad,
      `The ${order} ${OF_FUNCTION} is independent of input ${i}. ${STRICT} when create_graph=True.`,
    );
    return grad ?? like[i].new_zeros(like[i].sizes);
  });
}

/** A vector-Jacobian product is linear in its vector, so its gradient for that vector is a Jacobian-vector product. */
function pushForward(
  outputs: Gradients,
  like: readonly Tensor[],
  inputs: readonly Tensor[],
  v: readonly Tensor[],
  mode: Mode,
  inspect?: (pulled: Gradients) => void,
): Gradients {
  const dummies = like.map((output) => output.new_zeros(output.sizes).requires_grad_());
  const pulled = gradientsOf(outputs, inputs, dummies, true);
  inspect?.(pulled);
  return gradientsOf(pulled, dummies, v, mode.create_graph);
}

/** The gradient of a function with one number for its result, ready to be differentiated again. */
function firstDerivative(
  caller: string,
  func: unknown,
  given: unknown,
  mode: Mode,
): { inputs: Tensor[]; gradient: Gradients; output: unknown } {
  const { inputs, outputs, returned } = evaluate(caller, func, given, mode);
  check(!Array.isArray(returned), `The function given to ${caller} should return a single Tensor`);
  check(
    outputs[0].numel() === 1,
    `The Tensor returned by the function given to ${caller} should contain a single element`,
  );
  const gradient = gradientsOf(outputs, inputs, [null], true);
  requireGraph(
    gradient,
    mode,
    (i) =>
      `While computing the hessian, found that the jacobian ${OF_FUNCTION} with respect to input ${i} is independent ` +
      `of the input. ${STRICT}. You should ensure that your function is twice differentiable and that the jacobian ` +
      'depends on the inputs (this would be violated by a linear function for example).',
  );
  return { inputs, gradient, output: finished(returned, outputs, mode) };
}

/** For each output and input, the derivative of every element of one by every element of the other. */
function blocksOf(outputs: readonly Tensor[], inputs: readonly Tensor[], given: unknown, mode: Mode): unknown[] {
  return withGradMode(true, () =>
    outputs.map((output, i) => {
      const flat = output.reshape(-1);
      const missing = (j: number): string => `Output ${i} ${OF_FUNCTION} is independent of input ${j}. ${STRICT}.`;
      const rows = range(flat.numel()).map((row) =>
        filled(
          gradientsOf([flat.select(0, row)], inputs, [null], mode.create_graph),
          inputs,
          mode,
          'jacobian',
          missing,
        ),
      );
      const blocks = inputs.map((input, j) =>
        (rows.length > 0 ? stack(rows.map((row) => row[j])) : input.new_zeros([0])).view([
          ...output.sizes,
          ...input.sizes,
        ]),
      );
      return finished(given, blocks, mode);
    }),
  );
}

const bindProduct = signature('vjp', 'Tensor|Tensor[]? v=None, bool create_graph=False, bool strict=False');
const bindJacobian = signature(
  'jacobian',
  'bool create_graph=False, bool strict=False, bool vectorize=False, str strategy="reverse-mode"',
);
const bindHessian = signature(
  'hessian',
  'bool create_graph=False, bool strict=False, bool vectorize=False, str outer_jacobian_strategy="reverse-mode"',
);

function checkStrategy(strategy: string, hint = ''): void {
  checkAssertion(
    strategy === 'forward-mode' || strategy === 'reverse-mode',
    `Expected strategy to be either "forward-mode" or "reverse-mode".${hint}`,
  );
}

/** The result of `func`, and `v` times its Jacobian. */
export function vjp<Inputs extends Tensors, Output extends Tensors>(
  func: Func<Inputs, Output>,
  inputs: Inputs,
  ...values: Values<'vjp'>
): [Like<Output>, Like<Inputs>] {
  const { v, ...mode } = bindProduct(values);
  const call = evaluate('vjp', func, inputs, mode);
  const vector = vectorFor('vjp', v, call.outputs, Array.isArray(call.returned));
  const grads = gradientsOf(call.outputs, call.inputs, vector, mode.create_graph);
  const product = filled(
    grads,
    call.inputs,
    mode,
    'jacobian',
    (i) => `The output ${OF_FUNCTION} is independent of input ${i}. ${STRICT}.`,
  );
  return [finished(call.returned, call.outputs, mode) as Like<Output>, finished(inputs, product, mode) as Like<Inputs>];
}

/** The result of `func`, and its Jacobian times `v`. */
export function jvp<Inputs extends Tensors, Output extends Tensors>(
  func: Func<Inputs, Output>,
  inputs: Inputs,
  ...values: Values<'vjp'>
): [Like<Output>, Like<Output>] {
  const { v, ...mode } = bindProduct(values, 'jvp');
  const vector = vectorFor('jvp', v, tensorsOf(inputs, 'inputs', 'jvp'), Array.isArray(inputs));
  const { outputs, returned, inputs: own } = evaluate('jvp', func, inputs, mode);
  const grads = pushForward(outputs, outputs, own, vector, mode, (pulled) =>
    requireGraph(
      pulled,
      mode,
      (i) => `The gradient with respect to input ${i} is independent of the inputs ${OF_FUNCTION}. ${STRICT}.`,
    ),
  );
  const product = filled(
    grads,
    outputs,
    mode,
    'jacobian',
    (i) =>
      `The gradient with respect to the input is independent of entry ${i} in the grad_outputs when using the double ` +
      `backward trick to compute forward mode gradients. ${STRICT}.`,
  );
  return [finished(returned, outputs, mode) as Like<Output>, finished(returned, product, mode) as Like<Output>];
}

/** The result of `func`, which is one number, and `v` times its Hessian. */
export function vhp<Inputs extends Tensors>(
  func: Func<Inputs, Tensor>,
  inputs: Inputs,
  ...values: Values<'vjp'>
): [Tensor, Like<Inputs>] {
  const { v, ...mode } = bindProduct(values, 'vhp');
  const vector = vectorFor('vhp', v, tensorsOf(inputs, 'inputs', 'vhp'), Array.isArray(inputs));
  const { gradient, output, inputs: own } = firstDerivative('vhp', func, inputs, mode);
  const grads = gradientsOf(gradient, own, vector, mode.create_graph);
  const product = filled(
    grads,
    own,
    mode,
    'hessian',
    (i) => `The jacobian ${OF_FUNCTION} is independent of input ${i}. ${STRICT}.`,
  );
  return [output as Tensor, finished(inputs, product, mode) as Like<Inputs>];
}

/** The result of `func`, which is one number, and its Hessian times `v`. */
export function hvp<Inputs extends Tensors>(
  func: Func<Inputs, Tensor>,
  inputs: Inputs,
  ...values: Values<'vjp'>
): [Tensor, Like<Inputs>] {
  const { v, ...mode } = bindProduct(values, 'hvp');
  const vector = vectorFor('hvp', v, tensorsOf(inputs, 'inputs', 'hvp'), Array.isArray(inputs));
  const { gradient, output, inputs: own } = firstDerivative('hvp', func, inputs, mode);
  const product = filled(
    pushForward(gradient, own, own, vector, mode),
    own,
    mode,
    'hessian',
    (i) =>
      `The hessian ${OF_FUNCTION} is independent of entry ${i} in the grad_jacobian. ${STRICT} as it prevents from ` +
      'using the double backward trick to replace forward mode AD.',
  );
  return [output as Tensor, finished(inputs, product, mode) as Like<Inputs>];
}

/** The derivative of each output of `func` by each input. A block has the output's dimensions, then the input's. */
export function jacobian<Inputs extends Tensors, Output extends Tensors>(
  func: Func<Inputs, Output>,
  inputs: Inputs,
  ...values: Values<'jacobian'>
): Like<Output, Like<Inputs>> {
  const { strategy, ...mode } = bindJacobian(values);
  checkStrategy(
    strategy,
    ' Hint: If your function has more outputs than inputs, "forward-mode" tends to be more performant. Otherwise, ' +
      'prefer to use "reverse-mode".',
  );
  const call = evaluate('jacobian', func, inputs, mode);
  return packedLike(call.returned, blocksOf(call.outputs, call.inputs, inputs, mode)) as Like<Output, Like<Inputs>>;
}

/** The second derivatives of `func`, whose result is one number, for each pair of inputs. */
export function hessian<Inputs extends Tensors>(
  func: Func<Inputs, Tensor>,
  inputs: Inputs,
  ...values: Values<'hessian'>
): Like<Inputs, Like<Inputs>> {
  const { outer_jacobian_strategy, ...mode } = bindHessian(values);
  checkStrategy(outer_jacobian_strategy);
  const { gradient, inputs: own } = firstDerivative('hessian', func, inputs, mode);
  const outputs = gradient.map((grad, i) => grad ?? own[i].new_zeros(own[i].sizes));
  return packedLike(inputs, blocksOf(outputs, own, inputs, mode)) as Like<Inputs, Like<Inputs>>;
}

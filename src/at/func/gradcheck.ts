import {
  RuntimeError,
  Scalar,
  Tensor,
  check,
  checkImplemented,
  checkValue,
  complex128,
  float64,
  formatFloat,
  range,
  warn,
  isTensor,
} from '../core/index.js';
import { type Bound, type Values, signature } from '../dispatch/python-signature.js';
import { empty, stack, view_as_real } from '../generated/namespaces/torch.js';
import { gradientsOf } from './partial.js';

/** A derivative that finite differences contradict. */
export class GradcheckError extends RuntimeError {}
GradcheckError.prototype.name = 'GradcheckError';

type Inputs = Tensor | readonly unknown[] | [];
type Func<Given> = (...inputs: Given extends readonly unknown[] ? [...Given] : [Tensor]) => unknown;
type Call = (...inputs: unknown[]) => unknown;
type Settings = Bound<'gradcheck'>;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

const differentiable = (values: readonly unknown[]): Tensor[] =>
  values
    .flat()
    .filter(isTensor)
    .filter((tensor) => tensor.requires_grad);

function verify(condition: boolean, message: () => string): void {
  if (!condition) throw new GradcheckError(message());
}

function checkInputs(inputs: readonly unknown[]): void {
  inputs.forEach((input, i) => {
    if (!isTensor(input) || !input.requires_grad) return;
    if (input.dtype !== float64 && input.dtype !== complex128) {
      warn(
        `Input #${i} requires gradient and is not a double precision floating point or complex. This check will ` +
          'likely fail if all the inputs are not of double precision floating point or complex. ',
      );
    }
    check(
      input.strides.every((stride, dim) => stride > 0 || input.sizes[dim] <= 1),
      `The ${i}th input has a dimension with stride 0. gradcheck only supports inputs that are non-overlapping to ` +
        'be able to compute the numerical gradients correctly. You should call .contiguous on the input before ' +
        'passing it to gradcheck.',
    );
  });
  checkValue(
    differentiable(inputs).length > 0,
    'gradcheck expects at least one input tensor to require gradient, but none of them have requires_grad=True.',
  );
}

/** Central differences of every output, as one element moves. It moves in place, so a closure sees it too. */
function slopes(evaluate: () => Tensor[], element: Tensor, eps: number): Tensor[] {
  const original = element.clone();
  const [below, above] = [-eps, eps].map((step) => {
    element.add_(step);
    try {
      return evaluate().map((output) =>
        output
          .detach()
          .flatten()
          .to(output.dtype.is_floating_point ? output.dtype : float64)
          .clone(),
      );
    } finally {
      element.copy_(original);
    }
  });
  return above.map((output, i) => output.sub(below[i]).div(2 * eps));
}

/** For each output, a matrix with a row for each element of `input`. */
function numericalJacobians(
  evaluate: () => Tensor[],
  input: Tensor,
  outputs: readonly Tensor[],
  eps: number,
): Tensor[] {
  const { data } = input;
  const rows = range(input.numel()).map((position) => {
    let rest = position;
    const element = input.sizes.reduceRight((part, size) => {
      const coordinate = rest % size;
      rest = Math.floor(rest / size);
      return part.select(-1, coordinate);
    }, data);
    if (!input.dtype.is_complex) return slopes(evaluate, element, eps);
    const [real, imag] = view_as_real(element)
      .unbind()
      .map((part) => slopes(evaluate, part, eps));
    return real.map((slope, i) => slope.add(imag[i].mul(Scalar.complex(0, 1))));
  });
  return outputs.map((output, i) =>
    rows.length > 0 ? stack(rows.map((row) => row[i])).to(input.dtype) : data.new_zeros([0, output.numel()]),
  );
}

/** For each input, a matrix with a column for each element of `output`. */
function analyticalJacobians(output: Tensor, inputs: readonly Tensor[]): Tensor[] {
  const jacobians = inputs.map((input) => input.new_zeros([input.numel(), output.numel()]));
  for (const column of range(output.numel())) {
    const seed = output.new_zeros(output.sizes);
    seed.view(-1).select(0, column).fill_(1);
    gradientsOf([output], inputs, [seed], false).forEach((grad, i) => {
      if (grad !== null) jacobians[i].select(1, column).copy_(grad.detach().flatten());
    });
  }
  return jacobians;
}

/** Compares the Jacobians of one part, real or imaginary, of the outputs. */
function compareJacobians(
  call: () => Tensor[],
  inputs: readonly Tensor[],
  part: 'real' | 'imaginary',
  settings: Settings,
): void {
  const { eps, atol, rtol, nondet_tol } = settings;
  const partOf = (output: Tensor): Tensor =>
    !output.dtype.is_complex ? output : part === 'real' ? output.real : output.imag;
  const outputs = call();
  const numerical = inputs.map((input) => numericalJacobians(() => call().map(partOf), input, outputs, eps));
  const live = outputs.filter((output) => output.requires_grad);
  verify(
    live.length > 0 || numerical.flat().every((jacobian) => !jacobian.any().item<boolean>()),
    () => 'Numerical gradient for function expected to be zero',
  );
  live.forEach((output, i) => {
    const [analytical, again] = range(2).map(() => analyticalJacobians(partOf(output), inputs));
    analytical.forEach((jacobian, j) => {
      verify(
        !jacobian.sub(again[j]).abs().gt(nondet_tol).any().item<boolean>(),
        () =>
          'Backward is not reentrant, i.e., running backward with same input and grad_output multiple times gives ' +
          'different values, although analytical gradient matches numerical gradient.The tolerance for ' +
          `nondeterminism was ${formatFloat(nondet_tol)}.`,
      );
      const expected = numerical[j][outputs.indexOf(output)];
      verify(
        jacobian.allclose(expected, rtol, atol),
        () =>
          (output.dtype.is_complex ? `While considering the ${part} part of complex outputs only, ` : '') +
          `Jacobian mismatch for output ${i} with respect to input ${j},\nnumerical:${expected}\nanalytical:${jacobian}\n`,
      );
    });
  });
}

function runCheck(func: Call, given: readonly unknown[], settings: Settings): boolean {
  checkImplemented(!settings.check_forward_ad, 'forward-mode autograd is not implemented in tfjs-aten');
  checkInputs(given);
  const inputs = differentiable(given);
  const call = (): Tensor[] => listOf(func(...given)).filter(isTensor);
  const outputs = call();
  try {
    if (outputs.some(({ dtype }) => dtype.is_complex)) compareJacobians(call, inputs, 'imaginary', settings);
    compareJacobians(call, inputs, 'real', settings);
    const ofZeros = gradientsOf(
      outputs,
      inputs,
      outputs.map((output) => output.new_zeros(output.sizes)),
      false,
    );
    verify(!ofZeros.some((grad) => grad?.any().item<boolean>()), () => 'backward not multiplied by grad_output');
    return true;
  } catch (error) {
    if (error instanceof GradcheckError && !settings.raise_exception) return false;
    throw error;
  }
}

const bind = signature(
  'gradcheck',
  `*, float eps=1e-06, float atol=1e-05, float rtol=0.001, bool raise_exception=True, float nondet_tol=0.0,
   bool check_forward_ad=False, bool fast_mode=False`,
);

/** Checks the gradients of `func` against finite differences, for the inputs that require one. Use float64. */
export function gradcheck<Given extends Inputs>(
  func: Func<Given>,
  inputs: Given,
  ...values: Values<'gradcheck'>
): boolean {
  return runCheck(func as Call, listOf(inputs), bind(values));
}

const bindSecond = signature(
  'gradgradcheck',
  `Tensor|Tensor[]? grad_outputs=None, *, float eps=1e-06, float atol=1e-05, float rtol=0.001,
   bool raise_exception=True, float nondet_tol=0.0, bool fast_mode=False`,
);

/** `gradcheck` for the second derivatives. Without `grad_outputs`, they are random. */
export function gradgradcheck<Given extends Inputs>(
  func: Func<Given>,
  inputs: Given,
  ...values: Values<'gradgradcheck'>
): boolean {
  const { grad_outputs, ...settings } = bindSecond(values);
  const given = listOf(inputs);
  const call = (): Tensor[] => differentiable(listOf((func as Call)(...given)));
  const seeds = grad_outputs
    ? [grad_outputs].flat()
    : call().map(({ sizes, dtype }) => empty(sizes, { dtype }).uniform_(-1, 1).requires_grad_());
  const gradients: Call = () => gradientsOf(call(), differentiable(given), seeds, true);
  return runCheck(gradients, [...given, ...seeds], { ...settings, check_forward_ad: false });
}

import { isFloatingOrComplex } from '../../core/index.js';
import { type Sig, alias, op, saving } from '../../dispatch/index.js';
import { rsub } from '../pointwise/arithmetic.js';
import { floatUnary, pointwise } from '../pointwise/rule.js';
import { conjugate } from '../pointwise/slopes.js';

/** `1 / (1 + exp(-input))`. */
export const sigmoid: Sig.sigmoid = floatUnary('sigmoid', {
  compute: 'sigmoid',
  backward: { self: saving('result', (g, { result }) => sigmoid_backward(g, result)) },
});

/** The gradient of `sigmoid`, from its result. */
export const sigmoid_backward: Sig.sigmoid_backward = op(
  pointwise('sigmoid_backward(Tensor grad_output, Tensor output) -> Tensor', {
    forms: [],
    kernel: ['sigmoid_backward_cpu', isFloatingOrComplex],
    compute: 'sigmoid_backward',
    backward: {
      grad_output: saving('output', (g, { output }) => sigmoid_backward(g, conjugate(output))),
      output: saving(['grad_output', 'output'], (g, { grad_output, output }) =>
        conjugate(g)
          .mul(grad_output)
          .mul(rsub(conjugate(output), 1, 2)),
      ),
    },
  }),
);

/** The hyperbolic tangent. */
export const tanh: Sig.tanh = floatUnary('tanh', {
  compute: 'tanh',
  backward: { self: saving('result', (g, { result }) => tanh_backward(g, result)) },
});

/** The gradient of `tanh`, from its result. */
export const tanh_backward: Sig.tanh_backward = op(
  pointwise('tanh_backward(Tensor grad_output, Tensor output) -> Tensor', {
    forms: [],
    kernel: ['tanh_backward_cpu', isFloatingOrComplex],
    compute: 'tanh_backward',
    backward: {
      grad_output: saving('output', (g, { output }) => tanh_backward(g, conjugate(output))),
      output: saving(['grad_output', 'output'], (g, { grad_output, output }) =>
        conjugate(g).mul(grad_output).mul(conjugate(output)).mul(-2),
      ),
    },
  }),
);

/** `1 / (1 + exp(-input))`. */
export const nn_sigmoid: Sig.nn_sigmoid = alias('nn_sigmoid', sigmoid, ['function']);

/** The hyperbolic tangent. */
export const nn_tanh: Sig.nn_tanh = alias('nn_tanh', tanh, ['function']);

import {
  type DType,
  type Tensor,
  check,
  checkKernel,
  isFloating,
  newTensor,
  prims,
  warn,
  wrapDim,
} from '../../core/index.js';
import { type Overload, type Sig, aten, op, pythonOf, saving } from '../../dispatch/index.js';
import { fused, product } from '../pointwise/fusion.js';
import { reducedDims } from '../reductions/reduce.js';

function softmaxAlong(name: 'softmax' | 'log_softmax', input: Tensor, dim: number, halfToFloat: boolean): Tensor {
  const at = wrapDim(dim, input.ndim);
  check(!halfToFloat, 'softmax with half to float conversion is not supported on CPU');
  const out = newTensor(input.sizes, input.dtype);
  if (out.numel() === 0) return out;
  const isLast = at >= input.ndim - 1;
  checkKernel(`${name}${isLast ? '_lastdim' : ''}_kernel_impl`, input.dtype, isFloating);
  const [from, to] = input.ndim === 0 ? [input.view(1), out.view(1)] : [input, out];
  prims.softmax(to, from, at, name === 'log_softmax');
  return out;
}

const softmaxGradient = fused((g, y, sum) => g.sub(sum).mul(y));
const logSoftmaxGradient = fused((g, y, sum) => g.sub(y.exp().mul(sum)));

/** The gradient of `softmax`, from its result. */
export const _softmax_backward_data: Sig._softmax_backward_data = op(
  aten('_softmax_backward_data(Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor', {
    forms: [],
    forward: ({ grad_output: g, output, dim }) =>
      softmaxGradient.as(g.dtype, g, output, product.sum(reducedDims([dim], g.ndim), g, output)),
  }),
);

/** The gradient of `log_softmax`, from its result. */
export const _log_softmax_backward_data: Sig._log_softmax_backward_data = op(
  aten('_log_softmax_backward_data(Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor', {
    forms: [],
    forward: ({ grad_output, output, dim }) => logSoftmaxGradient(grad_output, output, grad_output.sum(dim, true)),
  }),
);

/** `softmax` in the input's own dtype. */
export const _softmax: Sig._softmax = op(
  aten('_softmax(Tensor self, int dim, bool half_to_float) -> Tensor', {
    forms: [],
    forward: ({ self, dim, half_to_float }) => softmaxAlong('softmax', self, dim, half_to_float),
    backward: { self: saving('result', (g, { result, dim }) => _softmax_backward_data(g, result, dim, g.dtype)) },
  }),
);

/** `log_softmax` in the input's own dtype. */
export const _log_softmax: Sig._log_softmax = op(
  aten('_log_softmax(Tensor self, int dim, bool half_to_float) -> Tensor', {
    forms: [],
    forward: ({ self, dim, half_to_float }) => softmaxAlong('log_softmax', self, dim, half_to_float),
    backward: { self: saving('result', (g, { result, dim }) => _log_softmax_backward_data(g, result, dim, g.dtype)) },
  }),
);

interface Along {
  readonly self: Tensor;
  readonly dim: number;
  readonly dtype: DType | null;
}

const plain = ({ self, dim, dtype }: Along): Tensor => _softmax(self.to(dtype ?? self.dtype), dim, false);
const logarithmic = ({ self, dim, dtype }: Along): Tensor => _log_softmax(self.to(dtype ?? self.dtype), dim, false);

/** Exponentials scaled to sum to 1 along `dim`. */
export const softmax: Sig.softmax = op(
  aten('softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: plain,
  }),
);

/** The logarithm of `softmax`, computed without overflow. */
export const log_softmax: Sig.log_softmax = op(
  aten('log_softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: logarithmic,
  }),
);

/** Exponentials scaled to sum to 1 along `dim`. */
export const special_softmax: Sig.special_softmax = op(
  aten('special_softmax(Tensor self, int dim, ScalarType? dtype=None) -> Tensor', { forward: plain }),
);

/** The logarithm of `softmax`, computed without overflow. */
export const special_log_softmax: Sig.special_log_softmax = op(
  aten('special_log_softmax(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor', { forward: logarithmic }),
);

/** `softmax`, with zeros and not NaN where a whole slice is `-Infinity`. */
export const _safe_softmax: Sig._safe_softmax = op(
  aten('_safe_softmax(Tensor self, int dim, ScalarType? dtype=None) -> Tensor', {
    forms: [],
    forward: (args) => plain(args).masked_fill_(args.self.eq(-Infinity).all(args.dim, true), 0),
    backward: { self: saving('result', (g, { result, dim }) => _softmax_backward_data(g, result, dim, g.dtype)) },
  }),
);

/** The `nn.functional` form, which still guesses a missing `dim`. */
function functionalForm(name: string, body: (args: Along) => Tensor): Overload {
  return pythonOf<{ input: Tensor; dim: number | null; dtype: DType | null }>(
    `nn_${name}(Tensor input, int? dim=None, int _stacklevel=3, ScalarType? dtype=None) -> Tensor`,
    {
      forward({ input, dim, dtype }) {
        if (dim === null) {
          warn(
            `Implicit dimension choice for ${name} has been deprecated. Change the call to include dim=X as an argument.`,
          );
        }
        return body({ self: input, dim: dim ?? ([0, 1, 3].includes(input.ndim) ? 0 : 1), dtype });
      },
    },
  );
}

/** Exponentials scaled to sum to 1 along `dim`. */
export const nn_softmax: Sig.nn_softmax = op(functionalForm('softmax', plain));

/** The logarithm of `softmax`, computed without overflow. */
export const nn_log_softmax: Sig.nn_log_softmax = op(functionalForm('log_softmax', logarithmic));

/** `softmax` of the negated input. */
export const nn_softmin: Sig.nn_softmin = op(
  functionalForm('softmin', (args) => plain({ ...args, self: args.self.neg() })),
);

import { type Tensor, check, formatShape, infer_size, isContiguous, numelOf, range } from '../../core/index.js';
import { type Sig, alias, aten, op } from '../../dispatch/index.js';
import { _unsafe_view } from '../views/reshape.js';

/** A stack of matrices as one tall matrix. */
function folded(tensor: Tensor): Tensor {
  return tensor.reshape(numelOf(tensor.sizes.slice(0, -1)), tensor.size(-1));
}

/** Whether a stack times one matrix or vector is best done as one product: when that takes no copy, or saves a sum. */
function shouldFold(a: Tensor, b: Tensor): boolean {
  const [stack, single] = a.ndim >= b.ndim ? [a, b] : [b.mT, a];
  if (single.ndim > 2) return false;
  if (single.requires_grad) return true;
  if (a.ndim === 2) return false;
  const { sizes, strides } = stack;
  const lead = range(stack.ndim - 1).filter((dim) => sizes[dim] !== 1);
  return stack.numel() === 0 || lead.slice(1).every((dim, i) => strides[lead[i]] === strides[dim] * sizes[dim]);
}

function foldedProduct(stack: Tensor, single: Tensor): Tensor {
  const lead = stack.sizes.slice(0, -1);
  if (single.ndim === 1) return _unsafe_view(folded(stack).mv(single), lead);
  return _unsafe_view(folded(stack).mm(single), [...lead, single.sizes[1]]);
}

function batchedProduct(a: Tensor, b: Tensor): Tensor {
  const batch = infer_size(a.sizes.slice(0, -2), b.sizes.slice(0, -2));
  const stacked = (tensor: Tensor): Tensor => {
    const matrix = tensor.sizes.slice(-2);
    return tensor.expand([...batch, ...matrix]).reshape(numelOf(batch), ...matrix);
  };
  const result = stacked(a.ndim === 1 ? a.unsqueeze(0) : a).bmm(stacked(b.ndim === 1 ? b.unsqueeze(1) : b));
  return _unsafe_view(result, [...batch, ...a.sizes.slice(-2, -1), ...(b.ndim === 1 ? [] : b.sizes.slice(-1))]);
}

/** Python's `@`: the matrix product over the last two dimensions, broadcast over the rest. A vector is a row or a column. */
export const matmul: Sig.matmul = op(
  aten('matmul(Tensor self, Tensor other) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self: a, other: b }) {
      check(
        a.ndim > 0 && b.ndim > 0,
        () => `both arguments to matmul need to be at least 1D, but they are ${a.ndim}D and ${b.ndim}D`,
      );
      if (a.ndim === 1 && b.ndim <= 2) return b.ndim === 1 ? a.dot(b) : a.unsqueeze(0).mm(b).squeeze(0);
      if (a.ndim === 2 && b.ndim <= 2) return b.ndim === 1 ? a.mv(b) : a.mm(b);
      if (!shouldFold(a, b)) return batchedProduct(a, b);
      if (a.ndim > b.ndim) return foldedProduct(a, b);
      return a.ndim === 1 ? foldedProduct(b.mT, a) : foldedProduct(b.mT, a.t()).mT.contiguous();
    },
  }),
);

/** Another name for `matmul`. */
export const linalg_matmul: Sig.linalg_matmul = alias('linalg_matmul', matmul, ['function', 'out']);

/** The sums of products along the last dimension of both tensors. With a 0-d tensor it multiplies. */
export const inner: Sig.inner = op(
  aten('inner(Tensor self, Tensor other) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, other }) {
      if (self.ndim === 0 || other.ndim === 0) return self.mul(other);
      check(
        self.size(-1) === other.size(-1),
        () =>
          'inner() the last dimension must match on both input tensors but got shapes ' +
          `${formatShape(self.sizes)} and ${formatShape(other.sizes)}`,
      );
      check(self.dtype === other.dtype, 'both inputs should have same dtype');
      return folded(self)
        .mm(folded(other).t())
        .view([...self.sizes.slice(0, -1), ...other.sizes.slice(0, -1)]);
    },
  }),
);

/** `input @ weightᵀ + bias`. */
export const linear: Sig.linear = op(
  aten('linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor', {
    forms: ['nn', 'out'],
    forward({ input, weight, bias }) {
      check(
        input.ndim > 0 && weight.ndim > 0,
        () => `both arguments to linear need to be at least 1D, but they are ${input.ndim}D and ${weight.ndim}D`,
      );
      if (bias === null) return input.matmul(weight.t());
      if (input.ndim === 2) return bias.addmm(input, weight.t());
      const isRow = bias.ndim === 1 || bias.sizes.filter((size) => size !== 1).length === 1;
      if (!isRow || !isContiguous(bias) || !isContiguous(input)) return input.matmul(weight.t()).add_(bias);
      const result = bias.addmm(folded(input), weight.t());
      return result.view(input.sizes.with(-1, result.sizes[1]));
    },
  }),
);

/** `input1ᵀ @ weight[k] @ input2 + bias[k]` for each output feature `k`. */
export const bilinear: Sig.bilinear = op(
  aten('bilinear(Tensor input1, Tensor input2, Tensor weight, Tensor? bias=None) -> Tensor', {
    forms: ['function', 'nn'],
    forward({ input1, input2, weight, bias }) {
      const given = Object.entries({ input1, input2, weight, ...(bias && { bias }) });
      check(
        given.every(([, { dtype }]) => dtype === input1.dtype),
        () =>
          `All tensors must have the same dtype, got ${given.map(([name, { dtype }]) => `${name}: ${dtype.cppName}`).join(', ')}`,
      );
      check(
        input1.ndim === input2.ndim,
        `bilinear(): input dimensions do not match: got ${input1.ndim} and ${input2.ndim}`,
      );
      const batch = input1.sizes.slice(0, -1);
      batch.forEach((size, dim) => {
        check(
          size === input2.sizes[dim],
          `bilinear(): input batch dimensions do not match at dim ${dim}: got ${size} and ${input2.sizes[dim]}`,
        );
      });
      const checkSize = (name: string, got: number, expected: number): void =>
        check(
          got === expected,
          `bilinear(): ${name} size does not match weight size: got ${got} but expected ${expected}`,
        );
      checkSize('input1', input1.size(-1), weight.size(1));
      checkSize('input2', input2.size(-1), weight.size(2));
      if (bias !== null) checkSize('bias', bias.size(0), weight.size(0));
      check(weight.ndim === 3, 'number of dimensions must match');
      const perFeature = folded(input1).matmul(weight).mul(folded(input2)).sum(-1, { dtype: weight.dtype });
      const result = perFeature
        .t()
        .reshape([...batch, weight.size(0)])
        .contiguous();
      return bias === null ? result : result.add(bias);
    },
  }),
);

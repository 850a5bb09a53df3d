import {
  type DType,
  type Tensor,
  check,
  checkAssertion,
  checkIndex,
  formatShape,
  int32,
  int64,
  isFloatingOrComplex,
  typeString,
} from '../../core/index.js';
import { type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import { unimplementedDerivative } from '../pointwise/slopes.js';
import { runSparse } from '../sparse.js';
import { checkBounds } from './bounds.js';
import { selectSlices } from './slices.js';

export const INDEX_TYPES: readonly DType[] = [int64, int32];

/** `argument` is how the message names the tensor, such as `#1 'indices'`. */
export function checkTypeAmong(name: string, argument: string, { dtype }: Tensor, dtypes: readonly DType[]): void {
  check(
    dtypes.includes(dtype),
    () =>
      `Expected tensor for argument ${argument} to have one of the following scalar types: ` +
      `${dtypes.map(({ scalarName }) => scalarName).join(', ')}; but got ${typeString(dtype)} instead ` +
      `(while checking arguments for ${name})`,
  );
}

/** The gradient of an embedding table, from that of the rows that were looked up. */
export const embedding_dense_backward: Sig.embedding_dense_backward = op(
  aten(
    'embedding_dense_backward(Tensor grad_output, Tensor indices, SymInt num_weights, SymInt padding_idx, bool scale_grad_by_freq) -> Tensor',
    {
      forms: [],
      forward({ grad_output, indices, num_weights, padding_idx, scale_grad_by_freq }) {
        checkTypeAmong('embedding_backward', "#2 'indices'", indices, INDEX_TYPES);
        const flat = indices.reshape(-1);
        const width = grad_output.size(-1);
        let rows = grad_output.reshape(flat.numel(), width);
        if (scale_grad_by_freq) rows = rows.div(flat.bincount().index_select(0, flat).unsqueeze(1));
        const table = rows.new_zeros([num_weights, width]).index_add_(0, flat, rows);
        if (padding_idx >= 0 && padding_idx < num_weights) table.select(0, padding_idx).zero_();
        return table;
      },
    },
  ),
);

/** The rows of `weight` that `indices` names. `nn.functional.embedding` takes them in the other order. */
export const embedding: Sig.embedding = op(
  aten(
    'embedding(Tensor weight, Tensor indices, SymInt padding_idx=-1, bool scale_grad_by_freq=False, bool sparse=False) -> Tensor',
    {
      forward({ weight, indices }) {
        check(weight.ndim === 2, "'weight' must be 2-D");
        checkTypeAmong('embedding', "#1 'indices'", indices, INDEX_TYPES);
        return selectSlices(weight, 0, indices.reshape(-1)).view([...indices.sizes, weight.sizes[1]]);
      },
      backward: {
        weight: saving('indices', (g, { weight, indices, padding_idx, scale_grad_by_freq, sparse }) => {
          const [num_weights] = weight.sizes;
          if (sparse)
            return runSparse('embedding_sparse_backward', {
              grad: g,
              indices,
              num_weights,
              padding_idx,
              scale_grad_by_freq,
            });
          return embedding_dense_backward(g, indices, num_weights, padding_idx, scale_grad_by_freq);
        }),
      },
    },
  ),
);

export function renormRows(weight: Tensor, indices: Tensor, maxNorm: number, normType: number): Tensor {
  check(
    weight.ndim === 2,
    () =>
      `Expected 2-dimensional tensor, but got ${weight.ndim}-dimensional tensor for argument #1 'self' ` +
      '(while checking arguments for embedding_renorm_)',
  );
  checkTypeAmong('embedding_renorm_', "#2 'indices'", indices, INDEX_TYPES);
  if (indices.numel() === 0) return weight;
  const count = weight.sizes[0];
  const distinct = indices.to(int64).unique();
  checkBounds(
    distinct,
    -count,
    count,
    (index) => `select(): index ${index} out of range for tensor of size ${formatShape(weight.sizes)} at dimension 0`,
    checkIndex,
  );
  check(
    isFloatingOrComplex(weight.dtype),
    () => `norm(): input dtype should be either floating point or complex. Got ${weight.dtype.scalarName} instead.`,
  );
  const used = distinct.remainder(count);
  const rows = weight.index_select(0, used);
  const norms = rows.norm(normType, [1], true);
  const scales = norms.add(1e-7).reciprocal().mul(maxNorm).where(norms.gt(maxNorm), 1);
  return weight.index_copy_(0, used, rows.mul_(scales));
}

/** Scales down, in place, each row that `indices` names and whose norm exceeds `max_norm`. */
export const embedding_renorm: Sig.embedding_renorm = op(
  aten('embedding_renorm(Tensor self, Tensor indices, float max_norm, float norm_type) -> Tensor', {
    forms: ['function_'],
    forward: ({ self, indices, max_norm, norm_type }, target) =>
      renormRows(target ?? self.clone(), indices, max_norm, norm_type),
    backward: unimplementedDerivative('embedding_renorm'),
  }),
);

/**
 * Looks up a row of `weight` for each element of `input`. The row `padding_idx` gets no gradient, and `max_norm`
 * first shrinks, in place, the rows that are looked up.
 */
export const nn_embedding: Sig.nn_embedding = op(
  python(
    'nn_embedding(Tensor input, Tensor weight, int? padding_idx=None, float? max_norm=None, float norm_type=2.0, bool scale_grad_by_freq=False, bool sparse=False) -> Tensor',
    {
      forward({ input, weight, padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse }) {
        const padding = paddingRow(padding_idx, weight);
        if (max_norm !== null) renormRows(weight.detach(), input, max_norm, norm_type);
        return embedding(weight, input, padding, scale_grad_by_freq, sparse);
      },
    },
  ),
);

function paddingRow(paddingIndex: number | null, weight: Tensor): number {
  if (!paddingIndex) return paddingIndex ?? -1;
  const count = weight.size(0);
  checkAssertion(paddingIndex >= -count && paddingIndex < count, 'Padding_idx must be within num_embeddings');
  return paddingIndex < 0 ? paddingIndex + count : paddingIndex;
}

/** A last dimension of `num_classes` zeros with a 1 at each value. By default the largest value sets the count. */
export const one_hot: Sig.one_hot = op(
  aten('one_hot(Tensor self, int num_classes=-1) -> Tensor', {
    forms: ['nn'],
    forward({ self, num_classes }) {
      check(self.dtype === int64, 'one_hot is only applicable to index tensor of type LongTensor.');
      if (self.numel() === 0) {
        check(num_classes > 0, 'Can not infer total number of classes from empty tensor.');
        return self.new_zeros([...self.sizes, num_classes]);
      }
      checkBounds(self, 0, Infinity, () => 'Class values must be non-negative.');
      const count = num_classes === -1 ? Number(self.max().item()) + 1 : num_classes;
      checkBounds(self, 0, count, () => 'Class values must be smaller than num_classes.');
      return self.new_zeros([...self.sizes, count]).scatter_(-1, self.unsqueeze(-1), 1);
    },
    backward: null,
  }),
);

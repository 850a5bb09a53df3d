import { Tensor, checkValue, get_default_dtype, isScalar, sameShape } from '../core/index.js';
import { withSignature } from '../dispatch/python-signature.js';
import { broadcast_tensors, tensor, tril_indices } from '../generated/namespaces/torch.js';
import { finfo } from '../ops/creation/limits.js';

/** Parameters as tensors of one shape. A number takes the first tensor's dtype. */
export function broadcast_all(...values: (Tensor | number)[]): Tensor[] {
  checkValue(
    values.every((value) => value instanceof Tensor || isScalar(value)),
    'Input arguments must all be instances of Number, torch.Tensor or objects implementing __torch_function__.',
  );
  const dtype = values.find((value) => value instanceof Tensor)?.dtype ?? get_default_dtype();
  const tensors = values.map((value) => (value instanceof Tensor ? value : tensor(value, { dtype })));
  return tensors.every(({ sizes }) => sameShape(sizes, tensors[0].sizes)) ? tensors : broadcast_tensors(tensors);
}

/** Keeps probabilities off 0 and 1, so that their logits are finite. */
export function clamp_probs(probs: Tensor): Tensor {
  const { eps } = finfo(probs.dtype);
  return probs.clamp(eps, 1 - eps);
}

/** Probabilities from log-odds if `is_binary`, and otherwise from log-weights along the last dimension. */
export const logits_to_probs = withSignature(
  'logits_to_probs',
  'Tensor logits, bool is_binary=False',
  ({ logits, is_binary }): Tensor => (is_binary ? logits.sigmoid() : logits.softmax(-1)),
);

/** The inverse of `logits_to_probs`. */
export const probs_to_logits = withSignature(
  'probs_to_logits',
  'Tensor probs, bool is_binary=False',
  (args): Tensor => {
    const probs = clamp_probs(args.probs);
    return args.is_binary ? probs.log().sub(probs.neg().log1p()) : probs.log();
  },
);

/** Where the entries on and below a diagonal lie in a flattened square matrix. */
function trianglePositions(size: number, diag: number): Tensor {
  const [rows, columns] = tril_indices(size, size, diag).unbind();
  return rows.mul(size).add(columns);
}

/** The entries on and below the diagonal `diag`, row by row. */
export const tril_matrix_to_vec = withSignature(
  'tril_matrix_to_vec',
  'Tensor mat, int diag=0',
  ({ mat, diag }): Tensor => {
    const size = mat.size(-1);
    checkValue(diag >= -size && diag < size, `diag (${diag}) provided is outside [${-size}, ${size - 1}].`);
    return mat.flatten(-2).index_select(-1, trianglePositions(size, diag));
  },
);

/** The inverse of `tril_matrix_to_vec`, with zeros elsewhere. */
export const vec_to_tril_matrix = withSignature(
  'vec_to_tril_matrix',
  'Tensor vec, int diag=0',
  ({ vec, diag }): Tensor => {
    const [count, batch] = [vec.size(-1), vec.sizes.slice(0, -1)];
    const size = (Math.sqrt(1 + 8 * count + (diag > 0 ? 8 * diag * (diag + 1) : 0)) - 1) / 2 - diag;
    checkValue(
      Number.isInteger(size),
      `The size of last dimension is ${count} which cannot be expressed as the lower triangular part of a square D x D matrix.`,
    );
    const flat = vec.new_zeros([...batch, size * size]).index_copy(-1, trianglePositions(size, diag), vec);
    return flat.view([...batch, size, size]);
  },
);

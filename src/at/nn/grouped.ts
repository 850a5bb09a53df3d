import { withSignature } from '../dispatch/python-signature.js';
import { _grouped_mm } from '../generated/namespaces/torch.js';

/** One matrix product for each group, as in a mixture of experts. An operand that is no batch is cut into groups at `offs`. */
export const grouped_mm = withSignature(
  'grouped_mm',
  'Tensor mat_a, Tensor mat_b, *, Tensor? offs=None, Tensor? bias=None, ScalarType? out_dtype=None',
  ({ mat_a, mat_b, ...keywords }) => _grouped_mm(mat_a, mat_b, keywords),
);

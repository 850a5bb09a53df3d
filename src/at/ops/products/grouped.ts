// Products that only exported programs call.
import { check, checkImplemented, numbersOf, wrapDim } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { einsum } from '../linalg/einsum.js';
import { cat } from '../shapes/join.js';

/** Multiplies each run of rows, which ends at its entry of `offs`, by its own matrix. Later rows give zeros. */
export const _grouped_mm: Sig._grouped_mm = op(
  aten(
    '_grouped_mm(Tensor self, Tensor mat2, Tensor? offs=None, Tensor? bias=None, ScalarType? out_dtype=None) -> Tensor',
    {
      forms: [],
      forward({ self, mat2, offs, bias, out_dtype }) {
        checkImplemented(
          self.ndim === 2 &&
            mat2.ndim === 3 &&
            offs !== null &&
            bias === null &&
            (out_dtype ?? self.dtype) === self.dtype,
          '_grouped_mm is implemented in tfjs-aten only for a matrix, a batch of matrices and offsets',
        );
        check(offs.numel() === mat2.size(0), 'matrix batch sizes have to match');
        let start = 0;
        const groups = Array.from(numbersOf(offs), (end, group) => {
          const rows = self.narrow(0, start, end - start);
          start = end;
          return rows.mm(mat2.select(0, group));
        });
        return cat([...groups, self.new_zeros([self.size(0) - start, mat2.size(2)])]);
      },
    },
  ),
);

/** The product of three tensors, each with new dimensions at its `expand`, summed over `sumdim`. */
export const _trilinear: Sig._trilinear = op(
  aten(
    '_trilinear(Tensor i1, Tensor i2, Tensor i3, int[] expand1, int[] expand2, int[] expand3, int[] sumdim, int unroll_dim=1) -> Tensor',
    {
      forms: [],
      forward({ i1, i2, i3, expand1, expand2, expand3, sumdim }) {
        const rank = i1.ndim + expand1.length;
        const all = Array.from({ length: rank }, (_, dim) => dim);
        const without = (dims: readonly number[]): string =>
          String.fromCharCode(
            ...all.filter((dim) => !dims.some((one) => wrapDim(one, rank) === dim)).map((dim) => 97 + dim),
          );
        return einsum(`${[expand1, expand2, expand3].map(without)}->${without(sumdim)}`, [i1, i2, i3]);
      },
    },
  ),
);

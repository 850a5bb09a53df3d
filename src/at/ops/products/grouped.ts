import { type Tensor, check, float64, int32, numbersOf, wrapDim } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { einsum } from '../linalg/einsum.js';
import { cat, stack } from '../shapes/join.js';

/** The runs along `dim` that end at each of `ends`. */
function runsOf(tensor: Tensor, dim: number, ends: readonly number[]): Tensor[] {
  return ends.map((end, i) => tensor.narrow(dim, ends[i - 1] ?? 0, end - (ends[i - 1] ?? 0)));
}

function checkGroups(a: Tensor, b: Tensor, offs: Tensor | null): void {
  for (const [name, { dtype, ndim }] of Object.entries({ mat_a: a, mat_b: b })) {
    check(
      dtype.is_floating_point && dtype !== float64,
      `Expected ${name} to be Float32, BFloat16 or Float16 matrix, got ${dtype.scalarName}`,
    );
    check(ndim === 2 || ndim === 3, `${name} has to be 2 or 3d`);
  }
  check(a.ndim + b.ndim === 4 || a.size(-1) === b.size(-2), 'contraction dimension of mat_a and mat_b must match');
  check(
    (offs === null) === (a.ndim + b.ndim === 6),
    'Have to provide offsets if there is a 2d matrix, or no offset if both matrices are 3d',
  );
  check(offs === null || offs.ndim === 1, 'offs has to be 1D');
  check(offs === null || offs.dtype === int32, 'Offsets have to be int32');
  if (offs === null) check(a.size(0) === b.size(0), 'batched dimension has to match');
  else
    check(
      [a, b].every((one) => one.ndim === 2 || one.size(0) === offs.size(0)),
      'matrix batch sizes have to match',
    );
}

/** One product for each group. A batch has a matrix for each, and a matrix is cut at `offs`. What lies past the last cut gives zeros. */
export const _grouped_mm: Sig._grouped_mm = op(
  aten(
    '_grouped_mm(Tensor self, Tensor mat2, Tensor? offs=None, Tensor? bias=None, ScalarType? out_dtype=None) -> Tensor',
    {
      forward({ self, mat2, offs, bias, out_dtype }) {
        checkGroups(self, mat2, offs);
        check(bias === null, 'Bias not supported yet');
        check((out_dtype ?? self.dtype) === self.dtype, 'Grouped gemm output dtype must match `mat_a` dtype');
        if (offs === null) return self.bmm(mat2);
        const ends = Array.from(numbersOf(offs));
        const left = self.ndim === 3 ? self.unbind() : runsOf(self, mat2.ndim === 3 ? 0 : 1, ends);
        const right = mat2.ndim === 3 ? mat2.unbind() : runsOf(mat2, self.ndim === 3 ? 1 : 0, ends);
        const products = left.map((matrix, group) => matrix.mm(right[group]));
        if (self.ndim === mat2.ndim) return stack(products);
        const [dim, rest] = [self.ndim === 2 ? 0 : 1, [self.size(-2), mat2.size(-1)]];
        rest[dim] -= ends.at(-1) ?? 0;
        return cat([...products, self.new_zeros(rest)], dim);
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

// The three ATen transforms that every function of `at.fft` comes down to.
import {
  type DType,
  type Shape,
  type Tensor,
  castTo,
  check,
  checkKernel,
  checkType,
  copyOf,
  fromNumbers,
  newTensor,
  packed,
  prims,
  range,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { isLapackType } from '../linalg/checks.js';
import { resized } from '../linalg/matrices.js';

/** ATen's `normalization`: the power of `√n` that the result is divided by. */
export const Scaling = { none: 0, byRoot: 1, byLength: 2 } as const;

export function checkPointCount(length: number): void {
  check(length >= 1, () => `Invalid number of data points (${length}) specified`);
}

/** Transforms `length` points along one dimension into `count` values of `dtype`. */
function along(
  input: Tensor,
  dim: number,
  length: number,
  count: number,
  dtype: DType,
  isInverse: boolean,
  scaling: number,
): Tensor {
  checkKernel('fft', input.dtype, isLapackType);
  checkPointCount(length);
  const lines = packed(input.movedim(dim, -1));
  const out = newTensor(lines.sizes.with(-1, count), dtype);
  prims.fft(out, lines, length, isInverse, length ** (-scaling / 2));
  return out.movedim(-1, dim);
}

function alongAll(input: Tensor, dims: Shape, isInverse: boolean, scaling: number): Tensor {
  const transform = (x: Tensor, dim: number): Tensor =>
    along(x, dim, x.size(dim), x.size(dim), x.dtype.to_complex(), isInverse, scaling);
  return dims.reduce(transform, input);
}

const halfOf = (length: number): number => Math.floor(length / 2) + 1;

/** The Fourier transform of a complex tensor along `dim`. */
export const _fft_c2c: Sig._fft_c2c = op(
  aten('_fft_c2c(Tensor self, SymInt[] dim, int normalization, bool forward) -> Tensor', {
    forms: [],
    forward: ({ self, dim, normalization, forward }) =>
      dim.length > 0 ? alongAll(self, dim, !forward, normalization) : copyOf(self),
    backward: { self: (g, { dim, normalization, forward }) => _fft_c2c(g, dim, normalization, !forward) },
  }),
);

/** The Fourier transform of a real tensor. `onesided` leaves out the redundant half of the last of `dim`. */
export const _fft_r2c: Sig._fft_r2c = op(
  aten('_fft_r2c(Tensor self, int[] dim, int normalization, bool onesided) -> Tensor', {
    forms: [],
    forward({ self, dim, normalization, onesided }) {
      checkType(
        self.dtype.is_floating_point,
        `Only supports floating-point dtypes, but found: ${self.dtype.scalarName}`,
      );
      const last = dim[dim.length - 1];
      const length = self.size(last);
      const half = along(
        self,
        last,
        length,
        onesided ? halfOf(length) : length,
        self.dtype.to_complex(),
        false,
        normalization,
      );
      return inOrderOf(alongAll(half, dim.slice(0, -1), false, normalization), dim);
    },
    backward: {
      self(g, { self, dim, normalization }) {
        const last = dim[dim.length - 1];
        return _fft_c2c(resized(g, last, self.sizes.at(last) as number), dim, normalization, false).real;
      },
    },
  }),
);

/** A transform over several dimensions is contiguous in PyTorch, where they are the last ones. */
const inOrderOf = (result: Tensor, dims: Shape): Tensor => (dims.length > 1 ? packed(result) : result);

/** The real inverse Fourier transform of half a Hermitian spectrum. */
export const _fft_c2r: Sig._fft_c2r = op(
  aten('_fft_c2r(Tensor self, int[] dim, int normalization, SymInt last_dim_size) -> Tensor', {
    forms: [],
    forward({ self, dim, normalization, last_dim_size: length }) {
      const last = dim[dim.length - 1];
      const spectrum = resized(castTo(self, self.dtype.to_complex()), last, halfOf(length));
      const half = alongAll(spectrum, dim.slice(0, -1), true, normalization);
      return along(half, last, length, length, self.dtype.to_real(), true, normalization);
    },
    backward: {
      self(g, { self, dim, normalization, last_dim_size: length }) {
        // Each frequency that has a mirror image counts twice.
        const last = dim[dim.length - 1];
        const counts = range(halfOf(length)).map((k) => (k === 0 || 2 * k === length ? 1 : 2));
        const weights = fromNumbers(counts, g.sizes.map(() => 1).with(last, counts.length), g.dtype);
        return resized(_fft_r2c(g, dim, normalization, true).mul(weights), last, self.sizes.at(last) as number);
      },
    },
  }),
);

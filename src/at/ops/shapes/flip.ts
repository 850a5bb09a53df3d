import { type Shape, type Tensor, check, contiguous_format, prims, wrapDim, wrapDims } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { newLike } from '../creation/copy.js';
import { cat } from './join.js';

/** A copy with the order reversed along each of `dims`. */
export const flip: Sig.flip = op(
  aten('flip(Tensor self, int[] dims) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self, dims }) {
      const reversed = wrapDims(dims, self.ndim).filter((dim) => self.sizes[dim] > 1);
      const out = newLike(self);
      prims.flip(out, self, reversed);
      return out;
    },
    backward: { self: (g, { dims }) => g.flip(dims) },
  }),
);

/** A copy with the columns in reverse order. */
export const fliplr: Sig.fliplr = op(
  aten('fliplr(Tensor self) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self }) {
      check(self.ndim >= 2, 'Input must be >= 2-d.');
      return self.flip([1]);
    },
  }),
);

/** A copy with the rows in reverse order. */
export const flipud: Sig.flipud = op(
  aten('flipud(Tensor self) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self }) {
      check(self.ndim >= 1, 'Input must be >= 1-d.');
      return self.flip([0]);
    },
  }),
);

const modulo = (value: number, period: number): number => ((value % period) + period) % period;

function rolled(self: Tensor, shift: number, dim: number): Tensor {
  if (self.numel() === 0) return self.clone();
  const size = self.size(dim);
  const wrapped = modulo(shift, size);
  return cat([self.narrow(dim, size - wrapped, wrapped), self.narrow(dim, 0, size - wrapped)], dim);
}

/** Shifts the elements along `dims`, so that those that leave one end enter the other. Without `dims`, in row-major order. */
export const roll: Sig.roll = op(
  aten('roll(Tensor self, SymInt[1] shifts, int[1] dims=[]) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self, shifts, dims }) {
      check(shifts.length > 0, '`shifts` required');
      if (dims.length === 0 && shifts.length === 1) return rolled(self.ravel(), shifts[0], 0).view(self.sizes);
      check(
        shifts.length === dims.length,
        () => `shifts and dimensions must align. shifts: ${shifts.length}, dims:${dims.length}`,
      );
      return dims.reduce((tensor, dim, i) => rolled(tensor, shifts[i], dim), self);
    },
    backward: {
      self: (g, { shifts, dims }) =>
        g.roll(
          shifts.map((shift) => -shift),
          dims,
        ),
    },
  }),
);

function checkPlane(dims: Shape, rank: number): void {
  check(dims.length === 2, () => `expected total rotation dims == 2, but got dims = ${dims.length}`);
  check(rank >= 2, () => `expected total dims >= 2, but got total dims = ${rank}`);
  check(
    wrapDim(dims[0], rank) !== wrapDim(dims[1], rank),
    () => `expected rotation dims to be different, but got dim0 = ${dims[0]} and dim1 = ${dims[1]}`,
  );
}

/** Turns the plane of `dims` by `k` quarters, from the first of them towards the second. */
export const rot90: Sig.rot90 = op(
  aten('rot90(Tensor self, int k=1, int[] dims=[0,1]) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self, k, dims }) {
      checkPlane(dims, self.ndim);
      const turns = modulo(k, 4);
      if (turns === 0) return self.clone(contiguous_format);
      return turns === 2 ? self.flip(dims) : self.flip([dims[turns === 1 ? 1 : 0]]).transpose(dims[0], dims[1]);
    },
    backward: { self: (g, { k, dims }) => g.rot90(-k, dims) },
  }),
);

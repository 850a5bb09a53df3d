import {
  type DType,
  type Tensor,
  check,
  checkIndex,
  checkKernel,
  int64,
  isNumber,
  isReal,
  newTensor,
  prims,
  wrapDim,
} from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op } from '../../dispatch/index.js';
import { withRank } from '../indexing/access.js';
import { chosen, chosenBackward, requestedType } from './reduce.js';
import { forTotalling } from './sum.js';

export function scan(op: 'sum' | 'prod' | 'logsumexp', input: Tensor, dim: number): Tensor {
  const out = newTensor(input.sizes, input.dtype);
  prims.scan(withRank(out), op, withRank(input), dim);
  return out;
}

/** Applies a running op from the last element along `dim` to the first. */
export function fromTheEnd(input: Tensor, dim: number, run: (flipped: Tensor) => Tensor): Tensor {
  return run(input.flip([dim])).flip([dim]);
}

export function laterSums(input: Tensor, dim: number): Tensor {
  return fromTheEnd(input, dim, (flipped) => flipped.cumsum(dim));
}

export function runningTotal(
  op: 'sum' | 'prod',
  args: { self: Tensor; dim: number; dtype: DType | null },
  target: Tensor | undefined,
): Tensor {
  const { self, dim, dtype } = args;
  const at = wrapDim(dim, self.ndim);
  check(
    target === undefined || (dtype ?? self.dtype) === self.dtype,
    () =>
      `Bad in-place call: input tensor dtype ${self.dtype.cppName} and output tensor dtype ${dtype?.cppName} should match`,
  );
  const input = forTotalling(self, target?.dtype ?? requestedType(args));
  if (input.ndim > 0 && input.numel() > 0) checkKernel(`cum${op}_out_cpu`, input.dtype, isNumber);
  return scan(op, input, at);
}

/** The running sum along `dim`. */
export const cumsum: Sig.cumsum = op(
  aten('cumsum(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'inplace', 'out'],
    forward: (args, target) => runningTotal('sum', args, target),
    backward: { self: (g, { dim }) => laterSums(g, dim) },
  }),
);

function runningExtreme(extreme: 'max' | 'min'): Overload {
  const name = `cum${extreme}`;
  return atenOf<{ self: Tensor; dim: number }, [Tensor, Tensor]>(
    `${name}(Tensor self, int dim) -> (Tensor values, Tensor indices)`,
    {
      forms: ['function', 'method', 'out'],
      forward({ self, dim }) {
        checkIndex(
          self.ndim > 0 || dim === 0 || dim === -1,
          () => `${name}(): Expected reduction dim -1 or 0 for scalar but got ${dim}`,
        );
        const at = wrapDim(dim, self.ndim);
        const positions = newTensor(self.sizes, int64);
        if (self.ndim > 0 && self.numel() > 0) {
          checkKernel(`${name}_cpu`, self.dtype, isReal);
          prims.argScan(positions, extreme, self, at);
        }
        return chosen(self, at, positions, true);
      },
      backward: chosenBackward,
    },
  );
}

/** The running maximum along `dim`, and the index of each, the last among ties. */
export const cummax: Sig.cummax = op(runningExtreme('max'));

/** The running minimum along `dim`, and the index of each, the last among ties. */
export const cummin: Sig.cummin = op(runningExtreme('min'));

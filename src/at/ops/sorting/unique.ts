import {
  type Tensor,
  bool,
  check,
  checkKernel,
  computeType,
  fromNumbers,
  int64,
  isReal,
  newTensor,
  packed,
  prims,
  range,
  wrapDim,
} from '../../core/index.js';
import { type Overload, type Sig, aten, op, pythonOf } from '../../dispatch/index.js';
import { putSlices, takeSlices } from '../indexing/access.js';
import { unimplementedDerivative } from '../pointwise/slopes.js';
import { sortedPositions } from './sort.js';

/** Whether each element differs from the one before it along `dim`. The first does, and so does every NaN. */
export function runStarts(values: Tensor, dim: number): Tensor {
  const starts = values.new_ones(values.sizes, { dtype: bool });
  const rest = values.sizes[dim] - 1;
  if (rest > 0)
    prims.binary(starts.narrow(dim, 1, rest), 'ne', values.narrow(dim, 1, rest), values.narrow(dim, 0, rest));
  return starts;
}

/** The positions that sort a matrix's rows as words are sorted. */
function rowOrder(rows: Tensor): Tensor {
  const [count, width] = rows.sizes;
  if (width === 1) return sortedPositions(rows.select(1, 0), 0);
  const { storage, dtype, offset } = packed(rows, computeType(rows.dtype));
  const values = storage.read(dtype).subarray(offset);
  const order = range(count).sort((first, second) => {
    for (let column = 0; column < width; column++) {
      const [a, b] = [values[first * width + column], values[second * width + column]];
      const difference = a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
      if (difference !== 0) return difference;
    }
    return 0;
  });
  return fromNumbers(order, [count], int64);
}

interface Request {
  readonly self: Tensor;
  readonly dim?: number | null;
  readonly return_inverse?: boolean;
  readonly return_counts?: boolean;
}

type Distinct = [values: Tensor, inverse: Tensor, counts: Tensor];

const nothing = (): Tensor => newTensor([0], int64);

/** Groups equal rows: neighbours only, or all after sorting. Gives the position of one row of each group. */
function groupRows(rows: Tensor, isConsecutive: boolean, { return_inverse, return_counts }: Request): Distinct {
  const order = isConsecutive ? null : rowOrder(rows);
  const starts = runStarts(order ? takeSlices(rows, 0, order) : rows, 0).any(1);
  const firsts = prims.nonzero(starts);
  const counts = return_counts ? firsts.diff(1, 0, null, firsts.new_full([1], starts.numel())) : nothing();
  const groups = return_inverse ? starts.cumsum(0).sub_(1) : nothing();
  if (order === null) return [firsts, groups, counts];
  const inverse = return_inverse ? putSlices(newTensor(order.sizes, int64), 0, order, groups, 'replace') : groups;
  return [takeSlices(order, 0, firsts), inverse, counts];
}

function distinctElements(request: Request, isConsecutive: boolean): Distinct {
  const { self, return_inverse } = request;
  checkKernel('unique', self.dtype, isReal);
  const flat = self.reshape(-1);
  const [positions, inverse, counts] = groupRows(flat.unsqueeze(1), isConsecutive, request);
  return [takeSlices(flat, 0, positions), return_inverse ? inverse.view(self.sizes) : inverse, counts];
}

function distinctSlices(request: Request, dim: number, isConsecutive: boolean): Distinct {
  const { self } = request;
  checkKernel('unique_dim', self.dtype, isReal);
  if (self.size(dim) === 0) {
    check(
      self.sizes.filter((size) => size === 0).length === 1,
      'Number of zero sized dimensions is more than one, so unique cannot be applied ',
    );
    return [self.clone(), nothing(), nothing()];
  }
  check(self.numel() > 0, "There are 0 sized dimensions, and they aren't selected, so unique cannot be applied");
  const at = wrapDim(dim, self.ndim);
  const rows = self.movedim(at, 0).reshape(self.sizes[at], -1);
  const [positions, inverse, counts] = groupRows(rows, isConsecutive, {
    self,
    return_inverse: true,
    return_counts: true,
  });
  return [takeSlices(self, at, positions), inverse, counts];
}

function distinct(request: Request, isConsecutive: boolean): Distinct {
  const { self, dim = null } = request;
  const isFlat = dim === null || (isConsecutive && dim === 0 && self.ndim === 1);
  return isFlat ? distinctElements(request, isConsecutive) : distinctSlices(request, dim, isConsecutive);
}

/** The distinct elements and the inverse, under ATen's name. */
export const _unique: Sig._unique = op(
  aten('_unique(Tensor self, bool sorted=True, bool return_inverse=False) -> (Tensor, Tensor)', {
    forms: [],
    forward(args) {
      const [values, inverse] = distinct(args, false);
      return [values, inverse];
    },
    backward: unimplementedDerivative('_unique'),
  }),
);

/** The distinct elements, the inverse and the counts, under ATen's name. */
export const _unique2: Sig._unique2 = op(
  aten(
    '_unique2(Tensor self, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)',
    {
      forms: [],
      forward: (args) => distinct(args, false),
      backward: unimplementedDerivative('_unique2'),
    },
  ),
);

/** `unique` along a dimension, under ATen's name. */
export const unique_dim: Sig.unique_dim = op(
  aten(
    'unique_dim(Tensor self, int dim, bool sorted=True, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)',
    { forms: [], forward: (args) => distinct(args, false), backward: unimplementedDerivative('unique_dim') },
  ),
);

/** `unique_consecutive` along a dimension, under ATen's name. */
export const unique_dim_consecutive: Sig.unique_dim_consecutive = op(
  aten(
    'unique_dim_consecutive(Tensor self, int dim, bool return_inverse=False, bool return_counts=False) -> (Tensor, Tensor, Tensor)',
    {
      forms: [],
      forward: (args) => distinctSlices(args, args.dim, true),
      backward: unimplementedDerivative('unique_dim_consecutive'),
    },
  ),
);

/** Python returns only what was asked for. Two signatures let the types tell a lone tensor from a list. */
function pythonOverloads(name: string, leading: string): Overload[] {
  const isConsecutive = name === 'unique_consecutive';
  function forward(request: Request): Tensor | Tensor[] {
    const wanted = [true, request.return_inverse, request.return_counts];
    const results = distinct(request, isConsecutive).filter((_, position) => wanted[position]);
    return results.length === 1 ? results[0] : results;
  }
  return [
    '*, int? dim=None) -> Tensor',
    'bool return_inverse=False, bool return_counts=False, int? dim=None) -> Tensor[]',
  ].map((rest) =>
    pythonOf(`${name}(${leading}, ${rest}`, {
      forms: ['function', 'method'],
      forward,
      backward: (_, { dim }) =>
        unimplementedDerivative(isConsecutive ? name : dim === null ? '_unique2' : 'unique_dim')(),
    }),
  );
}

/**
 * The distinct elements, or slices along `dim`, always sorted. `return_inverse` adds where each of the input's went,
 * and `return_counts` how often each occurs. No NaN equals another.
 */
export const unique: Sig.unique = op(...pythonOverloads('unique', 'Tensor self, bool sorted=True'));

/** `unique` that merges only equal neighbours, and keeps their order. */
export const unique_consecutive: Sig.unique_consecutive = op(
  ...pythonOverloads('unique_consecutive', 'Tensor self'),
  aten(
    'unique_consecutive(Tensor self, bool return_inverse=False, bool return_counts=False, int? dim=None) -> (Tensor, Tensor, Tensor)',
    { forms: [], forward: (args) => distinct(args, true), backward: unimplementedDerivative('unique_consecutive') },
  ),
);

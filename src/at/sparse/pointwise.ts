import {
  type DType,
  type ScalarLike,
  type Tensor,
  bool,
  canCast,
  check,
  checkImplemented,
  formatShape,
  fromNumbers,
  infer_size,
  int64,
  isTensor,
  negateScalar,
  resultType,
  sameShape,
  scalarEquals,
  sparse_coo,
} from '../core/index.js';
import * as torch from '../generated/namespaces/torch.js';
import {
  type Entries,
  addInto,
  coalesced,
  countOf,
  denseValuesAt,
  inLayout,
  keysOf,
  mergedInto,
  picked,
  positionsOf,
  search,
  sparseDims,
} from './entries.js';
import { type Rules, type Unary, composite, each, kernel, unsupported } from './rule.js';
import { entriesOf, isSparse } from './storage.js';
import { tracked } from './tracking.js';

interface Binary extends Unary {
  readonly other: Tensor;
}

interface Sum extends Binary {
  readonly alpha: ScalarLike;
}

/** The functions that keep zero at zero. */
const ZERO_KEEPING = `abs absolute arcsin arcsinh arctan arctanh asin asinh atan atanh ceil conj_physical deg2rad erf erfinv
  expm1 fix floor frac isinf isnan isneginf isposinf log1p nan_to_num rad2deg relu round sgn sign signbit sin sinh sqrt
  tan tanh trunc`;

const changed = (entries: Entries, change: (values: Tensor) => Tensor): Entries => ({
  ...entries,
  values: change(entries.values),
});

/** Applies a function that is not linear, so that equal indices must be added up first. */
const mapped = (self: Tensor, change: (values: Tensor) => Tensor): Entries =>
  inLayout(changed(tracked(self), change), self.layout);

function emptied(self: Tensor, dtype?: DType | null): Entries {
  const none = picked(entriesOf(self), fromNumbers([], [0], int64));
  return { ...none, values: none.values.to(dtype ?? self.dtype), isCoalesced: true };
}

/** Walks two lists as one merges sorted ones, which is how PyTorch adds them whether they are sorted or not. */
function merged(a: Entries, b: Entries): Entries {
  const [left, right] = [a, b].map((one) => keysOf(one).numpy());
  const groups = new Float64Array(left.length + right.length);
  let count = 0;
  for (let i = 0, k = 0; i < left.length || k < right.length; count++) {
    const takesLeft = k === right.length || left[i] <= right[k];
    const takesRight = i === left.length || right[k] <= left[i];
    if (takesLeft) groups[i++] = count;
    if (takesRight) groups[left.length + k++] = count;
  }
  const both = { ...a, indices: torch.cat([a.indices, b.indices], 1), values: torch.cat([a.values, b.values]) };
  const isCoalesced = a.isCoalesced && b.isCoalesced;
  return { ...mergedInto(count, fromNumbers(groups, [groups.length], int64), both), isCoalesced };
}

function add({ self, other, alpha }: Sum, target: Tensor | undefined): Tensor | Entries {
  if (!isSparse(other)) {
    check(self.layout !== sparse_coo, 'add(sparse, dense) is not supported. Use add(dense, sparse) instead.');
    return other.mul(alpha).add(self);
  }
  const dtype = resultType([self, other]);
  const terms = changed(entriesOf(other), (values) => values.to(dtype).mul(dtype === bool ? Boolean(alpha) : alpha));
  check(
    terms.values.dtype === dtype,
    'For integral input tensors, argument alpha must not be a floating point number.',
  );
  check(
    canCast(dtype, target?.dtype ?? dtype),
    `Can't convert result type ${dtype.scalarName} to output ${self.dtype.scalarName} in add operation`,
  );
  const [mine, others] = [formatShape(self.sizes), formatShape(other.sizes)];
  if (!isSparse(self)) {
    check(
      sameShape(self.sizes, other.sizes),
      `add: expected 'self' and 'other' to have same size, but self has size ${mine} while other has size ${others} ` +
        `(FYI: ${other.layout === sparse_coo ? 'dense' : 'op2'}-sparse addition does not currently support broadcasting)`,
    );
    return addInto(target?.dtype === dtype ? target : self.to(dtype, { copy: true }), terms);
  }
  const first = changed(entriesOf(self), (values) => values.to(dtype));
  check(
    sameShape(self.sizes, other.sizes),
    `add: expected sizes of 'self' and 'other' to match, but ${mine} != ${others}`,
  );
  if (countOf(first) === 0 || countOf(terms) === 0) return inLayout(countOf(first) === 0 ? terms : first, self.layout);
  check(
    sparseDims(first) === sparseDims(terms),
    `add: expected 'self' and 'other' to have same density, but 'self' has ${sparseDims(first)} sparse dimensions ` +
      `while 'other' has ${sparseDims(terms)} sparse dimensions`,
  );
  return inLayout(merged(first, terms), self.layout);
}

function mulSparse(a: Entries, given: Entries): Entries {
  check(
    sameShape(a.sizes, given.sizes) && sparseDims(a) === sparseDims(given),
    'sparse_binary_op_intersection_cpu(): expects sparse inputs with equal dimensionality, number of sparse ' +
      'dimensions, and shape of sparse dimensions',
  );
  const b = coalesced(given);
  const [positions, isFound] = search(b, a.indices);
  const shared = positionsOf(isFound);
  return changed(picked(a, shared), (values) =>
    values.mul(b.values.index_select(0, positions.index_select(0, shared))),
  );
}

function mul({ self, other }: Binary, target: Tensor | undefined): Tensor | Entries {
  const [sparse, factor] = isSparse(self) ? [self, other] : [other, self];
  const entries = entriesOf(sparse);
  if (isSparse(factor)) return mulSparse(entries, entriesOf(factor));
  checkImplemented(
    sameShape(infer_size(factor.sizes, sparse.sizes), sparse.sizes),
    'mul(): broadcasting a sparse tensor is not implemented in tfjs-aten',
  );
  const factors = factor.ndim === 0 ? factor : denseValuesAt(factor.expand(sparse.sizes), entries.indices);
  const product = changed(entries, (values) => values.mul(factors));
  return target === factor ? addInto(product.values.new_zeros(sparse.sizes), product) : product;
}

function div({ self, other, rounding_mode = null }: Binary & { readonly rounding_mode?: string | null }): Entries {
  check(
    !isSparse(other),
    'Sparse division requires a scalar or zero-dim dense tensor divisor (got a sparse tensor for divisor)',
  );
  check(
    other.ndim === 0,
    `Sparse division requires a scalar or zero-dim dense tensor divisor (got shape ${formatShape(other.sizes)} for divisor)`,
  );
  const entries = rounding_mode === null ? entriesOf(self) : inLayout(coalesced(entriesOf(self)), self.layout);
  return changed(entries, (values) => values.div(other, { rounding_mode }));
}

function pow({ self, exponent }: Unary & { readonly exponent: Tensor | ScalarLike }): Entries {
  if (isTensor(exponent)) throw unsupported('pow', isSparse(exponent) ? exponent : self);
  check(
    !scalarEquals(exponent, 0),
    'pow: cannot raise to zeroth power on sparse tensor; it would make the result tensor dense',
  );
  return mapped(self, (values) => values.pow(exponent));
}

function copy({ self, src }: Unary & { readonly src: Tensor }): Entries {
  const typeOf = (one: Tensor): string => `torch.${isSparse(one) ? 'sparse.' : ''}${one.dtype.scalarName}Tensor`;
  check(
    isSparse(self) && isSparse(src),
    'copy_() between dense and sparse Tensors is not implemented! ' +
      `Found self type = ${typeOf(self)} and src type = ${typeOf(src)}`,
  );
  return inLayout(
    changed(entriesOf(src), (values) => values.to(self.dtype)),
    self.layout,
  );
}

type Converting = Unary & { readonly dtype: DType | null };

export const POINTWISE_RULES: Rules = {
  ...each(ZERO_KEEPING, (name) =>
    composite<Unary>(({ self, ...rest }) => mapped(self, (values) => Reflect.get(values, name).call(values, rest))),
  ),
  ...each('neg negative', () => kernel(({ self }) => changed(entriesOf(self), torch.neg))),
  ...each('mul multiply', () => kernel(mul)),
  ...each('div divide true_divide', () => kernel(div)),
  ...each('sub subtract', () =>
    kernel<Sum>((args, target) => add({ ...args, alpha: negateScalar(args.alpha) }, target)),
  ),
  ...each('zero zeros_like empty_like', () => kernel<Converting>(({ self, dtype }) => emptied(self, dtype))),
  ...each('clone _to_copy', () =>
    kernel<Converting>(({ self, dtype }) => changed(entriesOf(self), (values) => values.to(dtype ?? self.dtype))),
  ),
  _conj: kernel(({ self }) => changed(entriesOf(self), torch.conj_physical)),
  add: kernel(add),
  pow: composite(pow),
  copy: kernel(copy),
};

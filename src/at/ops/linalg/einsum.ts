import { type Shape, Tensor, check, checkType, checkValue, infer_size, numelOf, range } from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { keptSizes } from '../reductions/reduce.js';
import { type Labels, parseEquation, spellSublist } from './equation.js';

/** A view with one dimension for each label, of size 1 where the operand lacks it. A repeated label takes the diagonal. */
function aligned(operand: Tensor, own: Labels, all: Labels): Tensor {
  const labels = [...own];
  for (let dim = labels.length - 1; dim > 0; dim--) {
    const first = labels.indexOf(labels[dim]);
    if (first === dim) continue;
    operand = operand.diagonal(0, first, dim).movedim(-1, first);
    labels.splice(dim, 1);
  }
  for (const label of all) {
    if (labels.includes(label)) continue;
    operand = operand.unsqueeze(-1);
    labels.push(label);
  }
  return operand.permute(all.map((label) => labels.indexOf(label)));
}

/** Multiplies two aligned tensors and sums over `dims`, which are kept with size 1, in one `bmm`. */
function contract(a: Tensor, b: Tensor, dims: Shape): Tensor {
  const spanned = (among: Shape, inA: boolean, inB: boolean): number[] =>
    among.filter((dim) => (a.sizes[dim] !== 1) === inA && (b.sizes[dim] !== 1) === inB);
  const [inner, ofA, ofB] = [spanned(dims, true, true), spanned(dims, true, false), spanned(dims, false, true)];
  if (ofA.length > 0) a = a.sum(ofA, true);
  if (ofB.length > 0) b = b.sum(ofB, true);
  if (inner.length === 0) return a.mul(b);

  const kept = range(a.ndim).filter((dim) => !inner.includes(dim));
  const batch = spanned(kept, true, true);
  let rows = spanned(kept, true, false);
  let columns = kept.filter((dim) => a.sizes[dim] === 1);
  // Where it can, the product comes out in the order of the result, so that the result is contiguous.
  if (columns[columns.length - 1] < rows[0]) [a, b, rows, columns] = [b, a, columns, rows];
  const sizesOf = ({ sizes }: Tensor, group: Shape): number[] => group.map((dim) => sizes[dim]);
  const stacked = (tensor: Tensor, rest: Shape, ...groups: Shape[]): Tensor =>
    tensor.permute([...groups.flat(), ...rest]).reshape(groups.map((group) => numelOf(sizesOf(tensor, group))));
  const order = [...batch, ...rows, ...inner, ...columns];
  return stacked(a, columns, batch, rows, inner)
    .bmm(stacked(b, rows, batch, inner, columns))
    .view([...sizesOf(a, [...batch, ...rows]), ...inner.map(() => 1), ...sizesOf(b, columns)])
    .permute(range(a.ndim).map((dim) => order.indexOf(dim)));
}

/** Those of the `summed` dimensions that no operand needs once operands `i` and `j` are joined. */
function finishedBy(operands: readonly Tensor[], i: number, j: number, summed: Shape): number[] {
  return summed.filter((dim) => operands.every(({ sizes }, k) => k === i || k === j || sizes[dim] === 1));
}

/** The pair whose contraction leaves the fewest elements in all. */
function cheapestPair(operands: readonly Tensor[], summed: Shape): number[] {
  let [best, least] = [[0, 1], Infinity];
  operands.forEach((b, j) =>
    operands.slice(0, j).forEach((a, i) => {
      const size = numelOf(keptSizes(infer_size(a.sizes, b.sizes), finishedBy(operands, i, j, summed)));
      const growth = size - a.numel() - b.numel();
      if (growth < least) [best, least] = [[i, j], growth];
    }),
  );
  return best;
}

function pairOnPath(path: Shape, step: number, count: number): number[] {
  const [i, j] = path.slice(2 * step, 2 * step + 2).sort((x, y) => x - y);
  check(i !== j, `einsum(): invalid contraction (${i}, ${j}) cannot contract an operand with itself`);
  check(i >= 0 && j < count, `einsum(): invalid contraction (${i}, ${j}) operand index is out of bounds`);
  return [i, j];
}

function evaluate(equation: string, tensors: readonly Tensor[], path: Shape | null = null): Tensor {
  check(tensors.length > 0, 'einsum(): must provide at least one operand');
  const pathLength = Math.max(1, 2 * tensors.length - 2);
  check(
    path === null || path.length === pathLength,
    () =>
      `einsum(): expected contraction path given in path parameter to have size ${pathLength} but got ${path?.length}`,
  );
  const [inputs, output] = parseEquation(equation, tensors);
  const all = [...new Set([...output, ...inputs.flat().sort()])];
  const summed = range(all.length).slice(output.length);
  const operands = tensors.map((tensor, i) => aligned(tensor, inputs[i], all));
  if (operands.length === 1) return summed.length > 0 ? operands[0].sum(summed) : operands[0];
  // With mixed dtypes the order decides between promotion and an error, so it stays PyTorch's.
  const mayReorder = tensors.length > 2 && tensors.every(({ dtype }) => dtype === tensors[0].dtype);
  for (let step = 0; operands.length > 1; step++) {
    const [i, j] = path
      ? pairOnPath(path, step, operands.length)
      : mayReorder
        ? cheapestPair(operands, summed)
        : [0, 1];
    const product = contract(operands[i], operands[j], finishedBy(operands, i, j, summed));
    operands.splice(j, 1);
    operands.splice(i, 1);
    operands.splice(path ? operands.length : i, 0, product);
  }
  return operands[0].squeeze(summed);
}

const NO_OPERANDS =
  'einsum(): must specify the equation string and at least one operand, or at least one operand and its subscripts list';

/**
 * Sums products of elements as an equation such as `'bij,bjk->bik'` says; `...` stands for dimensions that broadcast.
 * Instead of an equation, each operand may be followed by a list of subscript numbers, and the last by the output's.
 */
export const einsum: Sig.einsum = op(
  python('einsum(str equation, Tensor... operands) -> Tensor', {
    forward: ({ equation, operands }) => evaluate(equation, operands),
  }),
  python('einsum(Any... sublists) -> Tensor', {
    forward({ sublists }) {
      checkValue(sublists.length > 1, NO_OPERANDS);
      const operands = sublists.slice(0, -1).filter((_, i) => i % 2 === 0);
      checkType(
        operands.every((operand) => operand instanceof Tensor),
        'einsum(): every operand must be a Tensor',
      );
      const terms = sublists.filter((_, i) => i % 2 === 1).map(spellSublist);
      return evaluate(terms.join() + (sublists.length % 2 ? `->${spellSublist(sublists.at(-1))}` : ''), operands);
    },
  }),
  aten('einsum(str equation, Tensor[] tensors, *, int[]? path=None) -> Tensor', {
    forms: [],
    forward: ({ equation, tensors, path }) => evaluate(equation, tensors, path),
  }),
);

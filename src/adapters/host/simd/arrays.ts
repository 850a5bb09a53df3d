/** The primitives that move, map and reduce whole arrays: when each takes a kernel, and when the plain loop. */
import { computeType } from '../../../at/core/dtype.js';
import type { Primitives } from '../../../at/core/primitives/index.js';
import { type Combine } from '../../../at/core/primitives/indexing.js';
import { numelOf, range, sameShape } from '../../../at/core/shape.js';
import { broadcastStrides } from '../../../at/core/strides.js';
import { type Tensor, permuted, viewOf } from '../../../at/core/tensor.js';
import { scalarOf } from '../elementwise.js';
import { asReal, partOf } from '../views.js';
import { broadcastTo, mapTensors } from './blocks.js';
import { MAX_WORKSPACE, withWorkspace } from './columns.js';
import { fft } from './fft.js';
import type { Op } from './formulas.js';
import { BLOCK } from './heap.js';
import { type Placed, assemble, copy, flip } from './movement.js';
import { pickAlong } from './picks.js';
import { programOf, programOfFormula } from './programs.js';
import { argReduce, reduce, reduceViews, scan } from './reduce.js';
import { normalize, softmax } from './rows.js';
import { mixSlices, picking } from './slices.js';
import { LONG_RUN, memoryOrder, writing } from './view.js';

const inParts = (tensor: Tensor): Tensor => (tensor.dtype.is_complex ? asReal(tensor) : tensor);

/** `pays` says whether a kernel can run, and repays the copies into the heap and out, for so many elementwise steps. */
export function arrayKernels(plain: Primitives, pays: (steps: number) => boolean): Partial<Primitives> {
  // Planning a strided pass costs about as much as a few thousand steps.
  const paysToPlan = (tensor: Tensor): boolean => pays(tensor.numel() / 8);
  const paysIfReal = (tensor: Tensor): boolean => paysToPlan(tensor) && !tensor.dtype.is_complex;
  const picksSlices = (slices: Tensor, whole: Tensor, indices: readonly Tensor[]): boolean =>
    whole.ndim > 1 && indices.length === 1 && indices[0].ndim === 1 && paysIfReal(slices);
  const holdsRows = (input: Tensor, dim: number): boolean =>
    pays(8 * input.numel()) && input.sizes[dim] * computeType(input.dtype).itemsize <= 4 * BLOCK;

  /** Runs a `take` or `put` with one index as a gather or scatter, unless its slices are runs. Returns whether it ran. */
  function picksElements(
    action: Combine | 'gather',
    whole: Tensor,
    indices: readonly Tensor[],
    moved: Tensor,
  ): boolean {
    const [index] = indices;
    if (indices.length !== 1 || index.ndim !== 1 || !paysIfReal(moved)) return false;
    const order = memoryOrder(whole);
    const spread = viewOf(
      index,
      moved.sizes,
      moved.sizes.map((_, dim) => (dim === 0 ? index.strides[0] : 0)),
    );
    const [table, positions, values] = [whole, spread, moved].map((tensor) => permuted(tensor, order));
    const dim = order.indexOf(0);
    const movesRuns = (action === 'gather' || action === 'replace') && numelOf(table.sizes.slice(dim + 1)) >= 16;
    return !movesRuns && pickAlong(action, table, dim, positions, values);
  }

  /** Returns whether it ran. */
  function mapped(out: Tensor, op: Op, inputs: readonly Tensor[], scale?: number): boolean {
    const { dtype } = inputs[0];
    if (!pays(out.numel() * (inputs.length === 1 ? 4 : 1))) return false;
    const program = programOf(dtype)(op);
    if (program === undefined) return false;
    const operands =
      op === 'abs' && dtype.is_complex ? [partOf(inputs[0], 0), partOf(inputs[0], 1)] : inputs.map(inParts);
    const takesScale = program.operands.length > operands.length;
    mapTensors(inParts(out), program, takesScale ? [...operands, scalarOf(scale as number, program.result)] : operands);
    return true;
  }

  return {
    copy(out, source) {
      if (paysToPlan(out) && out.dtype.is_complex === source.dtype.is_complex) copy(inParts(out), inParts(source));
      else if (out.dtype.is_complex && paysToPlan(out)) {
        const parts = viewOf(source, [...out.sizes, 1], [...broadcastStrides(source, out.sizes), 1]);
        assemble(asReal(out), [[parts, parts.sizes.map(() => 0)]], 0);
      } else plain.copy(out, source);
    },
    concat(out, inputs, dim) {
      if (!pays(out.numel() / 8 / Math.sqrt(inputs.length))) return plain.concat(out, inputs, dim);
      const target = inParts(out);
      let end = 0;
      const place = (input: Tensor): Placed => {
        const start = (end += input.sizes[dim]) - input.sizes[dim];
        return [inParts(input), target.sizes.map((_, each) => (each === dim ? start : 0))];
      };
      assemble(target, inputs.filter((input) => input.numel() > 0).map(place), null);
    },
    pad(out, input, before, value) {
      if (paysIfReal(out)) assemble(out, [[input, before]], value);
      else plain.pad(out, input, before, value);
    },
    flip(out, input, dims) {
      if (paysToPlan(out)) flip(inParts(out), inParts(input), dims);
      else plain.flip(out, input, dims);
    },
    unary(out, op, input) {
      if (!mapped(out, op, [input])) plain.unary(out, op, input);
    },
    binary(out, op, a, b) {
      // Asked first, so that a small call makes no array.
      if (!pays(out.numel()) || !mapped(out, op, [a, b])) plain.binary(out, op, a, b);
    },
    fused(out, op, inputs, scale) {
      if (!mapped(out, op, inputs, scale)) plain.fused(out, op, inputs, scale);
    },
    where(out, condition, a, b) {
      if (!paysToPlan(out) || !mapped(out, 'where', [a, condition, b])) plain.where(out, condition, a, b);
    },
    evaluate(out, formula, inputs, sizes) {
      // However small it is, one pass beats several calls.
      if (!pays(numelOf(sizes) && Infinity)) return false;
      const program = programOfFormula(formula)(computeType(out.dtype));
      if (sameShape(out.sizes, sizes)) mapTensors(out, program, inputs);
      else {
        const dims = range(sizes.length).filter((dim) => out.sizes[dim] !== sizes[dim]);
        reduceViews(
          out,
          'sum',
          program,
          inputs.map((input) => broadcastTo(sizes, input)),
          dims,
        );
      }
      return true;
    },
    mix: (out, input, dim, mixing) =>
      out.dtype.is_floating_point &&
      paysToPlan(out) &&
      input.numel() > 0 &&
      mixSlices(out, input, dim, mixing, 'zeros'),
    take(out, input, indices) {
      // Long runs are copied faster without the heap.
      const areRuns = input.strides.at(-1) === 1 && input.size(-1) >= LONG_RUN / 2;
      if (
        !areRuns &&
        input.strides[0] !== 1 &&
        picksSlices(out, input, indices) &&
        mixSlices(out, input, 0, picking(indices[0], input), 'replace')
      )
        return;
      if (picksElements('gather', input, indices, out)) return;
      // The plain loop does not know that its result need not be zeroed first.
      if (paysToPlan(out)) writing(out);
      plain.take(out, input, indices);
    },
    put(target, indices, values, combine) {
      if (combine === 'sum' && target.dtype.itemsize > 1 && picksSlices(values, target, indices)) {
        const { to, from } = picking(indices[0], target);
        if (mixSlices(target, values, 0, { to: from, from: to, weights: null }, 'there')) return;
      }
      if (!picksElements(combine, target, indices, values)) plain.put(target, indices, values, combine);
    },
    gather(out, input, dim, index) {
      if (!paysIfReal(out) || !pickAlong('gather', input, dim, index, out)) plain.gather(out, input, dim, index);
    },
    scatter(target, dim, index, values, combine) {
      if (!paysIfReal(values) || !pickAlong(combine, target, dim, index, values))
        plain.scatter(target, dim, index, values, combine);
    },
    reduce(out, op, input, dims) {
      if (paysIfReal(input)) reduce(out, op, input, dims);
      else if (paysToPlan(input) && op === 'sum') reduce(asReal(out), op, asReal(input), dims);
      else plain.reduce(out, op, input, dims);
    },
    argReduce(out, op, input, dim) {
      (paysToPlan(input) && input.sizes[dim] <= 2 ** 24 ? argReduce : plain.argReduce)(out, op, input, dim);
    },
    scan(out, op, input, dim) {
      if (paysIfReal(input) && op !== 'logsumexp') scan(out, op, input, dim);
      else plain.scan(out, op, input, dim);
    },
    fft(out, input, length, isInverse, scale) {
      if (!pays(out.numel() / 4) || !fft(out, input, length, isInverse, scale))
        plain.fft(out, input, length, isInverse, scale);
    },
    withWorkspace(length, body) {
      (pays(length) && length <= MAX_WORKSPACE ? withWorkspace : plain.withWorkspace)(length, body);
    },
    softmax(out, input, dim, log) {
      (holdsRows(input, dim) ? softmax : plain.softmax)(out, input, dim, log);
    },
    normalize(out, mean, rstd, input, weight, bias, eps) {
      (holdsRows(input, 1) ? normalize : plain.normalize)(out, mean, rstd, input, weight, bias, eps);
    },
  };
}

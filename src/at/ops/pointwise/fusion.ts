// A chain of pointwise steps as one pass over memory, where an adapter can do that and nothing needs to see the steps.
import { isRecording } from '../../autograd/grad-mode.js';
import {
  type DType,
  type Formula,
  type Shape,
  type Tensor,
  computeType,
  isTensor,
  newTensor,
  prims,
  resultType,
  scalarTensor,
  stridesFollowing,
} from '../../core/index.js';
import { type Sig, op, python } from '../../dispatch/index.js';
import { broadcastShape } from './pointwise.js';

type Operands = (Tensor | number)[];

/** A formula as a function of tensors and numbers, which broadcast. 16-bit floats are computed in float32. */
export interface Fused {
  (...operands: Operands): Tensor;
  /** With a result of another dtype than the tensors' common one. */
  as(dtype: DType, ...operands: Operands): Tensor;
  /** The results' sum over `dims`, which stay with size 1, in the dtype that is computed in. */
  sum(dims: Shape, ...operands: Operands): Tensor;
}

function stepByStep(formula: Formula, operands: readonly Tensor[], dims: Shape, dtype: DType): Tensor {
  const steps = formula as unknown as (...operands: Tensor[]) => Tensor;
  const wide = computeType(resultType(operands));
  const terms = steps(...operands.map((operand) => operand.to(wide)));
  return (dims.length > 0 ? terms.sum(dims, true) : terms).to(dtype);
}

/** A formula of real floats, summed over `dims`. */
export const _fused_formula: Sig._fused_formula = op(
  python('_fused_formula(Tensor[] operands, Any formula, int[] dims, ScalarType dtype) -> Tensor', {
    forms: [],
    forward({ operands, formula, dims, dtype }) {
      const sizes = broadcastShape(operands);
      const kept = sizes.map((size, dim) => (dims.includes(dim) ? 1 : size));
      const out = newTensor(kept, dtype, dims.length > 0 ? undefined : stridesFollowing(sizes, operands));
      const isDone = prims.evaluate(out, formula as Formula, operands, sizes);
      return isDone ? out : stepByStep(formula as Formula, operands, dims, dtype);
    },
    backward: null,
  }),
);

/**
 * Call it once for each formula, at the top of a file: the formula is compiled on first use. Where autograd or a mode
 * is watching a tensor, the formula runs as ordinary ops, so it has derivatives of every order.
 */
export function fused(formula: Formula): Fused {
  function run(given: Operands, dims: Shape, typeOf: (common: DType) => DType): Tensor {
    const tensors = given.filter(isTensor);
    const common = resultType(tensors);
    const operands = given.map((operand) => (isTensor(operand) ? operand : scalarTensor(operand, computeType(common))));
    const isWatched = tensors.some((tensor) => tensor.flags !== 0 || (tensor.requires_grad && isRecording()));
    const dtype = typeOf(common);
    if (isWatched || !common.is_floating_point || computeType(dtype) !== computeType(common))
      return stepByStep(formula, operands, dims, dtype);
    return _fused_formula(operands, formula, dims, dtype);
  }
  return Object.assign((...operands: Operands) => run(operands, [], (common) => common), {
    as: (dtype: DType, ...operands: Operands) => run(operands, [], () => dtype),
    sum: (dims: Shape, ...operands: Operands) => run(operands, dims, computeType),
  });
}

export const product: Fused = fused((a, b) => a.mul(b));
export const squared: Fused = fused((x) => x.mul(x));
export const squaredDistance: Fused = fused((a, b) => a.sub(b).mul(a.sub(b)));

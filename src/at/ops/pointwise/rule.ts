import {
  type BinaryOp,
  type DType,
  type DTypeSet,
  Flag,
  type Tensor,
  type UnaryOp,
  aliasOf,
  type ScalarLike,
  castTo,
  check,
  checkFits,
  toNumber,
  checkCanCast,
  checkKernel,
  checkNoPartialOverlap,
  computeType,
  floatingType,
  prims,
  resultType,
} from '../../core/index.js';
import { type Definition, type Form, type Overload, atenOf, op } from '../../dispatch/index.js';
import { namesOf, unifyNames } from '../../dispatch/names.js';
import { type Names } from '../../dispatch/overload.js';
import type { Schemas } from '../../generated/schemas.js';
import { broadcastShape, operand, pointwiseOutput } from './pointwise.js';

export type Unary = { self: Tensor };
export type Binary = { self: Tensor; other: Tensor };

export const USUAL_FORMS: readonly Form[] = ['function', 'method', 'inplace', 'out'];
export const ALL_FORMS: readonly Form[] = [...USUAL_FORMS, 'function_'];
export const NOT_INPLACE: readonly Form[] = ['function', 'method', 'out'];
export const FUNCTION_ONLY: readonly Form[] = ['function', 'out'];

/** Fills and returns `out`, or returns a new tensor like it. The operands are the op's tensors, promoted. */
export type Computation<Args> = (out: Tensor, operands: Tensor[], args: Args) => Tensor;

/** What sets one pointwise op apart. The fields are in the order in which they act. */
export interface Rule<Args> extends Omit<Definition<Args, Tensor>, 'forward'> {
  /** Checks that come before broadcasting. */
  check?(args: Args, target: Tensor | undefined): void;
  /** The dtype to compute in, where that is not the operands' common one. */
  promote?(common: DType, args: Args): DType;
  /** The result's dtype, where that is not the one computed in. */
  yields?(dtype: DType): DType;
  /** The name by which PyTorch's kernel refuses a dtype, and the dtypes that it takes. */
  readonly kernel?: readonly [name: string, supports: DTypeSet];
  /** A primitive's name, or see `composed` and `mapped`. */
  readonly compute: UnaryOp | BinaryOp | Computation<Args>;
}

function operandsOf({ schema }: Overload, args: unknown): Tensor[] {
  const operands: Tensor[] = [];
  for (const name of schema.tensorNames) {
    const tensor = (args as Record<string, Tensor | null>)[name];
    if (tensor !== null) operands.push(tensor);
  }
  return operands;
}

/** `atenOf`, with the forms and the dimension names of an op whose tensors broadcast together. */
export function broadcastingOf<Args>(schema: string, definition: Definition<Args, Tensor>): Overload {
  const overload: Overload = atenOf<Args>(schema, {
    forms: USUAL_FORMS,
    castsToOut: true,
    broadcasts: true,
    names: (args): Names => operandsOf(overload, args).map(namesOf).reduce(unifyNames),
    ...definition,
    checkOut(args, out) {
      definition.checkOut?.(args, out);
      for (const input of operandsOf(overload, args)) checkNoPartialOverlap(out, input);
    },
  });
  return overload;
}

/** An overload that follows a rule, for a family whose schemas are built at run time. */
export function pointwiseOf<Args>(schema: string, rule: Rule<Args>): Overload {
  const { check: checkFirst, promote, yields, kernel, compute } = rule;
  const computedType = (operands: Tensor[], args: Args): DType => {
    const common = operands.length === 1 ? operands[0].dtype : resultType(operands);
    return promote ? promote(common, args) : common;
  };
  const overload: Overload = broadcastingOf<Args>(schema, {
    ...rule,
    checkOut(args, out) {
      checkFirst?.(args, undefined);
      rule.checkOut?.(args, out);
      const operands = operandsOf(overload, args);
      const dtype = computedType(operands, args);
      broadcastShape(operands);
      checkCanCast(yields ? yields(dtype) : dtype, out.dtype);
    },
    forward(args, target) {
      checkFirst?.(args, target);
      const operands = operandsOf(overload, args);
      const dtype = computedType(operands, args);
      const out = pointwiseOutput(operands, yields ? yields(dtype) : dtype, target);
      if (kernel) checkKernel(kernel[0], dtype, kernel[1]);
      for (let i = 0; i < operands.length; i++) operands[i] = operand(operands[i], dtype, out);
      if (typeof compute !== 'string') return compute(out, operands, args);
      if (operands.length === 1) prims.unary(out, compute as UnaryOp, operands[0]);
      else prims.binary(out, compute as BinaryOp, operands[0], operands[1]);
      return out;
    },
  });
  return overload;
}

type ArgumentsOf<Text extends keyof Schemas> = Schemas[Text]['args'];

/** `broadcastingOf` and `pointwiseOf` for a schema that is spelled out, whose argument types are generated. */
export const broadcasting: <Text extends keyof Schemas>(
  schema: Text,
  definition: Definition<ArgumentsOf<Text>, Tensor>,
) => Overload = broadcastingOf;
export const pointwise: <Text extends keyof Schemas>(schema: Text, rule: Rule<ArgumentsOf<Text>>) => Overload =
  pointwiseOf;

/** An op of one tensor. */
export function unary<Signatures>(name: string, rule: Rule<Unary>): Signatures {
  return op(pointwiseOf(`${name}(Tensor self) -> Tensor`, { forms: ALL_FORMS, ...rule }));
}

/** An op of one tensor that gives floats for integers too. */
export function floatUnary<Signatures>(name: string, rule: Rule<Unary>): Signatures {
  return unary(name, { promote: floatingType, ...rule });
}

/** An op of two tensors. */
export function binary<Signatures>(name: string, rule: Rule<Binary>): Signatures {
  return op(pointwiseOf(`${name}(Tensor self, Tensor other) -> Tensor`, rule));
}

/** An op of two tensors, of which the second may be a number. So may the first, given ATen's name for that overload. */
export function mixedBinary<Signatures>(name: string, rule: Rule<Binary>, numberFirst?: string): Signatures {
  const parameters = '(Tensor self, Tensor other) -> Tensor';
  const usual = pointwiseOf(name + parameters, { takesNumbers: 'other', also: ['Scalar'], ...rule });
  if (numberFirst === undefined) return op(usual);
  const reflected = { ...rule, forms: FUNCTION_ONLY, takesNumbers: 'self', also: [] };
  return op(usual, pointwiseOf(`${usual.name}.${numberFirst}${parameters}`, reflected));
}

/** A computation written with other ops. The 16-bit floats go through it as float32, and are rounded once. */
export function composed<Args>(formula: (operands: Tensor[], args: Args) => Tensor): Computation<Args> {
  const widened = (input: Tensor): Tensor =>
    castTo(input.flags & Flag.wrappedNumber ? aliasOf(input) : input, computeType(input.dtype));
  return (out, operands, args) => castTo(formula(operands.map(widened), args), out.dtype);
}

/** A computation on JavaScript numbers. It runs on the host, so it is for rare functions. */
export function mapped<Args>(formula: (a: number, b: number) => number): Computation<Args> {
  return (out, operands) => {
    prims.map(out, formula, operands);
    return out;
  };
}

/** A Scalar argument as a kernel reads it: a real number that fits the dtype. */
export function realFor(value: ScalarLike, dtype: DType): number {
  checkFits(value, dtype);
  return toNumber(value);
}

/** The `checkOut` of an op that does not cast its result. */
export function checkOutLikeInput({ self }: { self: { dtype: DType } }, { dtype }: Tensor): void {
  check(dtype === self.dtype, () => `Found dtype ${dtype.scalarName} but expected ${self.dtype.scalarName}`);
}

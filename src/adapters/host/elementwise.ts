import {
  type DType,
  bool,
  complex128,
  computeType,
  float32,
  float64,
  int64,
  isIntegralOrBool,
} from '../../at/core/dtype.js';
import { checkImplemented } from '../../at/core/errors.js';
import type { BinaryOp, ElementwisePrimitives, FusedOp, UnaryOp } from '../../at/core/primitives/elementwise.js';
import { isPredicate } from '../../at/core/primitives/predicates.js';
import { type Tensor, newTensor } from '../../at/core/tensor.js';
import { buffered } from './buffered.js';
import { formulaLoops, narrowLoops, whereLoops, widenLoops } from './generated/loops.js';
import { copy, copyAs, fill } from './movement.js';
import { type Cursor, type Loop, UNUSED, reading, sweep, writing } from './sweep.js';

type Op = UnaryOp | BinaryOp | FusedOp;

const ROUNDINGS: readonly Op[] = ['ceil', 'floor', 'round', 'trunc'];

/** The loop that takes the operands as they are stored, if there is one. */
function directLoop(op: Op, { dtype }: Tensor, b?: Tensor, c?: Tensor): Loop | undefined {
  if ((b && b.dtype !== dtype) || (c && c.dtype !== dtype)) return undefined;
  if (dtype === float32) return formulaLoops.float32[op];
  return dtype === float64 || dtype === int64 || dtype === complex128 ? formulaLoops[dtype.name][op] : undefined;
}

function convertingLoop(op: Op, result: DType, inputs: readonly Tensor[]): Loop {
  const { dtype } = inputs[0];
  const real = (isIntegralOrBool(dtype) && formulaLoops.integer[op]) || formulaLoops.float64[op];
  const loop = dtype.is_complex ? formulaLoops.complex128[op] : real;
  checkImplemented(loop, () => `"${op}" not implemented for '${dtype.scalarName}'`);
  const loads = inputs.map((input) => widenLoops[input.dtype.name]);
  return buffered(loop, loads, isPredicate(op) ? null : narrowLoops[result.name]);
}

export function apply(out: Tensor, op: Op, scale: number, a: Tensor, b?: Tensor, c?: Tensor): void {
  const loop =
    directLoop(op, a, b, c) ??
    convertingLoop(
      op,
      out.dtype,
      [a, b, c].filter((input) => input !== undefined),
    );
  const target = writing(out);
  sweep(loop, out.sizes, target, target, reading(a), b ? reading(b) : UNUSED, c ? reading(c) : UNUSED, scale);
}

function unary(out: Tensor, op: UnaryOp, input: Tensor): void {
  const { dtype } = input;
  if (op === 'conj_physical' ? !dtype.is_complex : isIntegralOrBool(dtype) && ROUNDINGS.includes(op)) copy(out, input);
  else if (op === 'bitwise_not' && dtype === bool) binary(out, 'eq', input, newTensor([], bool));
  else apply(out, op, 1, input);
}

export function binary(out: Tensor, op: BinaryOp, a: Tensor, b: Tensor): void {
  if (op !== 'div_trunc' || !out.dtype.is_floating_point) return apply(out, op, 1, a, b);
  // The quotient is rounded to the dtype first, which can carry it up to the next whole number.
  apply(out, 'div', 1, a, b);
  apply(out, 'trunc', 1, out);
}

export function fused(out: Tensor, op: FusedOp, inputs: readonly Tensor[], scale: number): void {
  const rounded = computeType(out.dtype) === float32 ? Math.fround(scale) : scale;
  apply(out, op, rounded, inputs[0], inputs[1], inputs[2]);
}

function where(out: Tensor, condition: Tensor, a: Tensor, b: Tensor): void {
  const choice = (input: Tensor): Cursor => reading(input.dtype === out.dtype ? input : copyAs(input, out.dtype));
  const target = writing(out);
  sweep(whereLoops[out.dtype.name], out.sizes, target, target, reading(condition), choice(a), choice(b));
}

function map(out: Tensor, formula: (a: number, b: number, c: number) => number, inputs: readonly Tensor[]): void {
  type Chunk = Cursor<Float64Array>;
  const loop = (count: number, result: Chunk, a: Chunk, b: Chunk, c: Chunk): void => {
    for (let i = 0; i < count; i++) result.array[i] = formula(a.array[i], b.array[i], c.array[i]);
  };
  const loads = inputs.map((input) => widenLoops[input.dtype.name]);
  const target = writing(out);
  const [a, b, c] = inputs.map((input) => reading(input));
  sweep(buffered(loop, loads, narrowLoops[out.dtype.name]), out.sizes, target, target, a, b, c);
}

export function scalarOf(value: number, dtype: DType): Tensor {
  const scalar = newTensor([], dtype);
  fill(scalar, value);
  return scalar;
}

export const elementwise: ElementwisePrimitives = { unary, binary, fused, where, map };

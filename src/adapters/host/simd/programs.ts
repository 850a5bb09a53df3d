/** Makes the flat kernel of an elementwise primitive, or of a formula made of several, for any dtype. */
import { type DType, bool, computeType, int16, int64 } from '../../../at/core/dtype.js';
import type { Formula, Term } from '../../../at/core/primitives/shortcuts.js';
import { Storage } from '../../../at/core/storage.js';
import { Tensor } from '../../../at/core/tensor.js';
import { apply } from '../elementwise.js';
import { type Program, rowValuesOf, slotOf } from './blocks.js';
import { STEP, boolsOf, formatOf, loadStep, resized, storeStep } from './convert.js';
import {
  type Op,
  type VectorFormula,
  DIVISIONS,
  DOUBTS,
  FOR_COMPLEX128,
  FOR_COMPLEX64,
  FOR_FLOAT32,
  FOR_FLOAT64,
  FOR_INTEGERS,
  PREDICATES,
} from './formulas.js';
import { RESULT, ROW_TABLE, heapAs, heapInts } from './heap.js';
import { positionOf } from './transfer.js';
import { loop, unrolled, when } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { I8, I32 } from './wasm/lanes.js';
import { Int, type Pointer, type Vec, intVec, mapInTurns, pointerTo } from './wasm/values.js';

/** Where a kernel says whether it met operands that its formula doubts. */
const DOUBTED = ROW_TABLE;

/** A bool beside other operands is a condition, and the formula sees it as a mask. */
function flatProgram(
  formula: VectorFormula,
  operands: readonly DType[],
  result: DType,
  isPredicate = false,
  doubt?: VectorFormula,
): Program {
  const step = (out: Pointer, inputs: Pointer[], doubted: Vec): void => {
    const columns = inputs.map((input, i) =>
      operands[i] === operands[0] ? loadStep(input) : resized([input.load().as(I8).ne(0)], operands[0].itemsize),
    );
    const vectors = columns[0].map((_, v) => columns.map((column) => column[v]));
    const results = mapInTurns(vectors, (values) => formula(...values));
    storeStep(out, isPredicate ? boolsOf(results) : results);
    if (doubt) for (const values of vectors) doubted.set(doubted.or(doubt(...values)));
  };
  const kernel = new Kernel([Int, Int, Int, Int], (count, singles, rows, perRow) => {
    const bit = (bits: Int, i: number): Int => bits.shiftRight(i).and(1);
    const streams = operands.map((_, i) => bit(singles, i).eq(0));
    const doubted = intVec(0);
    loop(0, rows, 1, (row) => {
      const inputs = operands.map((dtype, i) => {
        const [format, slot] = [formatOf(dtype), pointerTo(slotOf(i), formatOf(dtype))];
        when(bit(perRow, i), () => {
          const value = pointerTo(rowValuesOf(i), format).plus(row).loadSplat();
          storeStep(
            slot,
            unrolled(format.bytes, () => value),
          );
        });
        return slot.plus(row.mul(streams[i].mul(count)));
      });
      const out = pointerTo(RESULT, formatOf(result)).plus(row.mul(count));
      const advances = inputs.map((input, i) => streams[i].mul(STEP * input.format.bytes));
      loop(0, count, STEP, (at) => {
        step(out.plus(at), inputs, doubted);
        inputs.forEach((input, i) => input.set(input.plusBytes(advances[i])));
      });
    });
    if (doubt) pointerTo(DOUBTED, I32).store(doubted.anyTrue().splat());
  });
  return {
    operands,
    result,
    takes: 'rows',
    run(count, singles, rows = 1, perRow = 0) {
      kernel.run(count, singles, rows, perRow);
      return RESULT;
    },
  };
}

/** Has the plain loop do a block again if the kernel doubted it. */
function withRedo(program: Program, op: Op): Program {
  const { result: dtype, operands } = program;
  return {
    ...program,
    takes: 'singles',
    run(count, singles) {
      const heap = heapAs(dtype) as Float32Array;
      // Whatever an earlier call left in the last step must not count.
      operands.forEach((_, i) => {
        const end = positionOf(slotOf(i), dtype) + count;
        if (!(singles & (1 << i))) heap.fill(heap[end - 1], end, end + STEP);
      });
      program.run(count, singles);
      if (heapInts[DOUBTED] === 0) return RESULT;
      const block = (at: number, step: number): Tensor =>
        new Tensor(Storage.of(heap.subarray(positionOf(at, dtype)), dtype), dtype, [count], [step], 0);
      const [a, b] = operands.map((_, i) => block(slotOf(i), 1 - ((singles >> i) & 1)));
      apply(block(RESULT, 1), op as Exclude<Op, 'where'>, 1, a, b);
      return RESULT;
    },
  };
}

/** On bools, which are 0 or 1, these differ from the formulas of integers. */
const FOR_BOOLS = {
  ...FOR_INTEGERS,
  add: FOR_INTEGERS.bitwise_or,
  sub: FOR_INTEGERS.bitwise_xor,
  mul: FOR_INTEGERS.bitwise_and,
  bitwise_not: (x: Vec) => x.xor(1),
  where: (a: Vec, condition: Vec, b: Vec) => condition.ne(0).select(a, b),
};

const FORMULAS: Record<string, typeof FOR_INTEGERS> = {
  float32: FOR_FLOAT32,
  float64: FOR_FLOAT64,
  complex64: FOR_COMPLEX64,
  complex128: FOR_COMPLEX128,
  bool: FOR_BOOLS,
};

/** The program of a primitive on operands of a dtype, if it has one. */
export const programOf = variants((dtype: DType) =>
  variants((op: Op): Program | undefined => {
    const formula = (FORMULAS[computeType(dtype).name] ?? FOR_INTEGERS)[op];
    if (formula === undefined) return undefined;
    const lacksInstruction = op === 'mul' && dtype.itemsize === 1 && dtype !== bool;
    const lanes =
      op in DIVISIONS && !dtype.is_floating_point ? int64 : lacksInstruction ? int16 : computeType(dtype).to_real();
    const operands = Array.from({ length: formula.length }, (_, i) => (op === 'where' && i === 1 ? bool : lanes));
    const program = flatProgram(formula, operands, op in PREDICATES ? bool : lanes, op in PREDICATES, DOUBTS[op]);
    return op in DOUBTS ? withRedo(program, op) : program;
  }),
);

type Traced = Term & { value: Vec };

/** A term whose every method writes the vector formula of its name. */
function traced(value: Vec): Traced {
  const method =
    (op: Op) =>
    (...others: (Traced | number)[]): Traced => {
      const operands = others.map((other) => (typeof other === 'number' ? value.like(other) : other.value));
      return traced((FOR_FLOAT64[op] as VectorFormula)(value, ...operands));
    };
  return new Proxy({} as Traced, { get: (_, key) => (key === 'value' ? value : method(key as Op)) });
}

export const vectorFormulaOf = variants(
  (formula: Formula): VectorFormula =>
    (...values) =>
      (formula(...values.map(traced)) as Traced).value,
);

/** The program of a whole formula, computed in a dtype. */
export const programOfFormula = variants((formula: Formula) =>
  variants((dtype: DType) => flatProgram(vectorFormulaOf(formula), Array(formula.length).fill(dtype), dtype)),
);

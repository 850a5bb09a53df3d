import { at } from '#at';
import { type TensorLiteral, type Value, decodePlain, elementsOf, flatten, narrow } from './format.js';

/** [rtol, atol]; atol is scaled by the median magnitude of the expected values where that is above 1. */
const TOLERANCE: Partial<Record<string, [number, number]>> = {
  float64: [1e-7, 1e-7],
  complex128: [1e-7, 1e-7],
  float32: [1e-4, 2e-5],
  complex64: [1e-4, 2e-5],
  float16: [4e-3, 2e-3],
  bfloat16: [3e-2, 2e-2],
};

/** Our answer is not PyTorch's. */
export class Mismatch extends Error {}

/** A property of any value. */
export function member(owner: unknown, key: string | number): unknown {
  return Object(owner)[key];
}

function isClose(got: unknown, want: number, rtol: number, atol: number): boolean {
  if (typeof got !== 'number') return false;
  return Number.isFinite(want) ? Math.abs(got - want) <= atol + rtol * Math.abs(want) : Object.is(got, want);
}

function tensorDifference(got: unknown, want: TensorLiteral): string | undefined {
  if (!(got instanceof at.Tensor)) return `expected a Tensor, got ${got}`;
  if (got.dtype.name !== want.dtype) return `expected dtype torch.${want.dtype}, got ${got.dtype}`;
  if (String(got.shape) !== String(want.shape)) return `expected shape [${want.shape}], got [${got.shape}]`;
  if (want.data === undefined) return undefined;
  const [actual, expected] = [flatten(got), elementsOf(want)];
  if (actual.length !== expected.length) return `tolist() gave ${actual.length} of ${expected.length} elements`;
  let isWrong = (value: unknown, i: number): boolean => actual[i] !== value;
  const tolerance = TOLERANCE[want.dtype];
  if (tolerance) {
    const sizes = Float64Array.from(expected.filter(Number.isFinite), (value) => Math.abs(Number(value))).sort();
    const scale = Math.max(1, sizes[(sizes.length - 1) >> 1] ?? 1);
    isWrong = (value, i) => !isClose(actual[i], Number(value), tolerance[0], tolerance[1] * scale);
  }
  const wrong = expected.findIndex(isWrong);
  return wrong < 0 ? undefined : `element ${wrong}: expected ${expected[wrong]}, got ${actual[wrong]}`;
}

/** Throws a `Mismatch` unless `got` is the recorded value. */
export function compare(got: unknown, want: Value, where = 'result'): void {
  function fail(why: string): never {
    throw new Mismatch(`${where}: ${why}`);
  }
  if (Array.isArray(want)) {
    if (!Array.isArray(got) || got.length !== want.length) fail(`expected an array of ${want.length}`);
    return want.forEach((item, i) => compare(got[i], item, `${where}[${i}]`));
  }
  if (want !== null && typeof want === 'object') {
    if ('tensor' in want) {
      const difference = tensorDifference(got, want.tensor);
      return difference ? fail(difference) : undefined;
    }
    if ('named' in want) {
      const names = Object.keys(want.named);
      if (!names.every((name, i) => member(got, name) && member(got, name) === member(got, i))) {
        fail(`expected an array with the fields ${names}`);
      }
      return compare(got, Object.values(want.named), where);
    }
    if ('dict' in want) {
      const [keys, expected] = [Object.keys(got ?? {}), Object.keys(want.dict)];
      if (String(keys) !== String(expected)) fail(`expected the keys ${expected}, got ${keys}`);
      return expected.forEach((key) => compare(member(got, key), want.dict[key], `${where}.${key}`));
    }
    if ('complex' in want) return compare([member(got, 'real'), member(got, 'imag')], want.complex, where);
  }
  const [actual, expected] = [narrow(got) ?? null, decodePlain(want)];
  if (typeof expected === 'number' ? !isClose(actual, expected, 1e-6, 1e-12) : actual !== expected) {
    fail(`expected ${expected}, got ${actual}`);
  }
}

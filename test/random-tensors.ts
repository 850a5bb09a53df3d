import fc from 'fast-check';
import { expect, test } from 'vitest';
import { float32 } from '../src/at/core/dtype.js';
import { range } from '../src/at/core/shape.js';
import { newTensor, viewOf } from '../src/at/core/tensor.js';

export const SPECIALS = [NaN, Infinity, -Infinity, 0, -0];

/** A seeded source of numbers, choices and tensors. */
export function chance(seed) {
  const unit = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const int = (low, high) => low + Math.floor(unit() * (high - low + 1));
  const pick = (options) => options[int(0, options.length - 1)];
  const real = () => 4 * unit() - 2;
  const rarelySpecial = () => (int(0, 300) ? real() : pick(SPECIALS));
  /** Contiguous, or with its dimensions in any order, or also with gaps. The gaps hold values too. */
  const tensor = (sizes, value = real, dtype = float32, layout = int(0, 2)) => {
    const strides = [];
    let span = layout === 2 ? pick([1, 1, 2]) : 1;
    const keys = sizes.map((_, dim) => (layout ? unit() : -dim));
    for (const dim of range(sizes.length).sort((a, b) => keys[a] - keys[b])) {
      strides[dim] = span;
      span *= sizes[dim] + (layout === 2 ? int(0, 1) : 0);
    }
    const result = viewOf(newTensor([span + 2], dtype), sizes, strides, int(0, 2));
    const array = result.storage.write(dtype);
    for (let i = 0; i < array.length; i++) array[i] = value();
    return result;
  };
  return { int, pick, real, rarelySpecial, tensor };
}

export function property(name, numRuns, check) {
  const seeds = fc.noShrink(fc.noBias(fc.integer()));
  test(
    name,
    () =>
      fc.assert(
        fc.property(seeds, (seed) => void check(chance(seed))),
        { seed: 1, numRuns },
      ),
    120_000,
  );
}

/** NaN and the infinities must match exactly, and the rest to `relative` of the value plus `absolute`. */
export function expectSame(got, want, relative, absolute) {
  expect(got.length).toBe(want.length);
  const at = want.findIndex((value, i) => {
    const [a, b] = [Number(got[i]), Number(value)];
    return Number.isFinite(b) ? !(Math.abs(a - b) <= relative * Math.abs(b) + absolute) : !Object.is(a, b);
  });
  expect(at < 0 ? null : `element ${at} is ${got[at]}, not ${want[at]}`).toBeNull();
}

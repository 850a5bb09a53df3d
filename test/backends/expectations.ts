import { expect } from 'vitest';

/** Checks what `measure` found on a backend against what it found on `aten`. */
export function expectSoundPasses(passes, reference) {
  passes.forEach(({ values }, pass) =>
    values.forEach((value, i) => expect(value).toBeCloseTo(reference[pass].values[i], 3)),
  );
  const [forward, , second, ...later] = passes;
  expect(forward.tfjs_share, JSON.stringify(forward.fallbacks)).toBeGreaterThanOrEqual(0.95);
  for (const { memory } of later) expect(memory).toEqual(second.memory);
  for (const { fallbacks } of passes)
    expect(fallbacks.filter(({ reason }) => reason.startsWith('tfjs failed'))).toEqual([]);
}

/** Deterministic inputs and checksums. `engines/pytorch.py` mirrors both. */

/** Values are uniform within `scale` of `centre`. A weight is what a real model would hold as a constant. */
export interface Spec {
  readonly shape: number[];
  readonly scale: number;
  readonly centre: number;
  readonly isWeight: boolean;
}

export interface Input extends Spec {
  readonly data: Float32Array<ArrayBuffer>;
}

export function mapValues<From, To>(
  object: Record<string, From>,
  map: (value: From, key: string, i: number) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(object).map(([key, value], i) => [key, map(value, key, i)]));
}

/** A value in [-1, 1) that depends only on `index` and `seed`. */
function noise(index: number, seed: number): number {
  let hash = Math.imul(index + 1 + (seed % 128) * 2 ** 24, 0x2c1b3c6d);
  hash = Math.imul(hash ^ (hash >>> 15), 0x297a2d39);
  hash = Math.imul(hash ^ (hash >>> 13), 0x2c1b3c6d);
  return (hash >>> 8) / 2 ** 23 - 1;
}

export function makeInputs(specs: Record<string, Spec>): Record<string, Input> {
  return mapValues(specs, (spec, _name, seed) => {
    const data = new Float32Array(spec.shape.reduce((a, b) => a * b));
    for (let i = 0; i < data.length; i++) data[i] = noise(i, seed) * spec.scale + spec.centre;
    return { ...spec, data };
  });
}

/** Length, norm and three random projections: sensitive to every value and to its position. */
export function checksum(values: ArrayLike<number>): number[] {
  const dot = (other: (i: number) => number): number =>
    Array.from(values).reduce((sum, value, i) => sum + value * other(i), 0);
  return [
    values.length,
    Math.sqrt(dot((i) => values[i])),
    ...[101, 102, 103].map((seed) => dot((i) => noise(i, seed))),
  ];
}

export function agree([length, ...sums]: number[], [wantedLength, ...wanted]: number[], tolerance: number): boolean {
  return length === wantedLength && wanted.every((sum, i) => Math.abs(sums[i] - sum) <= tolerance * wanted[0]);
}

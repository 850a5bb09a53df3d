// The taps of each interpolation mode along one dimension.
import { range } from '../../core/index.js';
import { type Rows, type Tap, type Taps, copyTaps, weightedTaps } from './taps.js';

export interface Axis {
  readonly inputs: number;
  readonly outputs: number;
  /** The caller's scale factor, which need not be the ratio of the sizes. */
  readonly scale: number | null;
  readonly alignCorners: boolean;
  /** Rounds to the precision in which PyTorch finds positions. Which input is nearest can turn on it. */
  readonly round: (value: number) => number;
}

/** How far apart the outputs lie, in inputs. */
function pitchOf({ inputs, outputs, scale, alignCorners, round }: Axis): number {
  if (alignCorners) return outputs > 1 ? round((inputs - 1) / (outputs - 1)) : 0;
  return round(scale !== null && scale > 0 ? 1 / scale : inputs / outputs);
}

/** Where an output's centre lies among the inputs' centres. */
function sourceOf(axis: Axis, output: number): number {
  return axis.round(axis.alignCorners ? pitchOf(axis) * output : pitchOf(axis) * (output + 0.5) - 0.5);
}

export function nearestTaps(axis: Axis, isExact: boolean): Taps {
  const { inputs, outputs, round } = axis;
  const source = (output: number): number => Math.fround(round(pitchOf(axis) * (output + (isExact ? 0.5 : 0))));
  return copyTaps(inputs, outputs, (output) => Math.min(Math.floor(source(output)), inputs - 1));
}

/** A function of the distance to an input, which is zero from `radius` on. */
export interface Filter {
  readonly radius: number;
  weight(distance: number): number;
}

export const TRIANGLE: Filter = { radius: 1, weight: (x) => Math.max(1 - x, 0) };

/** Keys's cubic, whose slope at a distance of 1 is `a`. */
export function cubic(a: number): Filter {
  return {
    radius: 2,
    weight: (x) => (x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0),
  };
}

export const sinc = (x: number): number => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));
export const LANCZOS: Filter = { radius: 3, weight: (x) => (x < 3 ? sinc(x) * sinc(x / 3) : 0) };

/** Samples the filter at the nearest inputs. Those beyond an edge repeat it. */
export function interpolatingRows(axis: Axis, { radius, weight }: Filter): Rows {
  const last = axis.inputs - 1;
  const steps = range(2 * radius).map((tap) => tap + 1 - radius);
  if (radius === 1 && axis.inputs === axis.outputs) return (output) => steps.map((step) => [output, weight(step)]);
  return (output) => {
    const source = Math.max(sourceOf(axis, output), radius === 1 ? 0 : -Infinity);
    const below = Math.min(Math.floor(Math.fround(source)), last);
    const fraction = Math.min(Math.max(source - below, 0), 1);
    return steps.map((step) => [Math.min(Math.max(below + step, 0), last), weight(Math.abs(step - fraction))]);
  };
}

/** Widens the filter when shrinking, so that every input counts, and normalises it at the edges. */
export function antialiasedRows(axis: Axis, { radius, weight }: Filter): Rows {
  if (axis.inputs === axis.outputs) return (output) => [[output, 1]];
  const pitch = pitchOf(axis);
  const stretch = Math.max(pitch, 1);
  return (output) => {
    const center = axis.round(pitch * (output + 0.5));
    const start = Math.max(Math.trunc(center - radius * stretch + 0.5), 0);
    const end = Math.min(Math.trunc(center + radius * stretch + 0.5), axis.inputs);
    const weights = range(end - start).map((step) => weight(Math.abs(start + step + 0.5 - center) / stretch));
    const total = weights.reduce((sum, each) => sum + each, 0) || 1;
    return weights.map((each, step) => [start + step, each / total]);
  };
}

/** The taps with which uint8 images are resized: one for each input, rounded to 16-bit fixed point. */
export function fixedPointTaps(inputs: number, outputs: number, rows: Rows): Taps {
  let largest = 0;
  const merged = range(outputs).map((output): Tap[] => {
    const weights = new Map<number, number>();
    for (const [position, weight] of rows(output)) {
      weights.set(position, (weights.get(position) ?? 0) + weight);
      largest = Math.max(largest, weights.get(position) as number);
    }
    return [...weights];
  });
  let unit = 1;
  while (unit < 2 ** 22 && Math.round(2 * unit * largest) < 2 ** 15) unit *= 2;
  const quantize = (weight: number): number => (Math.sign(weight) * Math.round(Math.abs(weight) * unit)) / unit;
  return weightedTaps(inputs, outputs, (output) =>
    merged[output].map(([position, weight]) => [position, quantize(weight)]),
  );
}

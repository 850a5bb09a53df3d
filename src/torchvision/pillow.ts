// Resizing that gives Pillow's bytes: one direction and then the other, in fixed point, with a rounding after each.
import type { Tensor } from '../at/core/index.js';
import { type Filter, LANCZOS, TRIANGLE, cubic, sinc } from '../at/ops/resampling/filters.js';
import { tensor } from '../index.js';

/** Distances have a sign here, since the box takes an input on one of its edges and not on the other. */
const onBothSides = ({ radius, weight }: Filter): Filter => ({ radius, weight: (x) => weight(Math.abs(x)) });

const FILTERS: Readonly<Record<string, Filter>> = {
  box: { radius: 0.5, weight: (x) => Number(x > -0.5 && x <= 0.5) },
  bilinear: onBothSides(TRIANGLE),
  hamming: onBothSides({ radius: 1, weight: (x) => (x < 1 ? sinc(x) * (0.54 + 0.46 * Math.cos(Math.PI * x)) : 0) }),
  bicubic: onBothSides(cubic(-0.5)),
  lanczos: onBothSides(LANCZOS),
};

const FRACTION_BITS = 22;
const ONE = 2 ** FRACTION_BITS;

/** The first input that an output reads, and the weights from there on. */
type Taps = readonly [first: number, weights: Int32Array];

function filteredTaps(inputs: number, outputs: number, { radius, weight }: Filter): Taps[] {
  const scale = inputs / outputs;
  const stretch = Math.max(scale, 1);
  return Array.from({ length: outputs }, (_, output) => {
    const centre = (output + 0.5) * scale;
    const first = Math.max(Math.trunc(centre - radius * stretch + 0.5), 0);
    const end = Math.min(Math.trunc(centre + radius * stretch + 0.5), inputs);
    const raw = Array.from({ length: end - first }, (__, i) => weight((first + i - centre + 0.5) * (1 / stretch)));
    const total = raw.reduce((sum, one) => sum + one);
    return [first, Int32Array.from(raw, (one) => (one / total) * ONE + Math.sign(one) / 2)];
  });
}

function nearestTaps(inputs: number, outputs: number): Taps[] {
  // The position is summed step by step, which decides the ties.
  let position = inputs / outputs / 2;
  return Array.from({ length: outputs }, () => {
    const first = Math.floor(position);
    position += inputs / outputs;
    return [first, Int32Array.of(ONE)];
  });
}

/** Resizes the rows of [channels, height, width], and gives them as columns. */
function resizeRows(pixels: Tensor, outputs: number, mode: string): Tensor {
  const [channels, height, width] = pixels.size();
  const taps = mode in FILTERS ? filteredTaps(width, outputs, FILTERS[mode]) : nearestTaps(width, outputs);
  const [source, result] = [pixels.numpy<Uint8Array>(), new Uint8ClampedArray(channels * height * outputs)];
  for (let row = 0; row < channels * height; row++) {
    for (let output = 0; output < outputs; output++) {
      const [first, weights] = taps[output];
      let sum = ONE / 2;
      for (let i = 0; i < weights.length; i++) sum += source[row * width + first + i] * weights[i];
      result[row * outputs + output] = sum >> FRACTION_BITS;
    }
  }
  return tensor(new Uint8Array(result.buffer)).view(channels, height, outputs).mT;
}

export function resizeAsPillow(pixels: Tensor, [height, width]: readonly number[], mode: string): Tensor {
  const isColumnsFirst = pixels.size(1) - height > Math.max(2 * (pixels.size(2) - width), 0);
  if (isColumnsFirst) return resizeRows(resizeRows(pixels.mT, height, mode), width, mode).mT.contiguous();
  return resizeRows(resizeRows(pixels, width, mode), height, mode).contiguous();
}

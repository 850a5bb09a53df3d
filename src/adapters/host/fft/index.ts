import type { NumberArray } from '../../../at/core/index.js';
import type { FftPrimitives } from '../../../at/core/primitives/fft.js';
import { remembering, transformOf } from './transform.js';

const cachedTransform = remembering(transformOf);

export const fft: FftPrimitives = {
  fft(out, input, length, isInverse, scale) {
    const source = input.storage.read(input.dtype) as NumberArray;
    const target = out.storage.write(out.dtype) as NumberArray;
    const [given, wanted] = [input.size(-1), out.size(-1)];
    const [isFromReal, isToReal] = [!input.dtype.is_complex, !out.dtype.is_complex];
    const transform = cachedTransform(length);
    const line = new Float64Array(2 * length);
    // The inverse is the forward transform between two conjugations.
    const sign = isInverse ? -1 : 1;
    for (let row = 0, rows = out.numel() / wanted; row < rows; row++) {
      for (let k = 0, at = input.offset + row * given; k < Math.min(given, length); k++, at++) {
        line[2 * k] = isFromReal ? source[at] : source[2 * at];
        line[2 * k + 1] = isFromReal ? 0 : sign * source[2 * at + 1];
      }
      if (isToReal) mirror(line, length);
      const result = transform(line);
      if (isFromReal) mirror(result, length);
      for (let k = 0, at = out.offset + row * wanted; k < wanted; k++, at++) {
        target[isToReal ? at : 2 * at] = scale * result[2 * k];
        // Adding zero turns -0 into 0, on which the sign of an angle would hang.
        if (!isToReal) target[2 * at + 1] = sign * scale * result[2 * k + 1] + 0;
      }
    }
  },
};

/** Makes a spectrum exactly Hermitian, from its first half. */
function mirror(line: Float64Array, length: number): void {
  line[1] = 0;
  if (length % 2 === 0) line[length + 1] = 0;
  for (let i = 2; i < length; i += 2) {
    line[2 * length - i] = line[i];
    line[2 * length - i + 1] = -line[i + 1];
  }
}

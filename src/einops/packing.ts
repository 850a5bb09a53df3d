import { type Tensor, cat } from '../index.js';
import { EinopsError, check, faultInName, patternCache, product, showShape } from './pattern.js';

type Shape = readonly number[];

const stars = patternCache<[before: number, after: number]>();

/** How many axes stand before and after the `*`. */
function aroundStar(pattern: string, caller: string): [before: number, after: number] {
  return stars(pattern, () => {
    const words: string[] = pattern.match(/\S+/g) ?? [];
    const call = `${caller}(..., "${pattern}")`;
    check(new Set(words).size === words.length, () => `Duplicates in axes names in ${call}`);
    const star = words.indexOf('*');
    check(star >= 0, () => `No *-axis in ${call}`);
    for (const word of words) check(word === '*' || !faultInName(word), () => `Invalid axis name ${word} in ${call}`);
    return [star, words.length - star - 1];
  });
}

/** Flattens what `*` matches in each tensor, and concatenates there. Also gives the matched shapes, for `unpack`. */
export function pack(tensors: readonly Tensor[], pattern: string): [packed: Tensor, packed_shapes: Shape[]] {
  const [before, after] = aroundStar(pattern, 'pack');
  const flattened = tensors.map((tensor, i) => {
    const { shape, ndim } = tensor;
    check(
      ndim >= before + after,
      () =>
        `packed tensor #${i} (enumeration starts with 0) has shape ${showShape(shape)}, ` +
        `while pattern ${pattern} assumes at least ${before + after} axes`,
    );
    return tensor.reshape([...shape.slice(0, before), -1, ...shape.slice(ndim - after)]);
  });
  return [cat(flattened, before), tensors.map(({ shape, ndim }) => shape.slice(before, ndim - after))];
}

/** Undoes `pack`. One of the shapes may hold a -1. */
export function unpack(tensor: Tensor, packed_shapes: readonly Shape[], pattern: string): Tensor[] {
  const [dim, after] = aroundStar(pattern, 'unpack');
  const { shape } = tensor;
  check(
    shape.length === dim + 1 + after,
    () => `unpack(..., ${pattern}) received input of wrong dim with shape ${showShape(shape)}`,
  );
  const listed = () => `[${packed_shapes.map((part) => `[${part.join(', ')}]`).join(', ')}]`;
  const known = packed_shapes.filter((part) => !part.includes(-1));
  check(
    packed_shapes.length - known.length <= 1,
    () => `unpack(..., ${pattern}) received more than one -1 in ${listed()} and can't infer dimensions`,
  );
  const rest = known.reduce((left, part) => left - product(part), shape[dim]);
  const lengths = packed_shapes.map((part) => (part.includes(-1) ? rest : product(part)));
  try {
    // Not `split`, whose results may not be written to under autograd.
    if (known.length === packed_shapes.length && rest !== 0) throw new RangeError(`${rest} elements are left over`);
    let end = 0;
    return packed_shapes.map((part, i) => {
      const piece = tensor.narrow(dim, (end += lengths[i]) - lengths[i], lengths[i]);
      return piece.reshape([...shape.slice(0, dim), ...part, ...shape.slice(dim + 1)]);
    });
  } catch (cause) {
    const message = `could not split axis of size ${shape[dim]} into requested ${listed()}`;
    throw Object.assign(new EinopsError(`Error during unpack(..., "${pattern}"): ${message}`), { cause });
  }
}

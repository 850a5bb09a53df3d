import { NotImplementedError, RuntimeError, type Tensor, ValueError, einsum as einsumByLetters } from '../index.js';
import { type Axis, ELLIPSIS, type Side, check, isNamed, parseSide, patternCache, splitAtArrow } from './pattern.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

/** PyTorch's equation for operands and a result that are given by their axes. */
export function equationOf(operands: readonly (readonly Axis[])[], result: readonly Axis[]): string {
  const names = [...new Set(operands.flat())].filter((axis) => axis !== ELLIPSIS);
  if (names.length > LETTERS.length) throw new RuntimeError('Too many axes in einsum.');
  const spell = (axes: readonly Axis[]) => axes.map((axis) => LETTERS[names.indexOf(axis)] ?? '...').join('');
  return `${operands.map(spell).join(',')}->${spell(result)}`;
}

function plainAxes({ dims, axes }: Side): readonly Axis[] {
  for (const dim of dims) {
    if (dim.length === 0) throw new NotImplementedError('Singleton () axes are not yet supported in einsum.');
    if (dim.length > 1) throw new NotImplementedError('Shape rearrangement is not yet supported in einsum.');
    if (!isNamed(dim[0])) throw new NotImplementedError('Anonymous axes are not yet supported in einsum.');
  }
  return axes;
}

function translate(pattern: string): string {
  if (!pattern.includes('->')) throw new ValueError("Einsum pattern must contain '->'.");
  const [left, right] = splitAtArrow(pattern);
  const sides = left.split(',').map((operand) => parseSide(operand, { underscore: true, duplicates: true }));
  const resultSide = parseSide(right, { underscore: true });
  const [operands, result] = [sides.map(plainAxes), plainAxes(resultSide)];
  for (const axis of result) {
    const isKnown = axis === ELLIPSIS || operands.some((axes) => axes.includes(axis));
    check(isKnown, () => `Unknown axis ${axis} on right side of einsum ${pattern}.`);
  }
  return equationOf(operands, result);
}

const equations = patternCache<string>();

/** `at.einsum` with whole words for axes, and the pattern last: `einsum(q, k, 'b query d, b key d -> b query key')`. */
export function einsum(...tensors_and_pattern: [...tensors: Tensor[], pattern: string]): Tensor {
  const [tensors, pattern] = [tensors_and_pattern.slice(0, -1) as Tensor[], tensors_and_pattern.at(-1)];
  if (tensors.length === 0) {
    throw new ValueError(
      '`einops.einsum` takes at minimum two arguments: the tensors (at least one), followed by the pattern.',
    );
  }
  if (typeof pattern !== 'string') {
    throw new ValueError(
      'The last argument passed to `einops.einsum` must be a string, representing the einsum pattern.',
    );
  }
  return einsumByLetters(
    equations(pattern, () => translate(pattern)),
    tensors,
  );
}

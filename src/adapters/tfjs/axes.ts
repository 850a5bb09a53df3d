// WebGL's shaders mix up the elements past 2^24 along one axis, so a longer run of memory is folded into rows.
import type { Shape } from '../../at/core/index.js';
import { declineUnless, trust } from './session.js';

const WIDEST_FOLD = 4096;

const isTooLong = (size: number): boolean => size > trust.longestAxis;

export function checkAxes(shape: Shape): void {
  declineUnless(!shape.some(isTooLong), 'webgl mixes up elements past 2^24 along one dimension');
}

/** An axis of `length` as one or two that the backend takes. Each of `cuts` then lies between two rows. */
export function folded(length: number, ...cuts: number[]): number[] {
  if (!isTooLong(length)) return [length];
  let width = Math.min(WIDEST_FOLD, trust.longestAxis);
  while ([length, ...cuts].some((count) => count % width !== 0)) width--;
  const shape = [length / width, width];
  checkAxes(shape);
  return shape;
}

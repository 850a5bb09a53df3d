import {
  type Element,
  type Tensor,
  formatFloat,
  formatNumber,
  formatTuple,
  imagOf,
  int64,
  toNumber,
} from '../core/index.js';
import { formatFixed } from '../printing/numbers.js';

export interface Tolerances {
  readonly rtol: number;
  readonly atol: number;
}

/** An element of a tensor as Python prints it. */
function shown(value: Element, { dtype }: Tensor): string {
  if (typeof value !== 'object') return dtype.is_floating_point ? formatFloat(value as number) : formatNumber(value);
  const [real, imag] = [value.real, value.imag].map((part) => formatFloat(part).replace(/\.0$/, ''));
  return real === '0' ? `${imag}j` : `(${real}${imag.startsWith('-') ? '' : '+'}${imag}j)`;
}

function report(
  subject: string,
  summary: string,
  absolute: string,
  relative: string,
  { rtol, atol }: Tolerances,
): string {
  const isExact = rtol === 0 && atol === 0;
  const allowed = (tolerance: number): string => (isExact ? '' : ` (up to ${formatNumber(tolerance)} allowed)`);
  return `${subject} are not ${isExact ? 'equal' : 'close'}!\n\n${summary}\n${absolute}${allowed(atol)}\n${relative}${allowed(rtol)}`;
}

export function scalarReport(actual: Tensor, expected: Tensor, tolerances: Tolerances): string {
  const [got, wanted] = [actual.item<Element>(), expected.item<Element>()];
  const distance = Math.hypot(toNumber(got) - toNumber(wanted), imagOf(got) - imagOf(wanted));
  const size = Math.hypot(toNumber(wanted), imagOf(wanted));
  const isWhole = [actual, expected].every(({ dtype }) => !dtype.to_real().is_floating_point);
  return report(
    'Scalars',
    `Expected ${shown(wanted, expected)} but got ${shown(got, actual)}.`,
    `Absolute difference: ${isWhole ? distance : formatFloat(distance)}`,
    `Relative difference: ${formatFloat(size === 0 ? Infinity : distance / size)}`,
    tolerances,
  );
}

function greatest(kind: string, differences: Tensor, matches: Tensor): string {
  const [value, position] = differences.masked_fill(matches, 0).flatten().max(0);
  let rest = position.item();
  const index = matches.sizes.toReversed().map((size) => {
    const coordinate = rest % size;
    rest = Math.floor(rest / size);
    return coordinate;
  });
  return `Greatest ${kind} difference: ${shown(value.item(), value)} at index ${formatTuple(index.reverse())}`;
}

export function tensorReport(actual: Tensor, expected: Tensor, matches: Tensor, tolerances: Tolerances): string {
  const total = matches.numel();
  const wrong = total - matches.sum().item();
  const dtype = actual.dtype.to_real().is_floating_point ? actual.dtype : int64;
  const distances = actual.to(dtype).sub(expected.to(dtype)).abs();
  return report(
    'Tensor-likes',
    `Mismatched elements: ${wrong} / ${total} (${formatFixed((wrong / total) * 100, 1)}%)`,
    greatest('absolute', distances, matches),
    greatest('relative', distances.div(expected.to(dtype).abs()), matches),
    tolerances,
  );
}

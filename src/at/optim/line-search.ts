import type { Tensor } from '../core/index.js';

/** The objective at a distance along the search direction. */
export interface Probe {
  readonly distance: number;
  readonly loss: number;
  readonly slope: number;
  readonly grad: Tensor;
}

const SUFFICIENT_DECREASE = 1e-4;
const CURVATURE = 0.9;
const SMALLEST_MOVE = 1e-9;

/** The minimum, within bounds, of the cubic that fits two probes. */
function cubicMinimum(a: Probe, b: Probe, low: number, high: number): number {
  const [left, right] = a.distance <= b.distance ? [a, b] : [b, a];
  const width = right.distance - left.distance;
  const bend = left.slope + right.slope - (3 * (right.loss - left.loss)) / width;
  const root = Math.sqrt(bend * bend - left.slope * right.slope);
  if (Number.isNaN(root)) return (low + high) / 2;
  const minimum = right.distance - (width * (right.slope + root - bend)) / (right.slope - left.slope + 2 * root);
  return Math.min(Math.max(minimum, low), high);
}

/**
 * A point that meets the strong Wolfe conditions, or the best one within `budget` further probes. It first lengthens
 * the step until a minimum is bracketed, then narrows the bracket. `reach` is the direction's largest element.
 */
export function strongWolfe(
  start: Probe,
  first: number,
  reach: number,
  budget: number,
  probe: (distance: number) => Probe,
): Probe {
  const isTooHigh = ({ loss, distance }: Probe): boolean =>
    loss > start.loss + SUFFICIENT_DECREASE * distance * start.slope;
  const isFlat = ({ slope }: Probe): boolean => Math.abs(slope) <= -CURVATURE * start.slope;

  let [previous, current] = [start, probe(first)];
  let spent = 0;
  for (; spent < budget; spent++) {
    if (isTooHigh(current) || (spent > 1 && current.loss >= previous.loss)) break;
    if (isFlat(current)) return current;
    if (current.slope >= 0) break;
    const { distance } = current;
    const next = cubicMinimum(previous, current, distance + 0.01 * (distance - previous.distance), 10 * distance);
    [previous, current] = [current, probe(next)];
  }
  if (spent >= budget) previous = start;

  let [best, other] = previous.loss <= current.loss ? [previous, current] : [current, previous];
  let isStalling = false;
  for (; spent < budget; spent++) {
    const [low, high] = [Math.min(best.distance, other.distance), Math.max(best.distance, other.distance)];
    if ((high - low) * reach < SMALLEST_MOVE) break;
    let distance = cubicMinimum(best, other, low, high);
    // A guess that hugs an end of the bracket twice, or touches it, is moved inward.
    const margin = 0.1 * (high - low);
    const isNearEnd = Math.min(high - distance, distance - low) < margin;
    const isMoved: boolean = isNearEnd && (isStalling || distance >= high || distance <= low);
    if (isMoved) distance = high - distance < distance - low ? high - margin : low + margin;
    isStalling = isNearEnd && !isMoved;

    const found = probe(distance);
    if (isTooHigh(found) || found.loss >= best.loss)
      [best, other] = best.loss <= found.loss ? [best, found] : [found, best];
    else if (isFlat(found)) return found;
    else [best, other] = [found, found.slope * (other.distance - best.distance) >= 0 ? best : other];
  }
  return best;
}

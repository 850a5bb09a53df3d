/** Python's `statistics`. */
import { list, sorted } from '../builtins/index.js';
import { type Dynamic, ValueError, asFloat, isFloat, named } from '../core/index.js';
import { add, truediv } from '../operators/index.js';
import { Counter } from './collections.js';
import { fsum, sqrt } from './math.js';

export class StatisticsError extends ValueError {}
named('StatisticsError', StatisticsError);

/** The mean of what `terms` makes of the data. From ints, a whole result is an int. */
function average(name: string, data: Dynamic, lost: number, terms: (values: number[]) => number[]): number {
  const values = list(data);
  if (values.length <= lost) {
    throw new StatisticsError(`${name} requires at least ${lost === 0 ? 'one data point' : 'two data points'}`);
  }
  const result = fsum(terms(values.map(Number))) / (values.length - lost);
  return values.some(isFloat) ? asFloat(result) : result;
}

function squaredDeviations(values: number[]): number[] {
  const centre = mean(values);
  return values.map((value) => (value - centre) ** 2);
}

export const mean = (data: Dynamic): number => average('mean', data, 0, (values) => values);
export const fmean = (data: Dynamic): number => asFloat(Number(mean(data)));
export const variance = (data: Dynamic): number => average('variance', data, 1, squaredDeviations);
export const pvariance = (data: Dynamic): number => average('pvariance', data, 0, squaredDeviations);
export const stdev = (data: Dynamic): number => sqrt(average('stdev', data, 1, squaredDeviations));
export const pstdev = (data: Dynamic): number => sqrt(average('pstdev', data, 0, squaredDeviations));
export const mode = (data: Dynamic): Dynamic => new Counter(data).most_common(1)[0][0];

export function median(data: Dynamic): number {
  const values = sorted(data);
  if (values.length === 0) throw new StatisticsError('no median for empty data');
  const middle = values.length >> 1;
  return values.length % 2 === 1 ? values[middle] : truediv(add(values[middle - 1], values[middle]), 2);
}

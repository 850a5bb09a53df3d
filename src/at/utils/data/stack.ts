import { checkValue, isPlainObject } from '../../core/index.js';
import { Dataset, type Samples, itemAt, lengthOf } from './datasets.js';

type Sources = readonly Samples<unknown>[] | [Readonly<Record<string, Samples<unknown>>>];
type SamplesOf<Parts> = { -readonly [Key in keyof Parts]: Parts[Key] extends Samples<infer Item> ? Item : never };
type Stacked<Given> = Given extends [infer Only]
  ? Only extends Samples<unknown>
    ? SamplesOf<Given>
    : SamplesOf<Only>
  : SamplesOf<Given>;

/** Datasets side by side. A sample is an array with one of each, or an object where the datasets are given in one. */
export class StackDataset<Given extends Sources | [] = Sources> extends Dataset<Stacked<Given>> {
  readonly datasets: readonly Samples<unknown>[] | Readonly<Record<string, Samples<unknown>>>;

  constructor(...datasets: Given) {
    super();
    const last = datasets.at(-1);
    const isNamed = isPlainObject(last) && !('__getitem__' in last);
    checkValue(
      !isNamed || datasets.length === 1,
      'Supported either ``tuple``- (via ``args``) or``dict``- (via ``kwargs``) like input/output, but both types are given.',
    );
    this.datasets = (isNamed ? last : datasets) as this['datasets'];
    const lengths = new Set(Object.values(this.datasets).map(lengthOf));
    checkValue(lengths.size > 0, 'At least one dataset should be passed');
    checkValue(lengths.size === 1, 'Size mismatch between datasets');
  }

  override __getitem__(index: number): Stacked<Given> {
    const names = Object.keys(this.datasets);
    const joined = (parts: unknown[]): unknown =>
      Array.isArray(this.datasets) ? parts : Object.fromEntries(parts.map((part, i) => [names[i], part]));
    const parts = Object.values(this.datasets).map((dataset) => itemAt<unknown>(dataset, index));
    return (
      parts.some((part) => part instanceof Promise) ? Promise.all(parts).then(joined) : joined(parts)
    ) as Stacked<Given>;
  }

  override __len__(): number {
    return lengthOf(Object.values(this.datasets)[0]);
  }
}

import { Generator, NotImplementedError, type Tensor, checkValue, float64, int64 } from '../../core/index.js';
import { hold } from '../../memory/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { inOrder, listed } from '../../dispatch/python-values.js';
import { as_tensor, empty, randint, randperm } from '../../generated/namespaces/torch.js';
import { Sized, indicesOf, lengthOf } from './datasets.js';

/** An order in which to read a dataset. A subclass defines `*[Symbol.iterator]()`, and may define `__len__`. */
export class Sampler<Index = number> extends Sized {
  [Symbol.iterator](): Iterator<Index> {
    throw new NotImplementedError('Subclasses of Sampler should implement [Symbol.iterator].');
  }
}

export function drawSeed(generator: Generator | null): bigint {
  return empty([], { dtype: int64 }).random_({ generator }).item<bigint>();
}

function checkPositive(name: string, value: number): void {
  checkValue(value > 0, `${name} should be a positive integer value, but got ${name}=${value}`);
}

/** Every index, in order. */
export class SequentialSampler extends Sampler {
  constructor(readonly data_source: object) {
    [data_source] = inOrder('data_source', data_source);
    super();
  }

  override *[Symbol.iterator](): Iterator<number> {
    for (let index = 0, { length } = this; index < length; index++) yield index;
  }

  override __len__(): number {
    return lengthOf(this.data_source);
  }
}

const bindRandom = signature(
  'RandomSampler',
  'bool replacement=False, int? num_samples=None, Generator? generator=None',
);
/** PyTorch draws this many at a time, which shows where others use the generator between batches. */
const DRAWN_TOGETHER = 32;

/** Indices in random order. Without a generator, each pass takes its seed from the default one. */
export class RandomSampler extends Sampler {
  readonly replacement: boolean;
  generator: Generator | null;
  private readonly wanted: number | null;

  constructor(
    readonly data_source: object,
    ...values: Values<'RandomSampler'>
  ) {
    [data_source, ...values] = inOrder('data_source', data_source, ...values);
    super();
    ({ replacement: this.replacement, num_samples: this.wanted, generator: this.generator } = bindRandom(values));
    checkPositive('num_samples', this.num_samples);
  }

  /** How many indices a pass gives. */
  get num_samples(): number {
    return this.wanted ?? lengthOf(this.data_source);
  }

  override *[Symbol.iterator](): Iterator<number> {
    const size = lengthOf(this.data_source);
    checkValue(size > 0, 'cannot sample from an empty dataset');
    const generator = this.generator ?? new Generator().manual_seed(drawSeed(null));
    const step = this.replacement ? DRAWN_TOGETHER : size;
    // The last round draws even where it gives nothing, as PyTorch's does.
    for (let left = this.num_samples; left >= 0; left -= step) {
      const count = Math.min(left, step);
      const drawn = this.replacement ? randint(size, [count], { generator }) : randperm(size, { generator });
      yield* indicesOf(drawn.narrow(0, 0, count));
    }
  }

  override __len__(): number {
    return this.num_samples;
  }
}

const bindSubset = signature('SubsetRandomSampler', 'Generator? generator=None');

/** The given indices, in random order. */
export class SubsetRandomSampler extends Sampler {
  readonly indices: readonly number[];
  generator: Generator | null;

  constructor(indices: Iterable<number> | Tensor, ...values: Values<'SubsetRandomSampler'>) {
    [indices, ...values] = inOrder('indices', indices, ...values);
    super();
    this.indices = indicesOf(indices);
    this.generator = bindSubset(values).generator;
  }

  override *[Symbol.iterator](): Iterator<number> {
    for (const position of indicesOf(randperm(this.length, { generator: this.generator })))
      yield this.indices[position];
  }

  override __len__(): number {
    return this.indices.length;
  }
}

const bindWeighted = signature(
  'WeightedRandomSampler',
  'Data weights, int num_samples, bool replacement=True, Generator? generator=None',
);

/** Indices drawn in proportion to their weights. */
export class WeightedRandomSampler extends Sampler {
  readonly weights: Tensor;
  readonly num_samples: number;
  readonly replacement: boolean;
  generator: Generator | null;

  constructor(...values: Values<'WeightedRandomSampler'>) {
    super();
    const { weights, ...args } = bindWeighted(values);
    ({ num_samples: this.num_samples, replacement: this.replacement, generator: this.generator } = args);
    checkPositive('num_samples', this.num_samples);
    this.weights = hold(as_tensor(ArrayBuffer.isView(weights) ? weights : listed(weights), float64));
    checkValue(
      this.weights.ndim === 1,
      `weights should be a 1d sequence but given weights have shape (${this.weights.sizes.join(', ')})`,
    );
  }

  override *[Symbol.iterator](): Iterator<number> {
    yield* indicesOf(this.weights.multinomial(this.num_samples, this.replacement, { generator: this.generator }));
  }

  override __len__(): number {
    return this.num_samples;
  }
}

const bindBatch = signature('BatchSampler', 'int batch_size, bool drop_last');

/** Groups what a sampler gives into arrays of `batch_size`. */
export class BatchSampler<Index = number> extends Sampler<Index[]> {
  readonly batch_size: number;
  readonly drop_last: boolean;

  constructor(
    readonly sampler: Iterable<Index>,
    ...values: Values<'BatchSampler'>
  ) {
    [sampler, ...values] = inOrder('sampler', sampler, ...values);
    super();
    ({ batch_size: this.batch_size, drop_last: this.drop_last } = bindBatch(values));
    checkPositive('batch_size', this.batch_size);
  }

  override *[Symbol.iterator](): Iterator<Index[]> {
    let batch: Index[] = [];
    for (const index of this.sampler) {
      if (batch.push(index) < this.batch_size) continue;
      yield batch;
      batch = [];
    }
    if (batch.length > 0 && !this.drop_last) yield batch;
  }

  override __len__(): number {
    return (this.drop_last ? Math.floor : Math.ceil)(lengthOf(this.sampler) / this.batch_size);
  }
}

import { type Generator, Tensor, checkType, checkValue, onHost, typeName } from '../../core/index.js';
import { binderOf } from '../../dispatch/python-signature.js';
import { unmirror } from '../../memory/index.js';
import { type Collated, collateAt, default_collate } from './collate.js';
import { IterableDataset, type Samples, Sized, indicesOf, itemAt, itemsAt, lengthOf } from './datasets.js';
import { BatchSampler, RandomSampler, SequentialSampler, drawSeed } from './samplers.js';

/** The keywords of a `DataLoader`. */
export interface DataLoaderOptions<Item, Batch> {
  /** 1 by default. With `null`, samples come one at a time and are not collated. */
  batch_size?: number | null;
  shuffle?: boolean | null;
  sampler?: Iterable<number> | null;
  batch_sampler?: Iterable<readonly number[]> | null;
  collate_fn?: ((samples: Item[]) => Batch) | null;
  drop_last?: boolean;
  generator?: Generator | null;
  /** This and the keywords below are accepted, and samples are still read on the calling thread. */
  num_workers?: number;
  pin_memory?: boolean;
  prefetch_factor?: number | null;
  persistent_workers?: boolean;
}

const bind = binderOf(
  'DataLoader',
  `int? batch_size=1, bool? shuffle=None, Any sampler=None, Any batch_sampler=None, int num_workers=0,
   Callable? collate_fn=None, bool pin_memory=False, bool drop_last=False, *, Generator? generator=None,
   int? prefetch_factor=None, bool persistent_workers=False`,
);

function checkOptions<Item>(dataset: unknown, options: Required<DataLoaderOptions<Item, unknown>>): void {
  const { batch_size, shuffle, sampler, batch_sampler, drop_last, num_workers } = options;
  checkType(Object(dataset) === dataset, `DataLoader(): argument 'dataset' must be Dataset, not ${typeName(dataset)}`);
  checkValue(
    num_workers >= 0,
    'num_workers option should be non-negative; use num_workers=0 to disable multiprocessing.',
  );
  checkValue(
    num_workers > 0 || options.prefetch_factor === null,
    'prefetch_factor option could only be specified in multiprocessing.let num_workers > 0 to enable ' +
      'multiprocessing, otherwise set prefetch_factor to None.',
  );
  checkValue(num_workers > 0 || !options.persistent_workers, 'persistent_workers option needs num_workers > 0');
  for (const [name, value] of Object.entries(
    dataset instanceof IterableDataset ? { shuffle, sampler, batch_sampler } : {},
  )) {
    checkValue(
      !value,
      `DataLoader with IterableDataset: expected unspecified ${name} option, but got ${name}=` +
        (value === true ? 'True' : typeName(value)),
    );
  }
  checkValue(!sampler || !shuffle, 'sampler option is mutually exclusive with shuffle');
  checkValue(
    !batch_sampler || (batch_size === 1 && !shuffle && !sampler && !drop_last),
    'batch_sampler option is mutually exclusive with batch_size, shuffle, sampler, and drop_last',
  );
  checkValue(
    batch_size !== null || !drop_last,
    'batch_size=None option disables auto-batching and is mutually exclusive with drop_last',
  );
}

/** A loop makes its batches outside its scopes, so they are made on the host and leave the backend after their step. */
function* madeOnHost(batches: IterableIterator<unknown>): IterableIterator<unknown> {
  let batch: unknown;
  try {
    for (;;) {
      const { done, value } = onHost('a DataLoader works on the host', () => batches.next());
      if (done) return;
      yield (batch = value);
      unmirror(batch);
    }
  } finally {
    // For a loop that was left early.
    unmirror(batch);
    batches.return?.();
  }
}

/** Gives a dataset's samples in batches. From the same seed, they come in PyTorch's order. */
export class DataLoader<Item = unknown, Batch = Collated<Item>> extends Sized {
  readonly batch_size: number | null;
  readonly drop_last: boolean;
  readonly sampler: Iterable<number>;
  readonly batch_sampler: Iterable<readonly number[]> | null;
  readonly generator: Generator | null;
  private readonly collate: ((samples: Item[]) => unknown) | null;
  private readonly keepsWorkers: boolean;
  private hasBegun = false;

  constructor(dataset: Samples<Item>, options?: DataLoaderOptions<Item, Batch>);
  constructor(dataset: Samples<Item>, batch_size: number | null, options?: DataLoaderOptions<Item, Batch>);
  constructor(
    dataset: Samples<Item>,
    batch_size: number | null,
    shuffle: boolean,
    options?: DataLoaderOptions<Item, Batch>,
  );
  constructor(
    readonly dataset: Samples<Item>,
    ...values: unknown[]
  ) {
    super();
    const options = bind(values) as Required<DataLoaderOptions<Item, Batch>>;
    checkOptions(dataset, options);
    const { batch_size, shuffle, sampler, batch_sampler, drop_last, generator } = options;
    this.batch_size = batch_sampler ? null : batch_size;
    this.drop_last = drop_last;
    this.generator = generator;
    this.collate = options.collate_fn;
    this.keepsWorkers = options.persistent_workers;
    this.sampler =
      (sampler instanceof Tensor ? indicesOf(sampler) : sampler) ??
      (shuffle ? new RandomSampler(dataset, { generator }) : new SequentialSampler(dataset));
    this.batch_sampler =
      batch_sampler ?? (batch_size === null ? null : new BatchSampler(this.sampler, batch_size, drop_last));
  }

  /** The number of batches. */
  override __len__(): number {
    return lengthOf(this.batch_sampler ?? this.sampler);
  }

  [Symbol.iterator](): IterableIterator<Batch> {
    // PyTorch draws a seed for its workers, even where it has none, and later numbers depend on that.
    if (!(this.keepsWorkers && this.hasBegun)) drawSeed(this.generator);
    this.hasBegun = true;
    const { dataset } = this;
    return madeOnHost(
      dataset instanceof IterableDataset ? this.stream(dataset) : this.read(),
    ) as IterableIterator<Batch>;
  }

  private *read(): IterableIterator<unknown> {
    const { dataset, collate } = this;
    if (this.batch_sampler === null) {
      for (const index of this.sampler) yield this.alone(itemAt(dataset, index));
      return;
    }
    for (const indices of this.batch_sampler) {
      yield collate ? collate(itemsAt(dataset, indicesOf(indices))) : collateAt(dataset, indicesOf(indices));
    }
  }

  private *stream(samples: Iterable<Item>): IterableIterator<unknown> {
    if (this.batch_size === null) {
      for (const sample of samples) yield this.alone(sample);
      return;
    }
    const collate = this.collate ?? default_collate;
    for (const batch of new BatchSampler(samples, this.batch_size, this.drop_last)) yield collate(batch);
  }

  /** Without batching, `collate_fn` gets the sample itself. */
  private alone(sample: Item): unknown {
    return this.collate ? this.collate(sample as Item[]) : sample;
  }
}

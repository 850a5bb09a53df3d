import {
  type Dynamic,
  type Generator,
  Tensor,
  TypeError,
  checkType,
  checkValue,
  onHost,
  typeName,
} from '../../core/index.js';
import { binderOf } from '../../dispatch/python-signature.js';
import { inOrder } from '../../dispatch/python-values.js';
import { unmirror } from '../../memory/index.js';
import { type Collated, default_collate, default_convert, rowsAt } from './collate.js';
import { IterableDataset, type Samples, Sized, indicesOf, itemAt, itemsAt, lengthOf } from './datasets.js';
import { BatchSampler, RandomSampler, SequentialSampler, drawSeed } from './samplers.js';

/** The keywords of a `DataLoader`. */
export interface DataLoaderOptions<Item, Batch> {
  /** 1 by default. With `null`, samples come one at a time and are not collated. */
  batch_size?: number | null;
  shuffle?: boolean | null;
  sampler?: Iterable<number> | null;
  batch_sampler?: Iterable<readonly number[]> | null;
  collate_fn?: ((samples: Awaited<Item>[]) => Batch) | null;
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
function* madeOnHost<Made>(batches: Iterator<Made>): IterableIterator<Made> {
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

/** The samples of one batch, of which some are yet to come. */
class Pending {
  constructor(readonly samples: Promise<unknown[]>) {}
}

const isPromise = (value: unknown): boolean => value instanceof Promise;
const isAsyncStream = (dataset: object): dataset is AsyncIterable<unknown> => Symbol.asyncIterator in dataset;

function refuseAsync(): never {
  throw new TypeError("this DataLoader's dataset is asynchronous", 'read it with for await (const batch of loader)');
}

/** Always null: samples are read on the calling thread. */
export const get_worker_info = (): { readonly id: number; readonly num_workers: number } | null => null;

/**
 * Gives a dataset's samples in batches. From the same seed, they come in PyTorch's order.
 * A dataset whose `__getitem__` is async is read with `for await`.
 */
export class DataLoader<Item = unknown, Batch = Collated<Awaited<Item>>> extends Sized {
  readonly batch_size: number | null;
  readonly drop_last: boolean;
  /** As given. Batches are made on the calling thread all the same. */
  readonly num_workers: number;
  readonly sampler: Iterable<number>;
  readonly batch_sampler: Iterable<readonly number[]> | null;
  readonly generator: Generator | null;
  private readonly collate: ((samples: Dynamic) => unknown) | null;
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
    [dataset, ...values] = inOrder('dataset', dataset, ...values);
    super();
    const options = bind(values) as Required<DataLoaderOptions<Item, Batch>>;
    checkOptions(dataset, options);
    const { batch_size, shuffle, sampler, batch_sampler, drop_last, generator } = options;
    this.batch_size = batch_sampler ? null : batch_size;
    this.drop_last = drop_last;
    this.num_workers = options.num_workers;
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
    const batches = this.begin();
    return (function* () {
      for (const batch of batches) {
        if (batch instanceof Pending) batch.samples.catch(() => {});
        yield batch instanceof Pending ? refuseAsync() : (batch as Batch);
      }
    })();
  }

  /** The samples of a batch are awaited together. */
  async *[Symbol.asyncIterator](): AsyncIterableIterator<Batch> {
    const batches = this.begin();
    for await (const batch of isAsyncStream(this.dataset) ? this.awaitStream(this.dataset) : batches) {
      const samples = batch instanceof Pending && (await batch.samples);
      yield* (samples ? madeOnHost(this.collated(samples)) : [batch]) as Iterable<Batch>;
    }
  }

  private begin(): IterableIterator<unknown> {
    // PyTorch draws a seed for its workers, even where it has none, and later numbers depend on that.
    if (!(this.keepsWorkers && this.hasBegun)) drawSeed(this.generator);
    this.hasBegun = true;
    const { dataset } = this;
    return madeOnHost(dataset instanceof IterableDataset ? this.stream(dataset) : this.read());
  }

  private *read(): IterableIterator<unknown> {
    const { dataset, collate } = this;
    if (this.batch_sampler === null) {
      for (const index of this.sampler) yield* this.collated([itemAt(dataset, index)]);
      return;
    }
    for (const given of this.batch_sampler) {
      const indices = indicesOf(given);
      const rows = collate ? undefined : rowsAt(dataset as Samples<unknown>, indices);
      yield* rows ? [rows] : this.collated(itemsAt(dataset, indices));
    }
  }

  private *stream(samples: Iterable<Item>): IterableIterator<unknown> {
    if (isAsyncStream(samples)) refuseAsync();
    for (const batch of new BatchSampler(samples, this.batch_size ?? 1, this.drop_last)) yield* this.collated(batch);
  }

  private async *awaitStream(stream: AsyncIterable<unknown>): AsyncIterable<Pending> {
    let samples: unknown[] = [];
    for await (const sample of stream) {
      if (samples.push(sample) < (this.batch_size ?? 1)) continue;
      yield new Pending(Promise.resolve(samples));
      samples = [];
    }
    if (samples.length > 0 && !this.drop_last) yield new Pending(Promise.resolve(samples));
  }

  /** Gives one batch. Without batching, `collate_fn` gets the sample itself. */
  private *collated(samples: unknown[] | Promise<unknown[]>): IterableIterator<unknown> {
    if (samples instanceof Promise) yield new Pending(samples);
    else if (samples.some(isPromise)) yield new Pending(Promise.all(samples));
    else if (this.batch_sampler === null) yield (this.collate ?? default_convert)(samples[0]);
    else yield (this.collate ?? default_collate)(samples);
  }
}

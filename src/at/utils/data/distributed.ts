import { Generator, checkValue, range } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { inOrder } from '../../dispatch/python-values.js';
import { randperm } from '../../generated/namespaces/torch.js';
import { indicesOf, lengthOf } from './datasets.js';
import { Sampler } from './samplers.js';

const bind = signature(
  'DistributedSampler',
  'int? num_replicas=None, int? rank=None, bool shuffle=True, int seed=0, bool drop_last=False',
);

/** The share of one of `num_replicas` readers. Samples are repeated or dropped so that the shares are equal. */
export class DistributedSampler extends Sampler {
  readonly num_replicas: number;
  readonly rank: number;
  readonly num_samples: number;
  readonly total_size: number;
  readonly drop_last: boolean;
  shuffle: boolean;
  seed: number;
  epoch = 0;

  constructor(
    readonly dataset: object,
    ...values: Values<'DistributedSampler'>
  ) {
    [dataset, ...values] = inOrder('dataset', dataset, ...values);
    super();
    const { num_replicas, rank, shuffle, seed, drop_last } = bind(values);
    checkValue(
      num_replicas !== null && rank !== null,
      'Default process group has not been initialized, please make sure to call init_process_group.',
    );
    checkValue(
      rank >= 0 && rank < num_replicas,
      `Invalid rank ${rank}, rank should be in the interval [0, ${num_replicas - 1}]`,
    );
    [this.num_replicas, this.rank, this.shuffle, this.seed, this.drop_last] = [
      num_replicas,
      rank,
      shuffle,
      seed,
      drop_last,
    ];
    this.num_samples = (drop_last ? Math.floor : Math.ceil)(lengthOf(dataset) / num_replicas);
    this.total_size = this.num_samples * num_replicas;
  }

  /** Call it before each pass, or every pass has the same order. */
  set_epoch(epoch: number): void {
    this.epoch = epoch;
  }

  override *[Symbol.iterator](): Iterator<number> {
    const [size, generator] = [lengthOf(this.dataset), new Generator().manual_seed(this.seed + this.epoch)];
    const order = this.shuffle ? indicesOf(randperm(size, { generator })) : range(size);
    for (let position = this.rank; position < this.total_size; position += this.num_replicas)
      yield order[position % size];
  }

  override __len__(): number {
    return this.num_samples;
  }
}

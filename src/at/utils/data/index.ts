export { type Collated, default_collate, default_convert } from './collate.js';
export {
  ChainDataset,
  ConcatDataset,
  Dataset,
  IterableDataset,
  type Samples,
  Subset,
  TensorDataset,
  random_split,
} from './datasets.js';
export { DataLoader, type DataLoaderOptions, get_worker_info } from './loader.js';
export {
  BatchSampler,
  RandomSampler,
  Sampler,
  SequentialSampler,
  SubsetRandomSampler,
  WeightedRandomSampler,
} from './samplers.js';
export { DistributedSampler } from './distributed.js';
export { StackDataset } from './stack.js';

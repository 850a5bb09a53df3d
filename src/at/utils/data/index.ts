export { type Collated, default_collate } from './collate.js';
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
export { DataLoader, type DataLoaderOptions } from './loader.js';
export {
  BatchSampler,
  RandomSampler,
  Sampler,
  SequentialSampler,
  SubsetRandomSampler,
  WeightedRandomSampler,
} from './samplers.js';

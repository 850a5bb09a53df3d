/** The readers of every format but safetensors. A bundled program fetches them when it first meets such a file. */
import { readCheckpoint, readLegacyCheckpoint, unpickle } from './checkpoint.js';
import { type Identified, identify } from './format.js';
import { readNpy, readNpz } from './numpy.js';
import { Refusal } from './refusal.js';
import { readSafetensors } from './safetensors.js';
import { readShards } from './shards.js';
import type { ByteSource } from './source.js';
import type { Contents, Decoding } from './tensors.js';

export { identify, readShards, unpickle };

export function readStructure(source: ByteSource, file: Identified, decoding: Decoding): Promise<Contents> {
  switch (file.format) {
    case 'torch':
      return readCheckpoint(file.archive, decoding);
    case 'torch-legacy':
      return readLegacyCheckpoint(source, decoding);
    case 'safetensors':
      return readSafetensors(source, decoding);
    case 'npy':
      return readNpy(source, decoding);
    case 'npz':
      return readNpz(file.archive, decoding);
    case 'pt2':
      throw new Refusal('it is an exported program. Open it with at.export.load.');
    case 'shard-index':
      throw new Refusal('it is a shard index, where a shard was expected.');
  }
}

/** Reads the entries of a .pt2 archive. */
import { DType, Storage, type Tensor } from '../core/index.js';
import { decodeText } from '../io/bytes.js';
import { Refusal, checkIntact, quote } from '../io/refusal.js';
import { checkedView, fillStorage } from '../io/tensors.js';
import type { ZipArchive, ZipEntry } from '../io/zip.js';
import { Parameter } from '../nn/parameter.js';
import { type ProgramJson, type StateSpec, Unsupported, payloadsForm, programForm } from './format.js';
import { type Reader, parseJson } from './json.js';

/** Users' graphs carry a stack trace for each node. */
const MAX_JSON_BYTES = 2 ** 28;

function entryOf(archive: ZipArchive, name: string): ZipEntry {
  const entry = archive.get(name);
  checkIntact(entry, `it lacks the entry ${quote(name)}`);
  return entry;
}

const textOf = async (entry: ZipEntry): Promise<string> => decodeText(await entry.read(MAX_JSON_BYTES));

async function readJson<Value>(archive: ZipArchive, name: string, form: Reader<Value>): Promise<Value> {
  return parseJson(await textOf(entryOf(archive, name)), name, form);
}

export async function readProgram(archive: ZipArchive): Promise<ProgramJson> {
  if (archive.has('serialized_exported_program.json') || archive.has('data/weights/model.pt')) {
    throw new Refusal('it has the layout of an older PyTorch. Load and save it again with a recent one.');
  }
  if (!archive.has('models/model.json')) {
    throw new Refusal('it holds no exported program named "model". Write one with torch.export.save.');
  }
  return readJson(archive, 'models/model.json', programForm);
}

export interface Weights {
  /** One for each spec. They have no memory until `fill` has run. */
  readonly tensors: readonly Tensor[];
  fill(): Promise<void>;
}

/** Tensors that shared memory on export share it here, and tied parameters are one `Parameter`. */
export async function readWeights(archive: ZipArchive, specs: readonly StateSpec[]): Promise<Weights> {
  const configs = {
    weights: (await readJson(archive, 'data/weights/model_weights_config.json', payloadsForm)).config,
    constants: (await readJson(archive, 'data/constants/model_constants_config.json', payloadsForm)).config,
  };
  const storages = new Map<ZipEntry, Storage>();
  const parameters = new Map<string, Parameter>();

  const tensors = specs.map(({ kind, name }) => {
    const folder = configs.weights.has(name) ? 'weights' : 'constants';
    const payload = configs[folder].get(name);
    checkIntact(payload, `it lacks the tensor ${quote(name)}`);
    const { path_name, use_pickle, tensor_meta: meta } = payload;
    if (use_pickle || meta === null || !(meta.dtype instanceof DType) || meta.layout instanceof Unsupported) {
      throw new Refusal(
        `${quote(name)} is not a plain, dense tensor of a supported dtype. Convert it before exporting.`,
      );
    }
    const { dtype, sizes, strides, storage_offset: offset } = meta;
    const entry = entryOf(archive, `data/${folder}/${path_name}`);
    const storage = storages.get(entry) ?? new Storage(dtype, Math.floor(entry.size / dtype.itemsize));
    storages.set(entry, storage);
    const tensor = checkedView(storage, dtype, { sizes, strides, offset }, quote(name));
    if (kind !== 'parameter') return tensor;
    const identity = JSON.stringify([entry.name, dtype.name, sizes, strides, offset, tensor.numel() > 0 || name]);
    if (!parameters.has(identity)) parameters.set(identity, new Parameter(tensor, meta.requires_grad));
    return parameters.get(identity) as Parameter;
  });

  async function fill(): Promise<void> {
    const order = archive.get('byteorder');
    const isBigEndian = order !== undefined && (await textOf(order)) === 'big';
    for (const [entry, storage] of storages) await fillStorage(storage, { from: entry, isBigEndian });
  }
  return { tensors, fill };
}

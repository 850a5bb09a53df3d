/** `torch.save`, `torch.load` and their kin in safetensors and NumPy, with Python's paths, open files and dicts. */
import * as at from '../../index.js';
import { checkpointOf, valueIn } from '../../at/io/blocking.js';
import { type Arguments, Dict, type Dynamic, def, entriesOf, hasMethod, isRecord, keywords } from '../core/index.js';
import { like } from '../operators/index.js';
import { OrderedDict } from './collections.js';
import { ndarray } from './support/numpy/array.js';
import { fspath, onFile } from './support/node.js';

/** Only a module's state, which PyTorch keeps in an `OrderedDict`, has tensors under such names. */
const isModuleState = (entries: [unknown, unknown][]): boolean =>
  entries.every(([, item]) => item instanceof at.Tensor) && entries.some(([key]) => /(^|\.)weight$/.test(`${key}`));

function withDicts(value: Dynamic, done = new Map<unknown, unknown>()): Dynamic {
  if (done.has(value)) return done.get(value);
  done.set(value, value);
  if (Array.isArray(value))
    done.set(
      value,
      like(
        value,
        value.map((item) => withDicts(item, done)),
      ),
    );
  else if (isRecord(value) || value instanceof Map) {
    const entries = entriesOf(value).map(([key, item]): [unknown, unknown] => [key, withDicts(item, done)]);
    done.set(value, new (isModuleState(entries) ? OrderedDict : Dict)(entries));
  }
  return done.get(value);
}

export const save: (...args: Arguments) => Promise<void> = def(
  'save(obj, f, *, pickle_protocol=, _use_new_zipfile_serialization=)',
  async (value: Dynamic, file: Dynamic) => {
    if (hasMethod(file, 'write')) file.write(await at.serialize(value));
    else await at.save(value, fspath(file));
  },
);

export const load: (...args: Arguments) => Promise<Dynamic> = def(
  'load(f, map_location=, **options)',
  async (file: Dynamic, _location: unknown, options: Dict) => {
    const source = hasMethod(file, 'read') ? file.read() : fspath(file);
    // For Python's own error about a file that is not there.
    if (globalThis.process && typeof source === 'string' && !source.includes('://'))
      onFile(source, (fs) => fs.accessSync(source));
    return withDicts(await at.load(source, { ...keywords(options), mark_floats: true }));
  },
);

/** `save`, where nothing can be awaited. A path needs Node. */
export const save_blocking = def(
  'save(obj, f, *, pickle_protocol=, _use_new_zipfile_serialization=)',
  (value: Dynamic, file: Dynamic): void => {
    const bytes = checkpointOf(value);
    if (hasMethod(file, 'write')) return void file.write(bytes);
    onFile(file, (fs, path) => {
      const draft = `${path}.${crypto.randomUUID()}.tmp`;
      try {
        fs.writeFileSync(draft, bytes);
        fs.renameSync(draft, path);
      } finally {
        fs.rmSync(draft, { force: true });
      }
    });
  },
);

/** `load`, likewise. */
export const load_blocking = def('load(f, map_location=, *, weights_only=, mmap=)', (file: Dynamic): Dynamic => {
  const bytes = hasMethod(file, 'read') ? file.read() : onFile(file, (fs, path) => fs.readFileSync(path));
  return withDicts(valueIn(bytes, { mark_floats: true }));
});

export const load_file: (...args: Arguments) => Promise<Dict> = def(
  'load_file(filename, device=)',
  async (file: Dynamic) => new Dict(await load(file)),
);

export const save_file: (...args: Arguments) => Promise<void> = def(
  'save_file(tensors, filename, metadata=)',
  (tensors: Dynamic, file: Dynamic, metadata: Dynamic = null) =>
    at.save(tensors, fspath(file), { format: 'safetensors', ...(metadata && { metadata: keywords(metadata) }) }),
);

/** `numpy.load`: an array, or the dict of an `.npz`. */
export const load_array: (...args: Arguments) => Promise<Dynamic> = def(
  'load(file, mmap_mode=, allow_pickle=)',
  async (file: Dynamic) => {
    const found = await load(file);
    if (found instanceof at.Tensor) return new ndarray(found);
    const arrays = new Dict(entriesOf(found).map(([name, tensor]) => [name, new ndarray(tensor)]));
    return Object.assign(arrays, { files: [...arrays.keys()], __enter__: () => arrays, __exit__: () => null });
  },
);

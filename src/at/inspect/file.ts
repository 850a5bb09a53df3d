import { Tensor, isPlainObject } from '../core/index.js';
import { readContents } from '../io/load.js';
import { PythonObject } from '../io/pickle/python-object.js';
import { type FileSource, placeOf } from '../io/places.js';
import { LIMITS, checkLimit } from '../io/refusal.js';
import { withSource } from '../io/source.js';
import type { ZipArchive } from '../io/zip.js';
import type { ProgramDescription } from './program.js';

export interface TensorSummary {
  /** The keys and positions that lead to the tensor, joined by dots. */
  readonly name: string;
  /** Such as `float32`. */
  readonly dtype: string;
  readonly shape: readonly number[];
}

/** What a file holds, as plain data. Its strings come from the file: escape them before you show them. */
export interface FileSummary {
  readonly format: 'torch' | 'torch-legacy' | 'safetensors' | 'shard-index' | 'npy' | 'npz' | 'pt2';
  /** A checkpoint's tensors, or a program's parameters, buffers and constants. */
  readonly tensors: readonly TensorSummary[];
  /** The bytes that the tensors take once loaded, with shared storages counted once. */
  readonly nbytes: number;
  /** The strings in a safetensors header. */
  readonly metadata?: Readonly<Record<string, string>>;
  readonly program?: Omit<ProgramDescription, 'state'>;
}

const labelOf = (key: unknown): string => (Object(key) === key ? '…' : String(key));

/** What nested containers hold, by dotted paths. A container that occurs twice is listed once. */
export function leavesOf(root: unknown): [string, unknown][] {
  const found: [string, unknown][] = [];
  const seen = new Set<unknown>();
  const visit = (value: unknown, path: string | null, depth: number): void => {
    if (value instanceof PythonObject) {
      if (seen.has(value)) return;
      seen.add(value);
      for (const part of [value.args, value.state, value.items, new Map(value.entries)]) visit(part, path, depth);
      return;
    }
    const isContainer = Array.isArray(value) || value instanceof Map || value instanceof Set || isPlainObject(value);
    if (!isContainer) return void found.push([path ?? '', value]);
    if (seen.has(value)) return;
    seen.add(value);
    checkLimit(depth, LIMITS.nesting, 'levels of nesting');
    const items = value instanceof Set ? [...value] : value;
    for (const [key, item] of isPlainObject(items) ? Object.entries(items) : items.entries()) {
      const name = Array.isArray(key) ? `(${key.slice(0, 8).map(labelOf).join(', ')})` : labelOf(key);
      visit(item, path === null ? name : `${path}.${name}`, depth + 1);
    }
  };
  visit(root, null, 1);
  return found;
}

const sum = (counts: readonly number[]): number => counts.reduce((total, count) => total + count, 0);

export function summarize(value: unknown): Pick<FileSummary, 'tensors' | 'nbytes'> {
  const tensors = leavesOf(value).filter((leaf): leaf is [string, Tensor] => leaf[1] instanceof Tensor);
  const storages = new Set(tensors.map(([, { storage }]) => storage));
  return {
    tensors: tensors.map(([name, { dtype, sizes }]) => ({ name, dtype: dtype.name, shape: [...sizes] })),
    nbytes: sum([...storages].map(({ nbytes }) => nbytes)),
  };
}

async function summarizeProgram(archive: ZipArchive): Promise<FileSummary> {
  const { describeProgram } = await import('./program.js');
  const { state, ...program } = await describeProgram(archive);
  const stored = [...archive].filter(([name]) => /^data\/(weights|constants)\/(?!.*\.json$)/.test(name));
  return {
    format: 'pt2',
    tensors: state.map(({ name, dtype, shape = [] }) => ({ name, dtype, shape: shape.map(Number) })),
    nbytes: sum(stored.map(([, { size }]) => size)),
    program,
  };
}

/** Lists what a checkpoint or a program holds. From a path or a Blob, it reads only the headers. */
export async function inspect(f: FileSource): Promise<FileSummary> {
  const place = placeOf(f);
  return withSource(place, {}, async (source) => {
    const { identify } = await import('../io/readers.js');
    const file = await identify(source);
    if (file.format === 'pt2') return summarizeProgram(file.archive);
    const { value, metadata } = await readContents(source, { headersOnly: true, allow_unknown_classes: true }, place);
    return { format: file.format, ...summarize(value), ...(metadata && { metadata }) };
  });
}

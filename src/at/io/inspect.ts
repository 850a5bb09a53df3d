import { Tensor, isPlainObject } from '../core/index.js';
import { type Identified, identify } from './format.js';
import { readContents } from './load.js';
import { type FileSource, withSource } from './source.js';

export interface TensorSummary {
  /** The keys and positions that lead to the tensor, joined by dots. */
  readonly name: string;
  /** Such as `float32`. */
  readonly dtype: string;
  readonly shape: readonly number[];
}

/** What a file holds, as plain data. Its strings come from the file: escape them before you show them. */
export interface FileSummary {
  readonly format: Identified['format'];
  readonly tensors: readonly TensorSummary[];
  /** The bytes that the tensors take once loaded, with shared storages counted once. */
  readonly nbytes: number;
  /** The strings in a safetensors header. */
  readonly metadata?: Readonly<Record<string, string>>;
}

/** The tensors in a loaded value, by their paths. A container that occurs twice is listed once. */
export function namedTensors(root: unknown): [string, Tensor][] {
  const found: [string, Tensor][] = [];
  const seen = new Set<unknown>();
  const visit = (value: unknown, path: string | null): void => {
    if (value instanceof Tensor) return void found.push([path ?? '', value]);
    const isContainer = Array.isArray(value) || value instanceof Map || value instanceof Set || isPlainObject(value);
    if (!isContainer || seen.has(value)) return;
    seen.add(value);
    const items = value instanceof Set ? [...value] : value;
    for (const [key, item] of items instanceof Map ? items : Object.entries(items)) {
      const name = Array.isArray(key) ? `(${key.map(labelOf).join(', ')})` : labelOf(key);
      visit(item, path === null ? name : `${path}.${name}`);
    }
  };
  visit(root, null);
  return found;
}

const labelOf = (key: unknown): string => (Object(key) === key ? '…' : String(key));

/** Lists what a file holds. From a path or a Blob, it reads the headers and not the tensors' elements. */
export function inspect(f: FileSource): Promise<FileSummary> {
  return withSource(f, async (source) => {
    const file = await identify(source);
    const { value, metadata } = await readContents(source, file, { withElements: false });
    const tensors = namedTensors(value);
    const storages = new Set(tensors.map(([, { storage }]) => storage));
    return {
      format: file.format,
      tensors: tensors.map(([name, { dtype, sizes }]) => ({ name, dtype: dtype.name, shape: [...sizes] })),
      nbytes: [...storages].reduce((total, { nbytes }) => total + nbytes, 0),
      ...(metadata && { metadata }),
    };
  });
}

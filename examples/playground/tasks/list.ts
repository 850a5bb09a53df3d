import { at } from 'tfjs-aten';

/** Files, or their URLs, by path. */
export type Folder = ReadonlyMap<string, File | string>;

/** More than any published model's index. */
const MAX_INDEX_BYTES = 100e6;

/** The files that a shard index names. Null for any other file, which `at.inspect` then reads or refuses. */
async function shardsNamedIn(file: File | string): Promise<string[] | null> {
  if (typeof file === 'string' || !file.name.endsWith('.json') || file.size > MAX_INDEX_BYTES) return null;
  const index = await new Response(file).json().catch(() => null);
  return index?.weight_map ? [...new Set(Object.values(index.weight_map).map(String))] : null;
}

/** A browser gives no way from one file to its neighbours, so an index's shards must have come with it. */
async function listShards(folder: Folder, path: string, shards: string[]): Promise<at.FileSummary> {
  const fileOf = (shard: string): File | string | undefined => folder.get(path.replace(/[^/]*$/, () => shard));
  const missing = shards.filter((shard) => !fileOf(shard));
  if (missing.length > 0) {
    throw new at.RuntimeError(
      `This is a shard index, and ${missing.length} of its ${shards.length} shards did not come with it, such as ${missing[0]}.`,
      'drop the whole folder, or choose the index and its shards together',
    );
  }
  const parts: at.FileSummary[] = [];
  for (const shard of shards) parts.push(await at.inspect(fileOf(shard) as File));
  const nbytes = parts.reduce((total, part) => total + part.nbytes, 0);
  return { format: 'shard-index', tensors: parts.flatMap(({ tensors }) => tensors), nbytes };
}

export async function list(
  { folder, path }: { folder: Folder; path: string },
  send: (summary: at.FileSummary) => void,
): Promise<void> {
  const file = folder.get(path) as File | string;
  const shards = await shardsNamedIn(file);
  send(await (shards ? listShards(folder, path, shards) : at.inspect(file)));
}

import { isPlainObject } from '../core/index.js';
import { parseJson } from './bytes.js';
import { LIMITS, Refusal, checkIntact, checkLimit, quote } from './refusal.js';
import type { ByteSource, Place } from './source.js';

/** A relative path that cannot climb, on any system. */
const staysInFolder = (file: string): boolean =>
  file
    .replace(/^\.\//, '')
    .split('/')
    .every((part) => /[^. ]/.test(part) && !/[\\:\p{Cc}\p{Cs}]/u.test(part));

/** Joins the state dicts that an index such as `model.safetensors.index.json` lists. */
export async function readShards(
  index: Place,
  source: ByteSource,
  readShard: (shard: Place) => Promise<unknown>,
): Promise<Record<string, unknown>> {
  checkLimit(source.size, LIMITS.header, 'bytes in a shard index');
  const json = parseJson(await source.read(0, source.size), 'the index');
  if (!isPlainObject(json) || !isPlainObject(json.weight_map)) {
    throw new Refusal('it is JSON, but not a shard index: it has no "weight_map".');
  }
  const fileOf = new Map<string, string>();
  const shards = new Map<string, Place>();
  for (const [name, file] of Object.entries(json.weight_map)) {
    checkIntact(typeof file === 'string', () => `it names no shard for ${quote(name)}`);
    fileOf.set(name, file);
    if (shards.has(file)) continue;
    if (!staysInFolder(file)) throw new Refusal(`the shard ${quote(file)} is not a file inside the index's folder.`);
    const shard = index.beside?.(file);
    if (!shard) throw new Refusal('it is a shard index, whose shards lie beside it. Load it by its path or URL.');
    shards.set(file, shard);
  }

  const found = new Map<string, unknown>();
  for (const [file, shard] of shards) {
    const tensors = await readShard(shard);
    checkIntact(isPlainObject(tensors), () => `the shard ${quote(file)} is not a state dict`);
    for (const [name, tensor] of Object.entries(tensors)) {
      if ((fileOf.get(name) ?? file) === file) found.set(name, tensor);
    }
  }
  for (const [name, file] of fileOf) {
    checkIntact(found.has(name), () => `it puts ${quote(name)} in the shard ${quote(file)}, which lacks it`);
  }
  return Object.fromEntries([...fileOf.keys(), ...found.keys()].map((name) => [name, found.get(name)]));
}

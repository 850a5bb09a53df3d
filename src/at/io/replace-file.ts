import type { Stats } from 'node:fs';
import { RuntimeError, check } from '../core/index.js';
import type { Chunks } from './bytes.js';
import { nodeFiles, pathOf } from './node.js';

function ifMissing<Value>(value: Value): (error: NodeJS.ErrnoException) => Value {
  return (error) => {
    if (error.code !== 'ENOENT') throw error;
    return value;
  };
}

/** Writes beside the file and then renames, so that the path shows at all times the whole old file or the whole new one. */
export async function replaceFile(place: string | URL, chunks: Chunks): Promise<void> {
  const files = nodeFiles();
  if (files === undefined) {
    throw new RuntimeError('save(): there is no file system here', 'at.serialize gives the bytes of the same file');
  }
  const path = pathOf(place);
  const { dirname, join } = process.getBuiltinModule('node:path');
  // A link keeps pointing to the file.
  const target = await files.realpath(path).catch(ifMissing(path));
  const folder = dirname(target);
  const statusOf = (one: string): Promise<Stats | null> => files.stat(one).catch(ifMissing(null));
  check(await statusOf(folder), `Parent directory ${folder} does not exist.`);
  const old = await statusOf(target);
  check(old?.isFile() ?? true, `save(): ${path} is not a regular file`);
  if (old) await files.access(target, files.constants.W_OK);

  const temporary = join(folder, `.${crypto.randomUUID()}.partial`);
  const handle = await files.open(temporary, 'wx', old?.mode);
  try {
    try {
      await files.writeFile(handle, chunks);
      if (old) await handle.chmod(old.mode);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await files.rename(temporary, target);
  } catch (error) {
    await files.rm(temporary, { force: true });
    throw error;
  }
}

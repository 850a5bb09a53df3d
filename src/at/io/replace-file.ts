import type { Stats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { RuntimeError, check } from '../core/index.js';
import { ifMissing, nodeFiles } from './node.js';

/** Writes beside the file and then renames, so that the path shows at all times the whole old file or the whole new one. */
export async function replaceFile(
  path: string,
  caller: string,
  write: (handle: FileHandle) => Promise<void>,
): Promise<void> {
  const files = nodeFiles();
  if (files === undefined) {
    throw new RuntimeError(
      `${caller}(): there is no file system here`,
      'at.serialize and at.hub.read_from_url give bytes',
    );
  }
  const { dirname, join } = process.getBuiltinModule('node:path');
  // A link keeps pointing to the file.
  const target = await files.realpath(path).catch(ifMissing(path));
  const folder = dirname(target);
  const statusOf = (one: string): Promise<Stats | null> => files.stat(one).catch(ifMissing(null));
  check(await statusOf(folder), `Parent directory ${folder} does not exist.`);
  const old = await statusOf(target);
  check(old?.isFile() ?? true, `${caller}(): ${path} is not a regular file`);
  if (old) await files.access(target, files.constants.W_OK);

  const temporary = join(folder, `.${crypto.randomUUID()}.partial`);
  const handle = await files.open(temporary, 'wx+', old?.mode);
  try {
    try {
      await write(handle);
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

/** Gathers the files that the user drops or picks, with all that their folders hold. */
import type { Folder } from '../tasks/list.js';

const MAX_ENTRIES = 10_000;
/** What is worth opening, the best first. */
const ENDINGS = [
  '.safetensors.index.json',
  '.index.json',
  '.safetensors',
  '.pt2',
  '.pt',
  '.pth',
  '.ckpt',
  '.bin',
  '.npz',
  '.npy',
];

async function childrenOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const [reader, children] = [folder.createReader(), [] as FileSystemEntry[]];
  // A reader gives about a hundred at a time.
  while (children.length <= MAX_ENTRIES) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) break;
    children.push(...some);
  }
  return children.filter(({ name }) => !name.startsWith('.'));
}

export async function filesDropped({ items, files }: DataTransfer): Promise<Folder> {
  const entries = Array.from(items, (item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  if (!entries.some(({ isDirectory }) => isDirectory)) return filesPicked({ files });
  const found = new Map<string, File>();
  for (const entry of entries) {
    if (entries.length > MAX_ENTRIES)
      throw new Error('This folder has more than 10,000 files. Drop the one that holds the model.');
    if (entry.isDirectory) entries.push(...(await childrenOf(entry as FileSystemDirectoryEntry)));
    else
      found.set(
        entry.fullPath.slice(1),
        await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      );
  }
  return found;
}

export function filesPicked({ files }: { files: FileList | null }): Folder {
  return new Map(Array.from(files ?? [], (file) => [file.webkitRelativePath || file.name, file]));
}

/** The paths that look like weights. A file that came by itself is opened whatever its name. */
export function filesToOffer(folder: Folder): string[] {
  const paths = [...folder.keys()].sort();
  if (paths.length === 1 && !paths[0].includes('/')) return paths;
  const offered = new Set(ENDINGS.flatMap((ending) => paths.filter((path) => path.toLowerCase().endsWith(ending))));
  if (offered.size === 0)
    throw new Error(`No file here ends in ${ENDINGS.slice(1).join(', ')}. To open another file, drop it by itself.`);
  return [...offered];
}

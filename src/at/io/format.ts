import { decodeText } from './bytes.js';
import { isArrayEntry } from './numpy.js';
import { Refusal, truncated } from './refusal.js';
import { startsLikeSafetensors } from './safetensors.js';
import type { ByteSource } from './source.js';
import { type ZipArchive, belowTopFolder, openZip } from './zip.js';

/** A file's format. The archive of a checkpoint or a program names its entries from below the top folder. */
export type Identified =
  | { readonly format: 'torch' | 'pt2' | 'npz'; readonly archive: ZipArchive }
  | { readonly format: 'torch-legacy' | 'safetensors' | 'npy' | 'shard-index' };

/** The pickled number with which `torch.save` began a file before PyTorch 1.6. */
const LEGACY_MAGIC = '\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19';

const KNOWN_FORMATS = 'a torch.save checkpoint, safetensors, a shard index, .npy, .npz or .pt2';

/** Files that are mistaken for checkpoints, by how their text starts. */
const MISTAKES: readonly (readonly [RegExp, string])[] = [
  [
    /^version https:\/\/(git-lfs|hawser)/,
    'it is a Git LFS pointer, not the file itself. Run `git lfs pull`, or download the file from its host.',
  ],
  [
    /^\s*(<[a-z!]|<\?xml[^]*<(!doctype )?html)/i,
    'it is an HTML page, not a checkpoint. Download the raw file, not the page that shows it, and check that it needs no login.',
  ],
  [/^\s*<\?xml/, "it is XML, most likely a server's error message. Check the address, and download the file again."],
  [/^GGUF/, 'it is a GGUF file, which is not supported. Use the safetensors release of the model.'],
  [/^.HDF\r\n/, 'it is an HDF5 file, which is not supported. Save its arrays with numpy.savez.'],
];

async function identifyZip(source: ByteSource): Promise<Identified> {
  const whole = await openZip(source);
  const archive = belowTopFolder(whole);
  if (archive.has('constants.pkl') || (archive.has('model.json') && archive.has('version'))) {
    throw new Refusal(
      'it is a TorchScript archive, whose code cannot run here. For its weights, run ' +
        'torch.save(torch.jit.load(file).state_dict(), path) in Python; to run it, save the original module with torch.export.',
    );
  }
  if (archive.has('data.pkl')) return { format: 'torch', archive };
  if (archive.has('archive_format') || archive.has('serialized_exported_program.json')) {
    return { format: 'pt2', archive };
  }
  if (whole.size === 0 || [...whole.keys()].some(isArrayEntry)) return { format: 'npz', archive: whole };
  throw new Refusal(`it is a zip archive, but not ${KNOWN_FORMATS}. If the file is inside it, unpack it first.`);
}

/** Tells a file's format from its content, and refuses what is none of ours with the likely cause. */
export async function identify(source: ByteSource): Promise<Identified> {
  const head = await source.head(512);
  const start = String.fromCharCode(...head);
  if (startsLikeSafetensors(head)) return { format: 'safetensors' };
  if (start.startsWith('PK\x03\x04') || start.startsWith('PK\x05\x06')) return identifyZip(source);
  if (start.startsWith('\x93NUMPY')) return { format: 'npy' };
  if (start[0] === '\x80' && start.slice(0, 32).includes(LEGACY_MAGIC)) return { format: 'torch-legacy' };

  const text = decodeText(head);
  if (/^\s*\{\s*"/.test(text)) return { format: 'shard-index' };
  const mistake = MISTAKES.find(([pattern]) => pattern.test(text));
  if (mistake) throw new Refusal(mistake[1]);
  if (source.size < 16) throw truncated(source.size === 0 ? 'it is empty' : `it has only ${source.size} bytes`);
  if (start.startsWith('\x1f\x8b')) throw new Refusal('it is compressed with gzip. Unpack it first.');
  if (start.startsWith('ustar', 257)) {
    throw new Refusal(
      'it is a tar archive. Unpack it; or, if it is a checkpoint from the first PyTorch releases, load and save it again in Python.',
    );
  }
  if (start[0] === '\x80' && head[1] >= 2 && head[1] <= 5) {
    throw new Refusal('it is a plain Python pickle. Load it in Python, and write it with torch.save.');
  }
  throw new Refusal(`it is not ${KNOWN_FORMATS}.`);
}

/** Keeps downloads: in files where there is a file system, and otherwise in the browser's Cache Storage. */
import { check, warn } from '../../core/index.js';
import { type Address, addressBeside, parseUrl, publicName } from './address.js';
import { download } from './transfer.js';
import { type NodeFiles, ifMissing, nodeFiles } from '../node.js';
import { onDisk } from '../places.js';
import { replaceFile } from '../replace-file.js';
import { BlobSink, FileSink } from './sinks.js';
import { ByteSource, type Medium, type Place, type ReadOptions, inBlob } from '../source.js';

export interface Caching {
  /** A folder, or in a browser the name of a cache. */
  readonly folder: string;
  /** Keeps the file under this name, whatever its address. */
  readonly fileName?: string | null;
  /** Throws for a download that must not be kept. */
  verify?(source: ByteSource, name: string): Promise<void>;
}

const PIECE = 2 ** 23;

async function sha256(source: ByteSource): Promise<string> {
  const hash = globalThis.process?.getBuiltinModule?.('node:crypto').createHash('sha256');
  if (hash === undefined) {
    const digest = await crypto.subtle.digest('SHA-256', await source.read(0, source.size));
    return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
  }
  for (let done = 0; done < source.size; done += PIECE) {
    hash.update(await source.read(done, Math.min(PIECE, source.size - done)));
  }
  return hash.digest('hex');
}

export async function checkHash(source: ByteSource, prefix: string): Promise<void> {
  const digest = await sha256(source);
  check(digest.startsWith(prefix), `invalid hash value (expected "${prefix}", got "${digest}")`);
}

/** The file appears only once it is whole and has passed `verify`. */
export function downloadToFile(
  address: Address,
  path: string,
  options: ReadOptions,
  verify: (source: ByteSource) => Promise<void> | undefined,
): Promise<void> {
  return replaceFile(path, 'download_url_to_file', async (handle) => {
    const sink = new FileSink(handle);
    await download(address, sink, options);
    await verify(new ByteSource(sink.medium()));
  });
}

/** An address without its password and fragment, which name no other file. */
const identityOf = ({ url }: Address): URL => Object.assign(parseUrl(url), { username: '', password: '', hash: '' });

const nameIn = (address: Address, { fileName }: Caching): string =>
  fileName ?? (identityOf(address).pathname.split('/').at(-1) || 'index');

/**
 * Many addresses end in one name, such as `model.safetensors`. The first gets that name, as in PyTorch, and says so in a
 * hidden file. Each other gets a name of its own.
 */
async function claimPath(
  files: NodeFiles,
  address: Address,
  caching: Caching,
): Promise<{ path: string; claim?: string }> {
  const { join, resolve } = process.getBuiltinModule('node:path');
  const [{ folder }, name] = [caching, nameIn(address, caching)];
  if (caching.fileName) return { path: resolve(folder, name) };
  const key = process.getBuiltinModule('node:crypto').hash('sha256', identityOf(address).href).slice(0, 16);
  const claim = join(folder, `.${name}.source`);
  // This fails if the name is taken, or if the folder can only be read.
  await files.writeFile(claim, key, { flag: 'wx' }).catch(() => {});
  const owner = await files.readFile(claim, 'utf8').catch(ifMissing(key));
  return owner === key ? { path: join(folder, name), claim } : { path: join(folder, `${key}.${name}`) };
}

async function openFromDisk(
  files: NodeFiles,
  address: Address,
  caching: Caching,
  options: ReadOptions,
): Promise<Medium> {
  await files.mkdir(caching.folder, { recursive: true });
  const { path, claim } = await claimPath(files, address, caching);
  const isThere = async (): Promise<boolean> => (await files.stat(path).catch(ifMissing(null))) !== null;
  const isDownloaded = !(await isThere());
  try {
    if (isDownloaded) {
      await downloadToFile(address, path, options, (source) => caching.verify?.(source, nameIn(address, caching)));
    }
  } catch (error) {
    if (claim && !(await isThere())) await files.rm(claim, { force: true });
    throw error;
  }
  return { ...(await onDisk(files, path).open(options)), isDownloaded };
}

async function openFromBrowser(address: Address, caching: Caching, options: ReadOptions): Promise<Medium> {
  const { folder, fileName } = caching;
  const key = fileName ? `https://file-name.invalid/${encodeURIComponent(fileName)}` : identityOf(address);
  // An insecure page has no caches, and a sandboxed frame may not ask for them.
  const open = async (): Promise<Cache> => caches.open(folder);
  const kept = await open().then(
    (cache) => cache.match(key),
    () => undefined,
  );
  if (kept) return inBlob(await kept.blob());

  const sink = new BlobSink();
  await download(address, sink, options);
  await caching.verify?.(new ByteSource(sink.medium()), nameIn(address, caching));
  await open()
    .then((cache) => cache.put(key, new Response(sink.blob())))
    .catch((error) => warn(`${publicName(address.url)} could not be cached, and will be downloaded again: ${error}`));
  return { ...sink.medium(), isDownloaded: true };
}

/** A file on a server, which is downloaded only if the cache lacks it. */
export function throughCache(address: Address, caching: Caching): Place {
  const files = nodeFiles();
  return {
    name: publicName(address.url),
    open: (options) =>
      files ? openFromDisk(files, address, caching, options) : openFromBrowser(address, caching, options),
    beside: (name) => throughCache(addressBeside(address, name), { ...caching, fileName: null }),
  };
}

/** `torch.hub`'s downloads. Its `load` and `list` run code from a repository, and have no counterpart. */
import { checkType, checkValue, typeName } from '../core/index.js';
import { binderOf } from '../dispatch/python-signature.js';
import type { StateDict } from '../nn/state.js';
import { type Address, publicName } from './download/address.js';
import type { Caching } from './download/cache.js';
import { LOAD_PARAMETERS, type LoadOptions, loadFrom } from './load.js';
import { READ_PARAMETERS, addressOf, placeOf, readOptionsOf } from './places.js';
import { nodeFiles } from './node.js';
import { startsLikeSafetensors } from './safetensors.js';
import { type Place, type ReadOptions, naming, withSource } from './source.js';

type Url = string | URL | Request;

/** Where a download is kept. */
export interface CacheOptions extends ReadOptions {
  /** A folder, or in a browser the name of a cache. By default `checkpoints` in `get_dir()`. */
  model_dir?: string | null;
  /** The name under which the file is kept, whatever its address. */
  file_name?: string | null;
}

export interface HubLoadOptions extends CacheOptions, Omit<LoadOptions, 'mmap'> {
  /** Shows a download's progress where standard error is a terminal. True by default. */
  progress?: boolean;
  /** Checks a download against the start of the SHA-256 in its name, as in `resnet18-f37072fd.pth`. */
  check_hash?: boolean;
}

export interface DownloadOptions extends ReadOptions {
  /** The start of the SHA-256 that the file must have. */
  hash_prefix?: string | null;
  /** Shows the progress where standard error is a terminal. True by default. */
  progress?: boolean;
}

let chosenFolder: string | undefined;

const expandUser = (path: string): string =>
  nodeFiles() ? path.replace(/^~(?=$|[/\\])/, () => process.getBuiltinModule('node:os').homedir()) : path;

/** The folder that holds downloads, which PyTorch shares: `$TORCH_HOME/hub`, by default `~/.cache/torch/hub`. */
export function get_dir(): string {
  if (chosenFolder !== undefined || !nodeFiles()) return chosenFolder ?? 'torch/hub';
  const { join } = process.getBuiltinModule('node:path');
  const { TORCH_HOME, XDG_CACHE_HOME = '~/.cache' } = process.env;
  return join(expandUser(TORCH_HOME ?? join(XDG_CACHE_HOME, 'torch')), 'hub');
}

/** Chooses the folder that holds downloads. */
export function set_dir(d: string): void {
  checkType(typeof d === 'string', () => `expected str, bytes or os.PathLike object, not ${typeName(d)}`);
  chosenFolder = expandUser(d);
}

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);

/** Adds a line of progress to what `options` asks for. */
function showingProgress({ progress, ...bound }: Record<string, unknown>): ReadOptions {
  const options = readOptionsOf(bound);
  if (!progress || !globalThis.process?.stderr?.isTTY) return options;
  let shown = 0;
  const on_progress: ReadOptions['on_progress'] = (state) => {
    const { file, loaded, total } = state;
    options.on_progress?.(state);
    if (loaded !== total && Date.now() < shown + 100) return;
    shown = Date.now();
    const line = `${file.split('/').at(-1)}: ${megabytes(loaded)} of ${total === null ? '?' : megabytes(total)} MB`;
    process.stderr.write(`\r\x1b[K${loaded === total ? '' : line}`);
  };
  return { ...options, on_progress };
}

function checkedAddress(url: unknown): Address {
  const address = addressOf(url);
  const shown = typeof url === 'string' ? `'${publicName(url)}'` : typeName(url);
  checkValue(address, `unknown url type: ${shown}`);
  return address;
}

async function cachedPlace(
  url: Url,
  { model_dir, file_name }: CacheOptions,
  verify?: Caching['verify'],
): Promise<Place> {
  if (/^(file|blob|data):/i.test(String(url))) return placeOf(url);
  const folder = model_dir ?? `${get_dir()}/checkpoints`;
  const { throughCache } = await import('./download/cache.js');
  return throughCache(checkedAddress(url), { folder, fileName: file_name || null, verify });
}

const bindLoad = binderOf(
  'load_state_dict_from_url',
  `str? model_dir=None, Any? map_location=None, bool progress=True, bool check_hash=False, str? file_name=None,
  bool? weights_only=None, *, ${LOAD_PARAMETERS}`,
);

/** `at.load` for a URL that is downloaded once and then kept, on disk or in the browser. So are an index's shards. */
export function load_state_dict_from_url<Content = StateDict>(url: Url, options?: HubLoadOptions): Promise<Content>;
export function load_state_dict_from_url<Content = StateDict>(
  url: Url,
  model_dir: string | null,
  map_location?: LoadOptions['map_location'] | HubLoadOptions,
  progress?: boolean | HubLoadOptions,
  check_hash?: boolean | HubLoadOptions,
  file_name?: string | null | HubLoadOptions,
  weights_only?: boolean | HubLoadOptions,
): Promise<Content>;
export async function load_state_dict_from_url(url: Url, ...values: unknown[]): Promise<unknown> {
  const bound = bindLoad(values);
  const place = await cachedPlace(url, bound, async (source, name) => {
    const [, prefix] = /-([a-f\d]*)\./.exec(name) ?? [];
    const { checkHash } = await import('./download/cache.js');
    if (bound.check_hash && prefix) await checkHash(source, prefix);
    // A login page that was kept would be refused for ever.
    if (startsLikeSafetensors(await source.head(512))) return;
    const { identify } = await import('./readers.js');
    await identify(source);
  });
  return loadFrom(place, { ...bound, ...showingProgress(bound) });
}

const bindRead = binderOf('read_from_url', `*, str? model_dir=None, str? file_name=None, ${READ_PARAMETERS}`);

/** The bytes of any file, such as a model's `config.json`, through the cache of `load_state_dict_from_url`. */
export function read_from_url(url: Url, options?: CacheOptions): Promise<Uint8Array<ArrayBuffer>>;
export async function read_from_url(url: Url, ...values: unknown[]): Promise<Uint8Array<ArrayBuffer>> {
  const bound = bindRead(values);
  return withSource(await cachedPlace(url, bound), readOptionsOf(bound), (source) => source.read(0, source.size));
}

const bindDownload = binderOf(
  'download_url_to_file',
  `str dst, str? hash_prefix=None, bool progress=True, *, ${READ_PARAMETERS}`,
);

/** Downloads a file to the path `dst`, where it appears only once it is whole. */
export function download_url_to_file(url: Url, dst: string, options?: DownloadOptions): Promise<void>;
export function download_url_to_file(
  url: Url,
  dst: string,
  hash_prefix: string | null,
  progress?: boolean | DownloadOptions,
): Promise<void>;
export async function download_url_to_file(url: Url, ...values: unknown[]): Promise<void> {
  const bound = bindDownload(values);
  const [address, dst, prefix] = [checkedAddress(url), bound.dst as string, bound.hash_prefix as string | null];
  const { checkHash, downloadToFile } = await import('./download/cache.js');
  await naming(placeOf(url), () =>
    downloadToFile(address, expandUser(dst), showingProgress(bound), async (source) => {
      if (prefix !== null) await checkHash(source, prefix);
    }),
  );
}

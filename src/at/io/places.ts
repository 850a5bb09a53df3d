/** The places that users name: paths, addresses and bytes. */
import { TypeError, checkType, typeName } from '../core/index.js';
import { type Address, addressBeside, publicName } from './download/address.js';
import { type NodeFiles, nodeFiles, pathOf } from './node.js';
import { Refusal } from './refusal.js';
import { type Medium, type Place, type ReadOptions, inBlob, inFile } from './source.js';

/** Where a file comes from. A string is a URL in a browser or where it starts like one, and otherwise a path. */
export type FileSource = string | URL | Request | Response | Blob | ArrayBufferLike | ArrayBufferView;

interface Builtins {
  URL: URL;
  Request: Request;
  Response: Response;
  Blob: Blob;
  File: File;
  ArrayBuffer: ArrayBuffer;
  SharedArrayBuffer: SharedArrayBuffer;
  AbortSignal: AbortSignal;
}

/** Unlike `instanceof`, knows a value from another realm, such as a frame or a test runner's sandbox. */
function is<Name extends keyof Builtins>(value: unknown, ...names: Name[]): value is Builtins[Name] {
  return names.includes(Object(value)[Symbol.toStringTag]);
}

/** The parameters that stand for `ReadOptions` in a signature. */
export const READ_PARAMETERS = 'Callable? on_progress=None, Any? signal=None';

export function readOptionsOf({ on_progress, signal }: Record<string, unknown>): ReadOptions {
  checkType(
    signal === null || is(signal, 'AbortSignal'),
    () => `argument 'signal' must be an AbortSignal, not ${typeName(signal)}`,
  );
  return { on_progress, signal } as ReadOptions;
}

export function inMemory({ buffer, byteOffset, byteLength }: ArrayBufferView): Medium {
  return {
    size: byteLength,
    async read(target, offset) {
      target.set(new Uint8Array(buffer, byteOffset + offset, target.length));
      return target.length;
    },
  };
}

/** @internal */
export function onDisk(files: NodeFiles, path: string): Place {
  return {
    name: path,
    async open() {
      const status = await files.stat(path);
      if (status.isDirectory()) throw new Refusal('it is a folder. Name the checkpoint or the shard index inside it.');
      if (!status.isFile()) throw new Refusal('it is not a regular file. Read its bytes, and pass those.');
      return inFile(await files.open(path), status.size);
    },
    beside: (name) => onDisk(files, process.getBuiltinModule('node:path').join(path, '..', name)),
  };
}

function downloading(from: Address | Response, name: string): Place {
  return { name, open: async (options) => (await import('./download/transfer.js')).openDownload(from, name, options) };
}

function onServer(address: Address): Place {
  return { ...downloading(address, publicName(address.url)), beside: (name) => onServer(addressBeside(address, name)) };
}

function inResponse(response: Response): Place {
  const { url } = response;
  return { ...(url !== '' && onServer({ url })), ...downloading(response, publicName(url) || 'the Response') };
}

/** The address of a source that is fetched. */
export function addressOf(source: unknown): Address | undefined {
  if (is(source, 'Request')) return { url: source.url, request: source };
  if (typeof source !== 'string' && !is(source, 'URL')) return undefined;
  const isLocal = is(source, 'URL') ? source.protocol === 'file:' : !/^(https?:\/\/|blob:|data:)/i.test(source);
  return isLocal && nodeFiles() ? undefined : { url: String(source) };
}

export function placeOf(source: FileSource): Place {
  const [address, files] = [addressOf(source), nodeFiles()];
  if (address) return onServer(address);
  if (files && (typeof source === 'string' || is(source, 'URL'))) return onDisk(files, pathOf(source));
  if (is(source, 'Response')) return inResponse(source);
  if (is(source, 'Blob', 'File')) {
    return { name: is(source, 'File') ? source.name : 'the Blob', open: async () => inBlob(source) };
  }
  const bytes = is(source, 'ArrayBuffer', 'SharedArrayBuffer') ? new DataView(source) : source;
  if (ArrayBuffer.isView(bytes)) return { name: 'the bytes', open: async () => inMemory(bytes) };
  throw new TypeError(
    `expected a path, URL, Request, Response, Blob or bytes, but got ${typeName(source)}`,
    'then' in Object(source) ? 'await it first' : undefined,
  );
}

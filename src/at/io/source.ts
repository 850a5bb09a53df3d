import { RuntimeError, TypeError } from '../core/index.js';
import { typeName } from '../dispatch/signature.js';
import { bytesOf } from './bytes.js';
import { nodeFiles, pathOf } from './node.js';
import { Refusal, truncated } from './refusal.js';

/** Where a file comes from. A string is a URL in a browser or where it starts like one, and otherwise a path. */
export type FileSource = string | URL | Response | Blob | ArrayBuffer | ArrayBufferView;

/** How many of a file's bytes have arrived. `total` is null while a server has not said. */
export interface Progress {
  readonly file: string;
  readonly loaded: number;
  readonly total: number | null;
}

export type OnProgress = (progress: Progress) => void;

interface Medium {
  readonly size: number;
  /** Fills the start of `target`, and returns the number of bytes written. */
  read(target: Uint8Array, offset: number): Promise<number>;
  /** Another file in the same folder, where there is a folder. */
  beside?(name: string): FileSource;
  close?(): Promise<void>;
  /** Whether the download has already reported the progress. */
  readonly isDownloaded?: boolean;
}

const CHUNK = 2 ** 23;

/** A file's bytes, read at any offset. */
export class ByteSource {
  readonly size: number;
  private loaded = 0;

  constructor(
    private readonly medium: Medium,
    private readonly report?: (loaded: number) => void,
  ) {
    this.size = medium.size;
  }

  /** Refuses the file as truncated unless it reaches `end`. */
  checkReaches(end: number): void {
    if (end > this.size) throw truncated(`it needs at least ${end} bytes and has ${this.size}`);
  }

  async read(offset: number, length: number): Promise<Uint8Array> {
    this.checkReaches(offset + length);
    const bytes = new Uint8Array(length);
    await this.readInto(bytes, offset);
    return bytes;
  }

  /** The first `length` bytes, or all of a shorter file. */
  head(length: number): Promise<Uint8Array> {
    return this.read(0, Math.min(length, this.size));
  }

  async readInto(target: ArrayBufferView, offset: number): Promise<void> {
    const { buffer, byteOffset, byteLength } = target;
    this.checkReaches(offset + byteLength);
    for (let done = 0; done < byteLength; ) {
      const chunk = new Uint8Array(buffer, byteOffset + done, Math.min(CHUNK, byteLength - done));
      const count = await this.medium.read(chunk, offset + done);
      if (count === 0) throw truncated('it shrank while it was being read');
      done += count;
      // Headers are read more than once, so the count may run ahead. Only the end reports the whole size.
      this.loaded += count;
      if (this.loaded < this.size) this.report?.(this.loaded);
    }
  }

  beside(name: string): FileSource | undefined {
    return this.medium.beside?.(name);
  }
}

function inMemory(bytes: Uint8Array): Medium {
  return {
    size: bytes.length,
    async read(target, offset) {
      const part = bytes.subarray(offset, offset + target.length);
      target.set(part);
      return part.length;
    },
  };
}

function inBlob(blob: Blob): Medium {
  return {
    size: blob.size,
    async read(target, offset) {
      const part = await blob.slice(offset, offset + target.length).arrayBuffer();
      target.set(new Uint8Array(part));
      return part.byteLength;
    },
  };
}

async function onDisk(files: NonNullable<ReturnType<typeof nodeFiles>>, path: string): Promise<Medium> {
  const status = await files.stat(path);
  if (status.isDirectory()) throw new Refusal('it is a folder. Name the checkpoint or the shard index inside it.');
  if (!status.isFile()) throw new Refusal('it is not a regular file. Read its bytes, and pass those.');
  const handle = await files.open(path);
  return {
    size: status.size,
    read: async (target, offset) => (await handle.read(target, 0, target.length, offset)).bytesRead,
    beside: (name) => process.getBuiltinModule('node:path').join(path, '..', name),
    close: () => handle.close(),
  };
}

/** `url` is the address that was asked for, since a redirect may lead away from the file's folder. */
async function download(response: Response, url: string, report?: OnProgress): Promise<Medium> {
  if (!response.ok) {
    await response.body?.cancel();
    throw new Refusal(`the server answered with status ${response.status}.`);
  }
  if (response.bodyUsed) throw new Refusal('its body has already been read.');
  const file = nameOf(url || response);
  const { headers } = response;
  const declared = headers.has('content-encoding') ? 0 : Number(headers.get('content-length'));
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      loaded += chunk.length;
      report?.({ file, loaded, total: declared >= loaded ? declared : null });
      controller.enqueue(chunk);
    },
  });
  // A browser keeps a large Blob on disk.
  const blob = await new Response(response.body?.pipeThrough(counter)).blob();
  const beside = (name: string): URL =>
    new URL(name.split('/').map(encodeURIComponent).join('/'), new URL(url, globalThis.location?.href));
  return { ...inBlob(blob), isDownloaded: true, ...(url !== '' && { beside }) };
}

async function open(source: FileSource, report?: OnProgress): Promise<Medium> {
  if (typeof source === 'string' || source instanceof URL) {
    const files = nodeFiles();
    const isLocal = source instanceof URL ? source.protocol === 'file:' : !/^(https?:\/\/|blob:|data:)/i.test(source);
    return files && isLocal ? onDisk(files, pathOf(source)) : download(await fetch(source), String(source), report);
  }
  if (ArrayBuffer.isView(source)) return inMemory(bytesOf(source));
  if (source instanceof ArrayBuffer) return inMemory(new Uint8Array(source));
  if (source instanceof Blob) return inBlob(source);
  if (source instanceof Response) return download(source, source.url, report);
  throw new TypeError(
    `expected a path, URL, Response, Blob or bytes, but got ${typeName(source)}`,
    (source as unknown) instanceof Promise ? 'await it first' : undefined,
  );
}

function nameOf(source: FileSource): string {
  if (typeof source === 'string' || source instanceof URL) {
    // A query may hold a token, and a data URL is the whole file.
    return String(source).replace(/^(https?:[^?#]*|data:[^,]*).*/is, '$1');
  }
  if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer) return 'the bytes';
  if (source instanceof Blob) return (source as Partial<File>).name ?? 'the Blob';
  return source.url ? nameOf(source.url) : 'the Response';
}

/** Opens a file for the length of `body`, and names it in any `Refusal`. */
export async function withSource<Result>(
  source: FileSource,
  body: (bytes: ByteSource) => Promise<Result>,
  onProgress?: OnProgress | null,
): Promise<Result> {
  let medium: Medium | undefined;
  try {
    medium = await open(source, onProgress ?? undefined);
    const total = medium.size;
    const report = (loaded: number): void => onProgress?.({ file: nameOf(source), loaded, total });
    const result = await body(new ByteSource(medium, medium.isDownloaded ? undefined : report));
    report(total);
    return result;
  } catch (error) {
    throw error instanceof Refusal ? new RuntimeError(`Cannot load ${nameOf(source)}: ${error.message}`) : error;
  } finally {
    await medium?.close?.();
  }
}

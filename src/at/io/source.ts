import type { FileHandle } from 'node:fs/promises';
import { RuntimeError } from '../core/index.js';
import { Refusal, truncated } from './refusal.js';

/** How many of a file's bytes have arrived. `total` is null while a server has not said. */
export interface Progress {
  readonly file: string;
  readonly loaded: number;
  readonly total: number | null;
}

/** The options of everything that reads a file. */
export interface ReadOptions {
  /** Called as the bytes of each file arrive. */
  on_progress?: ((progress: Progress) => void) | null;
  /** Stops the reading, which then rejects with the signal's reason. */
  signal?: AbortSignal | null;
}

/** What holds the bytes of an open file. */
export interface Medium {
  readonly size: number;
  /** Fills the start of `target`, and returns the number of bytes written. */
  read(target: Uint8Array, offset: number): Promise<number>;
  close?(): Promise<void>;
  /** Whether a download has already reported the progress. */
  readonly isDownloaded?: boolean;
}

/** Where a file lies. */
export interface Place {
  /** For messages, so without a password or a query. */
  readonly name: string;
  open(options: ReadOptions): Promise<Medium>;
  /** Another file in the same folder, where there is a folder. */
  beside?(name: string): Place;
}

export function inBlob(blob: Blob): Medium {
  return {
    size: blob.size,
    async read(target, offset) {
      const part = await blob.slice(offset, offset + target.length).arrayBuffer();
      target.set(new Uint8Array(part));
      return part.byteLength;
    },
  };
}

/** @internal */
export function inFile(handle: FileHandle, size: number): Medium {
  return {
    size,
    read: async (target, offset) => (await handle.read(target, 0, target.length, offset)).bytesRead,
    close: () => handle.close(),
  };
}

const CHUNK = 2 ** 23;

/** A file's bytes, read at any offset. */
export class ByteSource {
  readonly size: number;

  constructor(
    private readonly medium: Medium,
    private readonly onRead?: (count: number) => void,
  ) {
    this.size = medium.size;
  }

  /** Refuses the file as truncated unless it reaches `end`. */
  checkReaches(end: number): void {
    if (end > this.size) throw truncated(`it needs at least ${end} bytes and has ${this.size}`);
  }

  async read(offset: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    this.checkReaches(offset + length);
    const bytes = new Uint8Array(length);
    await this.readInto(bytes, offset);
    return bytes;
  }

  /** The first `length` bytes, or all of a shorter file. */
  head(length: number): Promise<Uint8Array<ArrayBuffer>> {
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
      this.onRead?.(count);
    }
  }
}

/** Puts the file's name before any `Refusal` of `body`. */
export async function naming<Result>({ name }: Place, body: () => Promise<Result>): Promise<Result> {
  try {
    return await body();
  } catch (error) {
    throw error instanceof Refusal ? new RuntimeError(`Cannot load ${name}: ${error.message}`) : error;
  }
}

/** Opens a file for the length of `body`. */
export function withSource<Result>(
  place: Place,
  options: ReadOptions,
  body: (source: ByteSource) => Promise<Result>,
): Promise<Result> {
  const { on_progress, signal } = options;
  return naming(place, async () => {
    signal?.throwIfAborted();
    const medium = await place.open(options);
    const progress = { file: place.name, loaded: 0, total: medium.size };
    const onRead = (count: number): void => {
      // Headers are read more than once, so the count may run ahead. Only the end reports the whole size.
      progress.loaded += count;
      if (progress.loaded < medium.size && !medium.isDownloaded) on_progress?.({ ...progress });
      signal?.throwIfAborted();
    };
    try {
      const result = await body(new ByteSource(medium, onRead));
      on_progress?.({ ...progress, loaded: medium.size });
      return result;
    } finally {
      await medium.close?.();
    }
  });
}

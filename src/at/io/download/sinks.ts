/** Where a download goes as it arrives, so that it never fills the memory that its tensors need. */
import type { FileHandle } from 'node:fs/promises';
import { nodeFiles } from '../node.js';
import { type Medium, inBlob, inFile } from '../source.js';

export interface Sink {
  readonly size: number;
  append(chunk: Uint8Array<ArrayBuffer>): Promise<void>;
  clear(): Promise<void>;
  /** What has arrived, to be read. */
  medium(): Medium;
}

export class FileSink implements Sink {
  size = 0;

  constructor(private readonly handle: FileHandle) {}

  async append(chunk: Uint8Array): Promise<void> {
    for (let done = 0; done < chunk.length; ) {
      const { bytesWritten } = await this.handle.write(chunk, done, chunk.length - done, this.size);
      done += bytesWritten;
      this.size += bytesWritten;
    }
  }

  clear(): Promise<void> {
    return this.handle.truncate((this.size = 0));
  }

  medium(): Medium {
    return inFile(this.handle, this.size);
  }
}

const CHUNKS_IN_A_BLOB = 64;

/** A browser keeps large Blobs on disk. */
export class BlobSink implements Sink {
  size = 0;
  private blobs: Blob[] = [];
  private chunks: BlobPart[] = [];

  async append(chunk: Uint8Array<ArrayBuffer>): Promise<void> {
    this.size += chunk.length;
    if (this.chunks.push(chunk) === CHUNKS_IN_A_BLOB) this.blobs.push(new Blob(this.chunks.splice(0)));
  }

  async clear(): Promise<void> {
    [this.size, this.blobs, this.chunks] = [0, [], []];
  }

  blob(): Blob {
    return new Blob([...this.blobs, ...this.chunks]);
  }

  medium(): Medium {
    return inBlob(this.blob());
  }
}

/** A file with no name, which vanishes once it is closed; or a Blob, where no file can be written. */
export async function temporarySink(): Promise<Sink> {
  const files = nodeFiles();
  if (files === undefined) return new BlobSink();
  const path = `${process.getBuiltinModule('node:os').tmpdir()}/tfjs-aten-${crypto.randomUUID()}`;
  const handle = await files.open(path, 'wx+', 0o600).catch(() => null);
  if (handle === null) return new BlobSink();
  await files.unlink(path);
  return new FileSink(handle);
}

import { Inflate } from 'fflate/browser';
import { bytesOf, dataViewOf, decodeText, readUint64 } from './bytes.js';
import { LIMITS, Refusal, checkIntact, checkLimit, damaged, quote, truncated } from './refusal.js';
import type { ByteSource } from './source.js';
import { SEE_ZIP64, Signature, crc32 } from './zip-format.js';

const STORED = 0;
const DEFLATED = 8;
/** Deflate cannot pack tighter than this. */
const MAX_RATIO = 1032;
const INFLATE_STEP = 2 ** 14;
/** Twice the longest block that gives no output until it ends. */
const MAX_STALL = 2 ** 17;

interface Placement {
  readonly method: number;
  readonly crc: number;
  readonly packedSize: number;
  readonly headerOffset: number;
}

/** One file of an archive. Its `size` has been checked against the archive's. */
export class ZipEntry {
  constructor(
    readonly name: string,
    readonly size: number,
    private readonly placement: Placement,
    private readonly source: ByteSource,
  ) {}

  get isCompressed(): boolean {
    return this.placement.method !== STORED;
  }

  /** The whole entry, which is refused if it is longer than `limit`. */
  async read(limit: number = LIMITS.header): Promise<Uint8Array> {
    checkLimit(this.size, limit, `bytes in ${quote(this.name)}`);
    return this.head(this.size);
  }

  /** The first `length` bytes, or all of a shorter entry. */
  async head(length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(Math.min(length, this.size));
    await this.readInto(bytes);
    return bytes;
  }

  /** Fills `target` with the entry's bytes from `offset` on. */
  async readInto(target: ArrayBufferView, offset = 0): Promise<void> {
    checkIntact(offset + target.byteLength <= this.size, () => `${quote(this.name)} is too short`);
    const { method, headerOffset, packedSize } = this.placement;
    const header = dataViewOf(await this.source.read(headerOffset, 30));
    const start = headerOffset + 30 + header.getUint16(26, true) + header.getUint16(28, true);
    checkIntact(
      header.getUint32(0, true) === Signature.local && start + packedSize <= this.source.size,
      () => `${quote(this.name)} is not where the zip directory says`,
    );
    if (method === STORED) await this.source.readInto(target, start + offset);
    else await this.inflate(start, new Uint8Array(offset), bytesOf(target));
  }

  private async inflate(start: number, skipped: Uint8Array, target: Uint8Array): Promise<void> {
    const { packedSize, crc } = this.placement;
    const wanted = skipped.length + target.length;
    const failure = (): Refusal => damaged(`${quote(this.name)} does not inflate to what was stored`);
    let inflated = 0;
    let stalled = 0;
    const inflater = new Inflate((chunk) => {
      const before = Math.max(0, skipped.length - inflated);
      if (before > 0) skipped.set(chunk.subarray(0, before), inflated);
      const kept = chunk.subarray(before, wanted - inflated);
      if (kept.length > 0) target.set(kept, inflated + before - skipped.length);
      if (chunk.length > 0) stalled = 0;
      inflated += chunk.length;
    });
    for (let done = 0; inflated < wanted; done += INFLATE_STEP) {
      if (done >= packedSize || stalled > MAX_STALL) throw failure();
      const chunk = await this.source.read(start + done, Math.min(INFLATE_STEP, packedSize - done));
      stalled += chunk.length;
      try {
        inflater.push(chunk, done + chunk.length === packedSize);
      } catch {
        throw failure();
      }
    }
    if (wanted === this.size && crc32([skipped, target]) !== crc) throw failure();
  }
}

export type ZipArchive = ReadonlyMap<string, ZipEntry>;

async function readDirectory(source: ByteSource): Promise<Uint8Array> {
  // The end record is 22 bytes and a comment, with the zip64 locator's 20 before it.
  const length = Math.min(source.size, 20 + 22 + 0xffff);
  const tail = dataViewOf(await source.read(source.size - length, length));
  let end = length - 22;
  while (end >= 0 && tail.getUint32(end, true) !== Signature.end) end--;
  if (end < 0) throw truncated('the zip archive has no directory at its end');
  let size = tail.getUint32(end + 12, true);
  let offset = tail.getUint32(end + 16, true);
  if (end >= 20 && tail.getUint32(end - 20, true) === Signature.locator64) {
    const position = readUint64(tail, end - 12);
    checkIntact(position + 56 <= source.size, 'the zip64 record lies outside it');
    const record = dataViewOf(await source.read(position, 56));
    checkIntact(record.getUint32(0, true) === Signature.end64, 'the zip64 record is missing');
    [size, offset] = [readUint64(record, 40), readUint64(record, 48)];
  }
  checkIntact(offset + size <= source.size, 'the zip directory lies outside it');
  checkLimit(size, LIMITS.header, 'bytes in a zip directory');
  return source.read(offset, size);
}

/** Replaces each value that overflowed its field with the next one in the zip64 extra field. */
function widen(values: readonly number[], extra: DataView): number[] {
  let at = 0;
  while (at + 4 <= extra.byteLength && extra.getUint16(at, true) !== 1) at += 4 + extra.getUint16(at + 2, true);
  at += 4;
  return values.map((value) => {
    if (value !== SEE_ZIP64) return value;
    checkIntact((at += 8) <= extra.byteLength, 'an entry lacks its zip64 sizes');
    return readUint64(extra, at - 8);
  });
}

/** Lists an archive's files, without reading them. */
export async function openZip(source: ByteSource): Promise<ZipArchive> {
  const directory = await readDirectory(source);
  const view = dataViewOf(directory);
  const entries = new Map<string, ZipEntry>();
  let packedTotal = 0;
  let total = 0;
  for (let at = 0, next: number; at < directory.length; at = next) {
    const isRecord = at + 46 <= directory.length && view.getUint32(at, true) === Signature.central;
    checkIntact(isRecord, 'the zip directory is malformed');
    const extraStart = at + 46 + view.getUint16(at + 28, true);
    const extraEnd = extraStart + view.getUint16(at + 30, true);
    next = extraEnd + view.getUint16(at + 32, true);
    checkIntact(next <= directory.length, 'the zip directory is malformed');

    const name = decodeText(directory.subarray(at + 46, extraStart));
    const method = view.getUint16(at + 10, true);
    const [size, packedSize, headerOffset] = widen(
      [24, 20, 42].map((field) => view.getUint32(at + field, true)),
      dataViewOf(directory.subarray(extraStart, extraEnd)),
    );
    if (view.getUint16(at + 8, true) & 1 || (method !== STORED && method !== DEFLATED)) {
      throw new Refusal(`${quote(name)} is encrypted, or compressed by a method other than deflate. Repack it.`);
    }
    // Entries that overlap would make a small file fill the memory.
    packedTotal += packedSize;
    const fits = Math.max(packedTotal, headerOffset + 30 + packedSize) <= source.size;
    const isPossible = method === STORED ? size === packedSize : size <= packedSize * MAX_RATIO;
    checkIntact(fits && isPossible, () => `${quote(name)} claims more bytes than there are`);
    checkIntact(!entries.has(name), () => `it holds ${quote(name)} twice`);
    total += size;
    const placement = { method, crc: view.getUint32(at + 16, true), packedSize, headerOffset };
    if (!name.endsWith('/')) entries.set(name, new ZipEntry(name, size, placement, source));
  }
  checkLimit(
    total,
    LIMITS.inflationBase + LIMITS.inflationRatio * source.size,
    'inflated bytes for a file of its size',
  );
  return entries;
}

/** The entries by their names below the one folder in which PyTorch puts them all. */
export function belowTopFolder(archive: ZipArchive): ZipArchive {
  const [first = ''] = archive.keys();
  const folder = first.slice(0, first.indexOf('/') + 1);
  const inside = [...archive].filter(([name]) => name.startsWith(folder));
  return new Map(inside.map(([name, entry]) => [name.slice(folder.length), entry]));
}

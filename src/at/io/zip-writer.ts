import { type Chunks, concatenate, encodeText, lengthOf, littleEndian } from './bytes.js';
import { SEE_ZIP64, Signature, crc32 } from './zip-format.js';

const VERSION = 45;
const JANUARY_1980 = 0x21;
/** PyTorch starts each entry at a multiple of this, so that it can be mapped into memory. */
const ALIGNMENT = 64;
const PADDING_FIELD = 0x4246;

/** An archive of stored entries. It is always zip64, so small files take the path that large ones need. */
export function writeZip(entries: Iterable<readonly [name: string, content: Chunks]>): Chunks {
  const body: Uint8Array[] = [];
  const directory: Uint8Array[] = [];
  let offset = 0;
  let count = 0;
  for (const [path, content] of entries) {
    const name = encodeText(path);
    const size = lengthOf(content);
    // The version needed, flags, method, time, date, checksum, both sizes and the length of the name.
    const shared = littleEndian(
      [2, VERSION],
      [6, 0],
      [2, JANUARY_1980],
      [4, crc32(content)],
      [4, SEE_ZIP64],
      [4, SEE_ZIP64],
      [2, name.length],
    );
    const sizes = littleEndian([2, 1], [2, 16], [8, size], [8, size]);
    const padding = ALIGNMENT - ((offset + 30 + name.length + sizes.length + 4) % ALIGNMENT);
    const extra = [sizes, littleEndian([2, PADDING_FIELD], [2, padding], [padding, 0])];
    const local = [littleEndian([4, Signature.local]), shared, littleEndian([2, lengthOf(extra)]), name, ...extra];
    body.push(concatenate(local), ...content);

    const placement = littleEndian([2, 1], [2, 24], [8, size], [8, size], [8, offset]);
    // The length of the extra field; no comment, disk or attributes; the offset.
    const rest = littleEndian([2, placement.length], [10, 0], [4, SEE_ZIP64]);
    directory.push(littleEndian([4, Signature.central], [2, VERSION]), shared, rest, name, placement);
    offset += lengthOf(local) + size;
    count++;
  }
  const size = lengthOf(directory);
  const shortCount = Math.min(count, 0xffff);
  directory.push(
    littleEndian([4, Signature.end64], [8, 44], [2, VERSION], [2, VERSION], [8, 0]),
    littleEndian([8, count], [8, count], [8, size], [8, offset]),
    littleEndian([4, Signature.locator64], [4, 0], [8, offset + size], [4, 1]),
    littleEndian([4, Signature.end], [4, 0], [2, shortCount], [2, shortCount]),
    littleEndian([4, size], [4, Math.min(offset, SEE_ZIP64)], [2, 0]),
  );
  return [...body, concatenate(directory)];
}

/** What the reader and the writer of zip archives share. */
import { ZipPassThrough } from 'fflate/browser';

export const Signature = {
  local: 0x04034b50,
  central: 0x02014b50,
  end: 0x06054b50,
  end64: 0x06064b50,
  locator64: 0x07064b50,
} as const;

/** In a 32-bit field, says that the value is in a zip64 record. */
export const SEE_ZIP64 = 0xffffffff;

export function crc32(chunks: Iterable<Uint8Array>): number {
  const entry = new ZipPassThrough('');
  entry.ondata = () => {};
  for (const chunk of chunks) entry.push(chunk);
  entry.push(new Uint8Array(), true);
  return entry.crc >>> 0;
}

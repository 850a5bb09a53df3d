import { checkLimit, damaged, LIMITS } from './refusal.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export const decodeText = (bytes: Uint8Array): string => decoder.decode(bytes);
export const encodeText = (text: string): Uint8Array => new TextEncoder().encode(text);

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

export const dataViewOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView =>
  new DataView(buffer, byteOffset, byteLength);

/** A little-endian count. Past 2^53 it is rounded, and still larger than any file. */
export const readUint64 = (view: DataView, offset: number): number => Number(view.getBigUint64(offset, true));

function nestingOf(json: Uint8Array): number {
  let deepest = 0;
  for (let i = 0, depth = 0; i < json.length; i++) {
    const char = String.fromCharCode(json[i]);
    if (char === '[' || char === '{') deepest = Math.max(deepest, ++depth);
    else if (char === ']' || char === '}') depth--;
    else if (char === '"') while (++i < json.length && json[i] !== 0x22) if (json[i] === 0x5c) i++;
  }
  return deepest;
}

export function parseJson(bytes: Uint8Array, what: string): unknown {
  checkLimit(nestingOf(bytes), LIMITS.nesting, 'levels of nesting');
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw damaged(`${what} is truncated or not valid JSON`);
  }
}

/** Unsigned integers side by side, each of its own width in bytes. */
export function littleEndian(...fields: readonly (readonly [width: number, value: number])[]): Uint8Array {
  const bytes: number[] = [];
  for (const [width, value] of fields) for (let i = 0; i < width; i++) bytes.push(Math.floor(value / 256 ** i) % 256);
  return new Uint8Array(bytes);
}

/** A file's bytes in pieces, since the whole may be longer than any array. */
export type Chunks = readonly Uint8Array[];

export const lengthOf = (chunks: Chunks): number => chunks.reduce((length, chunk) => length + chunk.length, 0);

/** Views of `length` bytes of an array, from its byte `start` on. */
export function chunksOf({ buffer, byteOffset }: ArrayBufferView, start: number, length: number): Chunks {
  const step = 2 ** 26;
  return Array.from(
    { length: Math.ceil(length / step) },
    (_, i) => new Uint8Array(buffer, byteOffset + start + i * step, Math.min(step, length - i * step)),
  );
}

export function concatenate(chunks: Chunks): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(lengthOf(chunks));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}

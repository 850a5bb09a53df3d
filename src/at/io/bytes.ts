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
    throw damaged(`${what} is not valid JSON`);
  }
}

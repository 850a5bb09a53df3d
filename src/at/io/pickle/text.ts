// A pickle's text is UTF-8 in which a lone surrogate, as in the name of an undecodable file, has three bytes too.
import { concatenate, decodeText, encodeText } from '../bytes.js';

export function decodePickled(bytes: Uint8Array): string {
  let [text, start] = ['', 0];
  for (let i = bytes.indexOf(0xed); i >= 0; i = bytes.indexOf(0xed, i + 1)) {
    if (bytes[i + 1] >> 5 !== 0b101 || bytes[i + 2] >> 6 !== 0b10) continue;
    const surrogate = 0xd000 | ((bytes[i + 1] & 0x3f) << 6) | (bytes[i + 2] & 0x3f);
    text += decodeText(bytes.subarray(start, i)) + String.fromCharCode(surrogate);
    start = i + 3;
  }
  return text + decodeText(bytes.subarray(start));
}

function encodeSurrogate(code: number): Uint8Array {
  return Uint8Array.of(0xed, 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f));
}

export function encodePickled(text: string): Uint8Array {
  return concatenate(
    text.split(/(\p{Cs})/u).map((part, i) => (i % 2 ? encodeSurrogate(part.charCodeAt(0)) : encodeText(part))),
  );
}

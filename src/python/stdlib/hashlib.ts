/** Python's `hashlib`, in Node. */
import { nodeModule } from './support/node.js';

interface Hash {
  update(data: Uint8Array): void;
  digest(): Uint8Array;
  hexdigest(): string;
}

const hashing =
  (algorithm: string) =>
  (first: Uint8Array = new Uint8Array()): Hash => {
    const hash = nodeModule('node:crypto').createHash(algorithm).update(first);
    return {
      update: (data) => void hash.update(data),
      digest: () => Uint8Array.from(hash.copy().digest()),
      hexdigest: () => hash.copy().digest('hex'),
    };
  };

export const md5 = hashing('md5');
export const sha1 = hashing('sha1');
export const sha256 = hashing('sha256');
export const sha512 = hashing('sha512');

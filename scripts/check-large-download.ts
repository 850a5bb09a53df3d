// Downloads a checkpoint of over 4 GiB, more than one array holds in Node 20, from a server on the loopback address.
// It needs that much room in the temporary folder, so `npm test` leaves it out.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { at } from '#at';

const [COUNT, BYTES] = [65, 2 ** 26];
const numbers = Array.from({ length: COUNT }, (_, i) => i);

/** A safetensors file whose `i`th tensor is filled with `i`. */
function* pieces(): Generator<Uint8Array> {
  const entry = (i: number): object => ({ dtype: 'U8', shape: [BYTES], data_offsets: [i * BYTES, (i + 1) * BYTES] });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(numbers.map((i) => [`part${i}`, entry(i)]))));
  yield new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer);
  yield header;
  for (const i of numbers) yield Buffer.alloc(BYTES, i);
}

const server = createServer((_, response) => Readable.from(pieces(), { objectMode: false }).pipe(response));
await once(server.listen(0, '127.0.0.1'), 'listening');
try {
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/large.safetensors`;
  const ends = await at.load<object>(url, { map: (_, tensor) => tensor.index([[0, -1]]).tolist() });
  assert.deepEqual(
    Object.values(ends),
    numbers.map((i) => [i, i]),
  );
  console.log(`loaded ${(COUNT * BYTES) / 2 ** 30} GiB, with a peak of ${process.resourceUsage().maxRSS >> 10} MiB`);
} finally {
  server.close();
}

// For a long run: FUZZ_RUNS=20000 FUZZ_SEED=1 npx vitest run files-fuzz --testTimeout 0
import fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { at } from '#at';
import { fixture } from './files/fixtures.js';

const settings = { numRuns: Number(process.env.FUZZ_RUNS ?? 100), seed: Number(process.env.FUZZ_SEED ?? 0) };

const position = fc.noBias(fc.nat(2 ** 24));
const piece = fc.oneof(
  fc.uint8Array({ minLength: 1, maxLength: 2 }),
  fc.constantFrom(
    ...[
      '\0',
      '\xff\xff\xff\xff',
      '\xff\xff\xff\x7f',
      '9',
      '99999999999',
      '-',
      '[',
      'N',
      ']',
      '}',
      ')',
      'R',
      'b',
      '0',
    ].map((text) => Buffer.from(text, 'latin1')),
  ),
);
const edits = fc.array(
  fc.tuple(fc.constantFrom('overwrite', 'overwrite', 'insert', 'delete', 'repeat'), position, position, piece),
  {
    minLength: 1,
    maxLength: 3,
  },
);

function edited(bytes: Uint8Array, [kind, first, second, given]): Uint8Array {
  const [start, from] = [first % bytes.length, second % bytes.length];
  const added = kind === 'delete' ? [] : kind === 'repeat' ? bytes.subarray(from, from + (second % 29)) : given;
  const removed = kind === 'overwrite' ? given.length : kind === 'delete' ? 1 + (second % 8) : 0;
  return Buffer.concat([bytes.subarray(0, start), Buffer.from(added), bytes.subarray(start + removed)]);
}

/** Either a refusal that names its cause, or tensors that lie inside storages that the file could hold. */
async function expectClearOutcome(bytes: Uint8Array): Promise<void> {
  const summary = await at.inspect(bytes).catch(() => null);
  expect(summary?.nbytes ?? 0).toBeLessThan(200 * bytes.length);
  const pending = await at.load(bytes).then(
    (value) => new Set([value]),
    (error) => {
      if (!(error instanceof at.RuntimeError && error.message.startsWith('Cannot load the bytes: '))) throw error;
      return new Set();
    },
  );
  for (const value of pending) {
    if (value instanceof at.Tensor) {
      const last = value.shape.reduce((sum, size, dim) => sum + (size - 1) * value.stride(dim), value.storage_offset());
      if (value.numel() > 0 && !(last * value.element_size() < value.untyped_storage().nbytes())) expect.unreachable();
    } else if (typeof value === 'object' && value !== null) {
      for (const item of value instanceof Map ? value.values() : Object.values(value)) pending.add(item);
    }
  }
}

it.each([
  'bare.pt',
  'deflated.pt',
  'legacy.pth',
  'python2.pth',
  'numpy_protocol5.pth',
  'dtypes.safetensors',
  'deflated.npz',
  'version1.npy',
])('survives mutations of %s', async (name) => {
  const property = fc.asyncProperty(edits, (list) => expectClearOutcome(list.reduce(edited, fixture(name).bytes)));
  await fc.assert(property, settings);
});

it('survives mutations of our own zip64 archive', async () => {
  const bytes = await at.serialize({ a: at.ones(2) });
  await fc.assert(
    fc.asyncProperty(edits, (list) => expectClearOutcome(list.reduce(edited, bytes))),
    settings,
  );
});

it.each(['numpy.pt', 'big_endian.pt', 'protocol4.pt'])('survives mutations of the pickle in %s', async (name) => {
  const entries = unzipSync(fixture(name).bytes);
  const pickle = Object.keys(entries).find((path) => path.endsWith('data.pkl'));
  const property = fc.asyncProperty(edits, (list) =>
    expectClearOutcome(zipSync({ ...entries, [pickle]: list.reduce(edited, entries[pickle]) }, { level: 0 })),
  );
  await fc.assert(property, settings);
});

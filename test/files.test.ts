import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { zipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { at } from '#at';
import { describeValue, fixture, fixtures, writeFixtures } from './files/fixtures.js';
import { interruptedRun, resume } from './files/resuming.js';

const folder = fs.mkdtempSync(join(tmpdir(), 'tfjs-aten-'));
const pathOf = (name: string) => join(folder, name);
beforeAll(() => writeFixtures(folder));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const readable = fixtures.filter(({ want }) => want);
const latin1 = (text: string) => Buffer.from(text, 'latin1');
const withPickle = (pickle: string) => zipSync({ 'a/data.pkl': latin1(`\x80\x02${pickle}.`) }, { level: 0 });

function safetensors(header: object | string, dataSize: number) {
  const text = Buffer.from(typeof header === 'string' ? header : JSON.stringify(header));
  return Buffer.concat([Buffer.from(new BigUint64Array([BigInt(text.length)]).buffer), text, Buffer.alloc(dataSize)]);
}

describe('at.load', () => {
  it.each(readable)('reads $name as Python does', async ({ name, want }) => {
    expect(describeValue(await at.load(pathOf(name)))).toEqual(want);
  });

  it.each(fixtures.filter(({ refused }) => refused))('refuses $name', async ({ bytes, refused }) => {
    await expect(at.load(bytes)).rejects.toThrow(new RegExp(refused));
  });

  it('reads the same from every kind of source', async () => {
    const { name, bytes, want } = fixture('checkpoint.pt');
    const unaligned = Buffer.concat([Buffer.alloc(1), bytes]).subarray(1);
    const url = pathToFileURL(pathOf(name));
    const sources = [url, url.href, unaligned, new Uint8Array(bytes).buffer, new Blob([bytes]), new Response(bytes)];
    for (const source of sources) expect(describeValue(await at.load(source))).toEqual(want);
  });

  it('downloads shards beside their index, and reports progress', async () => {
    const server = createServer(({ url }, response) => {
      const path = pathOf(decodeURIComponent(url.replace(/\?.*/, '')));
      if (fs.existsSync(path)) response.end(fs.readFileSync(path));
      else response.writeHead(404).end();
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    const origin = `http://127.0.0.1:${server.address().port}`;
    try {
      const last = new Map();
      const on_progress = ({ file, loaded, total }) => last.set(file, loaded / total);
      const loaded = await at.load(`${origin}/model.index.json`, { on_progress });
      expect(describeValue(loaded)).toEqual(fixture('model.index.json').want);
      expect([...last.values()]).toEqual([1, 1, 1]);
      await expect(at.load(`${origin}/absent.pt?token=1`)).rejects.toThrow(/absent.pt: the server .* 404/);
    } finally {
      server.close();
    }
  });

  it('reports progress that rises to the size of a file', async () => {
    const seen = [];
    await at.load(pathOf('legacy.pth'), { on_progress: ({ loaded }) => seen.push(loaded) });
    expect(seen).toEqual(seen.toSorted((a, b) => a - b));
    expect(seen.at(-1)).toBe(fixture('legacy.pth').bytes.length);
  });

  it("takes PyTorch's arguments and no others", async () => {
    const { bytes, want } = fixture('bare.pt');
    expect(describeValue(await at.load(bytes, 'cuda:0', { weights_only: true }))).toEqual(want);
    expect(describeValue(await at.load(bytes, { map_location: { 'cuda:0': 'cpu' } }))).toEqual(want);
    await expect(at.load(bytes, { weightsOnly: true })).rejects.toThrow("unexpected keyword argument 'weightsOnly'");
    await expect(at.load(bytes, 'gpu')).rejects.toThrow('device type at start of device string: gpu');
    await expect(at.load(Promise.resolve(bytes))).rejects.toThrow(at.TypeError);
    await expect(at.load(fixture('call.pt').bytes, { weights_only: false })).rejects.toThrow('never runs code');
  });

  it('keeps __proto__ as data', async () => {
    const { keys } = await at.load(fixture('checkpoint.pt').bytes);
    expect(Object.keys(keys[1])).toEqual(['__proto__', 'constructor']);
    expect([keys[1].polluted, {}.polluted]).toEqual([undefined, undefined]);
    const named = await at.load(await at.serialize({ ['__proto__']: at.ones(1) }, { format: 'safetensors' }));
    expect(Object.keys(named)).toEqual(['__proto__']);
  });

  it('gives tensors that outlive any scope', async () => {
    const { loading } = at.scope(() => ({ loading: at.load(fixture('bare.pt').bytes) }));
    const tensor = await loading;
    at.scope(() => void tensor.mul_(1));
    expect(describeValue(tensor)).toEqual(fixture('bare.pt').want);
  });
});

describe('bad files', () => {
  it.each([
    ['version https://git-lfs.github.com/spec/v1\noid sha256:00\n', 'Git LFS pointer'],
    ['\ufeff\n <!DOCTYPE html><html></html>', 'HTML page'],
    ['<?xml version="1.0"?><Error/>', "server's error"],
    ['<a href="/login">Found</a>', 'HTML page'],
    ['{"weight_map": {"a": "a.b', 'truncated'],
    ['{"error": "Entry not found"}', 'not a shard index'],
    ['{"weight_map": {"a": "a.bin"}}', 'by its path or URL'],
    ['some other kind of file', 'it is not a torch.save checkpoint'],
    ['', 'truncated: it is empty'],
  ])('are refused with their cause: %j', async (text, cause) => {
    await expect(at.load(Buffer.from(text))).rejects.toThrow(cause);
  });

  it.each(['checkpoint.pt', 'legacy.pth', 'dtypes.safetensors', 'deflated.npz', 'version1.npy'])(
    'are called truncated wherever %s is cut',
    async (name) => {
      const { bytes } = fixture(name);
      for (let length = 0; length < bytes.length; length += length < 40 || length > bytes.length - 150 ? 1 : 149) {
        await expect(at.load(bytes.subarray(0, length)), `at ${length}`).rejects.toThrow('truncated');
      }
    },
  );

  it.each(['../two.bin', 'a/../../two.bin', '/two.bin', '..\\two.bin', 'C:two.bin', 'file:two.bin', '', '.. /two.bin'])(
    'cannot name the shard %j',
    async (shard) => {
      fs.writeFileSync(pathOf('outside.json'), JSON.stringify({ weight_map: { b: shard } }));
      await expect(at.load(pathOf('outside.json'))).rejects.toThrow("not a file inside the index's folder");
    },
  );

  it.each([
    ['bad.json', 'it is a shard index, where a shard was expected'],
    ['./two.bin', 'which lacks it'],
  ])('cannot have %s as a shard without its tensor', async (shard, cause) => {
    fs.writeFileSync(pathOf('bad.json'), JSON.stringify({ weight_map: { a: shard } }));
    await expect(at.load(pathOf('bad.json'))).rejects.toThrow(cause);
  });

  const floats = (size: number, start = 0) => ({
    dtype: 'F32',
    shape: [size],
    data_offsets: [start, start + 4 * size],
  });
  const encode = `c_codecs\nencode\nq\x00X\0\0\x01\0${'a'.repeat(2 ** 16)}U\x06latin1\x86q\x01`;
  it.each([
    ['a tensor larger than the file', () => safetensors({ a: floats(2 ** 40) }, 8), 'truncated'],
    ['tensors that overlap', () => safetensors({ a: floats(2), b: floats(2, 4) }, 12), 'does not start where'],
    ['a shape unlike its offsets', () => safetensors({ a: { ...floats(2), shape: [3] } }, 8), 'do not match'],
    ['a long header', () => latin1('\0\0\0\x7f\0\0\0\0{"a": {}}'), 'limit of 100,000,000 bytes'],
    ['deep JSON', () => safetensors(`{"a":${'['.repeat(1e5)}`, 0), 'limit of 200 levels'],
    ['a deep pickle', () => withPickle(`N${'\x85'.repeat(1e5)}`), 'limit of 200 levels'],
    ['a pickle of empty lists', () => withPickle(']0'.repeat(2e6 + 1)), 'limit of 2,000,000 containers'],
    ['a pickle that copies', () => withPickle(encode + 'h\x00h\x01R'.repeat(1e4)), 'again and again'],
    ['a function as data', () => withPickle('c_codecs\nencode\n'), 'where data belongs'],
    ['an inherited name', () => withPickle('c__proto__\nconstructor\n'), 'never runs code'],
  ])('are refused for %s', async (_, bytes, cause) => {
    await expect(at.load(bytes())).rejects.toThrow(cause);
  });

  it('cannot inflate past the limit, or to other bytes than were stored', async () => {
    const archive = Buffer.from(zipSync({ 'a.npy': new Uint8Array(2 ** 19) }, { level: 0 }));
    const record = archive.lastIndexOf('PK\x01\x02');
    archive.writeUInt16LE(8, record + 10);
    archive.writeUInt32LE(2 ** 29, record + 24);
    await expect(at.load(archive)).rejects.toThrow('inflated bytes');

    const changed = Buffer.from(fixture('deflated.npz').bytes);
    changed[changed.lastIndexOf('PK\x01\x02') + 16] ^= 1;
    await expect(at.load(changed)).rejects.toThrow('does not inflate to what was stored');
  });
});

describe('at.save', () => {
  it.each(readable)('writes back all that $name holds', async ({ name, want }) => {
    await at.save(await at.load(pathOf(name)), pathOf('copy.pt'));
    expect(describeValue(await at.load(pathOf('copy.pt')))).toEqual(want);
  });

  it('keeps shared and circular references', async () => {
    const value = { tensor: at.ones(1), list: [] };
    value.list.push(value, value.tensor);
    const loaded = await at.load(await at.serialize(value));
    expect([loaded.list[0] === loaded, loaded.list[1] === loaded.tensor]).toEqual([true, true]);
  });

  it('writes views and tied tensors to safetensors, with metadata', async () => {
    const grid = at.arange(6).view(2, 3);
    const tensors = { flags: grid.gt(2), grid, tied: grid, turned: grid.T, row: grid.select(0, 1), none: at.ones(0) };
    await at.save(tensors, pathOf('copy.safetensors'), { metadata: { epoch: '3' } });
    const lists = (named) => Object.entries(named).map(([name, tensor]) => [name, tensor.tolist()]);
    expect(lists(await at.load(pathOf('copy.safetensors')))).toEqual(lists(tensors));
    expect(await at.inspect(pathOf('copy.safetensors'))).toMatchObject({
      format: 'safetensors',
      metadata: { epoch: '3' },
    });
  });

  it.each(['torch', 'safetensors'])('writes the values at the call, as %s', async (format) => {
    const kept = at.ones(2);
    const { saving } = at.scope(() => ({ saving: at.serialize({ kept, freed: kept.add(1) }, { format }) }));
    kept.zero_();
    const loaded = await at.load(await saving);
    expect([...loaded.kept.tolist(), ...loaded.freed.tolist(), ...kept.tolist()]).toEqual([1, 1, 2, 2, 0, 0]);
  });

  it.each([
    [{ a: [new at.nn.Linear(1, 1)] }, {}, "cannot save the Linear at 'a.0'"],
    [{ when: new Date() }, {}, "cannot save the Date at 'when'"],
    [new Map([[{}, 1]]), {}, 'cannot be a key'],
    [at.ones(Array(65).fill(1)), {}, 'would not load again'],
    [{ epoch: 3 }, { format: 'safetensors' }, "'epoch' is of type int"],
    [{}, { format: 'safetensors', metadata: { epoch: 3 } }, 'object of strings'],
    [{}, { metadata: {} }, "only the 'safetensors' format"],
    [{}, { format: 'npz' }, "not 'npz'"],
    [{}, { protocol: 2 }, "unexpected keyword argument 'protocol'"],
  ])('refuses what it cannot write: %#', async (value, options, cause) => {
    await expect(at.save(value, pathOf('never.pt'), options)).rejects.toThrow(cause);
    expect(fs.existsSync(pathOf('never.pt'))).toBe(false);
  });

  it('leaves the old file whole, and nothing else, when the disk fills', async () => {
    await at.save('old', pathOf('kept.pt'));
    const before = fs.readdirSync(folder);
    const full = vi.spyOn(fs.promises, 'writeFile').mockImplementation(async (handle) => {
      await handle.write('half');
      throw new Error('ENOSPC');
    });
    await expect(at.save('new', pathOf('kept.pt')).finally(() => full.mockRestore())).rejects.toThrow('ENOSPC');
    expect([await at.load(pathOf('kept.pt')), fs.readdirSync(folder)]).toEqual(['old', before]);
  });

  it("keeps a link and the file's permissions", async () => {
    fs.writeFileSync(pathOf('private.pt'), '', { mode: 0o600 });
    fs.symlinkSync('private.pt', pathOf('latest.pt'));
    await at.save('new', pathOf('latest.pt'));
    expect([await at.load(pathOf('private.pt')), fs.statSync(pathOf('private.pt')).mode & 0o777]).toEqual([
      'new',
      0o600,
    ]);
  });
});

describe('training', () => {
  const runs = fixtures
    .filter(({ run }) => run)
    .map((one) => ({ ...one, title: `${one.run.optimizer[0]} and ${one.run.scheduler[0]}` }));

  it.each(runs)("resumes PyTorch's run of $title", async ({ run, bytes }) => {
    const checkpoint = await at.load(bytes);
    at.testing.assert_close(resume(run, checkpoint), checkpoint.next_losses, { rtol: 1e-4, atol: 0 });
  });

  it.each(runs)('resumes its own run of $title exactly', async ({ run }) => {
    const checkpoint = await interruptedRun(run);
    expect(resume(run, checkpoint)).toEqual(checkpoint.next_losses);
  });
});

// Never write these files again: they stand for those that users of each release have.
describe('files saved by release 0.1.0', () => {
  it.each(['checkpoint.pt', 'dtypes.safetensors'])('still open: %s', async (name) => {
    const wanted = JSON.parse(fs.readFileSync('test/files/0.1.0/contents.json', 'utf8'));
    expect(describeValue(await at.load(`test/files/0.1.0/${name}`))).toEqual(wanted[name]);
  });
});

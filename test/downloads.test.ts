import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { at } from '#at';
import { describeValue, fixture } from './files/fixtures.js';

const { bytes, want } = fixture('checkpoint.pt');
const index = fixture('model.index.json');

/** A server on the loopback address, which answers as its `answer` says and notes what it was asked. */
async function listen() {
  const site = { origin: '', asked: [], answer: null };
  const server = createServer((request, response) => {
    site.asked.push(request);
    site.answer(request, response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  afterAll(() => server.close().closeAllConnections());
  return Object.assign(site, { origin: `http://127.0.0.1:${server.address().port}` });
}

const [site, mirror] = [await listen(), await listen()];
const withPassword = (path) => `${site.origin.replace('//', '//me:s%40cret@')}${path}`;

function serveShards({ url }, response) {
  const file = index.files[decodeURIComponent(url.replace(/\?.*/, '').split('/').at(-1))];
  if (file) response.end(Buffer.from(file, 'base64'));
  else response.writeHead(404).end();
}

/** Sends at most `limit` bytes of `file`, and then drops the connection. With an `etag` it serves ranges. */
function serveAtMost(limit, file, etag?) {
  return ({ headers }, response) => {
    const start = etag ? Number(/\d+/.exec(headers.range ?? '0')) : 0;
    const rest = file.subarray(start);
    response.writeHead(start ? 206 : 200, { 'content-length': rest.length, ...(etag && { etag }) });
    if (rest.length <= limit) response.end(rest);
    else response.write(rest.subarray(0, limit), () => setTimeout(() => response.destroy(), 20));
  };
}

const inTurn =
  (...answers) =>
  (request, response) =>
    (answers.length > 1 ? answers.shift() : answers[0])(request, response);

const root = fs.mkdtempSync(join(tmpdir(), 'tfjs-aten-'));
afterAll(() => fs.rmSync(root, { recursive: true }));
let folder;
beforeEach(() => {
  folder = fs.mkdtempSync(join(root, 'hub-'));
  at.hub.set_dir(folder);
  for (const one of [site, mirror]) Object.assign(one, { asked: [], answer: (_, response) => response.end(bytes) });
});

describe('a request', () => {
  it('gives its headers and query to the shards, which lie beside the address asked for', async () => {
    mirror.answer = serveShards;
    site.answer = ({ url }, response) => {
      const name = url.replace(/\?.*/, '').split('/').at(-1);
      response.writeHead(302, { location: url.startsWith('/v2/') ? `${mirror.origin}/blobs/${name}` : `/v2/${name}` });
      response.end();
    };
    const headers = { authorization: 'Bearer 1', 'x-key': '2' };
    const loaded = await at.load(new Request(`${site.origin}/latest/model.index.json?token=3`, { headers }));
    expect(describeValue(loaded)).toEqual(index.want);
    expect(site.asked.map(({ url }) => url).filter((url) => url.startsWith('/latest/'))).toEqual(
      ['model.index.json', 'one%201.safetensors', 'two.bin'].map((name) => `/latest/${name}?token=3`),
    );
    for (const asked of site.asked) expect(asked.headers).toMatchObject(headers);
    expect(mirror.asked.map((asked) => [asked.headers.authorization, asked.headers['x-key']])).toEqual(
      Array(3).fill([undefined, undefined]),
    );
  });

  it("sends an address's password, and never prints it", async () => {
    site.answer = serveShards;
    const files = new Set();
    await at.load(withPassword('/model.index.json'), { on_progress: ({ file }) => files.add(file) });
    expect(site.asked.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill(`Basic ${btoa('me:s@cret')}`));
    expect([...files].join()).not.toContain('cret');
    await expect(at.load('http://me:secret@/a.pt')).rejects.toThrow(
      'Cannot load http:///a.pt: it is not a valid address.',
    );
  });

  it.each([
    ['an option', (url, signal, options) => at.load(url, { signal, ...options })],
    ['a Request', (url, signal, options) => at.load(new Request(url, { signal }), options)],
    ['an option beside a Response', async (url, signal, options) => at.load(await fetch(url), { signal, ...options })],
    ['an option of export.load', (url, signal, options) => at.export.load(url, { signal, ...options })],
  ])('stops at the signal of %s', async (_, load) => {
    site.answer = (_request, response) => response.write(bytes.subarray(0, 100));
    const [controller, reason] = [new AbortController(), new Error('enough')];
    const on_progress = () => setTimeout(() => controller.abort(reason));
    await expect(load(`${site.origin}/a.pt`, controller.signal, { on_progress })).rejects.toBe(reason);
    expect(site.asked.length).toBe(1);
  });

  it('stops reading bytes at a signal too, and takes nothing else for one', async () => {
    const controller = new AbortController();
    const loading = at.load(bytes, { signal: controller.signal, on_progress: () => controller.abort() });
    await expect(loading).rejects.toMatchObject({ name: 'AbortError' });
    await expect(at.load(bytes, { signal: controller })).rejects.toThrow('must be an AbortSignal');
  });
});

describe('an interrupted download', () => {
  const other = Buffer.alloc(bytes.length, 1);
  const third = Math.ceil(bytes.length / 3);

  it.each([
    ['goes on where it stopped', () => serveAtMost(third, bytes, '"1"'), [0, third, 2 * third]],
    ['starts again without ranges', () => inTurn(serveAtMost(99, other), serveAtMost(1e9, bytes)), [0, 0]],
    [
      'starts again if the file changed',
      () => inTurn(serveAtMost(99, other, '"1"'), serveAtMost(1e9, bytes, '"2"')),
      [0, 99, 0],
    ],
    [
      'outlasts a busy server',
      () => inTurn((_, response) => response.writeHead(503).end(), serveAtMost(1e9, bytes)),
      [0, 0],
    ],
  ])('%s', async (_, answer, starts) => {
    site.answer = answer();
    expect(describeValue(await at.load(`${site.origin}/a.pt`))).toEqual(want);
    expect(site.asked.map(({ headers }) => Number(/\d+/.exec(headers.range ?? '0')))).toEqual(starts);
  });

  it('ends in a clear error', async () => {
    site.answer = serveAtMost(99, bytes);
    const error = await at.load(withPassword('/a.pt?token=secret')).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(at.RuntimeError);
    expect(error.message).toMatch(`Cannot load ${site.origin}/a.pt: the connection was dropped after 99 bytes`);
    expect([site.asked.length, /cret/.test(error.stack), error.cause]).toEqual([4, false, undefined]);
    await expect(at.load(await fetch(`${site.origin}/a.pt`))).rejects.toThrow('the connection was dropped');
  });
});

describe('at.hub', () => {
  const load = (path, ...rest) => at.hub.load_state_dict_from_url(`${site.origin}${path}`, ...rest);
  const digest = createHash('sha256').update(bytes).digest('hex');

  it("downloads once, to PyTorch's place", async () => {
    for (let i = 0; i < 2; i++) expect(describeValue(await load('/v1/a.pt'))).toEqual(want);
    expect(site.asked.length).toBe(1);
    expect(fs.readFileSync(join(folder, 'checkpoints', 'a.pt'))).toEqual(bytes);
  });

  it('takes a file that PyTorch downloaded, or one of the given name', async () => {
    fs.writeFileSync(join(folder, 'a.pt'), bytes);
    expect(describeValue(await load('/a.pt', folder, 'cpu'))).toEqual(want);
    expect(describeValue(await load('/b.pt', { model_dir: folder, file_name: 'a.pt' }))).toEqual(want);
    expect(site.asked).toEqual([]);
  });

  it('keeps apart addresses that end in one name, also at the same time', async () => {
    site.answer = async ({ url }, response) => response.end(await at.serialize(url));
    const paths = ['/small/model.pt', '/large/model.pt', '/large/model.pt?revision=2'];
    for (let i = 0; i < 2; i++) expect(await Promise.all(paths.map((path) => load(path)))).toEqual(paths);
    expect(site.asked.length).toBe(3);
  });

  it('keeps shards, and any other file', async () => {
    site.answer = serveShards;
    for (let i = 0; i < 2; i++) expect(describeValue(await load('/model.index.json'))).toEqual(index.want);
    expect(Buffer.from(await at.hub.read_from_url(`${site.origin}/model.index.json`))).toEqual(index.bytes);
    expect(site.asked.length).toBe(3);
  });

  it('checks hashes, and keeps nothing of a bad download', async () => {
    const wrong = `invalid hash value (expected "00", got "${digest}")`;
    await expect(load('/a-00.pt', { model_dir: folder, check_hash: true })).rejects.toThrow(wrong);
    await expect(at.hub.download_url_to_file(site.origin, join(folder, 'b.pt'), '00')).rejects.toThrow(wrong);
    site.answer = inTurn((_, response) => response.end('<html>Please log in</html>'), site.answer);
    await expect(load('/a.pt', folder)).rejects.toThrow('HTML page');
    expect(fs.readdirSync(folder)).toEqual([]);

    expect(describeValue(await load(`/a-${digest.slice(0, 8)}.pt`, { check_hash: true }))).toEqual(want);
    await at.hub.download_url_to_file(site.origin, join(folder, 'b.pt'), digest);
    expect(fs.readFileSync(join(folder, 'b.pt'))).toEqual(bytes);
  });
});

describe('converting while loading', () => {
  const long = at.arange(300_000).div(7);
  const tensors = { long, half: at.ones(2, 3).half(), steps: at.arange(3), none: at.ones(0) };

  it.each(['torch', 'safetensors'])('gives floating tensors the dtype, from %s', async (format) => {
    const loaded = await at.load(await at.serialize(tensors, { format }), { dtype: at.bfloat16 });
    for (const [name, tensor] of Object.entries(tensors)) {
      const expected = tensor.is_floating_point() ? tensor.bfloat16() : tensor;
      at.testing.assert_close(loaded[name], expected, { rtol: 0, atol: 0 });
    }
  });

  it.each(['checkpoint.pt', 'legacy.pth', 'big_endian.pt', 'deflated.pt', 'deflated.npz', 'model.index.json'])(
    'keeps the values, views and Parameters of %s',
    async (name) => {
      site.answer = serveShards;
      const source = name.endsWith('.json') ? `${site.origin}/${name}` : fixture(name).bytes;
      const widened = JSON.stringify(fixture(name).want).replace(/(?<="dtype":"torch\.)b?float\d+/g, 'float64');
      expect(describeValue(await at.load(source, { dtype: at.float64 }))).toEqual(JSON.parse(widened));
    },
  );

  it('maps each tensor before it reads the next', async () => {
    const file = await at.serialize({ a: long, b: long.neg() }, { format: 'safetensors' });
    const on_progress = vi.fn();
    const map = (name, tensor) => [
      name,
      tensor.index(7).item(),
      on_progress.mock.lastCall[0].loaded < 0.6 * file.length,
    ];
    const loaded = await at.load(file, { map, on_progress });
    expect([loaded.a, loaded.b.slice(0, 2)]).toEqual([
      ['a', 1, true],
      ['b', -1],
    ]);
    await expect(at.load(bytes, { map })).rejects.toThrow('needs a state dict');
    await expect(at.load(bytes, { dtype: at.int8 })).rejects.toThrow('not torch.int8');
  });
});

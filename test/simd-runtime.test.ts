import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { at } from '#at';

/** Runs a script in a process of its own, which has to end by itself, and parses all that it printed. */
function inFreshNode(script, flags = []) {
  const source = `const { at } = await import('#at'); ${script}`;
  const args = [...flags, '--input-type=module', '-e', source];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8', timeout: 100_000, stdio: 'pipe' }));
}

test('threads give the same bits, and do not keep the process alive', () => {
  const script = `
    const [a, x, w] = [at.randn([200, 200]), at.randn([1, 16, 40, 40]), at.randn([16, 16, 3, 3])];
    const [layer, row, heads] = [new at.nn.Linear(999, 777).bfloat16(), at.randn([1, 999]).bfloat16(), at.randn([4, 90, 64])];
    const { quantize_, Int4WeightOnlyConfig } = await import('tfjs-aten/ao');
    const small = at.nn.deepcopy(layer);
    quantize_(small, new Int4WeightOnlyConfig());
    const products = () => [small(row), a.mm(a), a.double().mm(a.double()), layer(row), layer(row).mm(layer.weight)];
    const attended = () => at.nn.functional.scaled_dot_product_attention(heads, heads, heads, { is_causal: true });
    const compute = () => at.cat([...products(), at.conv2d(x, w), attended()].map((result) => result.flatten()));
    const want = compute();
    const report = [];
    for (const count of [3, 1, 2]) {
      at.set_num_threads(count);
      // Workers take tasks only once they have received the heaps, to which weights move after some uses.
      for (let round = 0; round < 9; round++) compute();
      await new Promise((resolve) => setTimeout(resolve, 200));
      report.push([at.get_num_threads(), [1, 2, 3, 4, 5, 6].every(() => compute().equal(want))]);
    }
    console.log(JSON.stringify(report));`;
  expect(inFreshNode(script)).toEqual([
    [3, true],
    [1, true],
    [2, true],
  ]);
}, 120_000);

test.each([
  [
    'workers',
    '',
    [
      process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission',
      '--allow-fs-read=*',
    ],
  ],
  ['shared memory', 'delete globalThis.SharedArrayBuffer;', []],
])('without %s there is one thread, and a warning', (_, setup, flags) => {
  const script = `${setup}
    const warnings = [];
    console.warn = (text) => warnings.push(text);
    at.set_num_threads(2);
    const a = at.ones([200, 200]);
    console.log(JSON.stringify([at.get_num_threads(), a.mm(a).sum().item(), warnings]));`;
  expect(inFreshNode(script, flags)).toEqual([1, 200 ** 3, [expect.stringContaining('there is still one')]]);
});

test('a tensor that has become a weight is read by its strides, and stays an ordinary tensor', () => {
  const [x, w] = [at.eye(80), at.arange(6400).float().view(80, 80)];
  const [row, values] = [w.select(0, 1), w.clone()];
  for (let use = 0; use < 20; use++) expect(x.mm(w).equal(values)).toBe(true);
  expect(x.mm(w.t()).equal(values.t())).toBe(true);
  row.fill_(7);
  expect(x.mm(w).equal(values.index_fill(0, at.tensor([1]), 7))).toBe(true);
});

test('a weight that frombuffer made goes on sharing its buffer', () => {
  const values = new Float32Array(6400);
  const weight = new at.nn.Parameter(at.frombuffer(values, { dtype: at.float32 }).view(80, 80), false);
  for (let use = 0; use < 20; use++) {
    values.fill(use);
    expect(at.ones([1, 80]).mm(weight).sum().item()).toBe(6400 * use);
  }
});

test('multiply-add is fused where the engine can, but never under use_deterministic_algorithms', () => {
  // The square of 1 + 2^-12 has a last bit of 2^-24, which only a fused sum keeps.
  const script = `
    const x = 1 + 2 ** -12;
    const [a, b] = [at.tensor([[-1, x]]).expand(64, 2), at.tensor([[1], [x]]).float().expand(2, 64)];
    const lastBit = () => (a.mm(b).amax().item() - 2 ** -11) * 2 ** 24;
    const bits = [false, true, false].map((isOn) => (at.use_deterministic_algorithms(isOn), lastBit()));
    console.log(JSON.stringify(bits));`;
  const [free, deterministic, freeAgain] = inFreshNode(script);
  expect([deterministic, freeAgain]).toEqual([0, free]);
  if (parseInt(process.versions.node) >= 22) expect(free).toBe(1);
});

test('weights are held once, and models that are dropped are collected within one synchronous loop', () => {
  const script = `
    const start = process.memoryUsage().rss;
    const grown = () => (process.resourceUsage().maxRSS * 1024 - start) / 2 ** 20;
    const usedLayer = () => {
      const weight = new at.nn.Parameter(at.empty([2048, 1024]), false).fill_(1);
      for (let use = 0; use < 3; use++) at.nn.functional.linear(at.ones([1, 1024]), weight);
      return weight;
    };
    for (let i = 0; i < 64; i++) usedLayer();
    const dropped = grown();
    const kept = Array.from({ length: 48 }, usedLayer);
    console.log(JSON.stringify([dropped, grown() / (8 * kept.length)]));`;
  const [megabytesOfDropped, shareOfKept] = inFreshNode(script);
  expect(megabytesOfDropped).toBeLessThan(256);
  expect(shareOfKept).toBeLessThan(1.4);
});

test('a weight that takes the room of a freed one starts as zeros, and leaves its neighbours alone', () => {
  const weight = () => new at.nn.Parameter(at.empty([128, 128]), false);
  const before = weight().fill_(1);
  const [early, late] = [weight().fill_(2), weight().fill_(3)];
  const shown = at.scope(() => weight().fill_(4).numpy());
  early.dispose();
  const kept = weight().fill_(5);
  weight().fill_(6).dispose();
  const totals = [weight(), before, late, kept].map((each) => each.mean().item());
  expect([...totals, shown[0]]).toEqual([0, 1, 3, 5, 4]);
});

test.each([[[]], [['--expose-gc']]])(
  'dead results are collected early, and the flags %j stay as they were',
  (flags) => {
    const script = `
    const { runInNewContext } = await import('node:vm');
    const { GCProfiler } = await import('node:v8');
    const [x, profiler] = [at.ones([1024, 1024]), new GCProfiler()];
    profiler.start();
    for (let i = 0; i < 200; i++) x.add(1);
    const young = profiler.stop().statistics.filter(({ gcType }) => gcType === 'Scavenge');
    console.log(JSON.stringify([young.length, runInNewContext('typeof gc')]));`;
    const [collections, type] = inFreshNode(script, flags);
    expect(collections).toBeGreaterThanOrEqual(49);
    expect(type).toBe(flags.length > 0 ? 'function' : 'undefined');
  },
);

test('set_num_threads refuses what PyTorch refuses', () => {
  expect(() => at.set_num_threads(0)).toThrow('set_num_threads expects a positive integer');
  expect(() => at.set_num_threads(1.5)).toThrow('set_num_threads expects an int, but got float');
  expect(at.get_num_threads()).toBe(1);
});

test('without WebAssembly the plain loops run, on one thread', () => {
  const script = `
    delete globalThis.WebAssembly;
    at.set_num_threads(2);
    const a = at.ones([64, 64]);
    console.log(JSON.stringify([at.get_num_threads(), a.mm(a).add(1).sum().item()]));`;
  expect(inFreshNode(script)).toEqual([1, 65 * 64 * 64]);
}, 120_000);

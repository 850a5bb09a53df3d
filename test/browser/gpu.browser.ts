import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { TRUST } from '../../src/adapters/tfjs/trust.js';
import { expectSoundPasses } from '../backends/expectations.js';
import { CALLS, HALF_KINDS } from '../backends/lowerings.js';
import { readCases, recordingsIn } from '../cases.js';
import { launch, probe, probeFiles, serve, visit } from './chromium.js';

/** How many cases of each family are replayed, evenly spread. All the traps are. */
const SAMPLE = 12;
/** How many calls of each lowering are compared. WebGL compiles a shader for every shape. */
const RUNS = { webgl: Number(process.env.RUNS ?? 4), webgpu: Number(process.env.RUNS ?? 40) };

let browser, site;
beforeAll(async () => {
  [browser, site] = [await launch(), await serve(await probeFiles())];
});
afterAll(async () => {
  site?.close();
  await browser?.close();
});

describe.each(['webgl', 'webgpu'])('on %s', (backend) => {
  let page, complaints;
  beforeAll(async () => {
    ({ page, complaints } = await visit(browser, site.url));
    await probe(page, 'useBackend', backend);
  });
  afterEach(() => expect(complaints.splice(0)).toEqual([]));
  afterAll(() => page?.close());

  test('every lowering agrees with the host', async () => {
    const faults = [];
    for (const kind of Object.keys(CALLS).filter((one) => !TRUST[backend].untrusted[one])) {
      const { lowered, failures } = await probe(page, 'compareWithHost', kind, RUNS[backend]);
      faults.push(...(lowered > 0 ? failures : [`${kind} was never lowered`]));
    }
    expect(faults).toEqual([]);
  });

  test.each(['float16', 'bfloat16'])('lowerings agree with the host on %s', async (floats) => {
    for (const kind of HALF_KINDS)
      expect((await probe(page, 'compareWithHost', kind, 2, { floats })).failures).toEqual([]);
  });

  test.each(['float16', 'bfloat16'])('a gpt in %s runs and trains without a read-back', async (dtype) => {
    await probe(page, 'useBackend', 'aten');
    const [forward, step] = await probe(page, 'measure', 'gpt', dtype);
    await probe(page, 'useBackend', backend);
    const passes = await probe(page, 'measure', 'gpt', dtype);
    [forward, step].forEach(({ values }, pass) =>
      values.forEach((value, i) => expect(passes[pass].values[i]).toBeCloseTo(value, 1)),
    );
    for (const { read_backs, fallbacks } of passes) expect(read_backs, JSON.stringify(fallbacks)).toBe(0);
  });

  test.each(recordingsIn('test/cases'))('%s answers as PyTorch does', async (family) => {
    const all = readCases('test/cases', family);
    const step = family === 'tfjs_traps' ? 1 : Math.ceil(all.length / SAMPLE);
    const failures = await probe(page, 'replay', JSON.stringify(all.filter((_, position) => position % step === 0)));
    expect(failures.filter(Boolean).map(({ report }) => report)).toEqual([]);
  });

  test('a long sum does not drift', async () => expect(await probe(page, 'longSum')).toBeCloseTo(2e5, 0));

  test('elements past 2^24 keep their places', async () => {
    // A page of its own, since tfjs keeps the large textures and warns of their size.
    const own = await visit(browser, site.url);
    await probe(own.page, 'useBackend', backend);
    const sound = { last: [0, 1, 2, 3], read_backs: 0 };
    const flat = { ...sound, read_backs: Number(backend === 'webgl') };
    expect(await probe(own.page, 'pastExactPositions')).toEqual({ row: sound, write: sound, reshape: sound, flat });
    await own.page.close();
  });

  test.each(['gpt', 'resnet'])('a %s runs and trains without a read-back, in flat memory', async (name) => {
    await probe(page, 'useBackend', 'aten');
    const reference = await probe(page, 'measure', name);
    await probe(page, 'useBackend', backend);
    const passes = await probe(page, 'measure', name);
    expectSoundPasses(passes, reference);
    for (const { read_backs, fallbacks } of passes) expect(read_backs, JSON.stringify(fallbacks)).toBe(0);
  });

  test('crossing to tfjs and back stays on the GPU', async () => {
    const values = [
      [
        [8, 12],
        [8, 12],
      ],
      [
        [0, 1],
        [0, 1],
      ],
      [1, 1],
      [
        [0, 0],
        [1, 1],
      ],
    ];
    expect(await probe(page, 'crossOver')).toEqual({ read_backs: 0, added: 4, values });
  });

  test('so does crossing at rank 7', async () => {
    const shape = [2, 1, 1, 1, 1, 1, 2];
    expect(await probe(page, 'crossAtRankSeven')).toEqual({ read_backs: 0, shape, values: [0, 1, 1, 0] });
  });

  test('common steps and their gradients read nothing back', async () => {
    expect(Object.entries(await probe(page, 'readsOfSteps')).filter(([, reads]) => reads > 0)).toEqual([]);
  });

  test.each(['before a read', 'before an async read', 'during an async read'])(
    'a GPU lost %s is an error, and the host takes over',
    async (how) => {
      const own = await visit(browser, site.url);
      await probe(own.page, 'useBackend', backend);
      expect(await probe(own.page, 'loseGpu', how)).toEqual({
        zeros: [0, 0, 0],
        error: "RuntimeError: the tfjs backend lost this tensor's data: the GPU stopped working",
        afterwards: [3, 3, 3],
      });
      await own.page.close();
    },
  );

  test('tensors stay valid when the backend changes', async () => {
    const total = await probe(page, 'switchBetween', ['webgl', 'webgpu', 'aten', 'webgpu', 'webgl', 'cpu', backend]);
    expect(total).toEqual([
      [7, 0],
      [7, 0],
    ]);
  });
});

test('WebGPU running out of memory is an error, and the host takes over', async () => {
  const { page } = await visit(browser, site.url);
  await probe(page, 'useBackend', 'webgpu');
  expect(await probe(page, 'exhaustGpu')).toEqual({
    error: "RuntimeError: the tfjs backend lost this tensor's data: the GPU ran out of memory",
    afterwards: [3, 3, 3],
  });
});

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { at } from 'tfjs-aten';
import { port } from 'tfjs-aten/port';
import { logging } from 'tfjs-aten/python/libraries/transformers';
import { describe, expect, test } from 'vitest';

const HERE = resolve('test/libraries');
const answers = JSON.parse(gunzipSync(readFileSync(`${HERE}/answers.json.gz`)));

const sources = Object.fromEntries(
  ['cases.py', 'models.py'].map((name) => [name, readFileSync(`${HERE}/${name}`, 'utf8')]),
);
const { files, diagnostics } = await port('cases.py', { files: sources });
for (const { path, text } of files) {
  mkdirSync(dirname(`${HERE}/translated/${path}`), { recursive: true });
  writeFileSync(`${HERE}/translated/${path}`, text);
}
const cases = await import(`${HERE}/translated/cases.ts`);
const { ToyConfig, ToyForCausalLM } = await import(`${HERE}/translated/models.ts`);
logging.set_verbosity_error();

/** As scripts/record/libraries.py writes a value. */
function plain(value) {
  if (value instanceof at.Tensor) return { dtype: String(value.dtype), data: value.tolist() };
  return Array.isArray(value) ? value.map(plain) : value instanceof at.Scalar ? Number(value) : value;
}

/** Floats may differ by rounding. */
function near(value) {
  if (Array.isArray(value)) return value.map(near);
  if (value?.dtype) return { ...value, data: near(value.data) };
  return typeof value === 'number' && Math.abs(value) < 1e6 ? expect.closeTo(value, 4) : value;
}

describe('the stand-ins give what the real libraries gave', () => {
  test('all is translated', () => expect(diagnostics).toEqual([]));
  test.each(Object.keys(answers))('%s', async (name) => {
    expect(plain(await cases[name]())).toEqual(near(answers[name]));
  });
});

test('stream gives the tokens of generate, a step at a time', () => {
  const [model, options] = [cases.build(), { max_new_tokens: 5 }];
  const steps = at.stack([...model.stream(cases.TOKENS, options)], 1);
  expect(steps.tolist()).toEqual(model.generate(cases.TOKENS, options).index`:, 4:`.tolist());
});

test('generate names what it cannot do', () => {
  const generate = (options) => () => cases.build().generate(cases.TOKENS, options);
  expect(generate({ num_beams: 4 })).toThrow("does not support 'num_beams'");
  expect(generate({ max_new_token: 4 })).toThrow("not used by the model: ['max_new_token']");
  expect(generate({ do_sample: true, temperature: 0 })).toThrow('`temperature` must be greater than 0');
});

describe('from_pretrained', () => {
  const saved = `${HERE}/saved/half-base`;

  async function loadWith(contents) {
    const folder = mkdtempSync(join(tmpdir(), 'pretrained-'));
    for (const [name, content] of Object.entries(contents)) writeFileSync(join(folder, name), content);
    return ToyForCausalLM.from_pretrained(folder).finally(() => rmSync(folder, { recursive: true }));
  }
  const [config, weights] = ['config.json', 'model.safetensors'].map((name) => readFileSync(`${saved}/${name}`));

  test('reads a config with a byte order mark and CRLF', async () => {
    const edited = `\ufeff${String(config).replaceAll('\n', '\r\n')}`;
    const model = await loadWith({ 'config.json': edited, 'model.safetensors': weights });
    expect(model.config).toBeInstanceOf(ToyConfig);
    expect(model.dtype).toBe(at.float16);
  });

  test('names the file that is absent or broken', async () => {
    await expect(loadWith({})).rejects.toThrow('does not appear to have a file named config.json');
    await expect(loadWith({ 'config.json': '{' })).rejects.toThrow(/config.json of .* is not valid JSON/);
    await expect(loadWith({ 'config.json': config })).rejects.toThrow('a file named model.safetensors');
  });

  test('refuses a checkpoint that does not fit', async () => {
    await expect(ToyForCausalLM.from_pretrained(saved, { width: 6 })).rejects.toThrow('ignore_mismatched_sizes');
    await expect(ToyForCausalLM.from_pretrained(saved, { widht: 6 })).rejects.toThrow("no setting 'widht'");
  });
});

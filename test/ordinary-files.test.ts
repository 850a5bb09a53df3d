// The files that scripts/record/ordinary_files.py made.
import { runInNewContext } from 'node:vm';
import { describe, expect, it } from 'vitest';
import { at } from '#at';
import { describeValue, readFixtures } from './files/fixtures.js';

const files = readFixtures('ordinary.jsonl.gz');
const file = (name: string) => files.find((one) => one.name === name);

it.each(files.filter(({ want }) => want))('$name reads as in Python', async ({ bytes, want }) => {
  expect(describeValue(await at.load(bytes))).toEqual(want);
});

it.each(files.filter(({ names }) => names))('$name gives classes and constants', async ({ bytes, names }) => {
  expect((await at.load(bytes)).map(String)).toEqual(names);
});

it("PyTorch's constants, and keys with lone surrogates, are saved again", async () => {
  const [{ surrogates }, constants] = [
    await at.load(file('values2.pt').bytes),
    await at.load(file('constants.pt').bytes),
  ];
  expect(await at.load(await at.serialize({ surrogates, constants }))).toEqual({ surrogates, constants });
  expect(constants.at(-1)).toBe(at.sparse_csr);
});

it('bytes may be shared, or come from another realm', async () => {
  const { bytes, want } = file('values2.pt');
  const buffers = [new SharedArrayBuffer(bytes.length), runInNewContext(`new ArrayBuffer(${bytes.length})`)];
  for (const buffer of buffers) new Uint8Array(buffer).set(bytes);
  const views = buffers.map((buffer) => runInNewContext('new Uint8Array(buffer)', { buffer }));
  for (const source of [...buffers, ...views]) expect(describeValue(await at.load(source))).toEqual(want);
});

it("a program's dicts may have bools and None as keys", async () => {
  const { bytes, gives } = file('keyed.pt2');
  const given = new Map([null, false, 'false'].map((key, i) => [key, at.tensor([i + 1]).float()]));
  expect(describeValue((await at.export.load(bytes)).module()(given))).toEqual(gives);
});

describe('unknown classes', () => {
  const { bytes } = file('trainer.pt');

  it('are refused with the option that loads them', async () => {
    await expect(at.load(bytes)).rejects.toThrow(/__main__.Callback.*allow_unknown_classes: true/);
  });

  it('load as data that cannot be saved', async () => {
    const { state_dict, callback, others, when } = await at.load(bytes, { allow_unknown_classes: true });
    expect([state_dict.w.tolist(), callback.state.best.item()]).toEqual([[1, 1], 0.5]);
    expect(callback.state.owner).toBe(callback);
    expect(when).toBeInstanceOf(at.PythonObject);
    expect(others).toMatchObject([
      { name: '__main__.Stage', args: [1] },
      { name: '__main__.Span', args: [1, 2] },
      { name: '__main__.History', items: [0.5] },
      { name: '__main__.Settings', entries: [['lr', 0.1]] },
      { name: '__main__.ByKeyword', args: [1, { patience: 2 }] },
      { name: '__main__.Callback', args: null },
    ]);
    for (const value of others) await expect(at.serialize(value)).rejects.toThrow('cannot save the PythonObject');
  });

  it("leave a whole module's weights in reach", async () => {
    const { bytes: module } = file('module.pth');
    const { state } = await at.load(module, { allow_unknown_classes: true });
    expect(state._parameters.weight.size()).toEqual([1, 2]);
    expect((await at.inspect(module)).tensors.map(({ name }) => name)).toEqual([
      '_parameters.weight',
      '_parameters.bias',
    ]);
  });
});

it.each(files.filter(({ listing }) => listing))('$name is listed, though its dtypes do not load', async (one) => {
  const { tensors, nbytes } = await at.inspect(one.bytes);
  expect([tensors.map(Object.values).toSorted(), nbytes]).toEqual([one.listing.toSorted(), one.nbytes]);
  await expect(at.load(one.bytes)).rejects.toThrow('is not supported');
});

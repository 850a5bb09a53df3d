import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { at } from '#at';
import { readCases } from '../cases.js';
import { compare } from '../replay/compare.js';
import { type RecordedProgram, archiveOf, argumentsOf, fineTune, moduleOf, replay } from './replay.js';

const programs = readCases('test/export', 'programs') as unknown as RecordedProgram[];
const named = (name: string) => programs.find(({ op }) => op === name)!;

/** A copy in which the entry whose name ends with `suffix` has been rewritten. */
function edited(program: RecordedProgram, edit: (text: string) => string, suffix = 'models/model.json') {
  const entries = Object.entries(program.entries).map(([name, text]) => [
    name,
    name.endsWith(suffix) ? edit(text) : text,
  ]);
  return { ...program, entries: Object.fromEntries(entries) };
}

const withGuard = (guard: string) =>
  edited(named('guarded'), (text) => JSON.stringify({ ...JSON.parse(text), guards_code: [guard] }));

describe.each(programs)('the program $op', (program) => {
  it("gives PyTorch's answers and state", async () => {
    const module = await moduleOf(program);
    replay(module, program);
    expect(Object.keys(module.state_dict()).sort()).toEqual(Object.keys(program.state!.dict).sort());
    for (const [name, tensor] of Object.entries(module.state_dict())) compare(tensor, program.state!.dict[name], name);
    if (program.losses)
      expect(fineTune(module, program)).toEqual(program.losses.map((loss) => expect.closeTo(loss, 4)));
  });

  it('gives them too while it frees each value after its last use', async () => {
    const module = await moduleOf(program);
    expect(() => at.no_grad(() => replay(module, program))).not.toThrow();
  });
});

describe("a program's module", () => {
  it('has one parameter for tied weights', async () => {
    const module = await moduleOf(named('tied'));
    expect(module.get_parameter('head.weight')).toBe(module.get_parameter('embed.weight'));
    expect(module.parameters()).toHaveLength(1);
  });

  it('follows deepcopy, load_state_dict and a change of dtype', async () => {
    const module = await moduleOf(named('modes'));
    const copy = at.nn.deepcopy(module);
    const zeros = Object.entries(copy.state_dict()).map(([name, tensor]) => [name, at.zeros_like(tensor)]);
    copy.load_state_dict(Object.fromEntries(zeros), { assign: true });
    expect((copy.double()(at.ones(2).double()) as at.Tensor).tolist()).toEqual([0, 0]);
    replay(module, named('modes'));
  });

  it('cannot change its mode', async () => {
    const module = await moduleOf(named('modes'));
    expect(() => module.eval()).toThrow('Calling eval() is not supported yet.');
    expect(() => module.train()).toThrow('Calling train() is not supported yet.');
  });

  it('names the fields of a named tuple', async () => {
    const [pair] = (await moduleOf(named('records')))(at.tensor([1.5, 3, 2])) as { high: at.Tensor }[];
    expect(pair.high.item()).toBe(3);
  });

  it('refuses inputs of another kind', async () => {
    const module = await moduleOf(named('nested'));
    const [batch, pair, factor, keywords] = argumentsOf(named('nested').calls[0]) as Record<string, at.Tensor>[];
    const withBatch = (changes: object) => () => module({ ...batch, ...changes }, pair, factor, keywords);
    expect(withBatch({ x: batch.x.long() })).toThrow("batch['x'] to have dtype torch.float32, but got torch.int64");
    expect(withBatch({ x: batch.x.flatten() })).toThrow('Unexpected number of dimensions');
    expect(withBatch({ x: 1 })).toThrow('to be a tensor, but got int');
    expect(withBatch({ rest: [] })).toThrow('to be an array of 2');
    expect(withBatch({ y: 1 })).toThrow('to have the keys [x, rest]');
    expect(() => module(batch, pair, factor)).toThrow("missing argument 'mask'");
    expect(() => module(batch, pair, factor, { ...keywords, other: 1 })).toThrow("unexpected keyword argument 'other'");
    expect(() => module(batch, pair, factor, { ...keywords, bias: batch.x })).toThrow('Guard failed: bias == None');
  });
});

describe('at.export.load', () => {
  it('lists every op that it lacks, and reaches nothing but ATen', async () => {
    const renamed = edited(named('classifier'), (text) =>
      text
        .replace('aten.conv2d.default', 'custom.conv.default')
        .replace('aten.relu.default', 'aten.relu.constructor')
        .replace('torch.ops.aten.linear.default', 'builtins.eval'),
    );
    await expect(moduleOf(renamed)).rejects.toThrow('aten.relu.constructor, builtins.eval, custom.conv.default');
  });

  it.each([
    ['process.exit(1)', 'is not supported'],
    ["L['x'].constructor == 1", 'is not supported'],
    ['1 +', 'is not an expression'],
    [`${'('.repeat(500)}1${')'.repeat(500)}`, 'levels of nesting'],
    [`${'1+'.repeat(5000)}1`, 'tokens in an expression'],
  ])('parses guard %# and never runs it', async (guard, reason) => {
    await expect(moduleOf(withGuard(guard))).rejects.toThrow(reason);
  });

  it.each([
    ["2 <= L['x'].size()[0] <= 8", true],
    ["2 <= L['x'].size()[0] <= 7", false],
    ["(-L['count']) // 2 == -2 and -7 % L['count'] == 2", true],
    ["not max(L['count'], 2) ** 2 > 8 or math.floor(-0.5) == 0", false],
    ["(1 if L['x'].stride()[0] == 1 else 0) == round(0.5) + 1", true],
  ])('reads %s as Python does', async (guard, holds) => {
    const module = await moduleOf(withGuard(guard));
    if (holds) expect(module(at.ones(8), 3)).toBeInstanceOf(at.Tensor);
    else expect(() => module(at.ones(8), 3)).toThrow('Guard failed');
  });

  it.each(['length', 'call', 'constructor'])('runs a child named %s', async (name) => {
    const rename = (text: string) => text.replaceAll('"first.', `"${name}.`);
    const module = await moduleOf(edited(edited(named('modes'), rename), rename, 'weights_config.json'));
    replay(module, named('modes'));
    expect(Object.keys(module.state_dict())).toContain(`${name}.weight`);
  });

  it.each(['__proto__.weight', 'first.__proto__', 'forward.weight'])('refuses the name %s', async (name) => {
    const rename = (text: string) => text.replaceAll('"first.weight"', `"${name}"`);
    const program = edited(edited(named('modes'), rename), rename, 'weights_config.json');
    await expect(moduleOf(program)).rejects.toThrow(/cannot be named|is taken/);
    expect(at.nn.Module.prototype).not.toHaveProperty('weight');
  });

  it('refuses weights that are cut short, and a file of another kind', async () => {
    await expect(moduleOf(edited(named('modes'), (text) => text.slice(4), 'weight_0'))).rejects.toThrow('reaches past');
    await expect(at.export.load(archiveOf({ 'archive/data.pkl': '' }))).rejects.toThrow('Open it with at.load');
  });

  it('gives only its own errors on damaged programs', async () => {
    const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?|true|false|null|\[\]/g;
    const ODD = ['null', '-1', '0', '7', '0.5', '1e400', 'true', '""', '"__proto__"', '[]', '[[]]', '{}', ''];
    // A changed loop may never end, as in PyTorch.
    const finite = programs.filter(({ op }) => op !== 'while_loop');
    const mutation = fc.record({
      program: fc.constantFrom(...finite),
      suffix: fc.constantFrom('model.json', 'model.json', 'model.json', 'weights_config.json'),
      place: fc.noBias(fc.nat()),
      by: fc.oneof(fc.constantFrom(...ODD), fc.noBias(fc.nat())),
    });
    const property = fc.asyncProperty(mutation, async ({ program, suffix, place, by }) => {
      function mutate(text: string) {
        const tokens = [...text.matchAll(TOKEN)];
        const { 0: old, index } = tokens[place % tokens.length];
        return (
          text.slice(0, index) +
          (typeof by === 'string' ? by : tokens[by % tokens.length][0]) +
          text.slice(index + old.length)
        );
      }
      try {
        (await moduleOf(edited(program, mutate, suffix)))(...argumentsOf(program.calls[0]));
      } catch (error) {
        // Only our errors have this field.
        expect(error, (error as Error).stack).toHaveProperty('hint');
      }
    });
    await fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 300), endOnFailure: true });
  }, 600_000);
});

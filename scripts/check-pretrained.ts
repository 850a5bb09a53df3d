/**
 * Translates published models from their libraries' sources, loads their real weights, and compares them with PyTorch.
 * See docs/pretrained.md.
 */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { type Dynamic, type Tensor, at } from '#at';

interface Case {
  /** On the Hub. */
  name: string;
  module: string;
  export: string;
  inputs: Record<string, Tensor>;
  outputs: Record<string, Tensor>;
  greedy?: { max_new_tokens: number; tokens: Tensor; text: string };
}

/** The largest error allowed in any element, as a part of its tensor's root mean square. */
const TOLERANCE = 1e-3;
const FOLDER = '.pretrained';

const { values: options } = parseArgs({
  options: { only: { type: 'string', default: '' }, recorded: { type: 'boolean', default: false } },
});

async function translate(one: Case, sources: string[]): Promise<Dynamic> {
  const file = one.module.replaceAll('.', '/');
  const source = sources.map((root) => resolve(root, `${file}.py`)).find(existsSync) ?? file;
  const out = resolve(FOLDER, one.export);
  const paths = sources.flatMap((root) => ['--path', root]);
  execFileSync(
    process.execPath,
    ['dist/cli.js', 'port', source, '--only', one.export, '-o', out, '--force', ...paths],
    { stdio: 'pipe' },
  );
  return (await import(pathToFileURL(resolve(out, `${file}.ts`)).href))[one.export];
}

const errorOf = (got: Tensor, want: Tensor): number =>
  String(got.shape) === String(want.shape)
    ? Number(got.sub(want).abs().max().div(want.square().mean().sqrt()).item())
    : Infinity;

/** Says how the model did, and whether that is good enough. */
async function check(one: Case, sources: string[]): Promise<[report: string, isRight: boolean]> {
  const { name, inputs, greedy } = one;
  const made = await translate(one, sources);
  const isTimm = name.startsWith('timm/');
  const model = await (isTimm
    ? made({ pretrained: true, pretrained_cfg: name.split('.')[1] })
    : made.from_pretrained(name, { dtype: at.float32 }));
  model.eval();
  const outputs = at.no_grad(() => (isTimm ? { logits: model(inputs.pixel_values) } : model(inputs)));
  const error = Math.max(...Object.entries(one.outputs).map(([key, want]) => errorOf(outputs[key], want)));
  const report = `error ${error.toExponential(1)}`;
  if (!greedy) return [report, error <= TOLERANCE];
  const tokens = model.generate(inputs.input_ids, { do_sample: false, max_new_tokens: greedy.max_new_tokens });
  const isSame = at.equal(tokens, greedy.tokens);
  return [
    `${report}, ${isSame ? 'the same text as' : 'text other than'} ${JSON.stringify(greedy.text)}`,
    error <= TOLERANCE && isSame,
  ];
}

mkdirSync(FOLDER, { recursive: true });
if (!options.recorded) {
  execFileSync(process.env.TORCH_PYTHON ?? 'python3', ['-B', 'scripts/record/pretrained.py', FOLDER, options.only], {
    stdio: 'inherit',
  });
}
const { sources, cases } = await at.load<{ sources: string[]; cases: Case[] }>(`${FOLDER}/answers.pt`);
const chosen = cases.filter(({ name }) => new RegExp(options.only).test(name));
let passed = 0;
for (const one of chosen) {
  const [report, isRight] = await check(one, sources).catch((error) => [error.stack, false]);
  console.log(`${isRight ? 'ok    ' : 'FAILED'} ${one.name}: ${report}`);
  if (isRight) passed++;
}
console.log(`${passed} of ${chosen.length} models match PyTorch`);
process.exitCode = passed > 0 && passed === chosen.length ? 0 : 1;

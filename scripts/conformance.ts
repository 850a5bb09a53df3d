/** Records the conformance set from PyTorch, replays it on the built package, and writes docs/operators.md. */
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parseArgs } from 'node:util';
import { groupByOp, readCases, recordingsIn } from '../test/cases.js';
import { type Failure, runCase } from '../test/replay/run.js';

interface Outcome {
  suite: string;
  id: string;
  op: string;
  failure: Failure | null;
}

const { values: options } = parseArgs({
  options: {
    seed: { type: 'string', default: '0' },
    cases: { type: 'string' },
    backend: { type: 'string' },
    suite: { type: 'string' },
    op: { type: 'string' },
  },
});

function record(): string {
  const folder = '.conformance';
  const python = process.env.TORCH_PYTHON ?? 'python3';
  try {
    execFileSync(python, ['-c', 'import torch, numpy, scipy'], { stdio: 'ignore' });
  } catch {
    console.error(
      `${python} cannot import torch, numpy and scipy. Set TORCH_PYTHON, or pass --cases with a recording.`,
    );
    process.exit(2);
  }
  rmSync(folder, { recursive: true, force: true });
  execFileSync(python, ['-B', 'scripts/record/conformance.py', folder, '--seed', options.seed], { stdio: 'inherit' });
  return folder;
}

async function useBackend(name: string): Promise<void> {
  const require = createRequire(import.meta.url);
  if (name !== 'aten') require(`@tensorflow/tfjs-backend-${name}`);
  if (!(await require('@tensorflow/tfjs-core').setBackend(name))) throw new Error(`The ${name} backend did not start`);
}

function replay(folder: string): Outcome[] {
  const [suites, ops] = [options.suite, options.op].map((pattern = '.*') => new RegExp(`^(?:${pattern})$`));
  return recordingsIn(folder)
    .filter((suite) => suites.test(suite))
    .flatMap((suite) =>
      readCases(folder, suite)
        .filter(({ op }) => ops.test(op))
        .map((recorded) => ({ suite, id: recorded.id, op: recorded.op, failure: runCase(recorded) })),
    );
}

const failing = (outcomes: Outcome[]): Outcome[] => outcomes.filter(({ failure }) => failure);
const passCount = (outcomes: Outcome[]): number => outcomes.length - failing(outcomes).length;

function table(header: string[], rows: (string | number)[][]): string {
  const lines = [header, header.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function totals(outcomes: Outcome[]): string {
  const row = (name: string, some: Outcome[]): (string | number)[] => {
    const percent = Math.floor((10_000 * passCount(some)) / some.length) / 100;
    return [name, some.length, passCount(some), `${percent}%`];
  };
  const names = [...new Set(outcomes.map(({ suite }) => suite))];
  const inSuite = (name: string): Outcome[] => outcomes.filter(({ suite }) => suite === name);
  const rows = names.map((name) => row(`\`${name}\``, inSuite(name)));
  return table(['Suite', 'Cases', 'Passed', 'Share'], [...rows, row('all', outcomes)]);
}

/** Text as one table cell of code. */
const cell = (text: string): string => `\`\` ${text.replace(/\s+/g, ' ').replaceAll('|', '\\|')} \`\``;

function report(outcomes: Outcome[]): string {
  const ops = groupByOp(outcomes).sort(([a], [b]) => (a < b ? -1 : 1));
  const whole = ops.filter(([, some]) => failing(some).length === 0);
  const failures = failing(outcomes).map(({ op, id, failure }) => [`\`${op}\``, id, cell(failure?.why ?? '')]);
  const status = ops.map(([op, some]) => {
    const unmet = [...new Set(failing(some).map(({ suite }) => suite))].join(', ');
    return [`\`${op}\``, `${passCount(some)}/${some.length}`, unmet ? `differs in ${unmet}` : 'passes'];
  });
  return `# Operators

\`npm run conformance\` generates this page from PyTorch's answers to its own test samples. [testing.md](testing.md) gives the method.
${whole.length} of the ${ops.length} ops, modules and optimizers pass every case. Sparse, quantized, \`masked\`, private and CUDA-only
entries are not recorded.

${totals(outcomes)}

## Failing cases

[differences.md](differences.md) gives each op's reason.

${failures.length ? table(['Op', 'Case', 'Why'], failures) : 'None.'}

## Each op

${table(['Op', 'Cases passed', 'Status'], status)}
`;
}

if (options.backend) await useBackend(options.backend);
const outcomes = replay(options.cases ?? record());
if (outcomes.length === 0) throw new Error('No recorded case matches');
if (options.backend || options.suite || options.op) {
  for (const { failure } of failing(outcomes).slice(0, 20)) console.log(`${failure?.report}\n`);
} else {
  writeFileSync('docs/operators.md', report(outcomes));
}
console.log(totals(outcomes));
process.exitCode = failing(outcomes).length === 0 ? 0 : 1;

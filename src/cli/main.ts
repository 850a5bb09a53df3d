#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { PythonError } from '../at/core/index.js';
import { formatSummary, printable, tensorTable, toJson } from './text.js';

const HELP = `Usage:
  tfjs-aten port FILE.py -o DIR [--only NAME]... [--path DIR]...
      Translate a Python file or a notebook, and the files that it imports, into TypeScript.
  tfjs-aten check FILE.py --model EXPRESSION --inputs ARGUMENTS [--path DIR]...
      Run a model in Python and as its translation, and compare them layer by layer.
      Unlike port, this runs the file's code.
  tfjs-aten inspect FILE
      List a checkpoint's tensors, or a program's inputs, outputs and unsupported ops.
      FILE is a path or URL: torch.save, safetensors, a shard index, .npy, .npz or .pt2.
  tfjs-aten run MODEL.pt2 INPUTS -o OUTPUTS
      Run an exported program. INPUTS is a checkpoint that holds the inputs under the names
      that inspect shows, or in order: a tuple, or names that count from 0, such as input0.

Options:
  -o, --output FILE  Where run writes: safetensors if FILE ends so, otherwise as torch.save does.
                     For port, the folder that it writes to.
      --only NAME    Translate just this class or function, and what it needs.
      --path DIR     A folder of Python packages, such as site-packages.
      --stand-ins F  A JSON file that replaces Python modules with JavaScript ones.
      --strict       Fail, and write nothing, if anything cannot be translated.
      --force        Replace translations that have been edited.
      --model EXPR   The Python that builds the model to check, such as 'Net(8, depth=2)'.
      --inputs ARGS  The arguments of its call, such as 'torch.randn(2, 8), mask=None'.
      --python PATH  The Python to run it in. It needs PyTorch and safetensors.
      --json         Print the result, or the error, as JSON.
  -h, --help         Print this text.
      --version      Print the version.

Exit status: 0 on success, 1 on failure or a difference, 2 for wrong usage, 3 if an inspected program has unsupported ops.`;

const Status = { success: 0, failure: 1, usage: 2, unsupported: 3 } as const;

const OPTIONS = {
  output: { type: 'string', short: 'o' },
  only: { type: 'string', multiple: true },
  path: { type: 'string', multiple: true },
  'stand-ins': { type: 'string' },
  strict: { type: 'boolean' },
  force: { type: 'boolean' },
  model: { type: 'string' },
  inputs: { type: 'string' },
  python: { type: 'string' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const;

class UsageError extends Error {}

const checkUsage: (condition: unknown, message: string) => asserts condition = (condition, message) => {
  if (!condition) throw new UsageError(message);
};

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  const [command, ...files] = positionals;
  const { output } = values;
  if (values.help || values.version) {
    const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
    console.log(values.help ? HELP : version);
    return Status.success;
  }
  if (command === 'port') {
    checkUsage(files.length === 1 && output, 'port takes one Python file and --output');
    const { portFile } = await import('./port.js');
    const { written, diagnostics } = await portFile(files[0], { ...values, output });
    if (values.json) console.log(toJson({ written, diagnostics }));
    else {
      for (const { file, line, message } of diagnostics) console.error(printable(`${file}:${line}: ${message}`));
      console.log(
        written.length > 0
          ? `Wrote ${printable(written[0])}${written.length > 1 ? ` and ${written.length - 1} more` : ''}`
          : 'Wrote nothing',
      );
    }
    return written.length > 0 ? Status.success : Status.failure;
  }
  if (command === 'check') {
    const { model, inputs } = values;
    checkUsage(
      files.length === 1 && model && inputs !== undefined,
      'check takes one Python file, --model and --inputs',
    );
    const { checkFile } = await import('./check.js');
    const { first, layers, report } = await checkFile(files[0], { ...values, model, inputs });
    console.log(values.json ? toJson({ first, layers }) : report.split('\n').map(printable).join('\n'));
    return first === null ? Status.success : Status.failure;
  }
  const [{ at }, { runProgram }] = await Promise.all([import('../index.js'), import('./run.js')]);
  if (command === 'inspect') {
    checkUsage(files.length === 1 && output === undefined, 'inspect takes one file, and no --output');
    const summary = await at.inspect(files[0]);
    console.log(values.json ? toJson(summary) : formatSummary(summary));
    return summary.program?.unsupported.length ? Status.unsupported : Status.success;
  }
  checkUsage(command === 'run', command === undefined ? 'give a command' : `unknown command '${command}'`);
  checkUsage(files.length === 2 && output, 'run takes a program, a file of inputs and --output');
  checkUsage(!/\.np[yz]$/i.test(output), 'run writes .safetensors and .pt files, not NumPy ones');
  const tensors = await runProgram(files[0], files[1], output);
  const lines = [`Wrote ${printable(output)}`, ...tensorTable(tensors)];
  console.log(values.json ? toJson({ output, tensors }) : lines.join('\n'));
  return Status.success;
}

function report(error: Error & { code?: unknown }): number {
  const isUsage = error instanceof UsageError || String(error.code).startsWith('ERR_PARSE_ARGS');
  const message = error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
  const hint = isUsage ? 'see tfjs-aten --help' : error instanceof PythonError ? error.hint : undefined;
  if (process.argv.includes('--json')) console.log(toJson({ error: message, hint }));
  else console.error(`tfjs-aten: ${printable(message)}${hint ? `\nHint: ${printable(hint)}` : ''}`);
  return isUsage ? Status.usage : Status.failure;
}

process.exitCode = await main().catch(report);

/** `tfjs-aten check`: runs a model in PyTorch and as its translation, and compares them layer by layer. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { transform } from 'sucrase';
import { at } from '../index.js';
import { PortError, type PortedFile } from '../port/index.js';
import { type SourceFlags, translate } from './port.js';

export interface CheckFlags extends SourceFlags {
  /** Python expressions, which may use the file's names and `torch`. */
  readonly model: string;
  readonly inputs: string;
  readonly python?: string;
}

const PACKAGE = fileURLToPath(new URL('..', import.meta.url));
const BUILDER = 'build_checked_model';

function record(target: string, { path, source }: PortedFile, flags: CheckFlags): void {
  const { model, inputs, python = 'python', path: folders = [] } = flags;
  const stem = path.replace(/\.ts$/, '');
  const root = source.slice(0, -`${stem}.py`.length);
  const module = stem.replace(/\/__init__$/, '').replaceAll('/', '.');
  const args = ['-B', join(PACKAGE, 'python/port_checker.py'), '--', target, module, model, inputs, root, ...folders];
  // What the user's Python prints must not mix with the report.
  const { status, error } = spawnSync(python, args, { stdio: ['ignore', 2, 2] });
  if (error) throw new PortError(`'${python}' could not be started. Name a Python that has PyTorch with --python`);
  if (status !== 0) throw new PortError('the model did not run in Python, so there is nothing to compare with');
}

/** Writes a translation as JavaScript that finds this package, and imports its first file. */
function load(folder: string, files: readonly PortedFile[]): Promise<Record<string, () => at.nn.Module>> {
  const paths = files.map(({ path }) => join(folder, path.replace(/ts$/, 'js')));
  for (const [i, path] of paths.entries()) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, transform(files[i].text, { transforms: ['typescript'], disableESTransforms: true }).code);
  }
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(PACKAGE, join(folder, 'node_modules/tfjs-aten'), 'junction');
  return import(pathToFileURL(paths[0]).href);
}

export async function checkFile(entry: string, flags: CheckFlags): Promise<at.testing.Comparison> {
  if (!entry.endsWith('.py')) throw new PortError(`${entry}: check takes a .py file, since Python has to import it`);
  const builder = `\n\ndef ${BUILDER}():\n    import torch\n    return (${flags.model})\n`;
  const { files } = await translate(entry, { ...flags, only: [BUILDER] }, builder);
  // Inside the user's project, whose packages their stand-ins may import.
  const folder = mkdtempSync(resolve('.tfjs-aten-check-'));
  try {
    const recording = join(folder, 'recording.safetensors');
    record(recording, files[0], flags);
    const model = await (await load(folder, files))[BUILDER]();
    model.eval();
    return at.testing.compare_modules(model, await at.load(recording), { load_weights: true, print: false });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

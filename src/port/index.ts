/** `tfjs-aten/port`: translates PyTorch code from Python to TypeScript. It runs in browsers too. */
import { emit } from './emit/index.js';
import { formatted } from './format/index.js';
import { infer } from './infer/index.js';
import { type ParserFiles, loadParser } from './parse/index.js';
import { type Diagnostic, describe } from './problems.js';
import { Program, type ReadFile } from './resolve/index.js';
import type { StandIns } from './tables/stand-in.js';

export { PortError } from './problems.js';
export type { StandIn } from './tables/stand-in.js';
export type { Diagnostic, ParserFiles, StandIns };

export interface PortOptions {
  /** The Python files by path, or a function that gives a path's text. Paths have forward slashes. */
  readonly files: Readonly<Record<string, string>> | ReadFile;
  /** The top-level names to translate, with all that they reach. Without any, the whole file is translated. */
  readonly only?: readonly string[];
  /** The folders in which imported packages are looked for. */
  readonly paths?: readonly string[];
  readonly standIns?: StandIns;
  /** In a browser, the URLs of the parser's two WebAssembly files. */
  readonly parser?: ParserFiles;
}

export interface PortedFile {
  /** Such as `timm/layers/mlp.ts`. */
  readonly path: string;
  readonly text: string;
  /** The path of the Python file. */
  readonly source: string;
  /** The `mappings` of a source map that leads to it. */
  readonly mappings: string;
}

export interface Port {
  /** The entry's own comes first. */
  readonly files: readonly PortedFile[];
  /** What could not be translated. Each throws if it is ever reached. */
  readonly diagnostics: readonly Diagnostic[];
  /** How many operators and subscripts there are, and how many of them call the runtime. */
  readonly counts: { readonly operators: number; readonly atRunTime: number };
}

/** Translates a Python file or a notebook, and the files that it imports. None of their code is run. */
export async function port(
  entry: string,
  { files, only = [], paths = [], standIns, parser }: PortOptions,
): Promise<Port> {
  const read: ReadFile =
    typeof files === 'function' ? files : (path) => (Object.hasOwn(files, path) ? files[path] : undefined);
  const parse = await loadParser(parser);
  const program = new Program({ entry, only, paths, standIns, read }, parse);
  const emitted = emit(program, infer(program, parse));
  const ported: PortedFile[] = [];
  for (const { path, module, text } of emitted.files)
    ported.push({ path, source: module.file, ...(await formatted(text)) });
  const diagnostics = new Map(emitted.files.flatMap((file) => file.diagnostics).map((one) => [describe(one), one]));
  return { files: ported, diagnostics: [...diagnostics.values()], counts: emitted.tally };
}

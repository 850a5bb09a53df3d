/** `tfjs-aten port`: reads the Python files, and writes their translations. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { type Diagnostic, type Port, PortError, type PortedFile, port } from '../port/index.js';

export interface SourceFlags {
  readonly only?: string[];
  readonly path?: string[];
  readonly 'stand-ins'?: string;
}

export interface PortFlags extends SourceFlags {
  readonly output: string;
  readonly force?: boolean;
  readonly strict?: boolean;
}

const slashed = (path: string): string => path.replaceAll(sep, '/');

const read = (path: string): string | undefined =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8') : undefined;

const STAMP = '// Written by tfjs-aten port, which keeps this file once it is edited. Checksum: ';

const checksumOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);

/** Git may have changed the line endings. */
function isUntouched(path: string): boolean {
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  const start = text.lastIndexOf(STAMP);
  const [, checksum] = /^(\w+)\n\/\/# sourceMappingURL=\S+\n$/.exec(text.slice(start + STAMP.length)) ?? [];
  return start >= 0 && checksum === checksumOf(text.slice(0, start));
}

/** The map is inside the file, since tools that run TypeScript read no other. */
function stamped({ text, source, mappings }: PortedFile, path: string): string {
  const map = JSON.stringify({ version: 3, sources: [slashed(relative(dirname(path), source))], names: [], mappings });
  const url = `data:application/json;base64,${Buffer.from(map).toString('base64')}`;
  return `${text}\n${STAMP}${checksumOf(`${text}\n`)}\n//# ${'sourceMappingURL'}=${url}\n`;
}

export interface PortReport {
  readonly written: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Translates a file on disk, as if it ended with `appended`. */
export async function translate(entry: string, flags: SourceFlags, appended = ''): Promise<Port> {
  const { only, path: folders = [], 'stand-ins': table } = flags;
  const absent = folders.find((folder) => !existsSync(folder));
  if (absent) throw new PortError(`${absent}: there is no such folder`);
  const start = slashed(resolve(entry));
  return port(start, {
    files: (path) => read(path)?.concat(path === start ? appended : ''),
    only,
    paths: folders.map((folder) => slashed(resolve(folder))),
    standIns: table === undefined ? undefined : JSON.parse(readFileSync(table, 'utf8').replace(/^\ufeff/, '')),
  });
}

/** Writes all of the files or none. With `strict`, any diagnostic means none. */
export async function portFile(entry: string, flags: PortFlags): Promise<PortReport> {
  const { output, force, strict } = flags;
  const { files, diagnostics } = await translate(entry, flags);
  const paths = strict && diagnostics.length > 0 ? [] : files.map(({ path }) => join(output, path));
  const edited = force ? [] : paths.filter((path) => existsSync(path) && !isUntouched(path));
  if (edited.length > 0)
    throw new PortError(
      `these files have edits that would be lost: ${edited.join(', ')}. Pass --force to replace them`,
    );
  for (const [i, path] of paths.entries()) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, stamped(files[i], path));
  }
  const shown = (file: string): string => (relative('.', file).startsWith('..') ? file : relative('.', file));
  return { written: paths, diagnostics: diagnostics.map((one) => ({ ...one, file: shown(one.file) })) };
}

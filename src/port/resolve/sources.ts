import type { Parse } from '../parse/index.js';
import { PortError } from '../problems.js';
import { link } from './links.js';
import { Module } from './model.js';

/** Gives a file's text, or undefined where there is no such file. Paths have forward slashes. */
export type ReadFile = (path: string) => string | undefined;

interface Source {
  readonly file: string;
  readonly relativeFile: string;
  readonly isLibrary: boolean;
  readonly text: string;
}

const asFolder = (path: string): string => (path === '' || path.endsWith('/') ? path : `${path}/`);

/** Finds modules beside the entry file and under the search paths, and reads each once. */
export class Sources {
  private readonly roots: readonly { folder: string; isLibrary: boolean }[];
  private readonly found = new Map<string, Source | undefined>();
  private readonly modules = new Map<string, Module>();
  readonly entryName: string;

  constructor(
    entry: string,
    paths: readonly string[],
    private readonly read: ReadFile,
    private readonly parse: Parse,
  ) {
    const text = read(entry);
    if (text === undefined) throw new PortError(`${entry}: there is no such file`);
    const searched = paths.map((path) => ({ folder: asFolder(path), isLibrary: true }));
    const within = searched.find(({ folder }) => entry.startsWith(folder));
    const home = within ?? { folder: entry.slice(0, entry.lastIndexOf('/') + 1), isLibrary: false };
    const relativeFile = entry.slice(home.folder.length);
    const isLibrary = home.isLibrary && relativeFile.includes('/') && !/__name__\s*==\s*.__main__/.test(text);
    this.roots = within ? searched : [home, ...searched];
    this.entryName = relativeFile.replace(/(\/__init__)?\.\w+$/, '').replaceAll('/', '.');
    this.found.set(this.entryName, { file: entry, relativeFile, isLibrary, text });
  }

  /** A module's text, which costs much less than its tree. */
  find(name: string): Source | undefined {
    if (!this.found.has(name)) this.found.set(name, this.search(name));
    return this.found.get(name);
  }

  private search(name: string): Source | undefined {
    if (name === '' || name.startsWith('.')) return undefined;
    const stem = name.replaceAll('.', '/');
    for (const { folder, isLibrary } of this.roots) {
      for (const relativeFile of [`${stem}/__init__.py`, `${stem}.py`]) {
        const text = this.read(folder + relativeFile);
        if (text !== undefined) return { file: folder + relativeFile, relativeFile, isLibrary, text };
      }
    }
    return undefined;
  }

  /** `open` runs once for each module. As in Python, an import cycle sees the part that it has done so far. */
  load(name: string, open: (module: Module) => void): Module | undefined {
    const source = this.find(name);
    if (source !== undefined && !this.modules.has(name)) {
      const { file, relativeFile, isLibrary, text } = source;
      const module = new Module(name, file, relativeFile, isLibrary, text, this.parse(text, file));
      link(module, (other) => this.find(other)?.text, this.parse);
      this.modules.set(name, module);
      open(module);
    }
    return this.modules.get(name);
  }
}

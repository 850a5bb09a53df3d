/** One output file: its names, its imports and its problems. */
import type { Node } from '../parse/index.js';
import { type Diagnostic, describe } from '../problems.js';
import type { External, Module, Variable } from '../resolve/index.js';
import { RUNTIME_ENTRY, TORCH_ENTRY } from '../tables/torch.js';
import { lines, listed, quoted } from './text.js';

/** JavaScript's keywords, and the global names that the output uses. */
const RESERVED = new Set(
  `arguments async await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected public return
  static super switch this throw true try typeof undefined var void while with yield
  Array Generator Infinity Iterable Math NaN Number Object Promise String Symbol Uint8Array`.split(/\s+/),
);

/** The namespaces of `torch` that go by a name of their own. */
const SHORT_NAMES = /^(nn|optim|Tensor)\b/;

export const outputPath = ({ relativeFile }: Module): string => relativeFile.replace(/(\.\w+)?$/, '.ts');

/** Where a module's code goes. In a cycle that has an order, that is beside the file that others import. */
export const codePath = (module: Module, cycle: readonly Module[] = [module]): string =>
  outputPath(module).replace(/ts$/, cycle.at(-1) === module ? 'ts' : 'body.ts');

export function specifierOf(target: string, importer: Module): string {
  const [from, to] = [outputPath(importer), target].map((path) => path.replace(/ts$/, 'js').split('/'));
  const shared = from.findIndex((part, i) => part !== to[i] || i === from.length - 1);
  return ('../'.repeat(from.length - 1 - shared) || './') + to.slice(shared).join('/');
}

interface Imported {
  readonly local: string;
  isValue: boolean;
}

export class File {
  readonly diagnostics: Diagnostic[] = [];
  private readonly imports = new Map<string, Map<string, Imported>>();
  private readonly loaded = new Set<string>();
  private readonly renamed = new Map<string, string>();
  private readonly counts = new Map<string, number>();

  /** `taken` starts as the names of all of the module's variables. */
  constructor(
    readonly module: Module,
    private readonly taken: Set<string>,
    private readonly cycle?: readonly Module[],
  ) {
    const previous = cycle?.[cycle.indexOf(module) - 1];
    if (previous) this.load(previous);
  }

  private specifierOf(target: Module): string {
    return specifierOf(this.cycle?.includes(target) ? codePath(target, this.cycle) : outputPath(target), this.module);
  }

  /** A name that nothing else in the file has. */
  fresh(wanted: string): string {
    let name = wanted;
    while (this.taken.has(name) || RESERVED.has(name)) {
      const count = (this.counts.get(wanted) ?? 0) + 1;
      this.counts.set(wanted, count);
      name = count === 1 ? `${wanted}_` : `${wanted}_${count}`;
    }
    this.taken.add(name);
    return name;
  }

  /** The same name each time, for what never outlives a statement, such as a caught error. */
  spare(wanted: string): string {
    if (!this.renamed.has(wanted)) this.renamed.set(wanted, this.fresh(wanted));
    return this.renamed.get(wanted) as string;
  }

  private imported(specifier: string, name: string, isValue: boolean, wanted = name): string {
    const names = this.imports.get(specifier) ?? new Map<string, Imported>();
    const entry = names.get(name) ?? { local: this.fresh(wanted), isValue };
    entry.isValue ||= isValue;
    this.imports.set(specifier, names.set(name, entry));
    return entry.local;
  }

  nameOf({ name, scope: { module } }: Variable, isValue = true): string {
    if (module === this.module) return RESERVED.has(name) ? this.spare(name) : name;
    return this.imported(this.specifierOf(module), name, isValue);
  }

  /** Loads a module for its effects. */
  load(module: Module): void {
    const specifier = this.specifierOf(module);
    this.imports.set(specifier, this.imports.get(specifier) ?? new Map());
    this.loaded.add(specifier);
  }

  /** An export of the runtime. */
  py(name: string): string {
    return `${this.imported(RUNTIME_ENTRY, '*', true, 'py')}.${name}`;
  }

  /** A call of one. */
  call(name: string, ...args: string[]): string {
    return `${this.py(name)}(${listed(args)})`;
  }

  get dynamic(): string {
    return this.imported(TORCH_ENTRY, 'Dynamic', false);
  }

  torch(access: string, isValue = true): string {
    const [functional] = /^nn\.functional\b/.exec(access) ?? [];
    if (functional)
      return this.imported(`${TORCH_ENTRY}/nn/functional`, '*', true, 'F') + access.slice(functional.length);
    const [short] = SHORT_NAMES.exec(access) ?? [];
    if (short) return this.imported(TORCH_ENTRY, short, isValue) + access.slice(short.length);
    return this.imported(TORCH_ENTRY, '*', true, 'torch') + (access && `.${access}`);
  }

  /** An export of the library or of a stand-in, through its module where the source names it so. */
  external({ from, access, path }: External, isDotted: boolean): string {
    if (from === TORCH_ENTRY) return this.torch(access);
    if (from === RUNTIME_ENTRY) return this.py(access);
    const [first, ...others] = access.split('.');
    if (access !== '' && (!isDotted || others.length > 0))
      return [this.imported(from, first, true), ...others].join('.');
    const root = from.startsWith(`${TORCH_ENTRY}/`) ? from.replace(/.*\//, '').replace('-', '_') : path.split('.')[0];
    return this.imported(from, '*', true, root === 'numpy' ? 'np' : root) + (access && `.${access}`);
  }

  /** Lists a problem, and gives its text as a string for the output. */
  report(diagnostic: Diagnostic): string {
    this.diagnostics.push(diagnostic);
    const { file, relativeFile } = this.module;
    const root = file.slice(0, file.length - relativeFile.length);
    return quoted(describe({ ...diagnostic, file: diagnostic.file.replace(root, '') }));
  }

  /** An expression that throws in the place of a node. */
  refuse({ line }: Node, message: string): string {
    return this.call('untranslated', this.report({ file: this.module.file, line, message }));
  }

  /** The imports that some code needs, with packages first. */
  preamble(code: string): string {
    const words = new Set(code.match(/[\p{ID_Continue}$]+/gu));
    const rank = (specifier: string): number => (specifier === TORCH_ENTRY ? 0 : specifier.startsWith('.') ? 2 : 1);
    const statements = [...this.imports]
      .sort(([a], [b]) => rank(a) - rank(b))
      .flatMap(([specifier, names]) => {
        const whole = names.get('*');
        const members = [...names]
          .filter(([name, { local }]) => name !== '*' && words.has(local))
          .map(
            ([name, { local, isValue }]) => `${isValue ? '' : 'type '}${name === local ? name : `${name} as ${local}`}`,
          );
        const areTypes = members.every((member) => member.startsWith('type '));
        const clause = areTypes ? `type { ${listed(members.map((one) => one.slice(5)))} }` : `{ ${listed(members)} }`;
        return [
          this.loaded.has(specifier) && !whole && areTypes && `import ${quoted(specifier)};`,
          whole && `import * as ${whole.local} from ${quoted(specifier)};`,
          members.length > 0 && `import ${clause} from ${quoted(specifier)};`,
        ];
      });
    return lines(statements);
  }
}

/** Follows names through scopes, imports and stand-ins to what they mean. */
import { ENTRIES } from '../generated/library.js';
import { type Expression, type Import, stringIn } from '../parse/index.js';
import { BUILT_INS, REFUSED_BUILT_INS } from '../tables/builtins.js';
import { RUNTIME_ENTRY } from '../tables/torch.js';
import type { Meaning, Module, Scope, Variable } from './model.js';
import type { Sources } from './sources.js';
import type { StandInTable } from './stand-ins.js';

/** The built-ins that the translator itself gives a meaning. */
const SYNTAX = new Set(['super', 'property', 'staticmethod', 'classmethod', '__name__', '__file__', '__doc__']);

function builtIn(path: string, module?: Module): Meaning {
  if (path === '__debug__' || path === '__doc__')
    return { is: 'constant', path, value: path === '__debug__' || (module?.parsed.doc ?? null) };
  const name = path === 'IOError' || path === 'EnvironmentError' ? 'OSError' : path;
  const isBuiltIn = BUILT_INS.has(name) || /(Error|Exception|Warning|Interrupt|Exit|Iteration)$/.test(name);
  if (SYNTAX.has(name) || (isBuiltIn && ENTRIES[RUNTIME_ENTRY].members?.[name])) return { is: 'builtin', path: name };
  const remedy = Object.hasOwn(REFUSED_BUILT_INS, name)
    ? REFUSED_BUILT_INS[name]
    : isBuiltIn && 'write this part in TypeScript';
  return {
    is: 'missing',
    path,
    cause: remedy ? `${name} is not translated: ${remedy}` : `name '${name}' is not defined`,
  };
}

/** The import that is all there is to a variable. */
export function importOf({ writes }: Variable): Import | undefined {
  return writes.every((write): write is Import => write.type === 'import') ? writes.at(-1) : undefined;
}

function isOffered({ scope }: Module, name: string): boolean {
  const list = scope.variables.get('__all__')?.definition;
  const items =
    list?.type === 'assign' && list.value && 'items' in list.value ? list.value.items.map(stringIn) : [undefined];
  return items.includes(undefined) ? !name.startsWith('_') : items.includes(name);
}

export class Names {
  /** The names being followed, so that a cycle of imports ends. */
  private readonly following = new Set<string>();

  constructor(
    private readonly sources: Sources,
    readonly standIns: StandInTable,
    private readonly open: (module: Module) => void,
  ) {}

  module(name: string): Module | undefined {
    return this.sources.load(name, this.open);
  }

  /** Undefined for an expression that is no name, and for an attribute of a value. */
  meaningOf(node: Expression, scope: Scope): Meaning | undefined {
    if (node.type === 'name') {
      const variable = scope.find(node.id);
      return variable
        ? this.ofVariable(variable)
        : (this.starred(scope.module, node.id) ?? builtIn(node.id, scope.module));
    }
    if (node.type !== 'attribute') return undefined;
    const owner = this.meaningOf(node.object, scope);
    if (owner?.is === 'missing')
      return this.standIns.lookUp(`${owner.path}.${node.name}`) ?? { ...owner, path: `${owner.path}.${node.name}` };
    // A table may also name a member of one of the library's objects.
    const listed = owner?.is === 'external' ? this.standIns.lookUp(`${owner.path}.${node.name}`) : undefined;
    if (listed?.is === 'erased' || listed?.is === 'constant') return listed;
    const isNamespace = owner?.is === 'module' || (owner?.is === 'external' && owner.exported.form === 'namespace');
    return isNamespace && node.name !== '__dict__' ? this.member(owner.path, node.name) : undefined;
  }

  private ofVariable(variable: Variable): Meaning {
    const { scope, name } = variable;
    const statement = importOf(variable);
    if (statement) return this.imported(statement, scope.module);
    const isReplaceable = scope.parent === undefined && scope.module.isLibrary;
    return (
      (isReplaceable ? this.standIns.lookUp(`${scope.module.name}.${name}`) : undefined) ?? { is: 'variable', variable }
    );
  }

  imported({ module, member }: Import, importer: Module): Meaning {
    const path = importer.absolute(module);
    if (member !== undefined) return this.member(path, member);
    const standIn = this.standIns.lookUp(path);
    return standIn?.is === 'external' && standIn.exported.form === 'namespace' ? standIn : { is: 'module', path };
  }

  /** What `from owner import name` gives. */
  member(owner: string, name: string): Meaning {
    if (owner === 'builtins') return builtIn(name);
    const path = owner === '' ? name : `${owner}.${name}`;
    const isOwn = this.sources.find(owner)?.isLibrary === false;
    const found = (isOwn ? undefined : this.standIns.lookUp(path)) ?? this.inSource(owner, name, path);
    if (found) return found;
    if (this.exists(path) || this.sources.find(owner) === undefined) return { is: 'module', path };
    return { is: 'missing', path, cause: `${owner} has no '${name}'` };
  }

  private inSource(owner: string, name: string, path: string): Meaning | undefined {
    const text = this.sources.find(owner)?.text ?? '';
    if (this.following.has(path) || !(text.includes(name) || /import\s+\*/.test(text))) return undefined;
    const module = this.module(owner) as Module;
    const variable = module.scope.variables.get(name);
    this.following.add(path);
    const found = variable
      ? this.ofVariable(variable)
      : this.sources.find(path)
        ? undefined
        : this.starred(module, name);
    this.following.delete(path);
    return found;
  }

  /** A name that one of a module's `import *` brings. */
  private starred({ stars }: Module, name: string): Meaning | undefined {
    for (const star of stars.toReversed()) {
      const path = `${star}.${name}`;
      const source = this.sources.find(star);
      const isInside = source && (source.text.includes(name) || /import\s+\*/.test(source.text));
      if (isInside && !isOffered(this.module(star) as Module, name)) continue;
      const found = source && !isInside ? undefined : (this.standIns.lookUp(path) ?? this.inSource(star, name, path));
      if (found) return found;
    }
    return undefined;
  }

  /** The public names of a module that has source, with those that its `import *` bring. */
  namesIn(path: string): string[] | undefined {
    const modules = new Set([this.module(path)]);
    // A set's loop also visits what is added during it.
    for (const module of modules) for (const star of module?.stars ?? []) modules.add(this.module(star));
    const names = [...modules].flatMap((module) => [...(module?.scope.variables.keys() ?? [])]);
    return this.module(path) && [...new Set(names)].filter((name) => !name.startsWith('_'));
  }

  /** Whether a module has source or a stand-in. */
  exists(path: string): boolean {
    return this.sources.find(path) !== undefined || this.standIns.covers(path);
  }

  isAvailable(meaning: Meaning): boolean {
    return meaning.is === 'module' ? this.exists(meaning.path) : meaning.is !== 'missing';
  }

  /** What a module means where it is used as a value: its stand-in as a whole, or else nothing. */
  asValue(meaning: Meaning): Meaning {
    if (meaning.is !== 'module') return meaning;
    const { path } = meaning;
    const [root] = path.split('.');
    const standIn = this.standIns.matching(path).find(({ from }) => from !== undefined);
    if (standIn?.from && !this.sources.find(path) && this.exists(path)) {
      return {
        is: 'external',
        path,
        from: standIn.from,
        access: standIn.namespace ?? '',
        exported: { form: 'namespace' },
        standIn,
      };
    }
    if (root === '')
      return {
        is: 'missing',
        path,
        cause: `${path} lies above this file's folder. Give its package's parent as --path`,
      };
    const remedy = this.sources.find(path)
      ? 'is a module, and cannot be used as a value. Name its members one by one'
      : root === 'torch'
        ? 'is not in tfjs-aten. Write it with other ops, or give it a stand-in'
        : this.exists(root)
          ? 'has no stand-in. Give it one with --stand-ins'
          : `needs the package ${root}. Add its folder with --path, or give it a stand-in`;
    return { is: 'missing', path, cause: `${path} ${remedy}` };
  }
}

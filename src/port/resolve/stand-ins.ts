import { ENTRIES } from '../generated/library.js';
import type { Exported } from '../tables/exported.js';
import { LIBRARIES } from '../tables/libraries.js';
import { MEDIA } from '../tables/media.js';
import type { StandIn, StandIns } from '../tables/stand-in.js';
import { STDLIB } from '../tables/stdlib.js';
import { TORCH } from '../tables/torch.js';
import type { Meaning } from './model.js';

const wordsOf = (text = ''): string[] => text.split(/\s+/).filter(Boolean);

/** What a stand-in exports: as it was generated for one of ours, and as it is listed for a user's. */
function exportsOf({ from = '', names, classes }: StandIn): Exported {
  const listed = [
    ...wordsOf(names).map((name) => [name, { form: 'function' }]),
    ...wordsOf(classes).map((name) => [name, { form: 'class' }]),
  ];
  return ENTRIES[from] ?? { form: 'namespace', members: Object.fromEntries(listed) };
}

function patternOf(key: string): RegExp {
  const escaped = key.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*');
  return new RegExp(`^${escaped.replace(/\\\.\.\*$/, '(?:\\..*)?')}$`);
}

/** The tables, searched. */
export class StandInTable {
  private readonly table: StandIns;
  private readonly patterns: readonly [RegExp, StandIn][];
  private readonly found = new Map<string, Meaning | undefined>();
  /** The names of the methods that are awaited. */
  readonly asyncMethods: ReadonlySet<string>;

  constructor(own: StandIns = {}) {
    this.table = Object.assign(Object.create(null), TORCH, STDLIB, LIBRARIES, MEDIA, own);
    this.patterns = Object.entries(this.table)
      .filter(([key]) => key.includes('*'))
      .sort(([a], [b]) => b.length - a.length)
      .map(([key, standIn]) => [patternOf(key), standIn]);
    const methods = Object.values(this.table).flatMap((standIn) =>
      wordsOf(standIn.async).filter((name) => !name.includes('.') && !exportsOf(standIn).members?.[name]),
    );
    this.asyncMethods = new Set(methods);
  }

  /** The best match first. */
  matching(path: string): StandIn[] {
    const patterned = this.patterns.filter(([pattern]) => pattern.test(path)).map(([, standIn]) => standIn);
    return this.table[path] ? [this.table[path], ...patterned] : patterned;
  }

  /** Whether a module, or one inside it, has a stand-in. */
  covers(module: string): boolean {
    return Object.entries(this.table).some(([key, { from }]) => from && `${key}.`.startsWith(`${module}.`));
  }

  /** What stands for a dotted name. */
  lookUp(path: string): Meaning | undefined {
    if (!this.found.has(path)) this.found.set(path, this.byOwnKey(path) ?? this.byModule(path));
    return this.found.get(path);
  }

  private byOwnKey(path: string): Meaning | undefined {
    const name = path.slice(path.lastIndexOf('.') + 1);
    for (const standIn of this.matching(path)) {
      if (standIn.erased) return { is: 'erased', path };
      if (standIn.imports)
        return { is: 'missing', path, cause: `${path} is translated only where it is given a module's name in quotes` };
      if (standIn.constant !== undefined) return { is: 'constant', path, value: standIn.constant };
      if (standIn.refused) return { is: 'missing', path, cause: `${path}: ${standIn.refused}` };
      // A pattern that flattens a package's files must not hide its real namespaces.
      const [root, ...steps] = path.split('.');
      const direct = standIn.namespace && this.table[root] && this.exportOf(path, this.table[root], steps);
      if (direct) return direct;
      const isListed = standIn.as !== undefined && standIn.from !== undefined && !ENTRIES[standIn.from];
      const found =
        path.includes('.') &&
        this.exportOf(path, isListed ? { names: standIn.as, ...standIn } : standIn, [standIn.as ?? name]);
      if (found) return found;
    }
    return undefined;
  }

  private byModule(path: string): Meaning | undefined {
    const parts = path.split('.');
    for (let length = parts.length - 1; length > 0; length--) {
      for (const standIn of this.matching(parts.slice(0, length).join('.'))) {
        const found = standIn.as === undefined && this.exportOf(path, standIn, parts.slice(length));
        if (found) return found;
      }
    }
    return undefined;
  }

  private exportOf(path: string, standIn: StandIn, names: readonly string[]): Meaning | undefined {
    const { from, namespace } = standIn;
    const steps = [...(namespace?.split('.') ?? []), ...names];
    const exported = steps.reduce<Exported | undefined>(
      (owner, name) => (owner?.members && Object.hasOwn(owner.members, name) ? owner.members[name] : undefined),
      exportsOf(standIn),
    );
    return from && exported ? { is: 'external', path, from, access: steps.join('.'), exported, standIn } : undefined;
  }
}

export const isListed = (names: string | undefined, name: string): boolean => wordsOf(names).includes(name);

/** Facts about the whole program that decide where plain JavaScript is safe. */
import { ENTRIES } from '../generated/library.js';
import type { Class, Knowledge } from '../infer/index.js';
import { type Node, descendants, ownNodes, stringIn } from '../parse/index.js';
import type { Module, Program } from '../resolve/index.js';
import type { Exported } from '../tables/exported.js';

const methodsIn = ({ methods, members = {} }: Exported): string[] =>
  methods?.split(' ') ?? Object.values(members).flatMap(methodsIn);

/** The strings that an enumeration's members stand for, if they are all written out. */
function valuesOf(one: Class): (string | undefined)[] | undefined {
  const isEnum = one.inheritedExternals.some(({ path }) => path.startsWith('enum.')) && !one.method('__eq__');
  const members = one.descendants.flatMap(({ definition }) => definition.body).filter(({ type }) => type !== 'def');
  const values = members.map((member) =>
    member.type === 'pass' ? '' : 'value' in member ? stringIn(member.value) : undefined,
  );
  return isEnum && !values.includes(undefined) ? values : undefined;
}

export class Survey {
  /** Whether the program runs by itself, so that no value comes from hand-written JavaScript. */
  readonly isScript: boolean;
  /** The names of the attributes that classes assign. */
  readonly fieldNames: ReadonlySet<string>;
  /** The names of the methods of the library's classes and of the stand-ins'. */
  readonly libraryMethods: ReadonlySet<string> = new Set(Object.values(ENTRIES).flatMap(methodsIn));
  /** Whether the program asks `inspect` for the defaults of parameters, which must then be listed. */
  readonly readsDefaults: boolean;
  /** The classes whose instances may equal a string. */
  private readonly stringLikes: readonly Class[];
  private readonly caught = new Set<string>();

  constructor(program: Program, { classes }: Knowledge) {
    const modules = program.modules();
    const nodesOf = (module: Module): Node[] => (modules.get(module) ?? []).map(({ statement }) => statement);
    const own = [...modules.keys()].filter(({ isLibrary }) => !isLibrary);
    for (const node of descendants(own.flatMap(nodesOf))) {
      const names = node.type === 'handler' && node.exception ? descendants(node.exception) : [];
      for (const name of names) this.caught.add(program.pathOf(name));
    }
    this.isScript =
      !program.entry.isLibrary && ownNodes(nodesOf(program.entry)).some(({ type }) => type === 'expression');
    const isStringLike = (one: Class): boolean =>
      one.definition.bases.some((base) => /^(str|enum\.StrEnum)$/.test(program.pathOf(base))) ||
      one.ownMethod('__eq__') !== undefined;
    this.stringLikes = classes.all.filter(isStringLike);
    const reads = (node: Node): boolean =>
      program.pathOf(node) === 'inspect.getfullargspec' || (node.type === 'attribute' && node.name === 'default');
    this.readsDefaults = [...modules.keys()].some(
      (module) => /\binspect\b/.test(module.text) && descendants(nodesOf(module)).some(reads),
    );
    this.fieldNames = new Set(classes.all.flatMap(({ fields }) => [...fields]));
  }

  /** Whether some object that is no string may equal `text`, or any string if that is not known. */
  mayMimic(text?: string): boolean {
    return this.stringLikes.some((one) => text === undefined || (valuesOf(one)?.includes(text) ?? true));
  }

  /** Whether the user's own code has an `except` for one of these. */
  catches(...names: string[]): boolean {
    return [...names, ...(this.isScript ? ['Exception'] : [])].some((name) => this.caught.has(name));
  }
}

/** The fourth stage: TypeScript text for each module, not yet formatted. */
import { Asynchrony, type Knowledge } from '../infer/index.js';
import { isName, ownNodes, targetsOf } from '../parse/index.js';
import type { Diagnostic } from '../problems.js';
import { type Module, type Program, type Unit, importOf } from '../resolve/index.js';
import { onlyAssignment } from './blocks.js';
import type { Tally, Writer } from './context.js';
import { orderedCycles } from './cycles.js';
import { Declarations } from './declarations.js';
import { File, codePath, outputPath, specifierOf } from './file.js';
import { temporariesOf } from './functions.js';
import { named } from './names.js';
import { statement } from './statements.js';
import { Survey } from './survey.js';
import { comment, docComment, lines, quoted } from './text.js';
import { type Shared, createWriter } from './writer.js';

export type { Tally };
export { LINE_MARK } from './text.js';

export interface Emitted {
  readonly path: string;
  readonly module: Module;
  readonly text: string;
  readonly diagnostics: readonly Diagnostic[];
}

/** The names of each module's variables, in all of its scopes. */
function namesByModule(program: Program): Map<Module, Set<string>> {
  const modules = [...program.modules().keys()];
  const names = new Map(modules.map((module) => [module, new Set<string>()]));
  for (const { module, variables, node } of [...modules.map(({ scope }) => scope), ...program.scopes.values()]) {
    const isNamed = node?.type !== 'class';
    for (const variable of variables.values())
      if (isNamed && !importOf(variable)) names.get(module)?.add(variable.name);
  }
  return names;
}

/** What a statement that cannot run would have defined throws when it is used. */
function failed(writer: Writer, { statement: node, failure }: Unit, declared: Set<string>): string {
  const { file, program } = writer;
  const reason = file.report(failure as Diagnostic);
  const targets = ownNodes(node)
    .filter(({ type }) => type !== 'clause')
    .flatMap(targetsOf)
    .filter(isName);
  const variables = targets
    .flatMap((target) => program.variableOf(target) ?? [])
    .filter(({ name }) => !declared.has(name) && declared.add(name));
  return lines(
    variables.map(
      (variable) =>
        `\nconst ${file.nameOf(variable)} = ${file.call('unavailable', reason)};\nexport { ${file.nameOf(variable)} as ${variable.name} };`,
    ),
  );
}

function reexports(writer: Writer): string[] {
  const { file, program } = writer;
  return Array.from(program.reexports.get(file.module) ?? [], ([name, meaning]) => {
    const value = named(writer, { type: 'name', line: 1, id: name }, meaning, 'exact');
    if (!value.includes('.')) return `export { ${value === name ? name : `${value} as ${name}`} };`;
    const local = file.fresh(name);
    return `const ${local} = ${value};\nexport { ${local} as ${name} };`;
  });
}

function moduleText(shared: Shared, file: File, units: readonly Unit[]): string {
  const { program } = shared;
  const { scope, parsed, isLibrary, body: all } = file.module;
  const working = units.filter(({ failure }) => !failure).map((unit) => unit.statement);
  const declarations = new Declarations(program, scope, working, (one) => onlyAssignment(shared, one) ?? one);
  const writer = createWriter(shared, file, {
    scope,
    declarations,
    temporaries: [],
    hasSuper: false,
    canAwait: !isLibrary,
    isGuarded: false,
  });
  for (const one of isLibrary ? [] : all) {
    const loaded = one.type === 'import' && program.names.module(file.module.absolute(one.module));
    if (loaded && !loaded.isLibrary && loaded !== file.module && program.modules().has(loaded)) file.load(loaded);
  }
  const assigned = ownNodes(working)
    .flatMap(targetsOf)
    .map((target) => program.variableOf(target));
  const declared = new Set(
    [...assigned, ...[...declarations.before.values()].flat()].flatMap((one) => (one?.scope === scope ? one.name : [])),
  );
  const body = lines([
    ...units.map((unit) => (unit.failure ? failed(writer, unit, declared) : statement(writer, unit.statement, true))),
    ...reexports(writer),
  ]);
  const temporaries = temporariesOf(writer);
  const parts = [
    lines(parsed.header.map(comment)),
    docComment(parsed.doc),
    file.preamble(temporaries + body) || 'export {};',
    temporaries,
    body,
  ];
  return parts.filter(Boolean).join('\n\n');
}

function entranceTo(module: Module, cycle: readonly Module[]): Emitted {
  const [last, own] = [cycle[cycle.length - 1], module].map((one) => quoted(specifierOf(codePath(one, cycle), module)));
  const text = `// These modules import each other, and must load in this order.\nimport ${last};\nexport * from ${own};`;
  return { path: outputPath(module), module, text, diagnostics: [] };
}

export function emit(program: Program, knowledge: Knowledge): { files: Emitted[]; tally: Tally } {
  const tally = { operators: 0, atRunTime: 0 };
  const shared = {
    program,
    knowledge,
    asynchrony: new Asynchrony(knowledge),
    survey: new Survey(program, knowledge),
    tally,
    stored: new Map(),
  };
  const names = namesByModule(program);
  const cycles = orderedCycles(program);
  const files = [...program.modules()].flatMap(([module, units]): Emitted[] => {
    const cycle = cycles.get(module);
    const file = new File(module, names.get(module) as Set<string>, cycle);
    const code = {
      path: codePath(module, cycle),
      module,
      text: moduleText(shared, file, units),
      diagnostics: file.diagnostics,
    };
    return cycle && code.path !== outputPath(module) ? [entranceTo(module, cycle), code] : [code];
  });
  return { files, tally };
}

// Lets a bundler drop single declarations. Left alone, it keeps every one that calls a function as its file loads.
import { parseAst } from 'vite';

type Statement = ReturnType<typeof parseAst>['body'][number];

/** `keepNames({ A, B })` and `publish({ A, B })` touch nothing but the classes that they list. */
const NAMING = /^(keepNames|publish)\(\{([\w\s,]+)\}\);$/;
/** Making a mode is what turns it on. */
const HAS_EFFECT = /^new Mode\(/;
const IS_DROPPABLE_ALREADY = /Function|Literal|Identifier/;

const pure = (body: string): string => `/* @__PURE__ */ (() => ${body})()`;

/** Rewrites a compiled module, whose declarations must change nothing outside themselves. */
export function withDroppableDeclarations(code: string): string {
  const textOf = ({ start, end }: { start: number; end: number }): string => code.slice(start, end);
  const statements = parseAst(code).body;
  const classes = new Set(statements.flatMap((one) => (one.type === 'ClassDeclaration' ? [one.id?.name] : [])));
  const namings = new Map<string, string>();

  /** Moves the naming of each class into that class's declaration. */
  function takeNaming(statement: Statement): boolean {
    const [, callee, list] = NAMING.exec(textOf(statement)) ?? [];
    const names = list?.match(/\w+/g) ?? [];
    if (names.length === 0 || !names.every((name) => classes.has(name))) return false;
    for (const name of names) namings.set(name, `${callee}({ ${name} });`);
    return true;
  }

  function rewrite(statement: Statement): string {
    if (statement.type === 'ClassDeclaration' && statement.id) {
      const { name } = statement.id;
      if (!namings.has(name) && !statement.superClass) return textOf(statement);
      return `const ${name} = ${pure(`{ ${textOf(statement)} ${namings.get(name) ?? ''} return ${name}; }`)};`;
    }
    if (statement.type !== 'VariableDeclaration' || statement.declarations.length > 1) return textOf(statement);
    const [{ id, init }] = statement.declarations;
    if (!init || IS_DROPPABLE_ALREADY.test(init.type) || HAS_EFFECT.test(textOf(init))) return textOf(statement);
    return `${statement.kind} ${textOf(id)} = ${pure(`(${textOf(init)})`)};`;
  }

  return statements
    .filter((statement) => !takeNaming(statement))
    .map(rewrite)
    .join('\n');
}

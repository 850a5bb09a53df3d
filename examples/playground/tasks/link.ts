/** Turns a snippet into a module that a worker can import. Every line keeps its number. */
import { type Literal, type Node, parse } from 'acorn';
import { transform } from 'sucrase';
import loaders from 'virtual:entries';

const moduleUrl = (source: string): string => URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));

const failureAt = (line: number | undefined, error: Error): Error => Object.assign(error, { line });

/** The JavaScript without its types, and its import statements. The engine's own syntax errors have no line. */
function parsed(source: string): [string, Literal[]] {
  try {
    const { code } = transform(source, { transforms: ['typescript'], disableESTransforms: true });
    const { body } = parse(code, { ecmaVersion: 'latest', sourceType: 'module', locations: true });
    return [code, body.flatMap((statement) => ('source' in statement && statement.source) || [])];
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number } };
    throw failureAt(loc?.line, new SyntaxError(message.replace(/ \(\d+:\d+\)$/, '')));
  }
}

const LOADED = Symbol.for('tfjs-aten entries');

/** A module with the exports of one of the package's entries, since a worker has no import map to resolve its name. */
async function entryUrl(specifier: string, { loc }: Node): Promise<string> {
  if (!Object.hasOwn(loaders, specifier))
    throw failureAt(
      loc?.start.line,
      new Error(`cannot import '${specifier}': this page has only the entries of tfjs-aten`),
    );
  const entry = await loaders[specifier]();
  Object.assign(globalThis, { [LOADED]: { ...Reflect.get(globalThis, LOADED), [specifier]: entry } });
  const lines = Object.keys(entry).map((name, i) => `const _${i} = entry.${name}; export { _${i} as ${name} };`);
  return moduleUrl(
    [`const entry = globalThis[Symbol.for('${LOADED.description}')]['${specifier}'];`, ...lines].join('\n'),
  );
}

export async function linked(source: string): Promise<string> {
  let [code, imports] = parsed(source);
  for (const literal of imports.reverse()) {
    const specifier = String(literal.value);
    const url = URL.canParse(specifier) ? specifier : await entryUrl(specifier, literal);
    code = code.slice(0, literal.start) + JSON.stringify(url) + code.slice(literal.end);
  }
  return moduleUrl(code);
}

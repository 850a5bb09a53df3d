import { callableOverloads, withForm } from '../../src/at/dispatch/declare.js';
import { type CallingForm, Overload } from '../../src/at/dispatch/overload.js';
import { packetKeys, packetOverloads } from '../../src/at/dispatch/packets.js';
import type { Declaration } from './declarations.js';
import { CORE_TYPES, argumentsType, callSignatures, resultType } from './types.js';

const PREFIXED_NAMESPACES = ['linalg', 'special', 'fft', 'windows', 'autograd', 'nn'];
const IMPORT_CORE = `import type { ${CORE_TYPES} } from '../core/index.js';`;

function signatures(overloads: readonly Overload[], form: Partial<CallingForm> = {}): string[] {
  const all = overloads.flatMap((overload) => callSignatures(overload, { isMethod: false, isInplace: false, ...form }));
  return [...new Set(all)];
}

const documented = (doc: string, lines: readonly string[]): string[] => lines.map((line) => `${doc}\n${line}`);
const inplaceDoc = (doc: string): string => doc.replace(/\s*\*\/$/, ' Works in place. */');

/** Imports the ops, and gives their names as arguments: TypeScript would compare the items of an array in pairs. */
function listed(declarations: readonly Declaration[]): [imports: string[], list: string] {
  const imports = declarations.map(({ exportName, module }) => `import { ${exportName} } from '../ops/${module}';`);
  return [imports, declarations.map(({ exportName }) => exportName).join(', ')];
}

function schemasFile(declarations: readonly Declaration[]): string[] {
  const entries = declarations.flatMap(({ overloads }) =>
    overloads.map(
      (one) =>
        `${JSON.stringify(one.text)}: { args: ${argumentsType(one)}; result: ${resultType(one.schema.returns, false)} };`,
    ),
  );
  return [IMPORT_CORE, 'export interface Schemas {', ...new Set(entries), '}'];
}

function signaturesFile(declarations: readonly Declaration[]): string[] {
  const interfaces = declarations.flatMap(({ exportName, doc, overloads }) => {
    const inplace = signatures(withForm(overloads, 'function_', 'nn_'), { isInplace: true });
    return [
      `export interface ${exportName} {`,
      ...documented(doc, signatures(callableOverloads(overloads))),
      '}',
      ...(inplace.length > 0 ? [`export interface ${exportName}_inplace {`, ...inplace, '}'] : []),
    ];
  });
  return [IMPORT_CORE, ...interfaces];
}

function methodsFile(declarations: readonly Declaration[]): string[] {
  const members = declarations.flatMap(({ doc, overloads }) => {
    const { name } = overloads[0];
    const methods = signatures(withForm(overloads, 'method'), { isMethod: true });
    const inplace = signatures(withForm(overloads, 'inplace'), { isMethod: true, isInplace: true });
    const properties = withForm(overloads, 'property').map(
      ({ schema }) => `readonly ${name}: ${resultType(schema.returns, true)};`,
    );
    return [
      ...documented(doc, [...methods.map((signature) => `'${name}'${signature}`), ...properties]),
      ...documented(
        inplaceDoc(doc),
        inplace.map((signature) => `${name}_${signature}`),
      ),
    ];
  });
  const [imports, list] = listed(
    declarations.filter(({ overloads }) => withForm(overloads, 'method', 'inplace', 'property').length > 0),
  );
  return [
    "import { addMembers } from '../dispatch/members.js';",
    ...imports,
    IMPORT_CORE.replace(', Tensor }', ' }'),
    "declare module '../core/tensor.js' {",
    'interface Tensor {',
    ...members,
    '}}',
    `addMembers(${list});`,
  ].map((line) => line.replace(" '../", " '../../"));
}

/** `at.ops.aten` takes arguments as ATen does, so its types have the positional form and one with keywords. */
function packetsFile(declarations: readonly Declaration[]): string[] {
  const packet = (name: string, overloads: readonly Overload[], isInplace: boolean): string[] => {
    if (overloads.length === 0) return [];
    const brief = (one: Overload): string => signatures([one], { isInplace }).join(' ');
    const members = overloads.flatMap((one) =>
      packetKeys(name, one).map((key) => `readonly ${key}: { ${brief(one)} };`),
    );
    return [`readonly ${name}: {`, ...overloads.map(brief), ...members, '};'];
  };
  const packets = declarations.flatMap(({ overloads }) => {
    const { name } = overloads[0];
    const [plain, inplace] = packetOverloads(overloads);
    return [...packet(name, plain, false), ...packet(`${name}_`, inplace, true)];
  });
  const [imports, list] = listed(declarations.filter(({ overloads }) => overloads.some(({ isAten }) => isAten)));
  return [
    "import { packetsOf } from '../dispatch/packets.js';",
    ...imports,
    IMPORT_CORE,
    'export interface AtenOps {',
    ...packets,
    '}',
    `export const atenPackets: ReturnType<typeof packetsOf> = packetsOf(${list});`,
  ];
}

/** The namespace that an op's prefix picks, and its name there. */
export function homeOf(name: string): [namespace: string, short: string] {
  const prefix = PREFIXED_NAMESPACES.find((one) => name.startsWith(`${one}_`));
  return prefix === undefined ? ['torch', name] : [prefix, name.slice(prefix.length + 1)];
}

/** The namespaces of `tfjs-aten/tfjs`: the same functions, over `tf.Tensor` and without `out`. */
function tfjsFile(declarations: readonly Declaration[]): string[] {
  const members = new Map(['torch', ...PREFIXED_NAMESPACES].map((namespace) => [namespace, [] as string[]]));
  for (const { doc, overloads } of declarations) {
    const [home, short] = homeOf(overloads[0].name);
    const withoutOut = callableOverloads(overloads).map(
      ({ text, definition, isAten, name }) => new Overload(text, { ...definition, forms: [] }, isAten, name),
    );
    const lines = documented(
      doc,
      signatures(withoutOut).map((signature) => `'${short}'${signature}`),
    );
    if (withForm(overloads, 'function').length > 0) members.get(home)?.push(...lines);
    if (withForm(overloads, 'nn').length > 0) members.get('nn')?.push(...lines);
  }
  return [
    "import type { Tensor } from '@tensorflow/tfjs-core';",
    IMPORT_CORE.replace(', Tensor }', ' }').replace('../', '../../at/'),
    ...[...members].flatMap(([namespace, lines]) => [`export interface ${namespace} {`, ...lines, '}']),
  ];
}

function namespaceFiles(declarations: readonly Declaration[]): [string, string[]][] {
  const header = [
    "import { inplaceFunction } from '../../dispatch/declare.js';",
    "import type * as Sig from '../signatures.js';",
  ];
  const files = new Map(['torch', ...PREFIXED_NAMESPACES].map((namespace) => [namespace, [...header]]));
  for (const { module, exportName, doc, overloads } of declarations) {
    const [home, short] = homeOf(overloads[0].name);
    for (const [form, namespace] of [
      ['function', home],
      ['nn', 'nn'],
    ] as const) {
      const lines = files.get(namespace) as string[];
      if (withForm(overloads, form).length > 0)
        lines.push(`export { ${exportName} as ${short} } from '../../ops/${module}';`);
      if (withForm(overloads, `${form}_`).length === 0) continue;
      lines.push(
        `import { ${exportName} } from '../../ops/${module}';`,
        inplaceDoc(doc),
        `export const ${short}_: Sig.${exportName}_inplace = inplaceFunction(${exportName});`,
      );
    }
  }
  return [...files].map(([namespace, lines]) => [`namespaces/${namespace}.ts`, [...lines, 'export {};']]);
}

/** The lines of each file that is generated from the ops' declarations, by its path in `src/at/generated`. */
export function opFiles(declarations: readonly Declaration[]): [string, string[]][] {
  return [
    ['schemas.ts', schemasFile(declarations)],
    ['signatures.ts', signaturesFile(declarations)],
    ['../tensor/generated/methods.ts', methodsFile(declarations)],
    ['packets.ts', packetsFile(declarations)],
    ['../../tfjs/generated/ops.ts', tfjsFile(declarations)],
    ...namespaceFiles(declarations),
  ];
}

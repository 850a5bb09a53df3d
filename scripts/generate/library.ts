/** Describes the library and the stand-ins to the translator, which imports neither. */
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { withForm } from '../../src/at/dispatch/declare.js';
import { type Overload, parametersOf } from '../../src/at/dispatch/overload.js';
import type { Exported, OpOverload } from '../../src/port/tables/exported.js';
import type { Declaration } from './declarations.js';
import { homeOf } from './ops.js';

type Namespace = Record<string, unknown>;

/** The source file of each package entry that translated code may import. */
function entryFiles(): [entry: string, file: string][] {
  const standIns = ['stdlib', 'libraries']
    .filter((folder) => existsSync(`src/python/${folder}`))
    .flatMap((folder) => readdirSync(`src/python/${folder}`).map((file) => `python/${folder}/${file}`))
    .filter((file) => file.endsWith('.ts'));
  return [
    ['tfjs-aten', 'index.ts'],
    ...['ao', 'einops', 'python', 'torchaudio', 'torchvision'].map((name): [string, string] => [
      `tfjs-aten/${name}`,
      `${name}/index.ts`,
    ]),
    ...standIns.map((file): [string, string] => [`tfjs-aten/${file.slice(0, -3)}`, file]),
  ];
}

async function loadEntries(): Promise<Record<string, Namespace>> {
  const files = entryFiles();
  const contents = [
    ...files.map(([, file], i) => `import * as m${i} from './${file}';`),
    `export default { ${files.map(([entry], i) => `'${entry}': m${i}`)} };`,
  ].join('\n');
  // Inside the project, so that the packages which it imports are found.
  const outfile = resolve(`node_modules/.cache/entries-${process.pid}.mjs`);
  try {
    buildSync({
      stdin: { contents, resolveDir: 'src' },
      bundle: true,
      packages: 'external',
      format: 'esm',
      platform: 'node',
      outfile,
    });
    return (await import(pathToFileURL(outfile).href)).default;
  } finally {
    rmSync(outfile, { force: true });
  }
}

function methodsOf(prototype: object | null, stop: object): string[] {
  if (prototype === null || prototype === stop || prototype === Object.prototype) return [];
  return [...Object.getOwnPropertyNames(prototype), ...methodsOf(Object.getPrototypeOf(prototype), stop)];
}

/** A namespace has nothing but getters, or else holds functions, as `at.backends.mps` does. */
function isNamespace(value: unknown): value is Namespace {
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return false;
  const members = Object.values(Object.getOwnPropertyDescriptors(value));
  return members.length > 0 && members.every(({ get, set }) => get && !set);
}

function describe(value: unknown, Module: Function): Exported {
  if (isNamespace(value)) {
    const members = Object.entries(value).filter(([name]) => name !== 'at');
    return {
      form: 'namespace',
      members: Object.fromEntries(members.map(([name, member]) => [name, describe(member, Module)])),
    };
  }
  if (typeof value !== 'function') return { form: 'value' };
  if (Object.getOwnPropertyDescriptor(value, 'prototype')?.writable !== false) return { form: 'function' };
  const isModule = value === Module || value.prototype instanceof Module;
  const methods = new Set(methodsOf(value.prototype, value === Module ? Object.prototype : Module.prototype));
  return {
    form: 'class',
    methods: [...methods].filter((name) => /^(?!constructor$)[a-z_]/i.test(name)).join(' '),
    ...(isModule && { isModule }),
    ...('__class_call__' in value && { answersCalls: true }),
  };
}

const ANNOTATIONS: Readonly<Record<string, string>> = {
  Tensor: 'Tensor',
  int: 'int',
  float: 'float',
  bool: 'bool',
  str: 'str',
};

function annotationOf(type: string): string {
  return type.endsWith('[]') ? `tuple[${annotationOf(type.slice(0, -2))}, ...]` : (ANNOTATIONS[type] ?? 'Any');
}

function describeOverload(overload: Overload, isMethod: boolean, isInplace: boolean): OpOverload {
  const results = overload.schema.returns.map(({ type }) => annotationOf(type));
  return {
    parameters: parametersOf(overload, { isMethod, isInplace }).map(
      ({ name, type, isOptional, defaultText }) =>
        `${name}:${type}${isOptional ? '?' : ''}${defaultText === undefined ? '' : '='}`,
    ),
    returns: results.length > 1 ? `tuple[${results.join(', ')}]` : (results[0] ?? 'None'),
  };
}

/** The overloads of each op, by the way to it from `torch`, or as `Tensor.name`. */
function describeOps(declarations: readonly Declaration[]): Record<string, OpOverload[]> {
  const ops: Record<string, OpOverload[]> = {};
  for (const { overloads } of declarations) {
    const { name } = overloads[0];
    const [home, short] = homeOf(name);
    const prefix = { torch: '', nn: 'nn.functional.', windows: 'signal.windows.' }[home] ?? `${home}.`;
    const paths = {
      function: prefix + short,
      function_: `${prefix}${short}_`,
      nn: `nn.functional.${short}`,
      nn_: `nn.functional.${short}_`,
      method: `Tensor.${name}`,
      property: `Tensor.${name}`,
      inplace: `Tensor.${name}_`,
    } as const;
    for (const [form, path] of Object.entries(paths) as [keyof typeof paths, string][]) {
      for (const overload of withForm(overloads, form)) {
        (ops[path] ??= []).push(describeOverload(overload, path.startsWith('Tensor.'), /_$|inplace/.test(form)));
      }
    }
  }
  return ops;
}

export async function libraryFile(declarations: readonly Declaration[]): Promise<string[]> {
  const entries = await loadEntries();
  const { Module } = entries['tfjs-aten'].nn as { Module: Function };
  const described = Object.entries(entries).map(([entry, exports]) => [entry, describe(exports, Module)]);
  const parsed = (value: unknown): string => `JSON.parse(${JSON.stringify(JSON.stringify(value))})`;
  return [
    "import type { Exported, OpOverload } from '../tables/exported.js';",
    `export const ENTRIES: Readonly<Record<string, Exported>> = ${parsed(Object.fromEntries(described))};`,
    `export const OPS: Readonly<Record<string, readonly OpOverload[]>> = ${parsed(describeOps(declarations))};`,
  ];
}

import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseParameters } from '../../src/at/dispatch/python-signature.js';
import type { Parameter } from '../../src/at/dispatch/schema.js';
import { BOUND_TYPES, CORE_TYPES, GIVEN_TYPES, spell } from './types.js';

const SOURCES = ['src/at', 'src/torchaudio', 'src/torchvision'];
const DECLARATION = /\b(?:signature|withSignature|layer|loss)\(\s*'([\w.]+)',\s*(['`"])([^]*?)\2/g;

export function typeOf({ type, isOptional }: Parameter, table: Readonly<Record<string, string>>): string {
  // Where a float may be a tensor, translated code marks a whole one.
  const widened = table === GIVEN_TYPES ? type.replace('Tensor|float', 'Tensor|Scalar') : type;
  const spelled = /<(.*)>/.exec(type)?.[1] ?? spell(widened, table);
  return isOptional ? `(${spelled}) | null` : spelled;
}

const hasDefault = ({ defaultText }: Parameter): boolean => defaultText !== undefined;
const field = (one: Parameter): string => `${one.name}${hasDefault(one) ? '?' : ''}: ${typeOf(one, GIVEN_TYPES)}`;
const required = (one: Parameter): string =>
  `${one.name}: (${typeOf(one, GIVEN_TYPES)})${hasDefault(one) ? ' | undefined' : ''}`;

function entry(name: string, parameters: readonly Parameter[]): string {
  const positional = parameters.filter(({ isKeywordOnly }) => !isKeywordOnly);
  const lists = [parameters.map((one, i) => (parameters.slice(i).every(hasDefault) ? field : required)(one))];
  for (let count = 0; count <= Math.min(positional.length, parameters.length - 1); count++) {
    const keywords = `keywords: { ${parameters.slice(count).map(field).join('; ')} }`;
    lists.push([...positional.slice(0, count).map(required), keywords]);
  }
  const values = lists.map((list) => `[${list.join(', ')}]`).join(' | ');
  const bound = parameters.map((one) => `${one.name}: ${typeOf(one, BOUND_TYPES)}`).join('; ');
  return `'${name}': { values: ${values}; bound: { ${bound} } };`;
}

const sourceIn = (folder: string): string =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .sort()
    .map((file) => readFileSync(join(folder, file), 'utf8'))
    .join('');

/** The parameter lists that constructors, methods and Python-only functions declare, by name. */
export function declaredSignatures(): [string, readonly Parameter[]][] {
  const declarations = SOURCES.map(sourceIn).join('').matchAll(DECLARATION);
  return Array.from(declarations, ([, name, , text]) => [name, parseParameters(text)]);
}

/** Their types. */
export function pythonSignaturesFile(): [string, string[]] {
  const entries = declaredSignatures().map((declared) => entry(...declared));
  const imports = [
    `import type { ${CORE_TYPES} } from '../core/index.js';`,
    "import type { Constraint, Constraints } from '../distributions/constraint.js';",
    "import type { Distribution } from '../distributions/distribution.js';",
    "import type { OneOrMoreTransforms, Transform, Transforms } from '../distributions/transforms/transform.js';",
    "import type { AuxRequest, BlockMask, MaskMod, ScoreMod } from '../nn/attention/flex/index.js';",
    "import type { Layer, Module } from '../nn/module.js';",
    "import type { PackedSequence } from '../nn/utils/rnn.js';",
    "import type { Schedule } from '../optim/schedulers/composite.js';",
    "import type { Averager, MultiAverager } from '../optim/swa.js';",
    "import type { StepFunction } from '../optim/schedulers/scheduler.js';",
  ];
  return ['python-signatures.ts', [...imports, 'export interface PythonSignatures<Flag = boolean> {', ...entries, '}']];
}

/** The parameters of the layers and optimizers, for `inspect.signature` in translated code. */
export function constructorsFile(): string[] {
  const optimizers = [...sourceIn('src/at/optim').matchAll(/class (\w+) extends (?:\w*Optimizer|Adam)\b/g)];
  const entries = declaredSignatures()
    .filter(([name]) => /^[A-Z]\w*$/.test(name))
    .map(([name, parameters]) => {
      const words = parameters.flatMap((one, i) => [
        ...(one.isKeywordOnly && !parameters[i - 1]?.isKeywordOnly ? ['*'] : []),
        one.name + (hasDefault(one) ? '=' : ''),
      ]);
      return [name, [...(optimizers.some(([, one]) => one === name) ? ['params'] : []), ...words].join(', ')];
    });
  return [
    `export const CONSTRUCTORS: Readonly<Record<string, string>> = ${JSON.stringify(Object.fromEntries(entries))};`,
  ];
}

import { isOperand } from '../../src/at/dispatch/convert.js';
import { type CallingForm, type Overload, parametersOf } from '../../src/at/dispatch/overload.js';
import type { Parameter, Return } from '../../src/at/dispatch/schema.js';
import { spreadPosition } from '../../src/at/dispatch/signature.js';

/** What the generated files import, for the types below. */
export const CORE_TYPES =
  'DType, Device, DeviceLike, Element, Generator, Layout, MemoryFormat, ScalarLike, TensorData, Tensor';

/** A schema type as an op's body sees it. */
export const BOUND_TYPES: Readonly<Record<string, string>> = {
  Tensor: 'Tensor',
  Scalar: 'ScalarLike',
  int: 'number',
  float: 'number',
  bool: 'boolean',
  str: 'string',
  ScalarType: 'DType',
  Layout: 'Layout',
  Device: 'Device',
  MemoryFormat: 'MemoryFormat',
  Generator: 'Generator',
  Callable: '((...args: never[]) => unknown)',
  Data: 'TensorData',
  Any: 'unknown',
};
export const GIVEN_TYPES = { ...BOUND_TYPES, Device: 'DeviceLike' };
const RETURNED_TYPES = { ...BOUND_TYPES, Scalar: 'Element' };

export function spell(type: string, table: Readonly<Record<string, string>>): string {
  if (type.includes('|')) return [...new Set(type.split('|').map((choice) => spell(choice, table)))].join(' | ');
  const [, item, length] = /^(.+)(?:\[(\d*)\]|\.\.\.)$/.exec(type) ?? [];
  if (item !== undefined) {
    const one = spell(item, table);
    const list = `${table === RETURNED_TYPES ? '' : 'readonly '}${one.includes(' ') ? `(${one})` : one}[]`;
    return length && table === GIVEN_TYPES ? `${one} | ${list}` : list;
  }
  if (type.endsWith('?')) return `${spell(type.slice(0, -1), table)} | null`;
  if (!Object.hasOwn(table, type)) throw new Error(`unknown schema type ${type}`);
  return table[type];
}

/** The object that an op's body gets. */
export function argumentsType({ schema }: Overload): string {
  const fields = schema.parameters.map(
    ({ name, type, isOptional }) => `${name}: ${spell(type, BOUND_TYPES)}${isOptional ? ' | null' : ''}`,
  );
  return `{ ${fields.join('; ')} }`;
}

export function resultType(returns: readonly Return[], withFields: boolean): string {
  const types = returns.map(({ type }) => spell(type, RETURNED_TYPES));
  if (types.length <= 1) return types[0] ?? 'void';
  const fields = returns.flatMap(({ name }, i) => (name && withFields ? `readonly ${name}: ${types[i]}` : []));
  return `[${types.join(', ')}]${fields.length > 0 ? ` & { ${fields.join('; ')} }` : ''}`;
}

const RESERVED = new Set(['var', 'function', 'default', 'new', 'in']);

/** The TypeScript call signatures of one overload: all by position, then with keywords from each position on. */
export function callSignatures(overload: Overload, form: CallingForm): string[] {
  const parameters = parametersOf(overload, form);
  // Never `this`: TypeScript would then compare a subclass with Tensor signature by signature, which takes minutes.
  const returned = resultType(overload.schema.returns, true);
  const keywordName = ({ name }: Parameter): string => (name === 'self' ? 'input' : name);
  const label = (parameter: Parameter): string => keywordName(parameter) + (RESERVED.has(parameter.name) ? '_' : '');
  const typeOf = (parameter: Parameter): string =>
    spell(parameter.type, GIVEN_TYPES) +
    (isOperand(parameter, overload.definition.takesNumbers) ? ' | ScalarLike' : '') +
    (parameter.isOptional ? ' | null' : '');
  const hasDefault = ({ defaultText }: Parameter): boolean => defaultText !== undefined;
  const required = (parameter: Parameter): string =>
    `${label(parameter)}: ${typeOf(parameter)}${hasDefault(parameter) || parameter.isOptional ? ' | undefined' : ''}`;
  const keywords = (rest: readonly Parameter[]): string =>
    `keywords: { ${rest.map((one) => `${keywordName(one)}${hasDefault(one) ? '?' : ''}: ${typeOf(one)}`).join('; ')} }`;

  const inSchema = parameters.filter((parameter) => overload.schema.parameters.includes(parameter));
  const positional = parameters.filter(({ isKeywordOnly }) => !isKeywordOnly);
  const lists = [
    inSchema.map((one, i) => (inSchema.slice(i).every(hasDefault) ? `${label(one)}?: ${typeOf(one)}` : required(one))),
  ];
  // Nobody names a function's leading tensor, and leaving that form out keeps the hovers short.
  const first = !form.isMethod && positional[0]?.type.startsWith('Tensor') ? 1 : 0;
  for (let count = first; count <= Math.min(positional.length, parameters.length - 1); count++) {
    lists.push([...positional.slice(0, count).map(required), keywords(parameters.slice(count))]);
  }
  const spreadAt = spreadPosition(parameters);
  if (spreadAt >= 0) {
    const { name, type } = positional[spreadAt];
    const lead = positional.slice(0, spreadAt).map(required);
    const items = spell(type, RETURNED_TYPES);
    const rest = parameters.slice(spreadAt + 1);
    lists.push([...lead, `...${name}: ${items}`]);
    if (rest.length > 0) lists.push([...lead, `...args: [...${name}: ${items}, ${keywords(rest)}]`]);
  }
  return lists.map((list) => `(${list.join(', ')}): ${returned};`);
}

/** Kinds as TypeScript's types. */
import { type Class, type Kind, isVague } from '../infer/index.js';
import type { Writer } from './context.js';
import { array } from './text.js';

/** A class has a type where it is written at the top level of a module. */
function classType({ program, file }: Writer, of: Class | undefined): string | undefined {
  const variable = program.variableOf(of?.definition.target);
  const isNamed = variable?.definition !== undefined && program.isTranslated(variable.definition);
  return variable && isNamed && !of?.hasOtherBase ? file.nameOf(variable, false) : undefined;
}

function requiredType(writer: Writer, kind: Kind): string | undefined {
  const { file } = writer;
  const item = (): string => typeOf(writer, kind.item);
  switch (kind.is) {
    case 'int':
    case 'float':
    case 'number':
      return 'number';
    case 'bool':
      return 'boolean';
    case 'str':
      return 'string';
    case 'tensor':
      return file.torch('Tensor', false);
    case 'list':
    case 'tuple':
    case 'sequence':
      return kind.items?.length ? array(kind.items.map((one) => typeOf(writer, one))) : `(${item()})[]`;
    case 'dict':
      return `${file.py('Dict')}<${typeOf(writer, kind.key)}, ${item()}>`;
    case 'set':
      return `${file.py('Set')}<${item()}>`;
    case 'instance':
      return classType(writer, kind.of);
    case 'layer':
      if (kind.name === 'nn.ModuleList') return `${file.torch(kind.name, false)}<${item()}>`;
      return kind.name === undefined || /Dict$|Sequential$/.test(kind.name) ? undefined : file.torch(kind.name, false);
    default:
      return undefined;
  }
}

export function typeOf(writer: Writer, kind: Kind | undefined): string {
  const type = kind && !isVague(kind) ? requiredType(writer, kind) : undefined;
  return type === undefined ? writer.file.dynamic : kind?.isOptional ? `${type} | null` : type;
}

export interface Parameter {
  readonly name: string;
  /** Without alias marks or a closing `?`, such as `int[2]`. */
  readonly type: string;
  readonly isOptional: boolean;
  readonly isKeywordOnly: boolean;
  /** The default as the schema spells it. */
  readonly defaultText: string | undefined;
}

export interface Return {
  readonly name: string | undefined;
  readonly type: string;
}

export interface Schema {
  readonly parameters: readonly Parameter[];
  readonly returns: readonly Return[];
  /** Whether the result may share memory with an argument. */
  readonly aliases: boolean;
  /** Whether it takes ATen's tensor options, to which Python adds `requires_grad` and `names`. */
  readonly isFactory: boolean;
  readonly takesDevice: boolean;
}

const ALIAS_MARK = /(?<=Tensor)\([a-z]!?(?: -> [^)]*)?\)/g;
const COMMA_OUTSIDE_BRACKETS = /, (?![^[]*\])/;

const normalizeType = (type: string): string => type.replace(/SymInt|DeviceIndex/g, 'int').replace('SymBool', 'bool');

/**
 * Reads an ATen schema such as `sum(Tensor self, *, ScalarType? dtype=None) -> Tensor`. For functions that PyTorch
 * writes in Python, a type may also be a union `int|int[]`, a rest parameter `Tensor...`, `Data`, `Callable` or `Any`.
 */
export function parseSchema(text: string): Schema {
  const [, parameterText, returnText] = /^[\w.]+\((.*)\) -> (.+)$/.exec(text.replace(ALIAS_MARK, '')) ?? [];
  if (returnText === undefined) throw new SyntaxError(`malformed schema: ${text}`);
  const entries = parameterText ? parameterText.split(COMMA_OUTSIDE_BRACKETS) : [];
  const star = entries.indexOf('*');
  const parameters = entries.flatMap((entry, position): Parameter[] => {
    if (position === star) return [];
    const [, type, mark, name, defaultText] = /^(\S+?)(\?)? (\w+)(?:=(.*))?$/.exec(entry) ?? [];
    if (name === undefined) throw new SyntaxError(`malformed parameter '${entry}' in schema: ${text}`);
    const isKeywordOnly = star >= 0 && position > star;
    return [{ name, type: normalizeType(type), isOptional: mark === '?', isKeywordOnly, defaultText }];
  });
  const returns = (returnText.match(/[^(), ]+(?: \w+)?/g) ?? []).map((entry): Return => {
    const [type, name] = entry.split(' ');
    return { name, type: normalizeType(type) };
  });
  return {
    parameters,
    returns,
    aliases: /Tensor\([a-z][) ]/.test(text),
    takesDevice: parameters.some(({ name }) => name === 'device'),
    isFactory: parameters.some(({ name }) => name === 'pin_memory'),
  };
}

/** Python's `enum`. Members are objects, also where they stand for strings or ints. */
import { asTensor, int, list } from '../builtins/index.js';
import {
  type Arguments,
  Dict,
  type Dynamic,
  KeyError,
  ValueError,
  allocate,
  isNone,
  isTuple,
  iter,
  named,
  setClassAttribute,
  setMember,
  typeName,
} from '../core/index.js';
import * as operators from '../operators/index.js';
import { format, repr, str, strMethods } from '../text/index.js';
import { abstractType } from './support/abstract.js';

const AUTO = Symbol('auto');

export const EnumType = abstractType('EnumType', (value) => value?.prototype instanceof Enum);
export { EnumType as EnumMeta };

export const auto = (): Dynamic => AUTO;
export const unique = (Kind: Dynamic): Dynamic => Kind;

function addMembers(Kind: Dynamic, values: Iterable<[string, unknown]>): void {
  const members = new Dict<string, Enum>();
  let last: unknown = 0;
  for (const [name, given] of values) {
    const value = (last = given === AUTO ? Kind.nextValue(name, last) : given);
    let member = [...members.values()].find((one) => operators.same(one.value, value));
    if (member === undefined) {
      member = Object.assign(allocate(Kind) as Enum, { name, value, _name_: name, _value_: value });
      (member as Dynamic).__init__?.(...(isTuple(value) ? value : [value]));
    }
    members.set(name, member);
    setClassAttribute(Kind, name, member);
  }
  setMember(Kind, '__members__', members);
}

export class Enum {
  declare static __members__: Dict<string, Enum>;
  declare name: string;
  declare value: Dynamic;

  /** `Color(1)` finds a member. */
  constructor(...args: Arguments) {
    return new.target.__class_call__(...args);
  }

  /** What `auto()` gives after the value `last`. */
  static nextValue(_name: string, last: number): unknown {
    return last + 1;
  }

  static __init_subclass__(this: Dynamic): void {
    const isMember = ([name, value]: [string, unknown]) => !name.startsWith('_') && typeName(value) !== 'function';
    addMembers(this, Object.entries(this).filter(isMember));
    if (this.__mixed_in__ !== undefined) actAsValues(this, this.__mixed_in__ === str);
  }

  /** Finds a member by its value; or, given names, makes an enumeration. */
  static __class_call__(this: Dynamic, ...[value, names]: Arguments): Dynamic {
    if (names !== undefined) {
      const Made = named(value, class extends this {});
      const listed =
        typeof names === 'string' ? names.split(/[,\s]+/) : names instanceof Map ? [...names] : list(names);
      addMembers(
        Made,
        listed.map((one): [string, unknown] => (typeof one === 'string' ? [one, AUTO] : one)),
      );
      return Made;
    }
    const found =
      list(this).find((one) => one === value || operators.same(one.value, value)) ?? this._missing_?.(value);
    if (isNone(found)) throw new ValueError(`${repr(value)} is not a valid ${this.name}`);
    return found;
  }

  static [Symbol.iterator](): Iterator<Dynamic> {
    return iter([...new Set(this.__members__.values())]);
  }

  static __len__(): number {
    return [...this].length;
  }

  static __getitem__(name: string): Dynamic {
    if (!this.__members__.has(name)) throw new KeyError(name);
    return this.__members__.get(name);
  }

  static __contains__(value: unknown): boolean {
    return [...this].some((one) => one === value || operators.same(one.value, value));
  }

  static __class_repr__(): string {
    return `<enum '${this.name}'>`;
  }

  __repr__(): string {
    return `<${this.constructor.name}.${this.name}: ${repr(this.value)}>`;
  }

  __str__(): string {
    return `${this.constructor.name}.${this.name}`;
  }

  __format__(spec: string): string {
    return format(this.__str__(), spec);
  }

  __copy__(): this {
    return this;
  }

  __deepcopy__(): this {
    return this;
  }
}

const COMPARISONS = ['eq', 'lt', 'le', 'gt', 'ge'] as const;
const ARITHMETIC = ['add', 'sub', 'mul', 'truediv', 'floordiv', 'mod', 'pow'] as const;

/** Lets members be compared, hashed and calculated with as their values are. */
function actAsValues({ prototype }: Dynamic, areStrings: boolean): void {
  const add = (name: string, method: (value: Dynamic, ...args: Dynamic[]) => unknown) =>
    name in prototype && name !== 'valueOf'
      ? undefined
      : setMember(prototype, name, function (this: Enum, ...args: unknown[]) {
          return method(this.value, ...args);
        });
  for (const name of [...COMPARISONS, ...ARITHMETIC])
    add(`__${name}__`, (value, other) => operators[name](value, other));
  for (const name of ARITHMETIC) add(`__r${name}__`, (value, other) => operators[name](other, value));
  for (const name of ['valueOf', '__hash__', ...(areStrings ? [] : ['__index__', '__int__', '__float__'])])
    add(name, (value) => value);
  add('__bool__', operators.bool);
  setMember(prototype, '__mixed_in__', areStrings ? str : int);
  if (!areStrings) setMember(prototype, '__as_tensor__', asTensor);
  if (areStrings) for (const [name, method] of Object.entries(strMethods)) add(name, method as Dynamic);
}

/** Members that print as their values. */
class ValueEnum extends Enum {
  override __str__(): string {
    return str(this.value);
  }

  override __format__(spec: string): string {
    return format(this.value, spec);
  }
}

export class IntEnum extends ValueEnum {}
actAsValues(IntEnum, false);

export class StrEnum extends ValueEnum {
  static override nextValue(name: string): string {
    return name.toLowerCase();
  }
}
actAsValues(StrEnum, true);

/** Members are bits, and combine with `|`, `&`, `^` and `~`. */
export class Flag extends Enum {
  static override nextValue(_name: string, last: number): number {
    return last === 0 ? 1 : 2 ** last.toString(2).length;
  }

  static _missing_(this: Dynamic, value: number): Flag {
    if (!Object.hasOwn(this, '_combined_')) setMember(this, '_combined_', new Dict());
    const name = [...this].flatMap((one) => (one.value & value ? [one.name] : [])).join('|');
    return this._combined_.setdefault(value, Object.assign(allocate(this), { name: name || null, value }));
  }

  private with(value: number): this {
    return (this.constructor as Dynamic).__class_call__(value);
  }

  __or__(other: Flag): this {
    return this.with(this.value | other.value);
  }

  __and__(other: Flag): this {
    return this.with(this.value & other.value);
  }

  __xor__(other: Flag): this {
    return this.with(this.value ^ other.value);
  }

  __invert__(): this {
    return this.with(list<Dynamic>(this.constructor).reduce((all, { value }) => all | value, 0) & ~this.value);
  }

  __contains__(other: Flag): boolean {
    return (this.value & other.value) === other.value;
  }

  __iter__(): Flag[] {
    return list<Dynamic>(this.constructor).filter((one) => this.__contains__(one));
  }

  __bool__(): boolean {
    return this.value !== 0;
  }

  override __str__(): string {
    return this.name === null ? `${this.constructor.name}(0)` : super.__str__();
  }
}

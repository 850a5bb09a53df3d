import { list } from '../../builtins/index.js';
import {
  type Arguments,
  type Class,
  Dict,
  type Dynamic,
  type Keywords,
  Signature,
  def,
  isNone,
  named,
  setSignature,
  signatureOf,
  typeName,
} from '../../core/index.js';
import { repr } from '../../text/index.js';

/** `name(key=value, …)`, as named tuples, dataclasses and namespaces print. */
export const fieldsRepr = (name: string, entries: Iterable<readonly [string, unknown]>): string =>
  `${name}(${Array.from(entries, ([key, value]) => `${key}=${repr(value)}`).join(', ')})`;

/** The base of every named tuple: a frozen array whose items also have names. */
export class NamedTuple extends Array<Dynamic> {
  declare static _fields: readonly string[];
  declare static _field_defaults: Dict;
  declare static __match_args__: readonly string[];
  declare static __annotations__?: Dict;
  declare static signature: Signature;
  declare _fields: readonly string[];

  constructor(...args: Arguments) {
    super();
    const { _fields, _field_defaults, signature } = new.target;
    for (const [i, value] of signature.bind(args).entries()) {
      this.push(value === undefined ? _field_defaults.get(_fields[i]) : value);
    }
    Object.freeze(this);
  }

  /** So that `map` and `slice` make plain arrays. */
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }

  static __init_subclass__(this: Dynamic): void {
    if (signatureOf(this) || !Object.hasOwn(this, '__annotations__')) return;
    const names = [...this.__annotations__.keys()];
    const defaults = names.filter((name) => Object.keys(this).includes(name)).map((name) => [name, this[name]]);
    nameItems(this, names, new Dict(defaults));
  }

  static _make(items: Dynamic): NamedTuple {
    return new this(...list(items), {});
  }

  _asdict(): Dict {
    return new Dict(this._fields.map((name, i) => [name, this[i]]));
  }

  _replace(changes: Keywords): NamedTuple {
    return new (this.constructor as Class)({ ...Object.fromEntries(this._asdict()), ...changes });
  }

  __repr__(): string {
    return fieldsRepr(typeName(this), this._asdict());
  }
}

function nameItems(Kind: typeof NamedTuple, names: string[], defaults: Dict): void {
  const parameters = names.map((name) => (defaults.has(name) ? `${name}=` : name));
  Kind.signature = new Signature(`${Kind.name}.__new__`, parameters.join());
  Kind._fields = Kind.__match_args__ = Kind.prototype._fields = Object.freeze(names);
  Kind._field_defaults = defaults;
  setSignature(Kind, Kind.signature);
  for (const [i, name] of names.entries()) {
    Object.defineProperty(Kind.prototype, name, {
      configurable: true,
      get() {
        return this[i];
      },
    });
  }
}

export const namedtuple = def(
  'namedtuple(typename, field_names, *, defaults=, module=)',
  (typename: string, fields: Dynamic, defaults?: Dynamic): Class => {
    const names: string[] = typeof fields === 'string' ? (fields.match(/[^,\s]+/g) ?? []) : list(fields);
    const values = isNone(defaults) ? [] : list(defaults);
    const Kind = named(typename, class extends NamedTuple {});
    nameItems(Kind, names, new Dict(values.map((value, i) => [names.at(i - values.length), value])));
    return Kind;
  },
);

/** Python's `dataclasses`. */
import {
  AttributeError,
  type Class,
  Dict,
  type Dynamic,
  type Keywords,
  NotImplemented,
  Signature,
  TypeError,
  ValueError,
  asTuple,
  binding,
  call,
  className,
  decoratorWithOptions,
  def,
  entriesOf,
  isClass,
  isList,
  mro,
  named,
  setClassAttribute,
  setMember,
  setSignature,
  typeName,
  unsupported,
} from '../core/index.js';
import { eq, ge, gt, le, like, lt } from '../operators/index.js';
import { deepcopy } from './copy.js';
import { NamedTuple, fieldsRepr } from './support/named-tuples.js';

export const MISSING: Dynamic = Symbol('MISSING');

export class FrozenInstanceError extends AttributeError {}
named('FrozenInstanceError', FrozenInstanceError);

export class Field {
  name = '';
  default: Dynamic = MISSING;
  default_factory: Dynamic = MISSING;
  init = true;
  repr = true;
  compare = true;
  hash: boolean | null = null;
  metadata = new Dict();
  kw_only: Dynamic = MISSING;
  /** An `InitVar`, which only `__post_init__` gets. */
  isTransient = false;

  get type(): never {
    return unsupported("a field's type, as annotations are not evaluated,");
  }
}

const FIELD = new Signature(
  'field',
  '*, default=, default_factory=, init=, repr=, compare=, hash=, metadata=, kw_only=',
);

export function field(options: Keywords = {}): Dynamic {
  FIELD.bind([options]);
  return Object.assign(new Field(), options);
}

const isOptional = (one: Field): boolean => one.default !== MISSING || one.default_factory !== MISSING;

/** The field that a class declares under a name. Its default stays as the class's attribute. */
function ownField(Kind: Class, name: string, kw_only: boolean): Field {
  const owner = mro(Kind).find((one) => Object.keys(one).includes(name));
  const value = owner === undefined ? MISSING : owner[name];
  if (isList(value) || value instanceof Map || value instanceof Set) {
    throw new ValueError(
      `mutable default <class '${typeName(value)}'> for field ${name} is not allowed: use default_factory`,
    );
  }
  const made: Field = value instanceof Field ? value : field({ default: value });
  if (made.default === MISSING) delete Kind[name];
  else setClassAttribute(Kind, name, made.default);
  return Object.assign(made, { name, kw_only: made.kw_only === MISSING ? kw_only : made.kw_only });
}

function freeze(self: object, name: string, value: unknown): void {
  Object.defineProperty(self, name, {
    configurable: true,
    enumerable: true,
    get: () => value,
    set() {
      throw new FrozenInstanceError(`cannot assign to field '${name}'`);
    },
  });
}

function addInit(Kind: Class, all: readonly Field[], isFrozen: boolean): void {
  const [positional, byKeyword] = [false, true].map((kw_only) =>
    all.filter((one) => one.init && one.kw_only === kw_only),
  );
  const late = positional.findIndex((one, i) => i > 0 && !isOptional(one) && isOptional(positional[i - 1]));
  if (late > 0) {
    throw new TypeError(
      `non-default argument '${positional[late].name}' follows default argument '${positional[late - 1].name}'`,
    );
  }
  const taken = [...positional, ...byKeyword];
  const spell = (one: Field) => (isOptional(one) ? `${one.name}=` : one.name);
  const defaults = Object.fromEntries(
    taken.filter((one) => one.default !== MISSING).map((one) => [one.name, one.default]),
  );
  const signature = new Signature(
    `${className(Kind)}.__init__`,
    [...positional.map(spell), '*', ...byKeyword.map(spell)].join(),
    defaults,
  );
  function __init__(this: Dynamic, ...values: unknown[]): void {
    const transient: unknown[] = [];
    for (const one of all) {
      let value = values[taken.indexOf(one)];
      if (value === undefined) value = one.default_factory === MISSING ? one.default : call(one.default_factory);
      if (value === MISSING) continue;
      if (one.isTransient) transient.push(value);
      else if (isFrozen) freeze(this, one.name, value);
      else if (this.__setattr__) this.__setattr__(one.name, value);
      else this[one.name] = value;
    }
    this.__post_init__?.(...transient);
  }
  setMember(Kind.prototype, '__init__', binding(signature, __init__));
  setMember(setSignature(Kind, signature), '__match_args__', asTuple(positional.map(({ name }) => name)));
}

function addMethods(Kind: Class, all: readonly Field[], wanted: Readonly<Record<string, boolean>>): void {
  const compared = (self: Dynamic) => asTuple(all.filter((one) => one.compare).map(({ name }) => self[name]));
  const comparing = (operator: typeof eq) =>
    function (this: object, other: Dynamic): unknown {
      return other?.constructor === this.constructor ? operator(compared(this), compared(other)) : NotImplemented;
    };
  const methods = {
    repr: {
      __repr__(this: Dynamic): string {
        return fieldsRepr(
          typeName(this),
          all.filter((one) => one.repr).map(({ name }) => [name, this[name]]),
        );
      },
    },
    eq: { __eq__: comparing(eq) },
    order: { __lt__: comparing(lt), __le__: comparing(le), __gt__: comparing(gt), __ge__: comparing(ge) },
    hash: {
      __hash__(): unknown {
        return compared(this);
      },
    },
  };
  for (const [option, members] of Object.entries(methods)) {
    for (const [name, method] of wanted[option] ? Object.entries(members) : []) {
      if (!Object.hasOwn(Kind.prototype, name)) setMember(Kind.prototype, name, method);
    }
  }
}

export const dataclass = decoratorWithOptions(
  'dataclass(*, init=, repr=, eq=, order=, unsafe_hash=, frozen=, kw_only=, slots=)',
  (Kind, init = true, repr = true, eq = true, order = false, unsafe_hash = false, frozen = false, kw_only = false) => {
    const inherited = mro(Kind)
      .reverse()
      .filter((one) => Object.hasOwn(one, '__dataclass_fields__'));
    const found = new Dict<string, Field>(...inherited.map((one) => one.__dataclass_fields__));
    let areByKeyword = kw_only;
    for (const [name, mark] of Object.hasOwn(Kind, '__annotations__') ? Kind.__annotations__ : []) {
      if (mark === 'KW_ONLY') areByKeyword = true;
      else if (mark !== 'ClassVar')
        found.set(name, Object.assign(ownField(Kind, name, areByKeyword), { isTransient: mark === 'InitVar' }));
    }
    for (const owner of [Kind, Kind.prototype]) setMember(owner, '__dataclass_fields__', found);
    const all = [...found.values()];
    if (init && !Object.hasOwn(Kind.prototype, '__init__')) addInit(Kind, all, frozen);
    addMethods(Kind, fields(Kind), { repr, eq, order, hash: unsafe_hash || (eq && frozen) });
    return Kind;
  },
);

export const is_dataclass = (value: Dynamic): boolean => value?.__dataclass_fields__ !== undefined;

export function fields(value: Dynamic): Field[] {
  if (!is_dataclass(value)) throw new TypeError('must be called with a dataclass type or instance');
  return asTuple([...value.__dataclass_fields__.values()].filter(({ isTransient }) => !isTransient));
}

/** A deep copy in which `join` stands for each dataclass instance. */
function unfolded(value: Dynamic, join: (entries: Dynamic[]) => unknown): Dynamic {
  const inner = (item: unknown) => unfolded(item, join);
  if (is_dataclass(value) && !isClass(value))
    return join(fields(value).map(({ name }) => asTuple([name, inner(value[name])])));
  if (value instanceof NamedTuple) return new (value.constructor as Class)(...value.map(inner));
  if (Array.isArray(value)) return like(value, value.map(inner));
  return value instanceof Map ? new Dict(entriesOf(value).map((pair) => pair.map(inner))) : deepcopy(value);
}

export const asdict = def('asdict(obj, *, dict_factory=)', (value: Dynamic, factory: Dynamic = Dict): Dict => {
  if (!is_dataclass(value)) throw new TypeError('asdict() should be called on dataclass instances');
  return unfolded(value, (entries) => call(factory, entries));
});

export const astuple = (value: Dynamic): Dynamic[] =>
  unfolded(value, (entries) => asTuple(entries.map(([, item]) => item)));

export function replace(value: Dynamic, changes: Keywords = {}): Dynamic {
  const kept = fields(value)
    .filter(({ init }) => init)
    .map(({ name }) => [name, value[name]]);
  return new value.constructor({ ...Object.fromEntries(kept), ...changes });
}

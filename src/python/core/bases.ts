/** Inheritance as Python has it: several bases, and an `__init__` that runs on an object which already exists. */
import { nn } from '../../index.js';
import type { AnyFunction } from './calls.js';
import { Dict } from './dict.js';
import { AttributeError, BaseException, TypeError, unsupported } from './errors.js';
import { PySet } from './set.js';
import type { Arguments } from './signature.js';
import { type Class, type Dynamic, hasMethod, isClass, named } from './values.js';

/** For each class that `bases` made, the classes that it stands for, in Python's order. */
const joined = new WeakMap<object, readonly Class[]>();

/** The classes that Python searches for an attribute, in order. */
export function mro(Kind: Dynamic): Class[] {
  if (Kind?.prototype === undefined) return [];
  return [...(joined.get(Kind) ?? [Kind, ...mro(Object.getPrototypeOf(Kind))])];
}

/** The C3 order: each class comes before its bases, and the bases keep their order. */
function linearize(parents: readonly Class[]): Class[] {
  const order: Class[] = [];
  let lists = [...parents.map(mro), [...parents]];
  while ((lists = lists.filter((list) => list.length > 0)).length > 0) {
    const head = lists.map(([first]) => first).find((one) => lists.every((list) => list.indexOf(one) <= 0));
    if (head === undefined) throw new TypeError('Cannot create a consistent method resolution order (MRO)');
    order.push(head);
    lists = lists.map((list) => list.filter((one) => one !== head));
  }
  return order;
}

/** The classes whose instances need more than a prototype. */
const ROOTS: readonly Function[] = [nn.Module, Dict, PySet, BaseException, Array];

const rootOf = (Kind: Function): Function | undefined =>
  ROOTS.find((Root) => Kind === Root || Object.prototype.isPrototypeOf.call(Root, Kind));

/** An instance on which no `__init__` has run: Python's `object.__new__(Kind)`. */
export function allocate(Kind: Function): Dynamic {
  const Root = rootOf(Kind);
  if (Root !== undefined) return Reflect.construct(Root, [], Kind);
  if (!hasMethod(Kind.prototype, '__call__')) return Object.create(Kind.prototype);
  const self: Dynamic = (...args: unknown[]) => self.__call__(...args);
  Reflect.deleteProperty(self, 'name');
  Reflect.deleteProperty(self, 'length');
  return Object.setPrototypeOf(self, Kind.prototype);
}

/** Python's `object`. It runs the `__init__` of a subclass that has one, and makes one with `__call__` callable. */
export class PyObject {
  constructor(...args: Arguments) {
    const self = allocate(new.target);
    self.__init__?.(...args);
    return self;
  }
}
named('object', PyObject);

/** Runs a JavaScript constructor for an object that exists, by building an heir of it and moving the fields over. */
function adopt(self: Dynamic, Kind: Class, args: Arguments): void {
  if (self instanceof Dict) return self.update(...(Kind === Dict || args.length > 0 ? [new Kind(...args)] : []));
  if (self instanceof Array) return void self.push(...(args[0] ?? []));
  const Heir = named(self.constructor.name, function () {});
  Heir.prototype = self;
  const heir = Reflect.construct(Kind, args, Object.setPrototypeOf(Heir, self.constructor));
  if (self instanceof nn.Module) adoptMembers(self, heir);
  for (const key of Reflect.ownKeys(heir)) {
    // A module keeps its own record of its members.
    if (Object.getOwnPropertyDescriptor(self, key)?.configurable === false) continue;
    Object.defineProperty(self, key, Object.getOwnPropertyDescriptor(heir, key) as PropertyDescriptor);
    // What the constructor left for later, such as a scheduler's first step, still holds the heir.
    Object.defineProperty(heir, key, { get: () => self[key], set: Reflect.set.bind(null, self, key) });
  }
}

/** An assignment would not tell a buffer, or a member that is `None`, from a plain field. */
function adoptMembers(self: nn.Module, heir: nn.Module): void {
  const state = {};
  nn.Module.prototype._save_to_state_dict.call(heir, state, '', true);
  Object.assign(self._parameters, heir._parameters);
  for (const [name, buffer] of Object.entries(heir._buffers))
    self.register_buffer(name, buffer, buffer === null || name in state);
}

/** Runs the first `__init__` among some of an object's classes, or else the constructor of the first that it extends. */
function initializeWith(self: Dynamic, kinds: readonly Class[], args: Arguments): void {
  for (const Kind of kinds) {
    if (Object.hasOwn(Kind.prototype, '__init__')) return Kind.prototype.__init__.apply(self, args);
    const leavesItToBases = hasMethod(Kind.prototype, '__init__') || runsInit(Kind) || isMixin(Kind, self);
    if (!leavesItToBases) return adopt(self, Kind, args);
  }
}

/** Whether constructing a class does nothing but call `__init__`. */
const runsInit = (Kind: object | null): boolean =>
  Kind !== null && (Kind === PyObject || joined.has(Kind) || runsInit(Object.getPrototypeOf(Kind)));

const isMixin = (Kind: Class, self: object): boolean => !Object.prototype.isPrototypeOf.call(Kind.prototype, self);

/** Python's `Kind.__init__(self, …)`. */
export function init(Kind: Dynamic, self: Dynamic, ...args: Arguments): void {
  const hasInit = mro(Kind).some(({ prototype }) => Object.hasOwn(prototype, '__init__'));
  if (hasInit) initializeWith(self, mro(Kind), args);
  else adopt(self, Kind, args);
}

const NOT_INHERITED: readonly PropertyKey[] = ['constructor', 'prototype', 'name', 'length'];

/** Gives `target` each member that Python would find in `sources`, where JavaScript would find another or none. */
function inherit(target: object, sources: readonly object[]): void {
  const seen = new Set(NOT_INHERITED);
  for (const source of sources) {
    const isAncestor = Object.prototype.isPrototypeOf.call(source, target);
    for (const key of Reflect.ownKeys(source).filter((one) => !seen.has(one))) {
      seen.add(key);
      if (!isAncestor)
        Object.defineProperty(target, key, Object.getOwnPropertyDescriptor(source, key) as PropertyDescriptor);
    }
  }
}

type InstanceOf<Parents> = Parents extends readonly [abstract new (...args: never) => infer First, ...infer Others]
  ? First & InstanceOf<Others>
  : unknown;

/**
 * What a class extends when it has several bases, or when it has an `__init__` method in place of a constructor.
 * JavaScript's parent is the first base that is a module, a dict or an exception; the others' members are copied.
 */
export function bases<Parents extends readonly Function[]>(
  ...parents: Parents
): (new (...args: Arguments) => InstanceOf<Parents>) & Record<string, Dynamic> {
  const classes = parents.filter(isClass);
  const order = linearize(classes);
  const Parent = classes.find(rootOf) ?? classes[0] ?? unsupported(`a subclass of ${parents[0].name}`);
  class Joined extends Parent {
    // oxlint-disable-next-line constructor-super -- An `__init__` gets an object that no constructor has touched.
    constructor(...args: Arguments) {
      if (hasMethod(new.target.prototype, '__init__')) return Reflect.construct(PyObject, args, new.target);
      super(...args);
    }
  }
  inherit(Joined, order);
  inherit(
    Joined.prototype,
    order.map(({ prototype }) => prototype),
  );
  joined.set(Joined, order);
  // An enumeration may also extend `str` or `int`, which are functions here.
  Object.defineProperty(Joined, '__mixed_in__', { value: parents.find((one) => !isClass(one)) });
  return Joined as Dynamic;
}

/**
 * Python's `super(Kind, self)`: the members of the classes that follow `Kind` in the order of `self`'s class, and then
 * those that `builtIn` gives.
 */
export function superOf(Kind: Dynamic, self: Dynamic, builtIn?: (key: string) => unknown): Dynamic {
  const isStatic = Object.hasOwn(self, 'prototype');
  const order = mro(isStatic ? self : self.constructor);
  const following = order.slice(order.indexOf(Kind) + 1);
  return new Proxy(
    {},
    {
      get(_, key): unknown {
        if (key === '__init__') return (...args: Arguments) => initializeWith(self, following, args);
        const owner = following.map((one) => (isStatic ? one : one.prototype)).find((one) => Object.hasOwn(one, key));
        if (owner === undefined && key === '__init_subclass__') return () => null;
        const member = owner ? Reflect.get(owner, key, self) : builtIn?.(String(key));
        if (!owner && !member) throw new AttributeError(`'super' object has no attribute '${String(key)}'`);
        return typeof member === 'function' ? (member as AnyFunction).bind(self) : member;
      },
    },
  );
}

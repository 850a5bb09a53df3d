/** Which of a module's fields are children, parameters and buffers. It learns that as they are assigned. */
import { Tensor, checkType, typeName, typeString } from '../core/index.js';
import { hold, letGo } from '../memory/index.js';
import { Callable } from './callable.js';
import type { Hooks } from './hooks.js';
import type { Module } from './module.js';
import { Buffer, Parameter } from './parameter.js';

export const REGISTRY: unique symbol = Symbol('registry');

export type Kind = 'module' | 'parameter' | 'buffer';

export const isModule = (value: unknown): value is Module => value instanceof Callable;

function kindOf(value: unknown): Kind | undefined {
  if (value instanceof Tensor)
    return value instanceof Parameter ? 'parameter' : value instanceof Buffer ? 'buffer' : undefined;
  return isModule(value) ? 'module' : undefined;
}

const EXPECTED: Readonly<Record<Kind, string>> = {
  module: 'torch.nn.Module',
  parameter: 'torch.nn.Parameter',
  buffer: 'torch.nn.Buffer, torch.Tensor',
};

export const pythonType = (value: unknown): string =>
  value instanceof Tensor ? typeString(value.dtype) : typeName(value);

/** A module is a proxy with this as its handler, since nothing else sees a class field being defined. */
export class Registry implements ProxyHandler<object> {
  /** The members in the order of their addition. A class field that has no value yet keeps its place, with no kind. */
  kinds = new Map<string, Kind | undefined>();
  /** The buffers that no `state_dict` holds. */
  transient = new Set<string>();
  hooks: Hooks | null = null;

  /** `fields` is the object behind the proxy. */
  constructor(readonly fields: object) {}

  /** Sets a member unchecked. It keeps its place unless it was of another kind. */
  store(name: string, kind: Kind, value: unknown): void {
    this.classify(name, kind);
    Object.defineProperty(this.fields, name, { value, writable: true, enumerable: true, configurable: true });
  }

  defineProperty(fields: object, name: string | symbol, descriptor: PropertyDescriptor): boolean {
    if (typeof name === 'string' && 'value' in descriptor) this.notice(name, descriptor.value);
    return Reflect.defineProperty(fields, name, descriptor);
  }

  deleteProperty(fields: object, name: string): boolean {
    this.kinds.delete(name);
    this.transient.delete(name);
    return Reflect.deleteProperty(fields, name);
  }

  private classify(name: string, kind: Kind): void {
    if ((this.kinds.get(name) ?? kind) !== kind) this.kinds.delete(name);
    this.kinds.set(name, kind);
  }

  private notice(name: string, value: unknown): void {
    const [kind, held] = [kindOf(value), this.kinds.get(name)];
    if (kind !== undefined) {
      this.classify(name, kind);
      if (kind === 'buffer') this.transient[(value as Buffer).persistent ? 'delete' : 'add'](name);
    } else if (held !== undefined) {
      checkType(
        value === null || value === undefined || (held === 'buffer' && value instanceof Tensor),
        () =>
          `cannot assign '${pythonType(value)}' as ${held === 'module' ? 'child ' : ''}${held} '${name}' ` +
          `(${EXPECTED[held]} or None expected)`,
      );
      // A buffer that `forward` replaces outlives the scope of that call.
      const before: unknown = Reflect.get(this.fields, name);
      if (value instanceof Tensor && hold(value) && before instanceof Tensor) letGo(before);
    } else if (value === undefined) this.kinds.set(name, undefined);
    else this.kinds.delete(name);
  }
}

/** Wraps a new module. */
export function withRegistry(fields: object): object {
  const registry = new Registry(fields);
  return new Proxy(Object.defineProperty(fields, REGISTRY, { value: registry }), registry);
}

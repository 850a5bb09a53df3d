import { Tensor } from '../core/index.js';
import { entryPoint, overloadsOf, withForm } from './declare.js';
import type { Overload } from './overload.js';

function addMember(name: string, overloads: readonly Overload[], isInplace: boolean, kind: 'value' | 'get'): void {
  if (overloads.length === 0) return;
  if (Object.hasOwn(Tensor.prototype, name)) throw new SyntaxError(`Tensor.${name} is declared twice`);
  const entry = entryPoint(name, overloads, { isMethod: true, isInplace });
  const member =
    kind === 'get' ? { get: entry, configurable: true } : { value: entry, writable: true, configurable: true };
  Object.defineProperty(Tensor.prototype, name, member);
}

/** Adds the methods and properties of `ops` to `Tensor`. */
export function addMembers(...ops: readonly unknown[]): void {
  for (const op of ops) {
    const overloads = overloadsOf(op) ?? [];
    const { name } = overloads[0];
    addMember(name, withForm(overloads, 'method'), false, 'value');
    addMember(name, withForm(overloads, 'property'), false, 'get');
    addMember(`${name}_`, withForm(overloads, 'inplace'), true, 'value');
  }
}

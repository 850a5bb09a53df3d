/** Python's `threading`, as a program with one thread sees it. */
import { type Dynamic, PyObject } from '../core/index.js';
import { Manager } from './support/manager.js';

export class local extends PyObject {}

export function Lock(): Dynamic {
  const [acquire, release] = [() => true, () => null];
  return Object.assign(new Manager(acquire, release), { acquire, release });
}

export { Lock as RLock };

export const get_ident = (): number => 1;

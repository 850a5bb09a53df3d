import { at } from '#at';
import { Mismatch, compare, member } from './compare.js';
import { type Case, type Step, argumentsOf, decode, listing } from './format.js';

function functionOf(owner: unknown, key: string, label: string): CallableFunction {
  const found = member(owner, key);
  if (typeof found !== 'function') throw new Mismatch(`${label} is missing`);
  return found;
}

function callMethod(owner: unknown, key: string, args: unknown[], label = `.${key}`): unknown {
  return Reflect.apply(functionOf(owner, key, label), owner, args);
}

/** Makes a step's call, given the results of the earlier steps. */
export function perform(step: Step, results: readonly unknown[]): unknown {
  const { f } = step;
  const args = argumentsOf(step).map((value) => decode(value, results));
  const [first, ...rest] = args;
  switch (f) {
    case 'value':
      return first;
    case 'namespace':
      return String(first).split('.').reduce<unknown>(member, at);
    case 'repr':
      return String(first);
    case 'call':
      return callMethod(args, '0', rest, 'the module');
    case 'item':
      return member(first, String(rest[0]));
    case 'getitem':
      return callMethod(first, 'index', rest);
    case 'setitem':
      return callMethod(first, 'index_put_', rest);
    case 'same':
      return first === rest[0];
  }
  if (f[0] === '.') return callMethod(first, f.slice(1), rest);
  if (f[0] === '@') return member(first, f.slice(1));
  const path = f.replace(/^new /, '').split('.');
  const [owner, key] = [path.slice(0, -1).reduce<unknown>(member, at), path[path.length - 1]];
  const label = `at.${path.join('.')}`;
  return f.startsWith('new ')
    ? Reflect.construct(functionOf(owner, key, label), args)
    : callMethod(owner, key, args, label);
}

function runStep(step: Step, results: readonly unknown[]): unknown {
  const { raises } = step;
  const expected = raises && `${raises.type}: ${raises.message ?? '(any text)'}`;
  let value: unknown;
  try {
    value = perform(step, results);
  } catch (error) {
    if (!raises || error instanceof Mismatch || !(error instanceof Error)) throw error;
    // A TypeError must be the library's own: the engine's means that the library crashed.
    const isOfItsClass = error.constructor === member(at, raises.type);
    if (isOfItsClass && (raises.message ?? error.message) === error.message) return undefined;
    throw new Mismatch(`expected ${expected}\n     got ${error}`);
  }
  if (raises) throw new Mismatch(`expected ${expected}\n     got no error`);
  if (step.want !== undefined) compare(value, step.want);
  return value;
}

export interface Failure {
  why: string;
  /** The case's name, its steps up to the failing one, and why. */
  report: string;
}

/** Replays a case, and gives null where every step does what PyTorch did. */
export function runCase({ id, op, steps }: Case): Failure | null {
  const results: unknown[] = [];
  for (const step of steps) {
    try {
      results.push(runStep(step, results));
    } catch (error) {
      const why = error instanceof Mismatch ? error.message : `threw ${error}`;
      return { why, report: [`${op} ${id}`, ...listing(steps.slice(0, results.length + 1)), why].join('\n  ') };
    }
  }
  return null;
}

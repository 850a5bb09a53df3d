import { Flag, RuntimeError, type Tensor, check, formatShape, formatTuple } from '../core/index.js';
import { Mode } from './modes.js';
import type { Names } from './overload.js';

// Kept apart from the tensors, so that unnamed ones pay nothing.
const namesByTensor = new WeakMap<Tensor, Names>();

export function namesOf(tensor: Tensor): Names {
  return (tensor.flags & Flag.named && namesByTensor.get(tensor)) || tensor.sizes.map(() => null);
}

export const quoted = (name: string | null): string => (name === null ? 'None' : `'${name}'`);

/** Names as C++ prints them. */
export function formatNames(names: Names): string {
  return formatShape(names.map(quoted));
}

/** Names as Python prints them. */
export function formatNamesTuple(names: Names): string {
  return formatTuple(names.map(quoted));
}

export function setNames(tensor: Tensor, names: Names): Tensor {
  for (const name of names) {
    check(
      name === null || /^[a-zA-Z_]\w*$/.test(name),
      'Invalid name: a valid identifier contains only digits, alphabetical characters, and/or underscore and starts ' +
        `with a non-digit. got: '${name}'.`,
    );
  }
  check(
    names.length === tensor.ndim,
    () =>
      `Number of names (${names.length}) and number of dimensions in tensor (${tensor.ndim}) do not match. ` +
      `Attempted to create a tensor with names ${formatNames(names)}`,
  );
  check(
    !hasDuplicates(names),
    () => `Cannot construct a tensor with duplicate names. Got names: ${formatNames(names)}.`,
  );
  namesByTensor.set(tensor, [...names]);
  tensor.flags = names.some((name) => name !== null) ? tensor.flags | Flag.named : tensor.flags & ~Flag.named;
  return tensor;
}

export function hasDuplicates(names: Names): boolean {
  return names.some((name, dim) => name !== null && names.indexOf(name) !== dim);
}

const namesMode: Mode = new Mode('names', Flag.named, ({ overload: { definition, schemaName }, args }, passOn) => {
  if (definition.takesNames) return passOn(args);
  if (definition.names === undefined) {
    throw new RuntimeError(
      `aten::${schemaName} is not yet supported with named tensors. Please drop names via ` +
        '`tensor = tensor.rename(None)`, call the op with an unnamed tensor, and set names on the result of the operation.',
    );
  }
  const names = definition.names(args);
  return setNames(withoutNames(() => passOn(args)) as Tensor, names);
});

/** Runs `body` with every tensor taken as unnamed. */
export const withoutNames = <Result>(body: () => Result): Result => namesMode.suspended(body);

/** The names of a broadcast of two tensors. */
export function unifyNames(a: Names, b: Names): Names {
  const [longer, shorter] = a.length >= b.length ? [a, b] : [b, a];
  const unified = [...longer];
  for (let back = 1; back <= longer.length; back++) {
    const [nameA, nameB] = [a.at(-back) ?? null, b.at(-back) ?? null];
    const both = `dims ${formatNames(a)} and dims ${formatNames(b)}`;
    check(
      nameA === null || nameB === null || nameA === nameB,
      `Error when attempting to broadcast ${both}: dim '${nameA}' and dim '${nameB}' are at the same position from ` +
        'the right but do not match.',
    );
    const name = nameA ?? nameB;
    const [own, other] = nameA === null ? [b, a] : [a, b];
    check(
      nameA === nameB || !other.includes(name),
      `Misaligned dims when attempting to broadcast dims ${formatNames(own)} and dims ${formatNames(other)}: ` +
        `dim '${name}' appears in a different position from the right across both lists.`,
    );
    if (back <= shorter.length) unified[longer.length - back] = name;
  }
  return unified;
}

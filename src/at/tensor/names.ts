import { type Tensor, check, extendTensor } from '../core/index.js';
import { formatNames, formatNamesTuple, namesOf, setNames, withoutNames } from '../dispatch/names.js';
import { type Names } from '../dispatch/overload.js';
import { isKeywords } from '../dispatch/signature.js';
import { aliasView } from '../ops/views/strided.js';

declare module '../core/tensor.js' {
  interface Tensor {
    /** The name of each dimension, or null where it has none. */
    readonly names: Names;
    /** A view with other dimension names: one for each dimension, `null` for none at all, or old names mapped to new. */
    rename(...names: (string | null)[]): Tensor;
    rename(mapping: Readonly<Record<string, string | null>>): Tensor;
    /** A view that names unnamed dimensions and keeps the named ones. `'...'` stands for dimensions left as they are. */
    refine_names(...names: (string | null)[]): Tensor;
  }
}

const viewNamed = (tensor: Tensor, names: Names): Tensor =>
  setNames(
    withoutNames(() => aliasView(tensor)),
    names,
  );

function withoutEllipsis(names: Names, current: Names, caller: string): Names {
  const at = names.indexOf('...');
  if (at < 0) return names;
  check(
    at === names.lastIndexOf('...'),
    `${caller}: More than one Ellipsis ('...') found in names (${formatNamesTuple(names)}). ` +
      'This function supports up to one Ellipsis.',
  );
  return names.toSpliced(at, 1, ...current.slice(at, current.length - (names.length - at - 1)));
}

extendTensor({
  get names(): Names {
    return [...namesOf(this)];
  },

  rename(...given: unknown[]): Tensor {
    const current = namesOf(this);
    const [first] = given;
    if (given.length === 1 && (first === null || first === undefined))
      return viewNamed(
        this,
        current.map(() => null),
      );
    if (!isKeywords(first)) return viewNamed(this, withoutEllipsis(given as Names, current, 'rename'));
    const names = [...current];
    for (const [old, name] of Object.entries(first)) {
      check(
        current.includes(old),
        `rename: Tried to rename dim '${old}' to dim ${name} in Tensor[${formatNamesTuple(current)}] but dim '${old}' does not exist`,
      );
      names[current.indexOf(old)] = name as string | null;
    }
    return viewNamed(this, names);
  },

  refine_names(...given: Names): Tensor {
    const current = namesOf(this);
    const names = withoutEllipsis(given, current, 'refine_names');
    const attempt = `refine_names: cannot coerce Tensor${formatNames(current)} to Tensor${formatNames(names)} because`;
    check(
      names.length === current.length,
      `${attempt} they have a different number of dims (${current.length} and ${names.length} respectively).`,
    );
    current.forEach((old, dim) => {
      if (old === null) return;
      check(names[dim] !== null, `${attempt} '${old}' is more specific than None at index ${dim}`);
      check(names[dim] === old, `${attempt} '${old}' is different from '${names[dim]}' at index ${dim}`);
    });
    return viewNamed(this, names);
  },
});

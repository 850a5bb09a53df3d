/** What Python's `typing` does at run time. Annotations themselves are not evaluated. */
import { type Arguments, Dict, type Dynamic, PyObject, asTuple, isTuple, named } from '../core/index.js';

export { dict as Dict, list as List, set as Set, tuple as Tuple, type as Type } from '../builtins/index.js';
export { OrderedDict } from './collections.js';
export {
  Callable,
  Collection,
  Generator,
  Hashable,
  Iterable,
  Iterator,
  Mapping,
  MutableMapping,
  MutableSequence,
  Sequence,
  Sized,
} from './collections-abc.js';
export { NamedTuple } from './support/named-tuples.js';

export const cast = (_kind: unknown, value: Dynamic): Dynamic => value;
export const NewType = (): Dynamic => (value: Dynamic) => value;

/** A type that only annotations use. It can be stored, subscripted and joined with `|`. */
class Annotation {
  constructor(
    readonly name: string,
    readonly __args__: Dynamic[] = asTuple([]),
  ) {}
  __getitem__ = (key: Dynamic): Annotation => new Annotation(this.name, isTuple(key) ? key : asTuple([key]));
  __or__ = (): this => this;
  __ror__ = (): this => this;
  __repr__ = (): string => this.name;
}

const annotation = (name: string): Dynamic => new Annotation(`typing.${name}`);

export const get_args = (kind: Dynamic): Dynamic[] => kind?.__args__ ?? asTuple([]);

export const TypeVar = (name: string): Dynamic => new Annotation(`~${name}`);
export const ParamSpec = TypeVar;
export const Annotated = annotation('Annotated');
export const Any = annotation('Any');
export const ClassVar = annotation('ClassVar');
export const Final = annotation('Final');
export const Literal = annotation('Literal');
export const Optional = annotation('Optional');
export const Union = annotation('Union');

export class Protocol extends PyObject {}

/** Calling a subclass gives a plain dict. */
export class TypedDict extends PyObject {
  constructor(...sources: Arguments) {
    super();
    return new Dict(...sources);
  }
}
named('TypedDict', TypedDict);

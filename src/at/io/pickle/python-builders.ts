/** The data types of Python's standard library. */
import { Scalar } from '../../core/index.js';
import { type Builder, type Builders, bytesFrom, expect, listOf } from './builder.js';
import { standingFor } from './origins.js';
import { Pending } from './values.js';

function fromLatin1([text, encoding]: readonly unknown[]): Uint8Array {
  expect(typeof text === 'string' && (encoding === 'latin1' || encoding === 'latin-1'));
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

const newBytes: Builder = (args) => (args.length > 1 ? fromLatin1(args) : bytesFrom(args[0] ?? '').slice());
const newSet: Builder = ([items = []]) => new Set(listOf(items));

function dictOf(items: unknown = []): Map<unknown, unknown> {
  if (items instanceof Map) return new Map(items);
  const pairs = listOf(items);
  expect(pairs.every((pair) => Array.isArray(pair) && pair.length === 2));
  return new Map(pairs as [unknown, unknown][]);
}

/** An empty one is given no state. */
const newNamespace: Builder = () => new Pending('a namespace', dictOf, new Map());

function newPath(separator: string): Builder {
  return (parts) => {
    expect(parts.every((part) => typeof part === 'string'));
    const endsWell = (part: string, i: number): boolean => i === parts.length - 1 || (i === 0 && /[/\\]$/.test(part));
    return (
      parts
        .map((part, i) => (endsWell(part, i) ? part : `${part}/`))
        .join('')
        .replaceAll('/', separator) || '.'
    );
  };
}

export const PYTHON_BUILDERS: Builders = {
  '_codecs.encode': fromLatin1,
  // Protocol 1 makes an object so, from the value of its built-in base class.
  'copyreg._reconstructor': ([type, , base = null], { call }) => call(type, base === null ? [] : [base]),
  'builtins.bytes': newBytes,
  'builtins.bytearray': newBytes,
  'builtins.set': newSet,
  'builtins.frozenset': newSet,
  'builtins.complex': (parts) => {
    const [real, imag] = parts.map((part) => (part instanceof Scalar && !part.isComplex ? part.real : part));
    expect(typeof real === 'number' && typeof imag === 'number');
    return Scalar.complex(real, imag);
  },
  'collections.OrderedDict': ([items]) => standingFor('collections.OrderedDict', dictOf(items)),
  'collections.Counter': ([items]) => standingFor('collections.Counter', dictOf(items)),
  'collections.defaultdict': () => new Map(),
  'collections.deque': ([items = []]) => listOf(items),
  'argparse.Namespace': newNamespace,
  'types.SimpleNamespace': newNamespace,
  'pathlib.PosixPath': newPath('/'),
  'pathlib.PurePosixPath': newPath('/'),
  'pathlib.WindowsPath': newPath('\\'),
  'pathlib.PureWindowsPath': newPath('\\'),
};

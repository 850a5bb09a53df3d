// Everything that a pickle may name. Each entry builds data from checked arguments; nothing else can be called.
import {
  DTYPES,
  DType,
  Device,
  Flag,
  Scalar,
  Tensor,
  firstElement,
  isFloatingOrComplex,
  strided,
  uint8,
} from '../core/index.js';
import { repoint } from '../memory/index.js';
import { Parameter } from '../nn/parameter.js';
import { encodeText } from './bytes.js';
import { arrayFromBytes } from './numpy.js';
import { Machinery, Pending, origins, standingFor, tuple } from './python-values.js';
import { Refusal, checkIntact, damaged, isCount, quote } from './refusal.js';
import { checkedView, unsupportedDType } from './tensors.js';

type Builder = (args: readonly unknown[]) => unknown;

class Global extends Machinery {
  constructor(
    name: string,
    readonly build: Builder | null,
  ) {
    super(name);
  }
}

class BadArguments extends Error {}

const expect: (condition: unknown) => asserts condition = (condition) => {
  if (!condition) throw new BadArguments();
};

function listOf(value: unknown): unknown[] {
  expect(Array.isArray(value));
  return [...value];
}

/** Python 2 and protocol 2 write some bytes as text. */
function bytesFrom(value: unknown): Uint8Array {
  expect(typeof value === 'string' || value instanceof Uint8Array);
  return typeof value === 'string' ? encodeText(value) : value;
}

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

const newNamespace: Builder = () =>
  new Pending('a namespace', (fields) => {
    expect(fields instanceof Map);
    return fields;
  });

function joinPath(parts: readonly unknown[], separator: string): string {
  expect(parts.every((part) => typeof part === 'string'));
  const isRoot = (part: string, i: number): boolean => i === 0 && part.endsWith(separator);
  return parts.map((part, i) => (isRoot(part, i) || i === parts.length - 1 ? part : part + separator)).join('') || '.';
}

function requiringGrad(tensor: Tensor, requiresGrad: unknown): Tensor {
  expect(!requiresGrad || isFloatingOrComplex(tensor.dtype));
  tensor.requires_grad = Boolean(requiresGrad);
  return tensor;
}

/** `base` is the whole storage as a vector, or in the oldest files a stretch of it. */
function rebuildTensor([base, start, sizes, strides, requiresGrad, , bits]: readonly unknown[], dtype?: DType): Tensor {
  expect(base instanceof Tensor && isCount(start));
  const tensor = checkedView(base.storage, dtype ?? base.dtype, { sizes, strides, offset: base.offset + start });
  if (bits instanceof Map) {
    if (bits.get('conj') && tensor.dtype.is_complex) tensor.flags |= Flag.conjugate;
    if (bits.get('neg') && tensor.dtype.is_signed) tensor.flags |= Flag.negative;
  }
  return requiringGrad(tensor, requiresGrad);
}

const rebuildParameter: Builder = ([data = null, requiresGrad = true]) => {
  expect(data === null || data instanceof Tensor);
  return requiringGrad(new Parameter(data, false), requiresGrad);
};

/** Accelerators without storages of their own save a copy that lies on the CPU. */
const rebuildFromCopy: Builder = ([copy, dtype, , requiresGrad]) => {
  const data = copy instanceof Pending ? copy.value : copy;
  expect(data instanceof Tensor && dtype instanceof DType);
  return requiringGrad(data.detach(), requiresGrad);
};

/** Its value, once built, is NumPy's short name for the type, such as `<f4`. */
const newNumpyDType: Builder = ([code]) =>
  new Pending('a NumPy dtype', (state) => {
    const [, order] = listOf(state);
    expect(typeof code === 'string' && typeof order === 'string');
    return order + code;
  });

function numpyArray(sizes: unknown, dtype: unknown, isFortran: unknown, data: unknown): Tensor {
  expect(dtype instanceof Pending && typeof dtype.value === 'string');
  return arrayFromBytes({ type: dtype.value, sizes, isFortran: Boolean(isFortran) }, () => bytesFrom(data));
}

const BUILDERS: Readonly<Record<string, Builder | null>> = {
  '_codecs.encode': fromLatin1,
  'builtins.bytes': newBytes,
  'builtins.bytearray': newBytes,
  'builtins.set': newSet,
  'builtins.frozenset': newSet,
  'builtins.complex': ([real, imag]) => {
    expect(typeof real === 'number' && typeof imag === 'number');
    return Scalar.complex(real, imag);
  },
  'collections.OrderedDict': ([items]) => standingFor('collections.OrderedDict', dictOf(items)),
  'collections.Counter': ([items]) => standingFor('collections.Counter', dictOf(items)),
  'collections.defaultdict': () => new Map(),
  'collections.deque': ([items = []]) => listOf(items),
  // These are named only as a defaultdict's factory, or as the class of what another entry builds.
  'builtins.dict': null,
  'builtins.list': null,
  'builtins.int': null,
  'builtins.long': null,
  'builtins.float': null,
  'numpy.ndarray': null,
  'torch.Tensor': null,

  'argparse.Namespace': newNamespace,
  'types.SimpleNamespace': newNamespace,
  'pathlib.PosixPath': (parts) => joinPath(parts, '/'),
  'pathlib.WindowsPath': (parts) => joinPath(parts, '\\'),
  'torch.torch_version.TorchVersion': ([version]) => {
    expect(typeof version === 'string');
    return version;
  },

  'torch.Size': ([sizes = []]) => standingFor('torch.Size', tuple(listOf(sizes))),
  'torch.device': ([type, index = null]) => {
    expect(typeof type === 'string' && /^\w+$/.test(type) && (index === null || isCount(index)));
    return new Device(type, index);
  },
  'torch.serialization._get_layout': ([name]) => {
    if (name !== String(strided)) throw new Refusal(UNSUPPORTED_TENSORS.sparse);
    return strided;
  },
  'torch._utils._rebuild_tensor': (args) => rebuildTensor(args.slice(0, 4)),
  'torch._utils._rebuild_tensor_v2': (args) => rebuildTensor(args),
  'torch._utils._rebuild_tensor_v3': (args) => {
    expect(args[6] instanceof DType);
    return rebuildTensor(args.toSpliced(6, 1), args[6]);
  },
  'torch._utils._rebuild_parameter': rebuildParameter,
  'torch._utils._rebuild_parameter_with_state': rebuildParameter,
  'torch.nn.parameter.Parameter': rebuildParameter,
  'torch._utils._rebuild_device_tensor_from_cpu_tensor': rebuildFromCopy,
  'torch._utils._rebuild_device_tensor_from_numpy': rebuildFromCopy,
  'torch._tensor._rebuild_from_type_v2': ([rebuild, , args]) => {
    expect(rebuild instanceof Global && rebuild.name.startsWith('torch._utils.') && Array.isArray(args));
    return call(rebuild, args.slice(0, 8));
  },

  'numpy.dtype': newNumpyDType,
  'numpy.core.multiarray._reconstruct': () =>
    new Pending('a NumPy array', (state) => {
      const [, sizes, dtype, isFortran, data] = listOf(state);
      return numpyArray(sizes, dtype, isFortran, data);
    }),
  'numpy.core.numeric._frombuffer': ([data, dtype, sizes, order]) => {
    expect(order === 'C' || order === 'F');
    return numpyArray(sizes, dtype, order === 'F', data);
  },
  'numpy.core.multiarray.scalar': ([dtype, data]) => {
    const value = firstElement(numpyArray([], dtype, false, data));
    return typeof value === 'object' ? Scalar.complex(value.real, value.imag) : value;
  },
};

const UNSUPPORTED_TENSORS = {
  sparse: 'it holds a sparse tensor. Save it after .to_dense().',
  qtensor: 'it holds a quantized tensor. Save it after .dequantize().',
  nested: 'it holds a nested tensor. Save it after .to_padded_tensor(0).',
  meta: 'it holds a tensor on the meta device, which has no data. Load the weights in Python, and save them again.',
};

function refusalOf(name: string): Refusal {
  const kind = Object.entries(UNSUPPORTED_TENSORS).find(([word]) => name.startsWith(`torch._utils._rebuild_${word}`));
  if (kind) return new Refusal(kind[1]);
  if (/^torch\.(\w+Storage|(q?u?int|float|complex|bits)\d\w*)$/.test(name)) return unsupportedDType(quote(name));
  const advice = 'save its state_dict in Python: torch.save(model.state_dict(), path)';
  return new Refusal(
    /^torch\.nn\.(modules|parallel)\./.test(name)
      ? `it holds a whole pickled nn.Module (${quote(name)}), which needs its Python code. Instead, ${advice}.`
      : `it needs the Python class or function ${quote(name)}, and loading never runs code. ` +
          `If that is a whole pickled nn.Module, ${advice}. Otherwise save only tensors and plain values.`,
  );
}

/** What a pickle's name stands for. A storage class stands for its dtype. */
export function findGlobal(module: string, member: string): unknown {
  const home = module
    .replace(/^__builtin__$/, 'builtins')
    .replace(/^numpy\._core\./, 'numpy.core.')
    .replace(/^pathlib\._local$/, 'pathlib');
  const name = `${home}.${member}`;
  if (Object.hasOwn(BUILDERS, name)) return new Global(name, BUILDERS[name]);
  if (name === 'torch.storage.UntypedStorage') return uint8;
  const dtype = DTYPES.find((one) => member === one.name || member === `${one.scalarName}Storage`);
  if (dtype && (home === 'torch' || home === 'torch.cuda')) return dtype;
  throw refusalOf(name);
}

function building<Result>(name: string, build: () => Result): Result {
  try {
    return build();
  } catch (error) {
    throw error instanceof BadArguments ? damaged(`its pickle gives the wrong arguments to ${name}`) : error;
  }
}

export function call(callee: unknown, args: readonly unknown[]): unknown {
  checkIntact(callee instanceof Global && callee.build, 'its pickle calls what is no function');
  const { name, build } = callee;
  return building(name, () => build(args));
}

/** Python's `__setstate__`. */
export function setState(target: unknown, state: unknown): void {
  const origin = target instanceof Map ? origins.get(target) : undefined;
  if (origin && state instanceof Map) {
    origin.attributes = state;
  } else if (target instanceof Pending) {
    target.value = building(target.name, () => target.build(state));
  } else {
    // A Parameter from before PyTorch 0.4: its data, gradient, hooks, requires_grad and volatile.
    const isParameter = target instanceof Parameter && Array.isArray(state) && state[0] instanceof Tensor;
    checkIntact(isParameter, 'its pickle sets the state of what has none');
    target.requires_grad = false;
    repoint(target, state[0]);
    building('a Parameter', () => requiringGrad(target, state[3]));
  }
}

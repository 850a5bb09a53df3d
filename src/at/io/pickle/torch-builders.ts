/** PyTorch's tensors and constants. */
import {
  DType,
  Device,
  Flag,
  Tensor,
  channels_last,
  channels_last_3d,
  contiguous_format,
  isFloatingOrComplex,
  preserve_format,
  sparse_bsc,
  sparse_bsr,
  sparse_coo,
  sparse_csc,
  sparse_csr,
  strided,
} from '../../core/index.js';
import { repoint } from '../../memory/index.js';
import { Parameter } from '../../nn/parameter.js';
import { isCount } from '../refusal.js';
import { checkReadable, checkedView } from '../tensors.js';
import { type Builder, type Builders, expect, listOf } from './builder.js';
import { standingFor } from './origins.js';
import { PythonObject } from './python-object.js';
import { Global, Pending, tuple } from './values.js';

const LAYOUTS = [strided, sparse_coo, sparse_csr, sparse_csc, sparse_bsr, sparse_bsc];
export const MEMORY_FORMATS = [contiguous_format, preserve_format, channels_last, channels_last_3d];

export function requiringGrad(tensor: Tensor, requiresGrad: unknown): Tensor {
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
  // Given its data at once, it would take memory before the file is known to hold as much.
  const parameter = new Parameter(null, false);
  if (data !== null) repoint(parameter, data);
  return requiringGrad(parameter, requiresGrad);
};

/** Accelerators without storages of their own save a copy that lies on the CPU. */
const rebuildFromCopy: Builder = ([copy, dtype, , requiresGrad]) => {
  const data = copy instanceof Pending ? copy.value : copy;
  expect(data instanceof Tensor && dtype instanceof DType);
  return requiringGrad(data.detach(), requiresGrad);
};

/** libtorch wraps a list or a dict in a call that notes the type of its items. */
const unwrap: Builder = ([container]) => {
  expect(Array.isArray(container) || container instanceof Map);
  return container;
};

export const TORCH_BUILDERS: Builders = {
  'torch.torch_version.TorchVersion': ([version]) => {
    expect(typeof version === 'string');
    return version;
  },
  'torch.Size': ([sizes = []]) => standingFor('torch.Size', tuple(listOf(sizes))),
  'torch.device': ([type, index = null]) => {
    // libtorch writes the index in the string.
    const [, name, written] = (typeof type === 'string' && /^(\w+)(?::(\d+))?$/.exec(type)) || [];
    expect(name && (index === null || isCount(index)));
    return new Device(name, written ? Number(written) : index);
  },
  'torch.serialization._get_layout': ([name]) => {
    expect(typeof name === 'string');
    return LAYOUTS.find((layout) => String(layout) === name) ?? new PythonObject(name);
  },
  'torch._utils._rebuild_tensor': (args) => rebuildTensor(args.slice(0, 4)),
  'torch._utils._rebuild_tensor_v2': (args) => rebuildTensor(args),
  'torch._utils._rebuild_tensor_v3': (args, context) => {
    expect(args[6] instanceof DType);
    return rebuildTensor(args.toSpliced(6, 1), checkReadable(args[6], context));
  },
  'torch._utils._rebuild_parameter': rebuildParameter,
  'torch._utils._rebuild_parameter_with_state': rebuildParameter,
  'torch.nn.parameter.Parameter': rebuildParameter,
  'torch._utils._rebuild_device_tensor_from_cpu_tensor': rebuildFromCopy,
  'torch._utils._rebuild_device_tensor_from_numpy': rebuildFromCopy,
  'torch._tensor._rebuild_from_type_v2': ([rebuild, , args], { call }) => {
    expect(rebuild instanceof Global && rebuild.name.startsWith('torch._utils.') && Array.isArray(args));
    return call(rebuild, args.slice(0, 8));
  },
  'torch.jit._pickle.build_intlist': unwrap,
  'torch.jit._pickle.build_doublelist': unwrap,
  'torch.jit._pickle.build_boollist': unwrap,
  'torch.jit._pickle.build_tensorlist': unwrap,
  'torch.jit._pickle.restore_type_tag': unwrap,
};

/** What `inspect` can list though it cannot be loaded. */
export const LISTED_BUILDERS: Builders = {
  'torch._utils._rebuild_qtensor': (args) => rebuildTensor(args.slice(0, 4)),
};

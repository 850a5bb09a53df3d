// Everything that a pickle may name. A builder makes data from checked arguments; nothing else can be called.
import { type DType, Tensor, uint8 } from '../../core/index.js';
import { FILE_DTYPES } from '../../core/encoded/dtypes.js';
import { repoint } from '../../memory/index.js';
import { Parameter } from '../../nn/parameter.js';
import { Refusal, checkIntact, damaged, quote } from '../refusal.js';
import { type Decoding, ForeignDType, UnsupportedDType } from '../tensors.js';
import { BadArguments, type Builder, type Context } from './builder.js';
import { NUMPY_BUILDERS } from './numpy-builders.js';
import { origins } from './origins.js';
import { PYTHON_BUILDERS } from './python-builders.js';
import { PythonObject } from './python-object.js';
import { SPARSE_BUILDERS } from './sparse-builders.js';
import { LISTED_BUILDERS, MEMORY_FORMATS, TORCH_BUILDERS, requiringGrad } from './torch-builders.js';
import { TORCH_DTYPE, TORCH_VALUE } from './torch-names.js';
import { Global, Pending } from './values.js';

const BUILDERS = new Map(
  Object.entries({ ...PYTHON_BUILDERS, ...NUMPY_BUILDERS, ...TORCH_BUILDERS, ...SPARSE_BUILDERS }),
);

/** Other classes that are named as values, as a `defaultdict` names its factory. */
const PYTHON_VALUE =
  /^(builtins\.(object|bool|int|long|float|complex|str|unicode|bytes|list|tuple|set|dict)|collections\.(OrderedDict|Counter|deque)|numpy\.(ndarray|(bool|str)_?|(u?int|float|complex)\d+))$/;

const UNSUPPORTED_TENSORS = {
  qtensor: 'it holds a quantized tensor. Save it after .dequantize().',
  nested: 'it holds a nested tensor. Save it after .to_padded_tensor(0).',
  meta: 'it holds a tensor on the meta device, which has no data. Load the weights in Python, and save them again.',
};

function refusalOf(name: string): Refusal {
  const kind = Object.entries(UNSUPPORTED_TENSORS).find(([word]) => name.startsWith(`torch._utils._rebuild_${word}`));
  if (kind) return new Refusal(kind[1]);
  const advice = 'save its state_dict in Python: torch.save(model.state_dict(), path)';
  const option = 'pass { allow_unknown_classes: true }, which loads such objects as inert data';
  return new Refusal(
    /^torch\.nn\.(modules|parallel)\./.test(name)
      ? `it holds a whole pickled nn.Module (${quote(name)}), which needs its Python code. Instead, ${advice}; or ${option}.`
      : `it needs the Python class or function ${quote(name)}, and loading never runs code. To get the rest, ${option}. ` +
          `If it is a whole pickled nn.Module, ${advice}.`,
  );
}

/** A storage class stands for its dtype. */
function dtypeNamed(name: string): DType | undefined {
  if (name === 'torch.storage.UntypedStorage') return uint8;
  const [, scalarName] = /^torch\.(?:cuda\.)?(\w+)Storage$/.exec(name) ?? [];
  if (scalarName === undefined && !TORCH_DTYPE.test(name)) return undefined;
  const member = scalarName?.toLowerCase() ?? name.slice('torch.'.length);
  const dtype = FILE_DTYPES.find((one) => (scalarName ? one.scalarName === scalarName : one.name === member));
  return dtype ?? new ForeignDType(member);
}

/** What the names and calls of a pickle mean. */
export class Interpreter {
  private readonly context: Context;

  constructor(decoding: Decoding) {
    this.context = { ...decoding, call: (callee, args) => this.call(callee, args) };
  }

  findGlobal(module: string, member: string): unknown {
    const home = module
      .replace(/^__builtin__$/, 'builtins')
      .replace(/^copy_reg$/, 'copyreg')
      .replace(/^numpy\._core\./, 'numpy.core.')
      .replace(/^pathlib\._local$/, 'pathlib');
    const name = `${home}.${member}`;
    const dtype = dtypeNamed(name);
    if (dtype) return dtype;
    const isValue = TORCH_VALUE.test(name) || PYTHON_VALUE.test(name);
    // A memory format is pickled as `getattr(torch._utils.torch, name)`.
    const isKnown = isValue || this.builderOf(name) || name === 'builtins.getattr' || name === 'torch._utils.torch';
    if (!isKnown && !this.context.allow_unknown_classes) throw refusalOf(name);
    return new Global(name, isValue || !this.builderOf(name));
  }

  call(callee: unknown, args: readonly unknown[]): unknown {
    checkIntact(callee instanceof Global || callee instanceof PythonObject, 'its pickle calls what is no function');
    const { name } = callee;
    const build = callee instanceof Global && this.builderOf(name);
    if (build) return this.building(name, args, () => build(args, this.context));
    const format = name === 'builtins.getattr' && args[0] instanceof Global && args[0].name === 'torch._utils.torch';
    const found = format && MEMORY_FORMATS.find((one) => one.name === args[1]);
    if (!found && !this.context.allow_unknown_classes) throw refusalOf(name);
    return found || new PythonObject(name, args);
  }

  /** Python's `__setstate__`. */
  setState(target: unknown, state: unknown): void {
    const origin = target instanceof Map ? origins.get(target) : undefined;
    if (origin && state instanceof Map) {
      origin.attributes = state;
    } else if (target instanceof PythonObject) {
      target.state = state;
    } else if (target instanceof Pending) {
      target.value = this.building(target.name, [state], () => target.build(state));
    } else {
      // A Parameter from before PyTorch 0.4: its data, gradient, hooks, requires_grad and volatile.
      const isParameter = target instanceof Parameter && Array.isArray(state) && state[0] instanceof Tensor;
      checkIntact(isParameter, 'its pickle sets the state of what has none');
      target.requires_grad = false;
      repoint(target, state[0]);
      this.building('a Parameter', [state], () => requiringGrad(target, state[3]));
    }
  }

  private builderOf(name: string): Builder | undefined {
    return BUILDERS.get(name) ?? (this.context.headersOnly ? LISTED_BUILDERS[name] : undefined);
  }

  private building(name: string, args: readonly unknown[], build: () => unknown): unknown {
    try {
      return build();
    } catch (error) {
      if (error instanceof UnsupportedDType && this.context.allow_unknown_classes) return new PythonObject(name, args);
      throw error instanceof BadArguments ? damaged(`its pickle gives the wrong arguments to ${name}`) : error;
    }
  }
}

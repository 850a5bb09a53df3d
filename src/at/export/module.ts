import { NotImplementedError, Tensor, check, keepNames } from '../core/index.js';
import { LIMITS, checkIntact, checkLimit } from '../io/refusal.js';
import { fieldsOf, isTaken } from '../nn/members.js';
import { Module } from '../nn/module.js';
import type { Parameter } from '../nn/parameter.js';
import type { Executable } from './executable.js';
import type { StateKind } from './format.js';

/** The module that holds a dotted name's last part, made if need be. */
function ownerOf(root: Module, parts: readonly string[]): Module {
  return parts.slice(0, -1).reduce((owner, part) => {
    if (!isTaken(owner, part)) owner.add_module(part, new Module());
    const child = fieldsOf(owner)[part];
    checkIntact(Object.hasOwn(owner, part) && child instanceof Module, `a submodule cannot be named '${part}'`);
    return child;
  }, root);
}

function attach(root: Module, parts: readonly string[], kind: StateKind, tensor: Tensor): void {
  checkLimit(parts.length, LIMITS.nesting, 'levels of nesting');
  const [owner, name] = [ownerOf(root, parts), parts[parts.length - 1]];
  checkIntact(!isTaken(owner, name), `the name '${parts.join('.')}' is taken`);
  if (kind === 'parameter') owner.register_parameter(name, tensor as Parameter);
  else if (kind === 'constant') Object.defineProperty(owner, name, { value: tensor, writable: true, enumerable: true });
  else owner.register_buffer(name, tensor, kind === 'buffer');
}

/** An exported program as a module, with its parameters and buffers under their original names. */
export class GraphModule<Output = unknown> extends Module {
  /** @internal */
  readonly _run: (module: Module, args: readonly unknown[]) => unknown;

  /** @internal */
  constructor(executable: Executable, tensors: readonly Tensor[]) {
    super();
    const paths = executable.state.map(({ name }) => name.split('.'));
    executable.state.forEach(({ kind }, i) => attach(this, paths[i], kind, tensors[i]));
    const dtypes = tensors.map(({ dtype }) => dtype);
    // The state is looked up on each call, since `to` and `load_state_dict` may replace it.
    this._run = (module, args) => {
      const state = paths.map((parts) => {
        const tensor = parts.reduce<unknown>((owner, part) => Object(owner)[part], module);
        check(tensor instanceof Tensor, () => `the program needs a tensor at ${parts.join('.')}`);
        return tensor;
      });
      return executable.run(state, args, state.find(({ dtype }, i) => dtype !== dtypes[i])?.dtype);
    };
  }

  /** Runs the program on arguments of the structure that it was exported with. Keywords go in a trailing object. */
  override forward(...args: unknown[]): Output {
    return this._run(this, args) as Output;
  }

  /** Throws, since the graph holds only the mode that it was exported in. */
  override train(): never {
    throw new NotImplementedError('Calling train() is not supported yet.', 'call train() in Python, before exporting');
  }

  /** Throws, since the graph holds only the mode that it was exported in. */
  override eval(): never {
    throw new NotImplementedError('Calling eval() is not supported yet.', 'call eval() in Python, before exporting');
  }

  override _get_name(): string {
    return 'GraphModule';
  }
}

keepNames({ GraphModule });

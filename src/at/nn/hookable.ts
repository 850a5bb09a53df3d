import type { Dynamic, Tensor } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { type Hook, type RemovableHandle, addHook } from './hook-lists.js';
import { Callable } from './callable.js';
import type { AnyModule, Module } from './module.js';
import { REGISTRY, type Registry, withRegistry } from './registry.js';
import type { IncompatibleKeys, LoadArguments, StateDict } from './state.js';

/** One for each input or output. It is null where that needs no gradient, which the type leaves out. */
type Gradients = readonly Tensor[];
type Replaced = readonly (Tensor | null)[] | null | void;

export type ForwardPreHook<Self extends Module = AnyModule> = (
  module: Self,
  args: Parameters<Self['forward']>,
) => unknown;
export type ForwardHook<Self extends Module = AnyModule> = (
  module: Self,
  args: Parameters<Self['forward']>,
  output: ReturnType<Self['forward']>,
) => ReturnType<Self['forward']> | void;
export type BackwardPreHook<Self extends Module = AnyModule> = (module: Self, grad_output: Gradients) => Replaced;
export type BackwardHook<Self extends Module = AnyModule> = (
  module: Self,
  grad_input: Gradients,
  grad_output: Gradients,
) => Replaced;

type Keywords = Record<string, Dynamic>;
interface WithKeywords {
  with_kwargs: true;
  prepend?: boolean;
}

const bindPrepend = signature('register_full_backward_hook', 'bool prepend=False');
const bindPreHook = signature('register_forward_pre_hook', '*, bool prepend=False, bool with_kwargs=False');
const bindHook = signature(
  'register_forward_hook',
  '*, bool prepend=False, bool with_kwargs=False, bool always_call=False',
);

/** The part of `Module` that registers hooks. */
export abstract class Hookable extends Callable {
  /** @internal */
  declare readonly [REGISTRY]: Registry;

  constructor() {
    super(withRegistry);
  }

  /**
   * Calls `hook(module, args)` before each call. An array or a tensor that it returns replaces the arguments.
   * With `with_kwargs` it is `hook(module, args, kwargs)`, which may return `[args, kwargs]`.
   */
  register_forward_pre_hook<Self extends Module>(
    this: Self,
    hook: (module: Self, args: Dynamic[], kwargs: Keywords) => unknown,
    keywords: WithKeywords,
  ): RemovableHandle;
  register_forward_pre_hook<Self extends Module>(
    this: Self,
    hook: ForwardPreHook<Self>,
    ...values: Values<'register_forward_pre_hook'>
  ): RemovableHandle;
  register_forward_pre_hook(hook: Hook['run'], ...values: unknown[]): RemovableHandle {
    return addHook(this[REGISTRY], 'forwardPre', hook, bindPreHook(values));
  }

  /**
   * Calls `hook(module, args, output)` after each call. A value that it returns replaces the output.
   * With `with_kwargs` it is `hook(module, args, kwargs, output)`.
   */
  register_forward_hook<Self extends Module>(
    this: Self,
    hook: (module: Self, args: Dynamic[], kwargs: Keywords, output: ReturnType<Self['forward']>) => unknown,
    keywords: WithKeywords & { always_call?: boolean },
  ): RemovableHandle;
  register_forward_hook<Self extends Module>(
    this: Self,
    hook: ForwardHook<Self>,
    ...values: Values<'register_forward_hook'>
  ): RemovableHandle;
  register_forward_hook(hook: Hook['run'], ...values: unknown[]): RemovableHandle {
    return addHook(this[REGISTRY], 'forward', hook, bindHook(values));
  }

  /** Calls `hook(module, grad_output)` before this module's part of a backward pass. It may return other gradients. */
  register_full_backward_pre_hook<Self extends Module>(
    this: Self,
    hook: BackwardPreHook<Self>,
    ...values: Values<'register_full_backward_hook'>
  ): RemovableHandle {
    return addHook(this[REGISTRY], 'backwardPre', hook, bindPrepend(values, 'register_full_backward_pre_hook'));
  }

  /** Calls `hook(module, grad_input, grad_output)` after this module's part of a backward pass. It may return another `grad_input`. */
  register_full_backward_hook<Self extends Module>(
    this: Self,
    hook: BackwardHook<Self>,
    ...values: Values<'register_full_backward_hook'>
  ): RemovableHandle {
    return addHook(this[REGISTRY], 'backward', hook, bindPrepend(values));
  }

  /** Calls `hook(module, prefix, keep_vars)` before this module's state is collected. */
  register_state_dict_pre_hook(hook: (module: AnyModule, prefix: string, keep_vars: boolean) => void): RemovableHandle {
    return addHook(this[REGISTRY], 'savePre', hook);
  }

  /** Calls `hook(module, state_dict, prefix, local_metadata)` once the state is collected. It may change that in place. */
  register_state_dict_post_hook(
    hook: (module: AnyModule, state_dict: StateDict, prefix: string, local_metadata: Keywords) => void,
  ): RemovableHandle {
    return addHook(this[REGISTRY], 'save', hook);
  }

  /** Calls `hook(module, state_dict, prefix, …)` before this module is loaded, for instance to rename old keys. */
  register_load_state_dict_pre_hook(hook: (module: AnyModule, ...args: LoadArguments) => void): RemovableHandle {
    return addHook(this[REGISTRY], 'loadPre', hook);
  }

  /** The older form, whose hook gets the module only `with_module`. */
  _register_load_state_dict_pre_hook(hook: (...args: Dynamic[]) => void, flag?: Dynamic): RemovableHandle {
    const start = (flag?.with_module ?? flag) ? 0 : 1;
    return this.register_load_state_dict_pre_hook((...args) => hook(...args.slice(start)));
  }

  /** Calls `hook(module, incompatible_keys)` after this module is loaded. It may change those lists in place. */
  register_load_state_dict_post_hook(
    hook: (module: AnyModule, incompatible_keys: IncompatibleKeys) => void,
  ): RemovableHandle {
    return addHook(this[REGISTRY], 'load', hook);
  }
}

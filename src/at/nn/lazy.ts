import { no_grad } from '../autograd/grad-mode.js';
import { type Dynamic, NotImplementedError, check } from '../core/index.js';
import { CALL } from './callable.js';
import { ownBuffers, ownParameters, ownState } from './members.js';
import type { Module } from './module.js';
import type { LoadArguments, StateDict } from './state.js';
import { is_lazy } from './uninitialized.js';

export type ModuleClass = new (...values: Dynamic[]) => Module;

/** What `LazyModuleMixin` adds to a module. */
export interface Lazy {
  /** The class that the module takes once it is initialized, or null to keep its own. */
  cls_to_become: ModuleClass | null;
  /** Is given the arguments of the first call, and materializes the parameters and buffers. */
  initialize_parameters(...args: Dynamic[]): void;
  has_uninitialized_params(): boolean;
}

/** The modules that have been called. A field would stay behind when one changes its class. */
const initialized = new WeakSet<Module>();

/** The base of a module that learns its sizes from its first input: `class Mine extends LazyModuleMixin(nn.Module)`. */
export function LazyModuleMixin<Base extends ModuleClass>(base: Base): Base & (new (...values: Dynamic[]) => Lazy) {
  return class extends base implements Lazy {
    cls_to_become: ModuleClass | null = null;

    initialize_parameters(..._args: unknown[]): void {
      throw new NotImplementedError(`initialize_parameters is not implemented for ${this._get_name()}`);
    }

    has_uninitialized_params(): boolean {
      return [...ownParameters(this), ...ownBuffers(this)].some(([, tensor]) => is_lazy(tensor));
    }

    override [CALL](args: unknown[]): unknown {
      if (!initialized.has(this)) {
        no_grad(() => this.initialize_parameters(...args));
        check(!this.has_uninitialized_params(), `module ${this._get_name()} has not been fully initialized`);
        initialized.add(this);
        if (this.cls_to_become) Object.setPrototypeOf(this, this.cls_to_become.prototype);
      }
      return super[CALL](args);
    }

    override _save_to_state_dict(destination: StateDict, prefix: string, keep_vars: boolean): void {
      super._save_to_state_dict(destination, prefix, true);
      for (const [name, tensor] of ownState(this))
        if (!keep_vars && !is_lazy(tensor)) destination[prefix + name] = tensor.detach();
    }

    override _load_from_state_dict(...args: LoadArguments): void {
      const [state, prefix] = args;
      for (const [name, tensor] of ownState(this)) {
        const given = state[prefix + name];
        if (is_lazy(tensor) && given?.sizes && !is_lazy(given)) tensor.materialize(given.sizes);
      }
      super._load_from_state_dict(...args);
    }
  };
}

/** Hooks for every module, meant for debugging and profiling. They run before a module's own. */
import { type Values, signature } from '../dispatch/python-signature.js';
import { type RemovableHandle, addHook } from './hook-lists.js';
import type { BackwardHook, BackwardPreHook, ForwardHook, ForwardPreHook } from './hookable.js';
import { everyModule } from './hooks.js';

const bind = signature('register_module_forward_hook', '*, bool with_kwargs=False, bool always_call=False');

/** `register_forward_pre_hook` on every module. */
export const register_module_forward_pre_hook = (hook: ForwardPreHook): RemovableHandle =>
  addHook(everyModule, 'forwardPre', hook);

/** `register_forward_hook` on every module. */
export function register_module_forward_hook(
  hook: ForwardHook,
  ...values: Values<'register_module_forward_hook'>
): RemovableHandle {
  return addHook(everyModule, 'forward', hook, bind(values));
}

/** `register_full_backward_pre_hook` on every module. */
export const register_module_full_backward_pre_hook = (hook: BackwardPreHook): RemovableHandle =>
  addHook(everyModule, 'backwardPre', hook);

/** `register_full_backward_hook` on every module. */
export const register_module_full_backward_hook = (hook: BackwardHook): RemovableHandle =>
  addHook(everyModule, 'backward', hook);

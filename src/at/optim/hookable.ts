import { type Dynamic, check } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { type Hook, type HookLists, type RemovableHandle, addHook } from '../nn/hook-lists.js';
import type { OptimizerStateDict } from './optimizer.js';

type HookKind = `${'step' | 'save' | 'load'}${'Pre' | ''}`;

/** As in Python, `args` begins with the optimizer. */
type StepHook<Self> = (optimizer: Self, args: Dynamic[], kwargs: Record<string, Dynamic>) => unknown;
type StateHook<Self> = (optimizer: Self, state_dict: OptimizerStateDict) => OptimizerStateDict | void;
type Prepend = Values<'register_state_dict_pre_hook'>;

const bindPrepend = signature('register_state_dict_pre_hook', 'bool prepend=False');

/** The part of `Optimizer` that registers and runs hooks. */
export abstract class Hookable {
  /** @internal */
  hooks: HookLists<HookKind> | null = null;

  abstract step(...args: Dynamic[]): Dynamic;

  /** Calls `hook(optimizer, args, kwargs)` before each step. It may return other `[args, kwargs]`. */
  register_step_pre_hook(hook: StepHook<this>): RemovableHandle {
    return addStepHook(this, 'stepPre', hook);
  }

  /** Calls `hook(optimizer, args, kwargs)` after each step. */
  register_step_post_hook(hook: StepHook<this>): RemovableHandle {
    return addStepHook(this, 'step', hook);
  }

  /** Calls `hook(optimizer)` before `state_dict` collects the state. */
  register_state_dict_pre_hook(hook: (optimizer: this) => void, ...values: Prepend): RemovableHandle {
    return addHook(this, 'savePre', hook, bindPrepend(values));
  }

  /** Calls `hook(optimizer, state_dict)` with what `state_dict` has collected. It may return another. */
  register_state_dict_post_hook(hook: StateHook<this>, ...values: Prepend): RemovableHandle {
    return addHook(this, 'save', hook, bindPrepend(values));
  }

  /** Calls `hook(optimizer, state_dict)` before a state is loaded. It may return another. */
  register_load_state_dict_pre_hook(hook: StateHook<this>, ...values: Prepend): RemovableHandle {
    return addHook(this, 'loadPre', hook, bindPrepend(values));
  }

  /** Calls `hook(optimizer)` after a state is loaded. */
  register_load_state_dict_post_hook(hook: (optimizer: this) => void, ...values: Prepend): RemovableHandle {
    return addHook(this, 'load', hook, bindPrepend(values));
  }
}

/** Shows `state` to each hook in turn, and gives what they leave of it. */
export function runHooks<State>(optimizer: Hookable, kind: HookKind, state?: State): State {
  return (optimizer.hooks?.[kind] ?? []).reduce(
    (before, { run }) => run(optimizer, before) ?? before,
    state as unknown,
  ) as State;
}

/** Any subclass may override `step`, so the first hook wraps it on the instance. */
function addStepHook(optimizer: Hookable, kind: HookKind, hook: Hook['run']): RemovableHandle {
  const { step, hooks } = optimizer;
  const isWrapped = hooks?.step ?? hooks?.stepPre;
  const handle = addHook(optimizer, kind, hook);
  if (isWrapped) return handle;
  optimizer.step = (...given) => {
    let call: Dynamic = [[optimizer, ...given], {}];
    for (const { run } of optimizer.hooks?.stepPre ?? []) {
      call = run(optimizer, ...call) ?? call;
      check(
        call.length === 2 && Array.isArray(call[0]),
        () => `a step hook must return None or a tuple of (new_args, new_kwargs), but got ${call}.`,
      );
    }
    const [[, ...args], { closure }] = call;
    const result = step.call(optimizer, ...(closure ? [closure] : args));
    for (const { run } of optimizer.hooks?.step ?? []) run(optimizer, ...call);
    return result;
  };
  return handle;
}

/** The lists of hooks that modules and optimizers keep. */
import type { RemovableHandle } from '../autograd/node.js';
import { type Dynamic, checkType, typeName } from '../core/index.js';

export type { RemovableHandle };

export interface HookOptions {
  readonly prepend?: boolean;
  /** Whether it runs even when the call throws. */
  readonly always_call?: boolean;
  readonly with_kwargs?: boolean;
}

export interface Hook extends HookOptions {
  readonly run: (...args: Dynamic[]) => unknown;
}

/** A list is replaced and never changed, so that a hook may remove itself while it runs. */
export type HookLists<Kind extends string> = Partial<Record<Kind, readonly Hook[]>>;

export function addHook<Kind extends string>(
  owner: { hooks: HookLists<Kind> | null },
  kind: NoInfer<Kind>,
  run: Hook['run'],
  options?: HookOptions,
): RemovableHandle {
  checkType(typeof run === 'function', () => `a hook must be a function, not ${typeName(run)}`);
  const lists: HookLists<Kind> = (owner.hooks ??= {});
  const [hook, others] = [{ ...options, run }, lists[kind] ?? []];
  lists[kind] = hook.prepend ? [hook, ...others] : [...others, hook];
  return {
    remove(): void {
      lists[kind] = lists[kind]?.filter((other) => other !== hook);
    },
  };
}

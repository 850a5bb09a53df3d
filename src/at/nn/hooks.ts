import { type RemovableHandle } from '../autograd/node.js';
import { checkType } from '../core/index.js';
import { typeName } from '../dispatch/signature.js';
import { REGISTRY } from './members.js';
import type { Module } from './module.js';

export interface Hook {
  readonly run: (module: Module, ...rest: unknown[]) => unknown;
  /** Whether it runs even when the call throws. */
  readonly always_call: boolean;
}

export function addHook(
  module: Module,
  kind: 'preHooks' | 'hooks' | 'loadHooks',
  run: (...args: never[]) => unknown,
  { prepend = false, always_call = false }: { prepend?: boolean; always_call?: boolean },
): RemovableHandle {
  checkType(typeof run === 'function', () => `a hook must be a function, not ${typeName(run)}`);
  const [registry, hook] = [module[REGISTRY], { run, always_call } as Hook];
  registry[kind] = prepend ? [hook, ...registry[kind]] : [...registry[kind], hook];
  return {
    remove(): void {
      registry[kind] = registry[kind].filter((other) => other !== hook);
    },
  };
}

export function callWithHooks(module: Module, given: unknown[]): unknown {
  const { preHooks, hooks } = module[REGISTRY];
  let args = given;
  let output: unknown;
  let started = 0;
  try {
    for (const { run } of preHooks) {
      const changed = run(module, args) ?? args;
      args = Array.isArray(changed) ? changed : [changed];
    }
    output = module.forward(...(args as never[]));
    while (started < hooks.length) output = hooks[started++].run(module, args, output) ?? output;
    return output;
  } finally {
    for (const { run, always_call } of hooks.slice(started)) if (always_call) run(module, args, output);
  }
}

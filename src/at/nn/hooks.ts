/** The hooks of a module, and a call that runs them. */
import { type Dynamic, TypeError, check, typeName } from '../core/index.js';
import { isKeywords } from '../dispatch/signature.js';
import type { Hook, HookLists } from './hook-lists.js';
import { watchGradients } from './backward-hooks.js';
import type { Module } from './module.js';
import { REGISTRY } from './registry.js';

type HookKind = `${'forward' | 'backward' | 'save' | 'load'}${'Pre' | ''}`;
export type Hooks = HookLists<HookKind>;

/** The hooks that run for every module, before its own. */
export const everyModule: { hooks: Hooks | null } = { hooks: null };

export function hooksOf(module: Module, kind: HookKind): Hook[] {
  return [...(everyModule.hooks?.[kind] ?? []), ...(module[REGISTRY].hooks?.[kind] ?? [])];
}

/** An arrow function without braces returns what `push`, `set` or `&&` gives, which is never meant as a result. */
function replacement(returned: unknown, before: unknown): unknown {
  if (returned === undefined || returned === null) return before;
  const isStray = Object(returned) !== returned || returned instanceof Map || returned instanceof Set;
  if (!isStray || returned.constructor === Object(before).constructor) return returned;
  throw new TypeError(
    `a forward hook returned ${typeName(returned)}, which would take the place of the module's tensors`,
    'put the body in braces, as in (module, args, output) => { seen.push(output); }',
  );
}

/** The arguments as a hook sees them: with `with_kwargs`, the keywords come apart from the others. */
function shown({ with_kwargs }: Hook, args: unknown[]): unknown[] {
  if (!with_kwargs) return [args];
  return isKeywords(args.at(-1)) ? [args.slice(0, -1), args.at(-1)] : [args, {}];
}

function afterPreHook(hook: Hook, module: Module, args: unknown[]): unknown[] {
  const given = shown(hook, args);
  const changed: Dynamic = replacement(hook.run(module, ...given), hook.with_kwargs ? given : args);
  if (!hook.with_kwargs) return Array.isArray(changed) ? changed : [changed];
  check(
    Array.isArray(changed) && changed.length === 2,
    () => `forward pre-hook must return None or a tuple of (new_args, new_kwargs), but got ${changed}.`,
  );
  const keywords = changed[1] instanceof Map ? Object.fromEntries(changed[1]) : changed[1];
  return Object.keys(keywords).length > 0 ? [...changed[0], keywords] : changed[0];
}

export function callWithHooks(module: Module, given: unknown[]): unknown {
  let args = given;
  let output: unknown = null;
  const done = new Set<Hook>();
  const run = (hook: Hook): unknown => done.add(hook) && hook.run(module, ...shown(hook, args), output);
  try {
    for (const hook of hooksOf(module, 'forwardPre')) args = afterPreHook(hook, module, args);
    return watchGradients(module, hooksOf(module, 'backwardPre'), hooksOf(module, 'backward'), args, (watched) => {
      output = module.forward(...(args = watched));
      for (const hook of hooksOf(module, 'forward')) output = replacement(run(hook), output);
      return output;
    });
  } catch (error) {
    for (const hook of hooksOf(module, 'forward')) if (hook.always_call && !done.has(hook)) run(hook);
    throw error;
  }
}

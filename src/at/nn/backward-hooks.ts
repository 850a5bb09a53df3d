/** Shows a module's backward hooks the gradients of its outputs and inputs, through a step at either end of the call. */
import { isRecording } from '../autograd/grad-mode.js';
import type { Gradients } from '../autograd/node.js';
import { isTracked, tapped } from '../autograd/tap.js';
import { Tensor, check, typeName, warn } from '../core/index.js';
import { isKeywords } from '../dispatch/signature.js';
import { zeros_like } from '../generated/namespaces/torch.js';
import type { Hook } from './hook-lists.js';
import type { Module } from './module.js';

/** Passes `grads` through each hook. `who` and `what` are for the error. */
function through(
  hooks: Hook[],
  grads: Gradients,
  call: (hook: Hook, grads: Gradients) => unknown,
  who: string,
  what: string,
): Gradients {
  return hooks.reduce((before, hook) => {
    const after = call(hook, before) ?? before;
    check(Array.isArray(after), () => `${who} must return nothing or an array of ${what}, but got ${typeName(after)}`);
    check(
      after.length === before.length,
      `${who} returned an invalid number of ${what}, got ${after.length}, but expected ${before.length}`,
    );
    return after.map((grad) => grad ?? null);
  }, grads);
}

export function watchGradients(
  module: Module,
  preHooks: Hook[],
  hooks: Hook[],
  args: unknown[],
  forward: (args: unknown[]) => unknown,
): unknown {
  if (preHooks.length + hooks.length === 0 || !isRecording()) return forward(args);
  const inputs = isKeywords(args.at(-1)) ? args.slice(0, -1) : args;
  const isNeeded = inputs.some(isTracked);
  let gradOutputs: Gradients | null = null;
  const atInputs = (grads: Gradients): Gradients => {
    const outputs = gradOutputs;
    gradOutputs = null;
    if (outputs === null) return grads;
    // Once one input needs a gradient, PyTorch shows zeros for the others.
    const filled = inputs.map(
      (input, i) => grads[i] ?? (isNeeded && input instanceof Tensor ? zeros_like(input) : null),
    );
    return through(
      hooks,
      filled,
      ({ run }, given) => run(module, Object.freeze([...given]), Object.freeze([...outputs])),
      'Backward hook',
      'grad_input',
    );
  };
  const atOutputs = (grads: Gradients): Gradients => {
    const changed = through(
      preHooks,
      grads,
      ({ run }, given) => run(module, given),
      'Backward pre hook',
      'grad_output',
    );
    gradOutputs = changed;
    if (hooks.length > 0 && !isNeeded) {
      warn(
        'Full backward hook is firing when gradients are computed with respect to module outputs since no inputs require gradients.',
      );
      check(
        atInputs(inputs.map(() => null)).every((grad) => grad === null),
        'Backward hook for Modules where no input requires gradient should always return None or None for all gradients.',
      );
    }
    return changed;
  };
  const output = forward([...tapped(inputs, atInputs), ...args.slice(inputs.length)]);
  if (output instanceof Tensor) return tapped([output], atOutputs)[0];
  if (Array.isArray(output)) return tapped(output, atOutputs);
  warn(
    `For backward hooks to be called, module output should be a Tensor or a tuple of Tensors but received ${typeName(output)}`,
  );
  return output;
}

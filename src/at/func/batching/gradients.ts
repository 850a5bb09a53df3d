// Autograd records stacked tensors. Examples do not mix, so one backward pass gives the gradient of each.
import { withGradMode } from '../../autograd/grad-mode.js';
import { RuntimeError, type Tensor, sameShape } from '../../core/index.js';
import type { Rule, Rules } from './batch.js';
import { overExamples } from './examples.js';
import { unwrapped } from './levels.js';

interface Differentiating {
  readonly outputs: Tensor | readonly Tensor[];
  readonly inputs: Tensor | readonly Tensor[];
  readonly grad_outputs: Tensor | readonly (Tensor | null)[] | null;
}

const gradients: Rule<Differentiating> = (batch, args) => {
  const [outputs, inputs] = [[args.outputs].flat(), [args.inputs].flat()];
  const seeds = args.grad_outputs === null ? outputs.map(() => null) : [args.grad_outputs].flat();
  const areSeeded = outputs.every((output, i) =>
    seeds[i] ? sameShape(seeds[i].sizes, output.sizes) : output.numel() === 1,
  );
  const count = inputs.filter((input) => batch.has(input)).length;
  // Taking a stack apart, or making one, must be recorded.
  return withGradMode(true, () => {
    if (count === 0 || !areSeeded) return overExamples(batch, (one) => batch.call({ ...one, retain_graph: true }));
    if (count < inputs.length) return inputs.flatMap((input) => batch.call({ inputs: [input], retain_graph: true }));
    return batch.together(() =>
      batch.call({
        outputs: outputs.map((output) => batch.stacked(output)),
        inputs: inputs.map((input) => batch.stacked(input)),
        grad_outputs: seeds.map((seed, i) => batch.stacked(seed ?? unwrapped(outputs[i]).new_ones(outputs[i].sizes))),
      }),
    );
  });
};

export const GRADIENT_RULES: Rules = {
  autograd_grad: gradients,
  'backward autograd_backward'(): never {
    throw new RuntimeError(
      'backward() called inside a functorch transform. This is not supported, please use functorch.grad or ' +
        'functorch.vjp instead or call backward() outside of functorch transforms.',
    );
  },
};

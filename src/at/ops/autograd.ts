import { type Pass, runBackward as runEngine } from '../autograd/engine.js';
import { edgeOf, gradFnOf } from '../autograd/history.js';
import type { Edge } from '../autograd/node.js';
import { type Tensor, check, checkValue, formatSize, isTensor, sameShape } from '../core/index.js';
import { type Sig, op, python } from '../dispatch/index.js';
import { withoutNames } from '../dispatch/names.js';
import { stack } from './shapes/join.js';

type Seeds = Tensor | readonly (Tensor | null)[] | null;

const runBackward = (pass: Pass): (Tensor | null)[] => withoutNames(() => runEngine(pass));

/** The gradient that each output starts with: the caller's, checked, or 1 for a scalar. */
function seedsFor(outputs: readonly Tensor[], given: Seeds): Tensor[] {
  const seeds = given === null ? outputs.map(() => null) : [given].flat();
  check(seeds.length === outputs.length, `got ${outputs.length} tensors and ${seeds.length} gradients`);
  return outputs.map((output, i) => {
    const seed = seeds[i];
    if (seed === null) {
      if (!output.requires_grad) return output;
      check(output.numel() === 1, 'grad can be implicitly created only for scalar outputs');
      check(
        output.dtype.is_floating_point,
        `grad can be implicitly created only for real scalar outputs but got ${output.dtype}`,
      );
      return withoutNames(() => output.new_ones(output.sizes));
    }
    check(
      sameShape(seed.sizes, output.sizes),
      () =>
        `Mismatch in shape: grad_output[${i}] has a shape of ${formatSize(seed.sizes)} and ` +
        `output[${i}] has a shape of ${formatSize(output.sizes)}.`,
    );
    check(
      seed.dtype.is_complex === output.dtype.is_complex,
      () =>
        'For complex Tensors, both grad_output and output are required to have the same dtype. Mismatch in dtype: ' +
        `grad_output[${i}] has a dtype of ${seed.dtype} and output[${i}] has a dtype of ${output.dtype}.`,
    );
    return seed;
  });
}

/** Runs a pass for each slice of the seeds along their first dimension, and stacks the gradients. */
function overSeeds(given: Seeds, pass: (seeds: Tensor[]) => (Tensor | null)[]): Tensor[] {
  const seeds = [given].flat();
  check(seeds.every(isTensor), 'is_grads_batched=True needs a grad_output for every output');
  const columns = seeds.map((seed) => seed.unbind(0));
  const rows = columns[0].map((_, i) => pass(columns.map((column) => column[i])));
  return rows[0].map((first, i) => first && stack(rows.map((row) => row[i] as Tensor))) as Tensor[];
}

function rootsOf(outputs: readonly Tensor[]): Edge[] {
  return outputs.map((output, i) => {
    const edge = edgeOf(output);
    check(edge, `element ${i} of tensors does not require grad and does not have a grad_fn`);
    return edge;
  });
}

function targetsOf(inputs: readonly Tensor[]): Edge[] {
  return inputs.map((input) => {
    const edge = edgeOf(input);
    check(edge, 'One of the differentiated Tensors does not require grad');
    return edge;
  });
}

/** Adds the gradients of the outputs to the `grad` of every leaf that they depend on, or of `inputs` alone. */
export const autograd_backward: Sig.autograd_backward = op(
  python(
    'autograd_backward(Tensor|Tensor[] tensors, Tensor|Tensor?[]? grad_tensors=None, bool? retain_graph=None, bool create_graph=False, *, Tensor|Tensor[]? inputs=None) -> ()',
    {
      takesLazyViews: true,
      takesNames: true,
      forward({ tensors, grad_tensors, retain_graph, create_graph, inputs }) {
        const outputs = [tensors].flat();
        const wanted = inputs && [inputs].flat();
        check(wanted?.length !== 0, '`inputs` argument to `backward()` cannot be empty.');
        const grads = seedsFor(outputs, grad_tensors);
        const roots = rootsOf(outputs);
        const targets = wanted && targetsOf(wanted);
        for (const input of wanted ?? []) if (gradFnOf(input) !== null) input.retain_grad();
        const retainGraph = retain_graph ?? create_graph;
        runBackward({ roots, grads, targets, accumulates: true, retainGraph, createGraph: create_graph });
      },
    },
  ),
);

/** Adds this tensor's gradient to the `grad` of every leaf that it depends on. */
export const backward: Sig.backward = op(
  python(
    'backward(Tensor self, Tensor? gradient=None, bool? retain_graph=None, bool create_graph=False, Tensor|Tensor[]? inputs=None) -> ()',
    {
      forms: ['method'],
      takesLazyViews: true,
      takesNames: true,
      forward: ({ self, gradient, retain_graph, create_graph, inputs }) =>
        autograd_backward(self, gradient, retain_graph, create_graph, { inputs }),
    },
  ),
);

/**
 * The gradients of the outputs for each of `inputs`, leaving every `grad` alone.
 * With `allow_unused`, an input that the outputs do not depend on gives `null`.
 */
export const autograd_grad: Sig.autograd_grad = op(
  python(
    'autograd_grad(Tensor|Tensor[] outputs, Tensor|Tensor[] inputs, Tensor|Tensor?[]? grad_outputs=None, bool? retain_graph=None, bool create_graph=False, bool only_inputs=True, bool? allow_unused=None, bool is_grads_batched=False, bool materialize_grads=False) -> Tensor[]',
    {
      takesLazyViews: true,
      takesNames: true,
      forward({ outputs, inputs, grad_outputs, retain_graph, create_graph, is_grads_batched, ...keywords }) {
        const { allow_unused, materialize_grads } = keywords;
        if (is_grads_batched) {
          return overSeeds(grad_outputs, (seeds) =>
            autograd_grad(outputs, inputs, seeds, true, create_graph, keywords),
          );
        }
        checkValue(
          !materialize_grads || allow_unused !== false,
          'Expected allow_unused to be True or not passed when materialize_grads=True, but got: allow_unused=False.',
        );
        const [results, wanted] = [[outputs].flat(), [inputs].flat()];
        const grads = seedsFor(results, grad_outputs);
        const roots = rootsOf(results);
        const retainGraph = retain_graph ?? create_graph;
        const targets = targetsOf(wanted);
        const found = runBackward({
          roots,
          grads,
          targets,
          accumulates: false,
          retainGraph,
          createGraph: create_graph,
        });
        return found.map((grad, i) => {
          if (grad === null && materialize_grads)
            return wanted[i].new_zeros(wanted[i].sizes, { requires_grad: create_graph });
          check(
            grad !== null || allow_unused,
            `The differentiated Tensor at index ${i} appears to not have been used in the graph. ` +
              'Set allow_unused=True if this is the desired behavior.',
          );
          return grad as Tensor;
        });
      },
    },
  ),
);

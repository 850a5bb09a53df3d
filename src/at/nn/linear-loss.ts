import { check, formatTuple, sameShape } from '../core/index.js';
import { withSignature } from '../dispatch/python-signature.js';
import { cross_entropy, linear } from '../generated/namespaces/nn.js';

/** `cross_entropy` of a linear layer's outputs. `options` only chooses an algorithm in PyTorch, and there is one here. */
export const linear_cross_entropy = withSignature(
  'linear_cross_entropy',
  `Tensor input, Tensor linear_weight, Tensor target, *, Tensor? linear_bias=None, Tensor? weight=None,
   str reduction="mean", int? ignore_index=None, float label_smoothing=0, Any? options=None`,
  ({ input, linear_weight, target, linear_bias, weight, reduction, ignore_index, label_smoothing }) => {
    check(input.ndim === 1 || input.ndim === 2, `expected input with dimensionality 1 or 2, got ${input.ndim}`);
    check(linear_weight.ndim >= 2, `expected linear_weight with dimensionality at least 2, got ${linear_weight.ndim}`);
    const [width, outputs] = [input.size(-1), linear_weight.sizes.slice(0, -1)];
    check(
      width === linear_weight.size(-1),
      `expected equal input and linear_weight last dimensions (in_features), got ${width} and ${linear_weight.size(-1)}, respectively`,
    );
    check(
      !linear_bias || sameShape(linear_bias.sizes, outputs),
      () => `expected linear_bias shape ${formatTuple(outputs)}, got ${formatTuple(linear_bias?.sizes ?? [])}`,
    );
    check(
      outputs.length === 1 || input.ndim === 2,
      () =>
        `K-dimensional loss defined by linear_weight shape ${formatTuple(linear_weight.sizes)} requires batched input, ` +
        `(N, ${width}), got unbatched input with shape ${formatTuple(input.sizes)}`,
    );
    const sizes = [...input.sizes.slice(0, -1), ...outputs];
    check(
      ignore_index === null || !sameShape(target.sizes, sizes),
      'ignore_index cannot be specified when target contains probabilities',
    );
    const logits = linear(input, linear_weight.flatten(0, -2), linear_bias?.flatten()).reshape(sizes);
    return cross_entropy(logits, target, { weight, reduction, ignore_index: ignore_index ?? -100, label_smoothing });
  },
);

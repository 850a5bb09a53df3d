// Rules for products, convolutions, pooling, norms and losses.
import { type ScalarLike, type Shape, Tensor, check, mapLeaves, sameShape, scalarEquals } from '../../core/index.js';
import type { Arguments } from '../../dispatch/signature.js';
import { Reduction, reduced } from '../../ops/losses/reduction.js';
import type { Batch, Rule, Rules } from './batch.js';
import { pointwise } from './shapes.js';

const product =
  (rank: number): Rule =>
  (batch) => {
    const [a, b] = batch.tensors;
    const fit = a.ndim === rank && b.ndim === rank && a.size(-1) === b.size(-2) && a.dtype === b.dtype;
    if (!fit || !sameShape(a.sizes.slice(0, -2), b.sizes.slice(0, -2))) return undefined;
    const operand = (one: Tensor): Tensor => (batch.has(one) ? batch.stacked(one) : one);
    return batch.together(() => operand(a).matmul(operand(b)));
  };

/** `beta * self + alpha * multiply(a, b)`, by the rules of those ops. */
const plusProduct =
  (multiply: (a: Tensor, b: Tensor) => Tensor): Rule<{ beta: ScalarLike; alpha: ScalarLike }> =>
  ({ tensors: [self, a, b] }, { beta, alpha }) => {
    if (self.dtype !== a.dtype || !scalarEquals(beta, 1)) return undefined;
    const term = multiply(a, b);
    return self.expand(term.sizes).add(term, { alpha });
  };

/** Calls the op with the examples' batches joined into one. */
function overJoinedBatches(batch: Batch, changes: Arguments = {}): unknown {
  const { self, size, overload } = batch;
  if (!batch.hasOnly(self)) return undefined;
  return batch.together(() =>
    mapLeaves(batch.call({ [overload.schema.selfName]: batch.stacked(self).flatten(0, 1), ...changes }), (result) =>
      result instanceof Tensor ? result.unflatten(0, [size, self.size(0)]) : result,
    ),
  );
}

/** For an op on images with as many dimensions as its name says, with or without a batch. */
export const onImages: Rule = (batch) => {
  const spatial = Number(/(\d)d/.exec(batch.overload.name)?.[1]);
  if (batch.self.ndim === spatial + 2) return overJoinedBatches(batch);
  return batch.self.ndim === spatial + 1 && !batch.overload.name.includes('upsample') ? batch.callOnSelf() : undefined;
};

export const IMAGE_OPS = /^(nn_|_)?((adaptive_)?(avg|max)_pool\dd(_with_indices)?|upsample_\w+|re\w+ion_pad\dd)$/;

/** A vector as one that broadcasts along the channels of a batch of images. */
const byChannel = (vector: Tensor, images: Tensor): Tensor => vector.view([-1, ...Array(images.ndim - 2).fill(1)]);

interface Weighted {
  readonly input: Tensor;
  readonly weight: Tensor | null;
  readonly bias: Tensor | null;
}

/** With a weight for each example, the examples are the groups of one convolution. */
const convolved: Rule<Weighted & { weight: Tensor; groups: number }> = (batch, { input, weight, bias, groups }) => {
  if (batch.hasOnly(input)) return input.ndim === weight.ndim ? overJoinedBatches(batch) : undefined;
  if (input.ndim !== weight.ndim || input.ndim < 3 || batch.size === 0 || (bias && bias.ndim !== 1)) return undefined;
  return batch.together(() => {
    const result = batch.call({
      input: batch.stacked(input).transpose(0, 1).flatten(1, 2),
      weight: batch.stacked(weight).flatten(0, 1),
      bias: bias && batch.stacked(bias).flatten(),
      groups: groups * batch.size,
    }) as Tensor;
    return result.unflatten(1, [batch.size, result.size(1) / batch.size]).transpose(0, 1);
  });
};

/** Normalises without the weight and the bias where they are batched, and applies them afterwards. */
const normalizing =
  <Args extends Weighted>(
    fits: (parameter: Tensor, args: Args) => boolean,
    placed: (parameter: Tensor, input: Tensor) => Tensor,
    rule: Rule<Args>,
  ): Rule<Args> =>
  (batch, args) => {
    const { input, weight, bias } = args;
    if (!batch.has(weight) && !batch.has(bias)) return rule(batch, args);
    if (![weight, bias].every((one) => one === null || (one.dtype === input.dtype && fits(one, args))))
      return undefined;
    const [plain, ...statistics] = batch.call({ weight: null, bias: null }) as Tensor[];
    const scaled = weight ? plain.mul(placed(weight, input)) : plain;
    return [bias ? scaled.add(placed(bias, input)) : scaled, ...statistics];
  };

const isByChannel = ({ sizes }: Tensor, { input }: Weighted): boolean => sameShape(sizes, input.sizes.slice(1, 2));

interface BatchNorm extends Weighted {
  readonly running_mean: Tensor | null;
  readonly running_var: Tensor | null;
  readonly training: boolean;
}

const batchNorm: Rule<BatchNorm> = (batch, { input, running_mean, running_var, training }) => {
  check(
    !training || [running_mean, running_var].every((one) => one === null || batch.has(one)),
    'Batch norm got a batched tensor as input while the running_mean or running_var, which will be updated in place, ' +
      'were not batched.\nIf you are using a module and do not need eval mode, please set `track_running_stats` to be ' +
      'False.If you are using a prebuilt module and do not need eval mode, please see the functorch website for ' +
      'resources on how to patch your module to work with vmap',
  );
  if (training || input.ndim < 2 || !batch.hasOnly(input)) return undefined;
  return batch.together(() => {
    const [result, ...unused] = batch.call({ input: batch.stacked(input).flatten(0, 1) }) as Tensor[];
    return [result.unflatten(0, [batch.size, input.size(0)]), ...unused.map((one) => batch.stacked(one))];
  });
};

const elementwiseLoss: Rule<{ reduction: number }> = (batch, args) => {
  if (args.reduction !== Reduction.none)
    return reduced(batch.call({ reduction: Reduction.none }) as Tensor, args.reduction);
  const [self, target] = batch.tensors;
  const isPlain = batch.tensors.length === 2 && sameShape(self.sizes, target.sizes);
  return isPlain ? batch.callStacked() : batch.has(self) && batch.has(target) ? pointwise(batch, {}) : undefined;
};

interface Labelled {
  readonly self: Tensor;
  readonly target: Tensor;
  readonly weight: Tensor | null;
  readonly reduction: number;
  readonly ignore_index: number;
}

const classLoss: Rule<Labelled> = (batch, { self, target, weight, reduction, ignore_index }) => {
  if (weight || self.ndim < 2 || !sameShape(target.sizes, self.sizes.toSpliced(1, 1))) return undefined;
  const losses = batch.together(() => {
    const [rows, labels] = [self, target].map((one) => batch.stacked(one).flatten(0, 1));
    const [found] = batch.call({ self: rows, target: labels, reduction: Reduction.none }) as Tensor[];
    return found.unflatten(0, [batch.size, self.size(0)]);
  }) as Tensor;
  if (reduction === Reduction.none) return [losses, losses.new_zeros([])];
  const count = target.ne(ignore_index).sum().to(self.dtype);
  return [reduction === Reduction.mean ? losses.sum().div(count) : losses.sum(), count];
};

export const NETWORK_RULES: Rules = {
  mm: product(2),
  bmm: product(3),
  mv: ({ tensors: [a, b] }: Batch) => (a.ndim === 2 && b.ndim === 1 ? a.mm(b.unsqueeze(1)).squeeze(1) : undefined),
  dot: ({ tensors: [a, b] }: Batch) =>
    a.ndim === 1 && sameShape(a.sizes, b.sizes) && a.dtype === b.dtype ? a.mul(b).sum({ dtype: a.dtype }) : undefined,
  addmm: plusProduct((a, b) => a.mm(b)),
  addmv: plusProduct((a, b) => a.mv(b)),
  baddbmm: plusProduct((a, b) => a.bmm(b)),
  _fused_attention: (batch: Batch, { query, mask }: { query: Tensor; mask: Tensor | null }) =>
    batch.together(() =>
      batch.call({ ...batch.mapTensors((one) => batch.stacked(one)), mask: mask && batch.aligned(mask, query.ndim) }),
    ),
  convolution: convolved,

  native_layer_norm: normalizing<Weighted & { normalized_shape: Shape }>(
    ({ sizes }, { normalized_shape }) => sameShape(sizes, normalized_shape),
    (parameter) => parameter,
    (batch, { input, normalized_shape }) => (input.ndim < normalized_shape.length ? undefined : batch.callOnSelf()),
  ),
  native_group_norm: normalizing<Weighted & { N: number }>(isByChannel, byChannel, (batch, { N }) =>
    overJoinedBatches(batch, { N: N * batch.size }),
  ),
  native_batch_norm: normalizing(isByChannel, byChannel, batchNorm),

  'mse_loss huber_loss smooth_l1_loss binary_cross_entropy binary_cross_entropy_with_logits': elementwiseLoss,
  'nll_loss_forward nll_loss2d_forward': classLoss,
};

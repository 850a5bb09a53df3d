/** Losses that own the last layer of a classifier. */
import { type Tensor, check, checkValue, formatSize, formatTuple, numelOf, sameShape } from '../../core/index.js';
import { namedTuple } from '../../dispatch/index.js';
import type { Bound } from '../../dispatch/python-signature.js';
import { cat } from '../../generated/namespaces/torch.js';
import { ModuleList, Sequential } from '../containers/index.js';
import * as F from '../functional.js';
import { formatSetting } from '../repr.js';
import { layer, publish } from './layer.js';
import { Linear } from './linear.js';

function checkBatch(input: Tensor, target: Tensor): void {
  check(target.ndim <= 1, '0D or 1D target tensor expected, multi-target not supported');
  check(
    target.ndim === 0 || input.size(0) === target.size(0),
    'Input and target should have the same size in the batch dimension.',
  );
  check(
    input.ndim === target.ndim + 1,
    `${target.ndim}D target tensor expects ${target.ndim + 1}D input tensors, but found inputs with size ${formatSize(input.sizes)}`,
  );
}

/**
 * A softmax over many classes, ordered from the most frequent. Those below the first cutoff are scored directly.
 * The others are in clusters with ever smaller projections, which run only for the samples that need them.
 */
export class AdaptiveLogSoftmaxWithLoss extends layer(
  'AdaptiveLogSoftmaxWithLoss',
  `int in_features, int n_classes, int[] cutoffs, float div_value=4, bool head_bias=False, Device? device=None,
   ScalarType? dtype=None`,
) {
  /** @internal */
  static override readonly inputs = 'Tensor input_, Tensor target_';
  declare shortlist_size: number;
  declare n_clusters: number;
  declare head_size: number;
  declare head: Linear;
  declare tail: ModuleList<Sequential>;

  /** @internal */
  protected override build({
    in_features,
    n_classes,
    cutoffs,
    div_value,
    head_bias,
    dtype,
  }: Bound<'AdaptiveLogSoftmaxWithLoss'>): void {
    checkValue(cutoffs.length > 0, 'cutoffs should be a sequence of length larger than 0');
    const ends = [...cutoffs, n_classes];
    checkValue(
      ends.every((end, i) => end > (i === 0 ? 0 : ends[i - 1])),
      'cutoffs should be a sequence of unique, positive integers sorted in an increasing order, where each value is ' +
        'between 1 and n_classes-1',
    );
    [this.cutoffs, this.shortlist_size, this.n_clusters] = [ends, ends[0], cutoffs.length];
    this.head_size = this.shortlist_size + this.n_clusters;
    this.head = new Linear(in_features, this.head_size, { bias: head_bias, dtype });
    const unbiased = { bias: false, dtype };
    this.tail = new ModuleList(
      cutoffs.map((start, i): Sequential => {
        const width = Math.floor(in_features / div_value ** (i + 1));
        return new Sequential(
          new Linear(in_features, width, unbiased),
          new Linear(width, ends[i + 1] - start, unbiased),
        );
      }),
    );
  }

  reset_parameters(): void {
    for (const module of this.modules()) if (module instanceof Linear) module.reset_parameters();
  }

  /** The log-probability of each sample's target, and the mean of their negatives. */
  override forward(
    input_: Tensor,
    target_: Tensor,
  ): [Tensor, Tensor] & { readonly output: Tensor; readonly loss: Tensor } {
    checkBatch(input_, target_);
    const [input, target] = target_.ndim === 0 ? [input_.unsqueeze(0), target_.unsqueeze(0)] : [input_, target_];
    check(
      target.ge(0).logical_and(target.lt(this.n_classes)).all().item(),
      () =>
        `Target values should be in [0, ${this.n_classes - 1}], but values in range ` +
        `[${target.min().item()}, ${target.max().item()}] were found. `,
    );
    const picked = (scores: Tensor, classes: Tensor): Tensor =>
      scores.log_softmax(1).gather(1, classes.unsqueeze(1)).squeeze(1);
    let [inHead, inCluster] = [target, input.new_zeros([target.size(0)])];
    for (const [i, projection] of this.tail.entries()) {
      const [start, end] = this.cutoffs.slice(i);
      const rows = target.ge(start).logical_and(target.lt(end)).nonzero().squeeze(1);
      if (rows.numel() === 0) continue;
      inHead = inHead.index_fill(0, rows, this.shortlist_size + i);
      inCluster = inCluster.index_copy(
        0,
        rows,
        picked(projection(input.index_select(0, rows)), target.index_select(0, rows).sub(start)),
      );
    }
    const output = inCluster.add(picked(this.head(input), inHead));
    return namedTuple(['output', 'loss'], [output.view(target_.sizes), output.neg().mean()]) as never;
  }

  /** The log-probability of every class. */
  log_prob(input: Tensor): Tensor {
    const head = this.head(input).log_softmax(1);
    const clusters = this.tail.map((projection, i) =>
      projection(input)
        .log_softmax(1)
        .add(head.narrow(1, this.shortlist_size + i, 1)),
    );
    return cat([head.narrow(1, 0, this.shortlist_size), ...clusters], 1);
  }

  /** The most probable class of each sample. */
  predict(input: Tensor): Tensor {
    const best = this.head(input).argmax(1);
    const rows = best.ge(this.shortlist_size).nonzero().squeeze(1);
    return rows.numel() === 0 ? best : best.index_copy(0, rows, this.log_prob(input.index_select(0, rows)).argmax(1));
  }
}

/** A `Linear` and the cross entropy of its outputs. */
export class LinearCrossEntropyLoss extends layer(
  'LinearCrossEntropyLoss',
  `int in_features, int num_classes, *, int[] out_features=[], bool bias=False, Device? device=None,
   ScalarType? dtype=None, str reduction="mean", Tensor? weight=None, int? ignore_index=None, float label_smoothing=0,
   Any? options=None`,
) {
  /** @internal */
  static override readonly inputs = 'Tensor input, Tensor target';
  declare weight: Tensor | null;
  declare linear: Linear;

  /** @internal */
  protected override build(args: Bound<'LinearCrossEntropyLoss'>): void {
    const { in_features, num_classes, out_features, bias, dtype, weight, label_smoothing } = args;
    check(
      !weight || sameShape(weight.sizes, [num_classes]),
      () => `expected weight shape to be (${num_classes},), got ${formatTuple(weight?.sizes ?? [])}`,
    );
    check(
      label_smoothing >= 0 && label_smoothing <= 1,
      `expected label_smoothing to be in range [0, 1], got ${formatSetting(label_smoothing, true)}`,
    );
    this.register_buffer('weight', weight);
    this.linear = new Linear(in_features, num_classes * numelOf(out_features), { bias, dtype });
  }

  override forward(input: Tensor, target: Tensor): Tensor {
    const { linear, weight, reduction, ignore_index, label_smoothing } = this;
    const sizes = [this.num_classes, ...this.out_features];
    const options = { linear_bias: linear.bias?.reshape(sizes), weight, reduction, ignore_index, label_smoothing };
    return F.linear_cross_entropy(input, linear.weight.reshape([...sizes, linear.in_features]), target, options);
  }

  override extra_repr(): string {
    const { in_features, num_classes, out_features, reduction, ignore_index, label_smoothing, options } = this;
    const bias = this.linear.bias !== null;
    return Object.entries({
      in_features,
      num_classes,
      out_features,
      bias,
      reduction,
      ignore_index,
      label_smoothing,
      options,
    })
      .map(([name, value]) => `${name}=${formatSetting(value, name === 'label_smoothing')}`)
      .join(', ');
  }
}

publish({ AdaptiveLogSoftmaxWithLoss, LinearCrossEntropyLoss });

import {
  Scalar,
  type Tensor,
  check,
  checkIndex,
  checkKernel,
  checkScalarType,
  checkValue,
  formatDouble,
  formatShape,
  int64,
  isFloating,
  numbersToCheck,
  sameShape,
  uint8,
} from '../../core/index.js';
import { type Definition, type Described, type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import { Reduction, reduced, reductionCode } from './reduction.js';

interface Labelled {
  readonly self: Tensor;
  readonly target: Tensor;
  readonly weight: Tensor | null;
  readonly reduction: number;
  readonly ignore_index: number;
}

const classDimOf = ({ ndim }: { ndim: number }): number => (ndim === 1 ? 0 : 1);

function checkLabelType({ dtype }: Tensor): void {
  check(dtype === int64 || dtype === uint8, `expected target dtype to be Long or Byte, but got ${dtype.scalarName}`);
}

function checkRows({ self, target, weight }: Labelled): void {
  check(self.ndim === 1 || self.ndim === 2, 'input tensor should be 1D or 2D');
  check(target.ndim <= 1, '0D or 1D target tensor expected, multi-target not supported');
  checkLabelType(target);
  if (self.ndim === 1) {
    checkValue(
      target.numel() === 1,
      `For 1D input, 1D target must have size 1, but got target size: ${target.numel()}`,
    );
  } else {
    check(
      self.size(0) === target.size(0),
      () => `size mismatch (got input: ${formatShape(self.sizes)}, target: ${formatShape(target.sizes)})`,
    );
  }
  check(
    weight === null || (weight.ndim === 1 && weight.numel() === self.size(-1)),
    () =>
      `weight tensor should be defined either for all ${self.size(-1)} classes or no classes but got weight tensor of ` +
      `shape: ${formatShape(weight?.sizes ?? [])}`,
  );
  checkKernel('nll_loss_out_frame', self.dtype, isFloating);
}

function checkImages({ self, target, weight }: Labelled): void {
  check(
    target.ndim === 3,
    `only batches of spatial targets supported (3D tensors) but got targets of dimension: ${target.ndim}`,
  );
  check(
    self.ndim === 4,
    `only batches of spatial inputs supported (4D tensors), but got input of dimension: ${self.ndim}`,
  );
  checkLabelType(target);
  check(
    weight === null || weight.numel() === self.size(1),
    'weight tensor should be defined either for all or no classes',
  );
  check(
    sameShape(self.sizes.toSpliced(1, 1), target.sizes),
    () => `size mismatch (got input: ${formatShape(self.sizes)} , target: ${formatShape(target.sizes)}`,
  );
  checkKernel('nll_loss2d_forward_out_frame', self.dtype, isFloating);
}

/** Each sample's class, with 0 for an ignored one, and its weight, in the input's shape with one class. */
function samplesOf(
  { target, weight, ignore_index }: Omit<Labelled, 'self' | 'reduction'>,
  input: Described,
): { classes: Tensor; ignored: Tensor; weights: Tensor } {
  const labels = target.to(int64).reshape(input.sizes.with(classDimOf(input), 1));
  const ignored = labels.eq(ignore_index);
  const classes = labels.masked_fill(ignored, 0);
  const weights =
    weight === null ? ignored.logical_not().to(input.dtype) : weight.take(classes).masked_fill(ignored, 0);
  return { classes, ignored, weights };
}

/** The loss, and the total weight of the samples. */
function negativeLikelihood(args: Labelled): [Tensor, Tensor] {
  const { self, target, weight, reduction, ignore_index } = args;
  if (weight !== null) checkScalarType(weight.dtype, self.dtype);
  const dim = classDimOf(self);
  const stray = numbersToCheck(target).find(
    (label) => label !== ignore_index && !(label >= 0 && label < self.sizes[dim]),
  );
  checkIndex(stray === undefined, `Target ${stray} is out of bounds.`);
  const { classes, ignored, weights } = samplesOf(args, self);
  const picked = self.sizes[dim] === 0 ? weights : self.gather(dim, classes);
  const losses = picked.mul(weights).neg_().masked_fill_(ignored, 0);
  if (reduction === Reduction.none && self.ndim > 1) return [losses.squeeze(dim), self.new_zeros([])];
  const totalWeight = weights.sum();
  return [reduction === Reduction.mean ? losses.sum().div_(totalWeight) : losses.sum(), totalWeight];
}

function likelihoodDefinition(
  node: string,
  checkArguments: (args: Labelled) => void,
): Definition<Labelled, [Tensor, Tensor]> {
  return {
    forms: [],
    node,
    firstResultOnly: true,
    forward(args) {
      checkArguments(args);
      return negativeLikelihood(args);
    },
    backward: {
      self: saving(['target', 'weight'], ([g], { self, reduction, ...labels }) => {
        const { classes, ignored, weights } = samplesOf(labels, self);
        const dim = classDimOf(self);
        const perSample = reduction === Reduction.mean ? g.div(weights.sum()) : g.ndim > 0 ? g.unsqueeze(dim) : g;
        const slopes = weights.mul(perSample).neg().masked_fill(ignored, 0);
        return self.sizes[dim] === 0 ? g.new_zeros(self.sizes) : g.new_zeros(self.sizes).scatter_(dim, classes, slopes);
      }),
    },
  };
}

/** `nll_loss` on rows, with the total weight of the samples. */
export const nll_loss_forward: Sig.nll_loss_forward = op(
  aten(
    'nll_loss_forward(Tensor self, Tensor target, Tensor? weight, int reduction, SymInt ignore_index) -> (Tensor output, Tensor total_weight)',
    likelihoodDefinition('NllLossBackward0', checkRows),
  ),
);

/** `nll_loss` on images, with the total weight of the samples. */
export const nll_loss2d_forward: Sig.nll_loss2d_forward = op(
  aten(
    'nll_loss2d_forward(Tensor self, Tensor target, Tensor? weight, int reduction, SymInt ignore_index) -> (Tensor output, Tensor total_weight)',
    likelihoodDefinition('NllLoss2DBackward0', checkImages),
  ),
);

const onRows = ({ self, target, weight, reduction, ignore_index }: Labelled): Tensor =>
  nll_loss_forward(self, target, weight, reduction, ignore_index)[0];
const onImages = ({ self, target, weight, reduction, ignore_index }: Labelled): Tensor =>
  nll_loss2d_forward(self, target, weight, reduction, ignore_index)[0];

/** The dimensions from `dim` on as one row of pixels. An empty tensor gets no row, which shows in PyTorch's errors. */
function asImages(tensor: Tensor, dim: number): Tensor {
  return tensor.reshape([...tensor.sizes.slice(0, dim), ...(tensor.numel() === 0 ? [0, 0] : [1, -1])]);
}

function onAnyRank(args: Labelled): Tensor {
  const { self, target, reduction } = args;
  checkValue(self.ndim >= 1, `Expected 1 or more dimensions (got ${self.ndim})`);
  checkValue(
    self.ndim === 1 || self.size(0) === (target.sizes[0] ?? 0),
    () => `Expected input batch_size (${self.size(0)}) to match target batch_size (${target.sizes[0] ?? 0}).`,
  );
  if (self.ndim <= 2) return onRows(args);
  if (self.ndim === 4) return onImages(args);
  const expected = self.sizes.toSpliced(1, 1);
  check(
    sameShape(target.sizes, expected),
    () => `Expected target size ${formatShape(expected)}, got ${formatShape(target.sizes)}`,
  );
  const loss = onImages({ ...args, self: asImages(self, 2), target: asImages(target, 1) });
  return reduction === Reduction.none ? loss.view(expected) : loss;
}

/** The negated log-probability of each row's class. */
export const nll_loss: Sig.nll_loss = op(
  aten(
    'nll_loss(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, SymInt ignore_index=-100) -> Tensor',
    {
      forms: [],
      forward: onRows,
    },
  ),
);

/** The negated log-probability of each pixel's class. */
export const nll_loss2d: Sig.nll_loss2d = op(
  aten(
    'nll_loss2d(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, SymInt ignore_index=-100) -> Tensor',
    {
      forms: [],
      forward: onImages,
    },
  ),
);

/** The negated log-probability of each sample's class, for an input of any rank. */
export const nll_loss_nd: Sig.nll_loss_nd = op(
  aten(
    'nll_loss_nd(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, SymInt ignore_index=-100) -> Tensor',
    {
      forms: [],
      forward: onAnyRank,
    },
  ),
);

/** The negated log-probability of each sample's class. `input` is [batch, classes, …], and `target` holds class numbers. */
export const nn_nll_loss: Sig.nn_nll_loss = op(
  python(
    'nn_nll_loss(Tensor input, Tensor target, Tensor? weight=None, bool? size_average=None, int ignore_index=-100, bool? reduce=None, str reduction="mean") -> Tensor',
    { forward: (args) => onAnyRank({ ...args, self: args.input, reduction: reductionCode(args) }) },
  ),
);

function timesClassWeights(values: Tensor, weight: Tensor | null): Tensor {
  return weight === null
    ? values
    : values.mul(weight.view(values.sizes.map((_, dim) => (dim === classDimOf(values) ? -1 : 1))));
}

function checkSmoothing(smoothing: number): void {
  check(smoothing <= 1, () => `label_smoothing must be between 0.0 and 1.0. Got: ${formatDouble(smoothing)}`);
}

function againstProbabilities({ self, target, weight, reduction, ignore_index }: Labelled, smoothing: number): Tensor {
  check(
    target.dtype.is_floating_point,
    `Expected floating point type for target with class probabilities, got ${target.dtype.scalarName}`,
  );
  check(ignore_index < 0, 'ignore_index is not supported for floating point target');
  const dim = classDimOf(self);
  const count = self.size(dim);
  check(
    weight === null || (weight.ndim === 1 && weight.numel() === count),
    () =>
      `cross_entropy: weight tensor should be defined either for all ${count} classes or no classes but got weight ` +
      `tensor of shape: ${formatShape(weight?.sizes ?? [])}`,
  );
  const logProbabilities = self.log_softmax(dim);
  checkSmoothing(smoothing);
  const smoothed = smoothing > 0 ? target.mul(1 - smoothing).add(smoothing / count) : target;
  const terms = timesClassWeights(logProbabilities.mul(smoothed), weight);
  if (reduction === Reduction.none) return terms.sum(dim).neg();
  return reduction === Reduction.sum
    ? terms.sum().neg()
    : terms
        .sum()
        .neg()
        .div(Scalar.float(self.numel() / count));
}

function crossEntropy(args: Labelled, smoothing: number): Tensor {
  const { self, target, weight, reduction } = args;
  if (sameShape(self.sizes, target.sizes)) return againstProbabilities(args, smoothing);
  const dim = classDimOf(self);
  const logProbabilities = self.log_softmax(dim);
  checkSmoothing(smoothing);
  const exact = onAnyRank({ ...args, self: logProbabilities });
  if (!(smoothing > 0)) return exact;
  const { ignored, weights } = samplesOf(args, self);
  const uniform = timesClassWeights(logProbabilities, weight).sum(dim, true).neg().masked_fill(ignored, 0).squeeze(dim);
  const total = reduction === Reduction.mean ? uniform.sum().div(weights.sum()) : reduced(uniform, reduction);
  return exact.mul(1 - smoothing).add(total.mul(smoothing / self.size(dim)));
}

/** `nll_loss` of the `log_softmax`, against class numbers or probabilities. */
export const cross_entropy_loss: Sig.cross_entropy_loss = op(
  aten(
    'cross_entropy_loss(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, SymInt ignore_index=-100, float label_smoothing=0.0) -> Tensor',
    { forms: [], forward: (args) => crossEntropy(args, args.label_smoothing) },
  ),
);

/** The cross entropy of logits [batch, classes, …] against class numbers, or against probabilities of the same shape. */
export const nn_cross_entropy: Sig.nn_cross_entropy = op(
  python(
    'nn_cross_entropy(Tensor input, Tensor target, Tensor? weight=None, bool? size_average=None, int ignore_index=-100, bool? reduce=None, str reduction="mean", float label_smoothing=0.0) -> Tensor',
    {
      forward: (args) =>
        crossEntropy({ ...args, self: args.input, reduction: reductionCode(args) }, args.label_smoothing),
    },
  ),
);

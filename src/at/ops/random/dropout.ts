import {
  Scalar,
  type ScalarLike,
  type Tensor,
  bool,
  check,
  checkValue,
  formatDouble,
  formatNumber,
  newTensor,
  toNumber,
  warn,
} from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op, python, pythonOf, savingLater } from '../../dispatch/index.js';
import { newLike } from '../creation/copy.js';
import { ones_like, zeros_like } from '../creation/filled.js';
import { fillBernoulli } from './discrete.js';

interface Kind {
  /** Whether whole channels are dropped. */
  readonly byChannel?: boolean;
  /** Whether dropped elements take SELU's lowest value, and mean and variance are kept. */
  readonly isAlpha?: boolean;
}

const SELU_FLOOR = 1.7580993408473766;

function dropped(input: Tensor, p: number, isTraining: boolean, isInplace: boolean, kind: Kind): Tensor {
  check(p >= 0 && p <= 1, () => `dropout probability has to be between 0 and 1, but got ${formatDouble(p)}`);
  if (p === 0 || !isTraining || input.numel() === 0) return input;
  const times = (factor: Tensor): Tensor => (isInplace ? input.mul_(factor) : input.mul(factor));
  if (p === 1) return times(input.new_zeros([]));
  check(!kind.byChannel || input.ndim >= 2, 'Feature dropout requires at least 2 dimensions in the input');
  const cells = kind.byChannel
    ? newTensor(
        input.sizes.map((size, dim) => (dim < 2 ? size : 1)),
        input.dtype,
      )
    : newLike(input);
  const kept = cells.bernoulli_(1 - p);
  if (!kind.isAlpha) return times(kept.div_(1 - p));
  const scale = 1 / Math.sqrt((SELU_FLOOR ** 2 * p + 1) * (1 - p));
  const shift = kept
    .add(-1)
    .mul_(SELU_FLOOR * scale)
    .add_(SELU_FLOOR * scale * p);
  return times(kept.mul_(scale)).add_(shift);
}

function ofAten(name: string, kind: Kind): Overload {
  return atenOf<{ input: Tensor; p: number; train: boolean }>(`${name}(Tensor input, float p, bool train) -> Tensor`, {
    forms: ['function', 'function_'],
    forward: ({ input, p, train }) => dropped(input, p, train, false, kind),
  });
}

/** While training, zeroes each element with probability `p` and scales the rest by `1 / (1 - p)`. */
export const dropout: Sig.dropout = op(ofAten('dropout', {}));

/** `dropout` of whole channels, which lie along the second dimension. */
export const feature_dropout: Sig.feature_dropout = op(ofAten('feature_dropout', { byChannel: true }));

/** The dropout for SELU networks, which keeps a mean of 0 and a variance of 1. */
export const alpha_dropout: Sig.alpha_dropout = op(ofAten('alpha_dropout', { isAlpha: true }));

/** `alpha_dropout` of whole channels. */
export const feature_alpha_dropout: Sig.feature_alpha_dropout = op(
  ofAten('feature_alpha_dropout', { byChannel: true, isAlpha: true }),
);

const scaleOf = (p: number): Scalar => Scalar.float(p === 1 ? 0 : 1 / (1 - p));

/** `dropout`, with the mask of the elements that were kept. */
export const native_dropout: Sig.native_dropout = op(
  aten('native_dropout(Tensor input, float p, bool? train) -> (Tensor, Tensor)', {
    forward({ input, p, train }) {
      if (input.numel() === 0) return [input, newLike(input)];
      const mask = ones_like(input, { dtype: bool });
      return train === false
        ? [input.clone(), mask]
        : [input.mul(fillBernoulli(mask, 1 - p, null)).mul_(scaleOf(p)), mask];
    },
    backward: {
      input: savingLater('result', ([g], { result: [, mask], p, train }) =>
        train === false ? g : g.mul(mask).mul(scaleOf(p)),
      ),
    },
  }),
);

/** The gradient of `native_dropout`'s input. */
export const native_dropout_backward: Sig.native_dropout_backward = op(
  aten('native_dropout_backward(Tensor grad_output, Tensor mask, float scale) -> Tensor', {
    forms: [],
    forward: ({ grad_output, mask, scale }) => grad_output.mul(mask).mul(Scalar.float(scale)),
  }),
);

/** `lacksBatch` checks the rank, and says whether the channels come first. */
function functional(name: string, kind: Kind, lacksBatch: (rank: number) => boolean = () => false): Overload {
  return pythonOf<{ input: Tensor; p: ScalarLike; training: boolean; inplace: boolean }>(
    `nn_${name}(Tensor input, Scalar p=0.5, bool training=${kind.isAlpha ? 'False' : 'True'}, bool inplace=False) -> Tensor`,
    {
      forward({ input, p, training, inplace }) {
        const chance = toNumber(p);
        checkValue(
          !(chance < 0 || chance > 1),
          () => `dropout probability has to be between 0 and 1, but got ${formatNumber(p)}`,
        );
        if (!lacksBatch(input.ndim)) return dropped(input, chance, training, inplace, kind);
        const batch = dropped(input.unsqueeze(0), chance, training, inplace, kind);
        return inplace ? input : batch.squeeze(0);
      },
    },
  );
}

/** While training, zeroes each element with probability `p` and scales the rest by `1 / (1 - p)`. */
export const nn_dropout: Sig.nn_dropout = op(functional('dropout', {}));

/** `dropout` of whole channels of a `[N, C, L]` or `[C, L]` input. */
export const nn_dropout1d: Sig.nn_dropout1d = op(
  functional('dropout1d', { byChannel: true }, (rank) => {
    check(
      rank === 2 || rank === 3,
      () =>
        `dropout1d: Expected 2D or 3D input, but received a ${rank}D input. Note that dropout1d exists to provide ` +
        'channel-wise dropout on inputs with 1 spatial dimension, a channel dimension, and an optional batch ' +
        'dimension (i.e. 2D or 3D inputs).',
    );
    return rank === 2;
  }),
);

/** `dropout` of whole channels of a `[N, C, H, W]` input. */
export const nn_dropout2d: Sig.nn_dropout2d = op(
  functional('dropout2d', { byChannel: true }, (rank) => {
    if (rank !== 4) warn(`dropout2d: a ${rank}-D input is deprecated. Its second dimension is taken as the channels.`);
    return false;
  }),
);

/** `dropout` of whole channels of a `[N, C, D, H, W]` or `[C, D, H, W]` input. */
export const nn_dropout3d: Sig.nn_dropout3d = op(
  functional('dropout3d', { byChannel: true }, (rank) => {
    if (rank !== 4 && rank !== 5)
      warn(`dropout3d: a ${rank}-D input is deprecated. Its first dimension is taken as the channels.`);
    return rank !== 5;
  }),
);

/** The dropout for SELU networks, which keeps a mean of 0 and a variance of 1. It is off unless `training` is set. */
export const nn_alpha_dropout: Sig.nn_alpha_dropout = op(functional('alpha_dropout', { isAlpha: true }));

/** `alpha_dropout` of whole channels. */
export const nn_feature_alpha_dropout: Sig.nn_feature_alpha_dropout = op(
  functional('feature_alpha_dropout', { byChannel: true, isAlpha: true }),
);

/** A differentiable sample of the categories along `dim`. With `hard` it is one-hot, and keeps the soft sample's gradient. */
export const nn_gumbel_softmax: Sig.nn_gumbel_softmax = op(
  python('nn_gumbel_softmax(Tensor logits, float tau=1, bool hard=False, float eps=1e-10, int dim=-1) -> Tensor', {
    forward({ logits, tau, hard, eps, dim }) {
      if (eps !== 1e-10) warn('`eps` parameter is deprecated and has no effect.');
      const waits = newTensor(logits.sizes, logits.dtype).exponential_();
      const soft = logits.sub(waits.log()).div(tau).softmax(dim);
      return hard ? zeros_like(soft).scatter_(dim, soft.argmax(dim, true), 1).sub(soft.detach()).add(soft) : soft;
    },
  }),
);

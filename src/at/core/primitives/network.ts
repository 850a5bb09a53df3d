import type { Shape } from '../shape.js';
import type { Tensor } from '../tensor.js';

/** How a window slides, with one entry for each spatial dimension. `out`'s shape says where it stops. */
export interface Sliding {
  readonly stride: Shape;
  /** Elements of padding before the first real one. Whatever the window covers past the last is padding too. */
  readonly padding: Shape;
  readonly dilation: Shape;
}

export interface Convolution extends Sliding {
  readonly groups: number;
}

export interface PoolWindow extends Sliding {
  readonly kernel: Shape;
}

/** `alpha * product + beta * addend`, for floating dtypes. The addend broadcasts to `out`. */
export interface Epilogue {
  readonly alpha: number;
  readonly beta: number;
  readonly addend: Tensor | null;
}

export interface Attention {
  readonly scale: number;
  /** Query `i` sees keys `0` to `i` only. */
  readonly causal: boolean;
  /** Added to the scores, to which it broadcasts. */
  readonly bias: Tensor | null;
}

/** The heavy steps of a network. Values share one dtype. Images are [batch, channels, …] with 1 to 3 spatial dimensions. */
export interface NetworkPrimitives {
  /** [batch…, n, k] times [batch…, k, m], for every dtype but bool. Batch shapes are equal, if need be by stride 0. */
  matmul(out: Tensor, a: Tensor, b: Tensor, epilogue?: Epilogue): void;

  /** Cross-correlation with `weight` [outChannels, channels / groups, …kernel], for real dtypes. */
  conv(out: Tensor, input: Tensor, weight: Tensor, bias: Tensor | null, how: Convolution): void;
  /** The gradient of `conv` for its input, which is also a transposed convolution. */
  convInputGrad(out: Tensor, grad: Tensor, weight: Tensor, how: Convolution): void;
  /** The gradient of `conv` for its weight. */
  convWeightGrad(out: Tensor, grad: Tensor, input: Tensor, how: Convolution): void;

  /** Each window's first maximum, or its last NaN. `indices` gets its row-major position within the channel. */
  maxPool(out: Tensor, indices: Tensor | null, input: Tensor, window: PoolWindow): void;
  /** The gradient of `maxPool`, from the `indices` that it gave. */
  maxPoolGrad(out: Tensor, grad: Tensor, indices: Tensor, window: PoolWindow): void;
  /** Each window's sum, with padding as zero. */
  sumPool(out: Tensor, input: Tensor, window: PoolWindow): void;
  /** The gradient of `sumPool`. */
  sumPoolGrad(out: Tensor, grad: Tensor, window: PoolWindow): void;

  /** Softmax along `dim`, or its logarithm. */
  softmax(out: Tensor, input: Tensor, dim: number, log: boolean): void;
  /**
   * Standardises each row of `input` [rows, n], then applies `weight` and `bias`, both [n].
   * `mean` and `rstd`, both [rows], get each row's mean and `1 / sqrt(variance + eps)`.
   * Beside 16-bit floats, the last four may be float32.
   */
  normalize(
    out: Tensor,
    mean: Tensor,
    rstd: Tensor,
    input: Tensor,
    weight: Tensor | null,
    bias: Tensor | null,
    eps: number,
  ): void;
  /**
   * `softmax(scale * query @ keyᵀ + bias) @ value` on [batch…, length, features] tensors of equal batch shapes.
   * A query whose scores are all `-Infinity` gives zeros.
   */
  attention(out: Tensor, query: Tensor, key: Tensor, value: Tensor, how: Attention): void;
}

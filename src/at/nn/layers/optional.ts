/**
 * Members that are null where a layer was made without them. Most layers have them, so reading one needs no check.
 * Only accessors can be typed like that.
 */
import type { Tensor } from '../../core/index.js';
import type { Parameter } from '../parameter.js';

export interface WithBias {
  /** Null in a layer made without one. */
  get bias(): Parameter;
  set bias(value: Parameter | null);
}

export interface WithWeight {
  /** Null in a layer that is not affine. */
  get weight(): Parameter;
  set weight(value: Parameter | null);
}

export interface WithStatistics {
  /** Null unless `track_running_stats`, as the next two are. */
  get running_mean(): Tensor;
  set running_mean(value: Tensor | null);
  get running_var(): Tensor;
  set running_var(value: Tensor | null);
  get num_batches_tracked(): Tensor;
  set num_batches_tracked(value: Tensor | null);
}

export interface WithCellBiases {
  /** Null in a cell made without biases, as `bias_hh` is. */
  get bias_ih(): Parameter;
  set bias_ih(value: Parameter | null);
  get bias_hh(): Parameter;
  set bias_hh(value: Parameter | null);
}

export interface WithInputProjection {
  /** The three projections stacked, or null where `kdim` or `vdim` gives them different widths. */
  get in_proj_weight(): Parameter;
  set in_proj_weight(value: Parameter | null);
  /** Null in a layer made without biases. */
  get in_proj_bias(): Parameter;
  set in_proj_bias(value: Parameter | null);
}

/** By the name that `layer` is given. */
export interface OptionalMembers {
  Linear: WithBias;
  Bilinear: WithBias;
  Conv: WithBias;
  ConvTranspose: WithBias;
  LayerNorm: WithWeight & WithBias;
  RMSNorm: WithWeight;
  GroupNorm: WithWeight & WithBias;
  BatchNorm: WithWeight & WithBias & WithStatistics;
  Cell: WithCellBiases;
  MultiheadAttention: WithInputProjection;
}

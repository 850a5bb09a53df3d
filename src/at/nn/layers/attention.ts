import { type Tensor, checkAssertion, checkValue } from '../../core/index.js';
import { type Bound, type Values, signature } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import * as init from '../init.js';
import type { Parameter } from '../parameter.js';
import { layer, newParameter, publish } from './layer.js';
import { Linear } from './linear.js';

/** A `Linear`, under the name that PyTorch prints for this one. */
class OutputProjection extends Linear {
  override _get_name(): string {
    return 'NonDynamicallyQuantizableLinear';
  }
}

const bindForward = signature(
  'MultiheadAttention.forward',
  `Tensor query, Tensor key, Tensor value, Tensor? key_padding_mask=None, bool need_weights=True,
   Tensor? attn_mask=None, bool average_attn_weights=True, bool is_causal=False`,
);

/** Attention in several heads, each on its own projections of the query, key and value. */
export class MultiheadAttention extends layer(
  'MultiheadAttention',
  `int embed_dim, int num_heads, float dropout=0, bool bias=True, bool add_bias_kv=False, bool add_zero_attn=False,
   int? kdim=None, int? vdim=None, bool batch_first=False, Device? device=None, ScalarType? dtype=None`,
) {
  declare kdim: number;
  declare vdim: number;
  declare head_dim: number;
  declare q_proj_weight: Parameter | null;
  declare k_proj_weight: Parameter | null;
  declare v_proj_weight: Parameter | null;
  declare out_proj: Linear;
  declare bias_k: Parameter | null;
  declare bias_v: Parameter | null;

  /** @internal */
  protected override build({
    embed_dim,
    num_heads,
    kdim,
    vdim,
    bias,
    add_bias_kv,
    dtype,
  }: Bound<'MultiheadAttention'>): void {
    checkValue(
      embed_dim > 0 && num_heads > 0,
      `embed_dim and num_heads must be greater than 0, got embed_dim=${embed_dim} and num_heads=${num_heads} instead`,
    );
    checkAssertion(embed_dim % num_heads === 0, 'embed_dim must be divisible by num_heads');
    [this.kdim, this.vdim, this.head_dim] = [kdim ?? embed_dim, vdim ?? embed_dim, embed_dim / num_heads];
    const isStacked = this.kdim === embed_dim && this.vdim === embed_dim;
    const parameterIf = (isUsed: boolean, ...sizes: number[]): Parameter | null =>
      isUsed ? newParameter(sizes, dtype) : null;
    this.in_proj_weight = parameterIf(isStacked, 3 * embed_dim, embed_dim);
    this.q_proj_weight = parameterIf(!isStacked, embed_dim, embed_dim);
    this.k_proj_weight = parameterIf(!isStacked, embed_dim, this.kdim);
    this.v_proj_weight = parameterIf(!isStacked, embed_dim, this.vdim);
    this.in_proj_bias = parameterIf(bias, 3 * embed_dim);
    this.out_proj = new OutputProjection(embed_dim, embed_dim, { bias, dtype });
    this.bias_k = parameterIf(add_bias_kv, 1, 1, embed_dim);
    this.bias_v = parameterIf(add_bias_kv, 1, 1, embed_dim);
    this._reset_parameters();
  }

  _reset_parameters(): void {
    const weights = [this.in_proj_weight, this.q_proj_weight, this.k_proj_weight, this.v_proj_weight];
    for (const weight of weights) if (weight) init.xavier_uniform_(weight);
    for (const bias of [this.in_proj_bias, this.out_proj.bias]) if (bias) init.zeros_(bias);
    for (const bias of [this.bias_k, this.bias_v]) if (bias) init.xavier_normal_(bias);
  }

  /** The output and the attention weights. With `need_weights: false` those are null, which the type leaves out. */
  override forward(...values: Values<'MultiheadAttention.forward'>): [output: Tensor, weights: Tensor] {
    const { query, key, value, ...options } = bindForward(values);
    const isFlipped = this.batch_first && query.ndim === 3;
    const flip = (tensor: Tensor): Tensor => (isFlipped ? tensor.transpose(0, 1) : tensor);
    const { num_heads, in_proj_weight, in_proj_bias, bias_k, bias_v, add_zero_attn, training } = this;
    const { q_proj_weight, k_proj_weight, v_proj_weight } = this;
    const [output, weights] = F.multi_head_attention_forward(flip(query), flip(key), flip(value), {
      ...options,
      num_heads,
      in_proj_weight,
      in_proj_bias,
      q_proj_weight,
      k_proj_weight,
      v_proj_weight,
      bias_k,
      bias_v,
      add_zero_attn,
      training,
      embed_dim_to_check: this.embed_dim,
      dropout_p: this.dropout,
      out_proj_weight: this.out_proj.weight,
      out_proj_bias: this.out_proj.bias,
      use_separate_proj_weight: in_proj_weight === null,
    });
    // PyTorch's fused inference kernel gives a contiguous result, which its users may `view`.
    return [training || output.requires_grad ? flip(output) : flip(output).contiguous(), weights as Tensor];
  }
}

publish({ MultiheadAttention });

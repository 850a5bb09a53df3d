import { type Shape, type Tensor, bool, check, checkAssertion, formatSize, sameShape, warn } from '../core/index.js';
import { type Bound, withSignature } from '../dispatch/python-signature.js';
import * as F from '../generated/namespaces/nn.js';
import * as torch from '../generated/namespaces/torch.js';
import { formatSetting } from './repr.js';

type Arguments = Bound<'multi_head_attention_forward'>;

/** A mask as the floats that are added to the scores. In a boolean one, true forbids attending. */
export function additiveMask(mask: Tensor | null, name: string, like: Tensor): Tensor | null {
  if (mask === null || mask.dtype.is_floating_point) return mask;
  checkAssertion(mask.dtype === bool, `only bool and floating types of ${name} are supported`);
  return torch.zeros_like(mask, { dtype: like.dtype }).masked_fill_(mask, -Infinity);
}

function checkRanks({ query, key, value, key_padding_mask, attn_mask, num_heads }: Arguments): void {
  const rank = query.ndim;
  checkAssertion(
    rank === 2 || rank === 3,
    `query should be unbatched 2D or batched 3D tensor but received ${rank}-D query tensor`,
  );
  const expected = `For ${rank === 3 ? 'batched' : 'unbatched'} (${rank}-D) \`query\`, expected`;
  checkAssertion(
    key.ndim === rank && value.ndim === rank,
    `${expected} \`key\` and \`value\` to be ${rank}-D but found ${key.ndim}-D and ${value.ndim}-D tensors respectively`,
  );
  checkAssertion(
    !key_padding_mask || key_padding_mask.ndim === rank - 1,
    `${expected} \`key_padding_mask\` to be \`None\` or ${rank - 1}-D but found ${key_padding_mask?.ndim}-D tensor instead`,
  );
  if (attn_mask === null) return;
  checkAssertion(
    attn_mask.ndim === 2 || attn_mask.ndim === 3,
    `${expected} \`attn_mask\` to be \`None\`, 2-D or 3-D but found ${attn_mask.ndim}-D tensor instead`,
  );
  const sizes = [num_heads, query.sizes[0], key.sizes[0]];
  checkAssertion(
    rank === 3 || attn_mask.ndim === 2 || sameShape(attn_mask.sizes, sizes),
    () => `Expected \`attn_mask\` shape to be ${formatSetting(sizes)} but got ${formatSize(attn_mask.sizes)}`,
  );
}

function checkProjection(what: string, tensor: Tensor, sizes: Shape): void {
  checkAssertion(
    sameShape(tensor.sizes, sizes),
    () => `expecting ${what} shape of ${formatSetting(sizes)}, but got ${formatSize(tensor.sizes)}`,
  );
}

/** The query, key and value, each through its own linear map. */
function project(inputs: Tensor[], args: Arguments): Tensor[] {
  const { in_proj_weight, in_proj_bias, use_separate_proj_weight } = args;
  const [query, key, value] = inputs;
  const width = query.sizes[2];
  const biases = in_proj_bias?.chunk(3) ?? [];
  if (!use_separate_proj_weight) {
    checkAssertion(
      sameShape(key.sizes, value.sizes),
      () => `key shape ${formatSize(key.sizes)} does not match value shape ${formatSize(value.sizes)}`,
    );
    checkAssertion(in_proj_weight, 'use_separate_proj_weight is False but in_proj_weight is None');
    return in_proj_weight.chunk(3).map((weight, i) => F.linear(inputs[i], weight, biases[i]));
  }
  const [keyLead, valueLead] = [key.sizes.slice(0, 2), value.sizes.slice(0, 2)];
  checkAssertion(
    sameShape(keyLead, valueLead),
    () => `key's sequence and batch dims ${formatSize(keyLead)} do not match value's ${formatSize(valueLead)}`,
  );
  return [args.q_proj_weight, args.k_proj_weight, args.v_proj_weight].map((weight, i) => {
    const role = ['query', 'key', 'value'][i];
    checkAssertion(weight, `use_separate_proj_weight is True but ${role[0]}_proj_weight is None`);
    checkProjection(`${role} weights`, weight, [width, inputs[i].sizes[2]]);
    if (biases[i]) checkProjection(`${role} bias`, biases[i], [width]);
    return F.linear(inputs[i], weight, biases[i]);
  });
}

/** Keys or values as `[batch * heads, length, head_dim]`, with the positions that the options add. */
function intoHeads(
  name: string,
  projected: Tensor,
  bias: Tensor | null,
  fixed: Tensor | null,
  args: Arguments,
): Tensor {
  const [, batch, width] = projected.sizes;
  const [count, size] = [batch * args.num_heads, width / args.num_heads];
  checkAssertion(!bias || !fixed, `bias cannot be added to static ${name}.`);
  const extended = bias ? torch.cat([projected, bias.repeat(1, batch, 1)]) : projected;
  const heads = fixed ?? extended.reshape(extended.sizes[0], count, size).transpose(0, 1);
  for (const [dim, wanted] of [
    [0, count],
    [2, size],
  ]) {
    checkAssertion(
      heads.size(dim) === wanted,
      `expecting static_${name[0]}.size(${dim}) of ${wanted}, but got ${heads.size(dim)}`,
    );
  }
  return args.add_zero_attn ? F.pad(heads, [0, 0, 0, 1]) : heads;
}

/** Both masks as one that broadcasts to `[batch, heads, queries, keys]`. `added` keys at the end are never masked. */
function mergeMasks(
  pairs: Tensor | null,
  padding: Tensor | null,
  scores: Shape,
  length: number,
  added: number,
): Tensor | null {
  const [batch, heads, queries, keys] = scores;
  const widen = (mask: Tensor): Tensor => (added > 0 ? F.pad(mask, [0, added]) : mask);
  let merged: Tensor | null = null;
  if (pairs) {
    const sizes = pairs.ndim === 2 ? [queries, length] : [batch * heads, queries, length];
    check(
      sameShape(pairs.sizes, sizes),
      () =>
        `The shape of the ${pairs.ndim}D attn_mask is ${formatSize(pairs.sizes)}, but should be ${formatSetting(sizes)}.`,
    );
    merged = widen(pairs.ndim === 2 ? pairs : pairs.unflatten(0, [batch, heads]));
  }
  if (padding === null) return merged;
  const wide = widen(padding);
  for (const [dim, wanted] of [batch, keys].entries()) {
    checkAssertion(
      wide.sizes[dim] === wanted,
      `Expected key_padded_mask.shape[${dim}] to be ${wanted}, but got ${wide.sizes[dim]}`,
    );
  }
  const perKey = wide.reshape(batch, 1, 1, keys);
  return merged?.add(perKey) ?? perKey;
}

function attend(args: Arguments): [output: Tensor, weights: Tensor | null] {
  const { num_heads, bias_k, bias_v, need_weights, attn_mask, key_padding_mask } = args;
  checkRanks(args);
  const isBatched = args.query.ndim === 3;
  const inputs = [args.query, args.key, args.value].map((input) => (isBatched ? input : input.unsqueeze(1)));
  const [length, batch, width] = inputs[0].sizes;
  if (attn_mask && key_padding_mask && attn_mask.dtype !== key_padding_mask.dtype) {
    warn('Support for mismatched key_padding_mask and attn_mask is deprecated. Use same type for both instead.');
  }
  const padding = additiveMask(
    isBatched ? key_padding_mask : (key_padding_mask?.unsqueeze(0) ?? null),
    'key_padding_mask',
    args.query,
  );
  check(
    !args.is_causal || attn_mask,
    'Need attn_mask if specifying the is_causal hint. You may use the Transformer module method ' +
      '`generate_square_subsequent_mask` to create this mask.',
  );
  // The hint replaces the mask only where nothing has to be merged into it or returned.
  const is_causal = args.is_causal && !padding && !need_weights;
  const pairs = is_causal ? null : additiveMask(attn_mask, 'attn_mask', args.query);
  checkAssertion(
    width === args.embed_dim_to_check,
    `was expecting embedding dimension of ${args.embed_dim_to_check}, but got ${width}`,
  );
  checkAssertion(width % num_heads === 0, `embed_dim ${width} not divisible by num_heads ${num_heads}`);

  const [query, key, value] = project(inputs, args);
  checkAssertion(!bias_k || bias_v, 'bias_k is set but bias_v is None');
  checkAssertion(!bias_v || bias_k, 'bias_v is set but bias_k is None');
  const size = width / num_heads;
  const [q, k, v] = [
    query.reshape(length, batch * num_heads, size).transpose(0, 1),
    intoHeads('key', key.view(key.sizes[0], batch, width), bias_k, args.static_k, args),
    intoHeads('value', value.view(value.sizes[0], batch, width), bias_v, args.static_v, args),
  ].map((heads) => heads.unflatten(0, [batch, num_heads]));
  const added = Number(bias_k !== null) + Number(args.add_zero_attn);
  const mask = mergeMasks(pairs, padding, [batch, num_heads, length, k.sizes[2]], key.sizes[0], added);

  const dropout = args.training ? args.dropout_p : 0;
  let weights: Tensor | null = null;
  if (need_weights) {
    const scores = q.mul(Math.sqrt(1 / size)).matmul(k.mT);
    weights = F.dropout((mask ? scores.add(mask) : scores).softmax(-1), dropout);
  }
  const mixed = weights?.matmul(v) ?? F.scaled_dot_product_attention(q, k, v, mask, dropout, is_causal);
  const rows = F.linear(
    mixed.permute(2, 0, 1, 3).reshape(length * batch, width),
    args.out_proj_weight,
    args.out_proj_bias,
  );
  const output = rows.view(length, batch, rows.size(1));
  if (weights && args.average_attn_weights) weights = weights.mean(1);
  return isBatched ? [output, weights] : [output.squeeze(1), weights?.squeeze(0) ?? null];
}

/** What `nn.MultiheadAttention` computes, on inputs of `[length, batch, features]`. Gives the output and the weights. */
export const multi_head_attention_forward = withSignature(
  'multi_head_attention_forward',
  `Tensor query, Tensor key, Tensor value, int embed_dim_to_check, int num_heads, Tensor? in_proj_weight,
   Tensor? in_proj_bias, Tensor? bias_k, Tensor? bias_v, bool add_zero_attn, float dropout_p, Tensor out_proj_weight,
   Tensor? out_proj_bias, bool training=True, Tensor? key_padding_mask=None, bool need_weights=True,
   Tensor? attn_mask=None, bool use_separate_proj_weight=False, Tensor? q_proj_weight=None, Tensor? k_proj_weight=None,
   Tensor? v_proj_weight=None, Tensor? static_k=None, Tensor? static_v=None, bool average_attn_weights=True,
   bool is_causal=False`,
  attend,
);

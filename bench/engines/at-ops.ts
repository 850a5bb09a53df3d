import type * as Library from '../../dist/types/index.js';
import type { Ops } from '../engine.js';

export type Tensor = Library.Tensor;

export const { at }: typeof Library = await import(new URL('../../dist/index.js', import.meta.url).href);
export const F: typeof at.nn.functional = at.nn.functional;

/** From [batch, tokens, 3 * width] to [batch, tokens, width]. */
export function selfAttention(qkv: Tensor, heads: number, causal: boolean, past?: [Tensor, Tensor]): Tensor {
  const [batch, tokens] = qkv.size();
  const [q, ...fresh] = qkv.reshape([batch, tokens, 3, heads, -1]).permute([2, 0, 3, 1, 4]).unbind(0);
  const [k, v] = past ? fresh.map((rows, i) => at.cat([past[i], rows], 2)) : fresh;
  return F.scaled_dot_product_attention(q, k, v, { is_causal: causal }).transpose(1, 2).reshape([batch, tokens, -1]);
}

export const ops: Ops<Tensor> = {
  add: (a, b) => a.add(b),
  relu: (x) => x.relu(),
  gelu: (x, approximate) => F.gelu(x, { approximate }),
  softmax: (x) => x.softmax(-1),
  sumRows: (x) => x.sum(0),
  transpose: (x) => x.t().contiguous(),
  matmul: (a, b) => a.matmul(b),
  baddbmm: (c, a, b, beta, alpha) => at.baddbmm(c, a, b, { beta, alpha }),
  linear: (x, weight, bias) => F.linear(x, weight, bias),
  layerNorm: (x, weight, bias) => F.layer_norm(x, weight.size(), weight, bias),
  causalAttention: (q, k, v) => F.scaled_dot_product_attention(q, k, v, { is_causal: true }),
  selfAttention: (qkv, _tokens, causal, past) => selfAttention(qkv.unsqueeze(0), 12, causal, past).squeeze(0),
  conv: (x, weight, window) => F.conv2d(x, weight, { ...window }),
  batchNorm: (x, weight, bias, mean, variance) => F.batch_norm(x, mean, variance, weight, bias),
  maxPool: (x) => F.max_pool2d(x, 3, 2, 1),
  meanPool: (x) => x.mean([2, 3]),
};

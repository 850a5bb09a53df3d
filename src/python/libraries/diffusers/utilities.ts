/** Small helpers whose source reaches into other packages or Python's introspection. */
import { type Tensor, nn } from '../../../index.js';
import { type Dynamic, Dict, TypeError, asTuple, def, isNone } from '../../core/index.js';
import { logger } from '../common/logging.js';
import { refuse } from '../common/weights.js';

/** Attention over `[batch, length, heads, width]`. There is one backend. */
export const dispatch_attention_fn = def(
  'dispatch_attention_fn(query, key, value, attn_mask=, dropout_p=, is_causal=, scale=, enable_gqa=, attention_kwargs=, *, backend=)',
  (
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask = null,
    dropout_p = 0,
    is_causal = false,
    scale = null,
    enable_gqa = false,
    more?: Dict,
    backend?: string,
  ) => {
    refuse('dispatch_attention_fn', {
      attention_kwargs: Boolean(more?.size),
      backend: backend !== 'native' && backend,
    });
    const [q, k, v] = [query, key, value].map((tensor) => tensor.transpose(1, 2));
    return nn.functional
      .scaled_dot_product_attention(q, k, v, { attn_mask, dropout_p, is_causal, scale, enable_gqa })
      .transpose(1, 2);
  },
);

/** Warns of `name, version, message`, or of several such tuples. With `take_from` it gives the old values there. */
export const deprecate = def(
  'deprecate(*args, take_from=, standard_warn=, stacklevel=)',
  (args: Dynamic[], source: Dynamic = null) => {
    const values = [];
    for (const [name, version, message] of Array.isArray(args[0]) ? args : [args]) {
      const value = source instanceof Dict ? source.pop(name, undefined) : source?.[name];
      if (!isNone(value)) values.push(value);
      if (!isNone(value) || source === null)
        logger.warning_once(`\`${name}\` is deprecated and will be removed in version ${version}. ${message}`);
    }
    if (source instanceof Dict && source.size > 0)
      throw new TypeError(`got an unexpected keyword argument \`${[...source.keys()][0]}\``);
    return values.length > 1 ? asTuple(values) : values[0];
  },
);

const TORCH_VERSION = '2.14.1';

/** Compares the version of PyTorch that we follow with another, as in `is_torch_version('>=', '2.1')`. */
export function is_torch_version(operator: string, version: string): boolean {
  const order = new Intl.Collator('en', { numeric: true }).compare(TORCH_VERSION, version);
  return operator === '!=' ? order !== 0 : operator.includes('<=>'[Math.sign(order) + 1]);
}

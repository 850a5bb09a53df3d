import { type Tensor, nn } from '../../../index.js';
import { type AnyFunction, type Dynamic, Dict, KeyError, asTuple, def, isNone } from '../../core/index.js';
import { logger } from '../common/logging.js';

/** Attention through `scaled_dot_product_attention`. Takes `[batch, heads, length, width]`, and gives heads third. */
export const sdpa_attention_forward = def(
  'sdpa_attention_forward(module, query, key, value, attention_mask, dropout=, scaling=, is_causal=, **kwargs)',
  (
    module: Dynamic,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | null,
    dropout = 0,
    scale = null,
    isCausal: boolean | null = null,
    kwargs = new Dict(),
  ) => {
    if (kwargs.get('output_attentions')) {
      logger.warning_once(
        "`sdpa` attention gives no attention weights. Pass attn_implementation: 'eager' to get them.",
      );
    }
    const output = nn.functional.scaled_dot_product_attention(query, key, value, {
      attn_mask: mask,
      dropout_p: dropout,
      scale,
      // One query is the newest position, which sees every key.
      is_causal: isNone(mask) && query.size(2) > 1 && Boolean(isCausal ?? module.is_causal ?? true),
      enable_gqa: 'num_key_value_groups' in module,
    });
    return asTuple([output.transpose(1, 2).contiguous(), null]);
  },
);

const registered = new Dict<string, AnyFunction>({ sdpa: sdpa_attention_forward });

/** Attention functions by name. `eager` is not among them: each model brings its own. */
export class AttentionInterface extends Dict<string, AnyFunction> {
  static register(name: string, attention: AnyFunction): void {
    registered.set(name, attention);
  }

  override has(name: string): boolean {
    return super.has(name) || registered.has(name);
  }

  override get(name: string, fallback: Dynamic = null): AnyFunction {
    return Map.prototype.get.call(this, name) ?? registered.get(name, fallback);
  }

  get_interface(name: string | null, eager: AnyFunction): AnyFunction {
    if (isNone(name) || name === 'eager' || this.has(name)) return this.get(name ?? 'eager', eager);
    throw new KeyError(`\`${name}\` is not a valid attention implementation registered in the \`AttentionInterface\``);
  }
}

export const ALL_ATTENTION_FUNCTIONS = new AttentionInterface();

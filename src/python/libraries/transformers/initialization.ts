/** A new model's first values, and the ties between its tensors. */
import { type Tensor, nn } from '../../../index.js';
import { type Dynamic, ValueError } from '../../core/index.js';
import { setTensor } from '../common/weights.js';
import type { PreTrainedConfig } from './config.js';

const { init } = nn;

const isAny = (module: unknown, kinds: readonly Function[]): boolean => kinds.some((Kind) => module instanceof Kind);

/** What a model does for each of its modules unless it says otherwise. */
export function initializeByDefault(module: Dynamic, config: PreTrainedConfig): void {
  const own = 'initializer_range' in config ? Number(config.initializer_range) || 0.02 : null;
  const std = own ?? config.init_std ?? config.initializer_factor ?? config.get_text_config().initializer_range ?? 0.02;
  const isNorm =
    isAny(module, [nn.GroupNorm, nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d]) ||
    /(Layer|RMS)Norm/.test(module.constructor.name);
  if (isAny(module, [nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d, nn.ConvTranspose1d, nn.ConvTranspose2d])) {
    init.normal_(module.weight, 0, std);
    if (module.bias) init.zeros_(module.bias);
  } else if (module instanceof nn.Embedding) {
    init.normal_(module.weight, 0, std);
    if (module.padding_idx !== null) init.zeros_(module.weight.select(0, module.padding_idx));
  } else if (module instanceof nn.LSTM) {
    for (const [name, tensor] of module.named_parameters())
      (name.includes('weight') ? init.xavier_uniform_ : init.zeros_)(tensor);
  } else if (module instanceof nn.MultiheadAttention) {
    (module as Dynamic)._reset_parameters();
  } else if (isNorm) {
    if (module.weight) init.ones_(module.weight);
    if (module.bias) init.zeros_(module.bias);
  }
}

/** Makes each target the very tensor that its source is. Both are patterns for the start of dotted names. */
export function tie(model: nn.Module, sourceByTarget: Iterable<[string, string]>): void {
  const options = { remove_duplicate: false };
  for (const patterns of sourceByTarget) {
    const tensors = new Map<string, Tensor>([...model.named_parameters(options), ...model.named_buffers(options)]);
    const [targets, sources] = patterns.map((pattern) =>
      tensors.has(pattern)
        ? [pattern]
        : [...tensors.keys()].filter((name) => new RegExp(`^${pattern}`).test(name)).sort(),
    );
    if (targets.length === 0 || targets.length % sources.length !== 0) {
      throw new ValueError(
        `Cannot tie ${patterns[0]} to ${patterns[1]}: they name ${targets.length} and ${sources.length} tensors`,
      );
    }
    for (const [i, target] of targets.entries())
      setTensor(model, target, tensors.get(sources[i % sources.length]) as Tensor);
  }
}

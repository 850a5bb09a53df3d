/** What takes the place of transformers' framework around a translated model. See docs/pretrained.md. */
export * as logging from './common/logging.js';
export { get_logger } from './common/logging.js';
export { ModelOutput } from './common/outputs.js';
export { ALL_ATTENTION_FUNCTIONS, AttentionInterface, sdpa_attention_forward } from './transformers/attention.js';
export * from './transformers/auto.js';
export { Cache, DynamicCache, EncoderDecoderCache } from './transformers/cache.js';
export { PreTrainedConfig, PreTrainedConfig as PretrainedConfig } from './transformers/config.js';
export {
  Chunk,
  Concatenate,
  MergeModulelist,
  PrefixChange,
  Transpose,
  UnsupportedOperation,
  WeightConverter,
  WeightRenaming,
} from './transformers/conversion.js';
export {
  OutputRecorder,
  can_return_tuple,
  capture_outputs,
  merge_with_config_defaults,
} from './transformers/decorators.js';
export { GenerationConfig } from './transformers/generation/config.js';
export type { GenerateOptions } from './transformers/generation/decode.js';
export { GenerationMixin } from './transformers/generation/mixin.js';
export type { PretrainedOptions } from './transformers/loading.js';
export * from './transformers/masks.js';
export {
  GradientCheckpointingLayer,
  PreTrainedModel,
  PreTrainedModel as PreTrainedAudioTokenizerBase,
} from './transformers/model.js';
export * from './transformers/utilities.js';

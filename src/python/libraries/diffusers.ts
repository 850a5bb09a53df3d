/** What takes the place of diffusers' framework around a translated model or scheduler. See docs/pretrained.md. */
export { AttributeDict as FrozenDict } from './common/attributes.js';
export * as logging from './common/logging.js';
export { get_logger } from './common/logging.js';
export { ModelOutput as BaseOutput } from './common/outputs.js';
export {
  ConfigMixin,
  ConfigMixin as LegacyConfigMixin,
  SchedulerMixin,
  register_to_config,
} from './diffusers/config.js';
export { ModelMixin, ModelMixin as LegacyModelMixin, type PretrainedOptions } from './diffusers/model.js';
export * from './diffusers/utilities.js';

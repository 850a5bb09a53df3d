import type { StandIn, StandIns } from './stand-in.js';

const ERASED: StandIn = { erased: true };
const NO: StandIn = { constant: false };

/** The same stand-in for each of some paths inside a package. */
const each = (root: string, paths: string, standIn: StandIn): StandIns =>
  Object.fromEntries(paths.split(/\s+/).map((path) => [`${root}.${path}`, standIn]));

const entry = (name: string, more?: StandIn): StandIn => ({ from: `tfjs-aten/python/libraries/${name}`, ...more });

const transformers = entry('transformers', { async: 'from_pretrained' });
const diffusers = entry('diffusers', { async: 'from_pretrained load_config' });

/** The plumbing of model libraries. Their models' own code is translated, and so is every helper not named here. */
export const LIBRARIES: StandIns = {
  'huggingface_hub.dataclasses.strict': ERASED,
  ...each('huggingface_hub', '*PyTorchModelHubMixin *validate_hf_hub_args', ERASED),

  transformers,
  ...each(
    'transformers',
    `cache_utils configuration_utils core_model_loading file_utils generation generation.configuration_utils
    generation.utils integrations.sdpa_attention masking_utils modeling_layers modeling_outputs modeling_utils models.auto
    models.auto.configuration_auto models.auto.modeling_auto pytorch_utils utils utils.deprecation utils.generic utils.import_utils
    utils.logging utils.output_capturing utils.type_validators`,
    transformers,
  ),
  'transformers.core_model_loading.*Fuse*': entry('transformers', { as: 'UnsupportedOperation' }),
  ...each(
    'transformers',
    `*.auto_docstring *.add_start_docstrings* *.add_end_docstrings *.add_code_sample_docstrings *.replace_return_docstrings
    *.use_kernel_forward_from_hub *.use_kernel_func_from_hub *.use_kernelized_func *.use_experts_implementation
    *.compile_compatible_method_lru_cache *.maybe_install_capturing_hooks *.PushToHubMixin *.requires`,
    ERASED,
  ),
  ...each('transformers', '*.is_torch_available *.is_torch_greater_or_equal', { constant: true }),
  ...each(
    'transformers',
    `*.is_*_available *.is_tracing *.is_torchdynamo_compiling *.is_torchdynamo_exporting *.is_deepspeed_zero3_enabled
    *.is_fsdp_managed_module *.is_flash_attention_requested *.flash_attn_supports_top_left_mask`,
    NO,
  ),
  ...each('transformers', '*.lazy_load_kernel *.resolve_internal_import *.get_torch_context_manager_or_global_device', {
    constant: null,
  }),
  ...each('transformers', '*Tokenizer *TokenizerFast', {
    refused: 'tokenizers are not translated. Use the package @huggingface/tokenizers',
  }),
  ...each('transformers', 'pipeline Trainer AutoProcessor *ImageProcessor *.processing_*Processor *FeatureExtractor', {
    refused: 'only the models of transformers are translated',
  }),
  ...each('transformers', '*.cached_file *.check_torch_load_is_safe *.get_class_from_dynamic_module', {
    refused: 'files are fetched by from_pretrained alone. Read others with at.load',
  }),

  diffusers,
  ...each(
    'diffusers',
    `configuration_utils models.attention_dispatch models.modeling_utils schedulers.scheduling_utils utils
    utils.deprecation_utils utils.import_utils utils.logging utils.outputs`,
    diffusers,
  ),
  ...each(
    'diffusers',
    `*.maybe_allow_in_graph *.apply_forward_hook *.PeftAdapterMixin *.FromOriginalModelMixin *LoadersMixin *.CacheMixin
    *.PushToHubMixin`,
    ERASED,
  ),
  'diffusers.*.is_torch_available': { constant: true },
  ...each('diffusers', '*.is_*_available *.USE_PEFT_BACKEND', NO),
  'diffusers.*Pipeline': { refused: "pipelines are not translated. Write the loop over a scheduler's steps" },

  timm: entry('timm', { async: 'create_model' }),
  ...each(
    'timm',
    'models models._builder models._factory models._helpers models._hub models._registry',
    entry('timm', { registers: 'generate_default_cfgs' }),
  ),
  ...each('timm', '*.register_notrace_module *.register_notrace_function *.register_model_deprecations', ERASED),
  'timm.*.has_hf_hub': { constant: true },

  ...each('torchvision', '_internally_replaced_utils models._api models._utils', entry('torchvision')),
  'torchvision.*._log_api_usage_once': ERASED,
};

/** `from_pretrained`. */
import * as at from '../../../index.js';
import { type DType, type Tensor } from '../../../index.js';
import {
  type Class,
  type Dynamic,
  type Keywords,
  Dict,
  RuntimeError,
  TypeError,
  asTuple,
  iter,
  joinArguments,
  keywords,
  signatureOf,
} from '../../core/index.js';
import { logger } from '../common/logging.js';
import { Repository, type RepositoryOptions, checkpointFiles, splitOptions } from '../common/repository.js';
import { Fit, dtypeOf, refuse, withDefaultDtype, withoutRandomFills } from '../common/weights.js';
import type { PreTrainedConfig } from './config.js';
import { convert, rulesFor } from './conversion.js';
import { GENERATION_ONLY, GenerationConfig } from './generation/config.js';

/** Any other keyword replaces the config's setting of that name. */
export interface PretrainedOptions extends RepositoryOptions {
  /** A config to use in place of `config.json`. */
  config?: PreTrainedConfig | null;
  /** The parameters' dtype. By default, `'auto'`, it is the checkpoint's. */
  dtype?: DType | string | null;
  attn_implementation?: 'sdpa' | 'eager' | null;
  /** Picks a checkpoint such as `model.fp16.safetensors`. */
  variant?: string | null;
  /** True reads only safetensors, and false only PyTorch's own format. */
  use_safetensors?: boolean | null;
  /** Gives first values to tensors whose shapes differ from the checkpoint's, such as a new head. */
  ignore_mismatched_sizes?: boolean;
  /** Renames the checkpoint's keys, by pattern. */
  key_mapping?: Dict<string, string> | Record<string, string> | null;
  /** Gives `[model, info]`, where the dict `info` lists missing, unexpected and mismatched keys. */
  output_loading_info?: boolean;
}

let loading = false;

/** Whether the model under construction is about to get a checkpoint, and so needs no first values yet. */
export const isLoading = (): boolean => loading;

function buildEmpty(Kind: Class, args: unknown[]): Dynamic {
  loading = true;
  try {
    return withoutRandomFills(() => new Kind(...args));
  } finally {
    loading = false;
  }
}

/** A test for the keys that fit any pattern which the model, or one inside it, lists under `attribute`. */
function listedIn(model: Dynamic, attribute: string, ...more: string[]): (key: string) => boolean {
  const patterns = [...more, ...model.modules().flatMap((module: Dynamic) => [...iter(module[attribute] ?? [])])];
  const expressions = patterns.map((pattern) => new RegExp(pattern));
  return (key) => expressions.some((expression) => expression.test(key));
}

/** Runs the model's own initialisation, which also fills computed buffers, at no cost for what will be loaded. */
function initializeRest(model: Dynamic, fit: Fit): void {
  const loaded = model.parameters().filter((parameter: Tensor) => fit.fills(parameter));
  // The library's `init` functions look for this mark.
  for (const parameter of loaded) parameter._is_hf_initialized = true;
  withoutRandomFills(
    () => model.initialize_weights(),
    (parameter) => fit.fills(parameter),
  );
}

function report(model: Dynamic, name: string | URL, fit: Fit): Dict<string, string[]> {
  const isOptional = listedIn(model, '_keys_to_ignore_on_load_missing');
  const isKnown = listedIn(
    model,
    '_keys_to_ignore_on_load_unexpected',
    'rotary_emb\\.inv_freq',
    '(^|\\.)position_ids$',
  );
  const missing_keys = fit.missing.filter((key) => !isOptional(key));
  const unexpected_keys = fit.unexpected.filter((key) => !isKnown(key));
  const mismatched_keys = fit.mismatched.map(([key]) => key);
  const tell = (keys: string[], what: string): void => {
    const more = keys.length > 8 ? ` and ${keys.length - 8} more` : '';
    if (keys.length > 0)
      logger.warning(`${model.constructor.name} from '${name}': ${what}: ${keys.slice(0, 8).join(', ')}${more}`);
  };
  tell([...missing_keys, ...mismatched_keys], 'these got new values, and need training');
  tell(unexpected_keys, 'these in the checkpoint were not used');
  return new Dict({ missing_keys, unexpected_keys, mismatched_keys });
}

export async function loadPretrained(
  Kind: Class,
  name: string | URL,
  given: PretrainedOptions & Keywords,
): Promise<Dynamic> {
  const [options, own] = splitOptions(given);
  const {
    config: chosen,
    dtype: asked,
    torch_dtype,
    variant,
    use_safetensors,
    ignore_mismatched_sizes,
    key_mapping,
    output_loading_info,
    ...rest
  } = own;
  // Like `.to(device)`, `device_map` moves nothing.
  const {
    device_map: _,
    quantization_config,
    gguf_file,
    trust_remote_code,
    force_download,
    local_files_only,
    ...others
  } = rest;
  refuse('from_pretrained', { quantization_config, gguf_file, trust_remote_code, force_download, local_files_only });
  if (!chosen && !Kind.config_class) throw new TypeError(`${Kind.name} has no config_class. Pass a \`config\`.`);

  const parameters = signatureOf(Kind)?.parameters.map((parameter) => parameter.name) ?? [];
  const pick = (isForModel: boolean) =>
    Object.fromEntries(Object.entries(others).filter(([key]) => parameters.includes(key) === isForModel));
  const config: PreTrainedConfig = chosen
    ? (chosen.constructor as Class).from_dict(chosen.to_dict(), {
        attn_implementation: chosen._attn_implementation,
        ...pick(false),
      })
    : await Kind.config_class.from_pretrained(name, { ...options, ...pick(false) });
  refuse(
    'from_pretrained',
    { quantization_config: config.quantization_config },
    ' The checkpoint is quantized: load the original.',
  );

  const repository = new Repository(name, options);
  const checkpoint = await repository.weights(checkpointFiles('model', 'pytorch_model', variant, use_safetensors));
  const wanted = asked ?? torch_dtype ?? 'auto';
  const dtype =
    wanted === 'auto'
      ? (config.dtype ?? Object.values(checkpoint).find((one) => one.is_floating_point())?.dtype)
      : dtypeOf(wanted);
  for (const one of [config, ...Array.from(config.sub_configs.keys(), (key: string) => config[key])])
    if (one) one.dtype = dtype;

  const model = withDefaultDtype(dtype, () => buildEmpty(Kind, joinArguments([config], pick(true))));
  const rules = rulesFor(model, new Dict(key_mapping ?? []));
  const fit = new Fit(model, convert(checkpoint, rules, model.state_dict(), model.base_model_prefix));
  if (!ignore_mismatched_sizes) fit.checkShapes(' To give them new values, pass ignore_mismatched_sizes.');
  if (!model.parameters().some((parameter: Tensor) => fit.fills(parameter))) {
    throw new RuntimeError(
      `None of the tensors in '${name}' belongs to ${Kind.name}. Is it a checkpoint of another model?`,
    );
  }
  initializeRest(model, fit);
  const [isFragile, isAlwaysWide] = [
    listedIn(model, '_keep_in_fp32_modules'),
    listedIn(model, '_keep_in_fp32_modules_strict'),
  ];
  fit.load((key, tensor) => {
    const isWidened =
      (tensor.dtype === at.float16 && isFragile(key)) || (tensor.element_size() === 2 && isAlwaysWide(key));
    return isWidened && tensor.is_floating_point() ? at.float32 : tensor.dtype;
  });

  if (model.can_generate()) {
    const saved = await repository.optionalJson('generation_config.json');
    // Older repositories keep these settings among the model's.
    const older = saved
      ? []
      : ((await repository.optionalJson('config.json'))?.items() ?? []).filter(([key]) =>
          GENERATION_ONLY.includes(key),
        );
    model.generation_config = new GenerationConfig(
      keywords(saved ?? new Dict(model.generation_config.to_dict(), older)),
    );
  }
  model.eval();
  const info = report(model, name, fit);
  return output_loading_info ? asTuple([model, info]) : model;
}

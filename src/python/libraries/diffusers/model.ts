import type { DType } from '../../../index.js';
import { type Class, type Dynamic, type Keywords, ValueError, define } from '../../core/index.js';
import { logger } from '../common/logging.js';
import {
  Repository,
  type RepositoryOptions,
  type Weights,
  checkpointFiles,
  splitOptions,
} from '../common/repository.js';
import { Fit, LibraryModel, dtypeOf, refuse, withoutRandomFills } from '../common/weights.js';
import { settingOf } from './config.js';

/** Any other keyword replaces the config's setting of that name. */
export interface PretrainedOptions extends RepositoryOptions {
  /** The parameters' dtype. By default it is the default dtype, whatever the checkpoint's. */
  torch_dtype?: DType | null;
  /** Picks a checkpoint such as `diffusion_pytorch_model.fp16.safetensors`. */
  variant?: string | null;
  /** True reads only safetensors, and false only PyTorch's own format. */
  use_safetensors?: boolean | null;
}

const OLD_ATTENTION: Record<string, string> = { query: 'to_q', key: 'to_k', value: 'to_v', proj_attn: 'to_out.0' };

/** Older checkpoints have other names for the projections of attention. */
function withPresentNames(checkpoint: Weights, state: Weights): Weights {
  const present = (key: string): string =>
    key.replace(/\b(query|key|value|proj_attn)(?=\.\w+$)/, (old) => OLD_ATTENTION[old]);
  return Object.fromEntries(
    Object.entries(checkpoint).map(([key, tensor]) => [
      present(key) in state && !(key in state) ? present(key) : key,
      tensor,
    ]),
  );
}

/** The base of diffusers' models. */
export class ModelMixin extends LibraryModel {
  [member: string]: Dynamic;

  static config_name = 'config.json';

  __getattr__(name: string): unknown {
    return settingOf(this, name);
  }

  /** Builds the model that a folder, a URL or a name on the Hub describes, with its weights, in `eval` mode. */
  static async from_pretrained<Model>(
    this: new (
      ...args: never[]
    ) => Model,
    name: string | URL,
    given: PretrainedOptions & Keywords = {},
  ): Promise<Model> {
    // Like `.to(device)`, `device_map` moves nothing.
    const [options, { torch_dtype, variant, use_safetensors, device_map: _, ...overrides }] = splitOptions(given);
    const Kind = this as unknown as Class;
    const config = await Kind.load_config(name, options);
    refuse(
      'from_pretrained',
      { quantization_config: config.get('quantization_config') },
      ' The checkpoint is quantized: load the original.',
    );
    const model = withoutRandomFills(() => Kind.from_config(config, overrides));
    if (torch_dtype) model.to(dtypeOf(torch_dtype));
    const stem = 'diffusion_pytorch_model';
    const checkpoint = await new Repository(name, options).weights(
      checkpointFiles(stem, stem, variant, use_safetensors),
    );
    const fit = new Fit(model, withPresentNames(checkpoint, model.state_dict()));
    fit.checkShapes();
    if (fit.missing.length > 0)
      throw new ValueError(
        `Cannot load ${Kind.name} from '${name}' because the following keys are missing: ${fit.missing.join(', ')}`,
      );
    if (fit.unexpected.length > 0)
      logger.warning(
        `${Kind.name} from '${name}': these in the checkpoint were not used: ${fit.unexpected.join(', ')}`,
      );
    fit.load();
    model.eval();
    return model;
  }

  static {
    define(this);
  }
}

/** What takes the place of timm's registry and downloads. See docs/pretrained.md. */
import * as at from '../../index.js';
import { type AnyFunction, type Dynamic, Dict, RuntimeError, asTuple, def, keywords } from '../core/index.js';
import { AttributeDict } from './common/attributes.js';
import { awaitingFiles, fileFor } from './common/builders.js';
import { Repository } from './common/repository.js';

export { load_state_dict_from_url } from './common/builders.js';

type Card = Dict<string>;

const builders = new Map<string, AnyFunction>();
/** What is known of each set of weights, by `architecture.tag`, and of the default set by `architecture`. */
const cards = new Map<string, Card>();

/** What a card leaves unsaid. */
const USUAL = {
  custom_load: false,
  input_size: asTuple([3, 224, 224]),
  fixed_input_size: false,
  interpolation: 'bicubic',
  crop_pct: 0.875,
  crop_mode: 'center',
  mean: asTuple([0.485, 0.456, 0.406]),
  std: asTuple([0.229, 0.224, 0.225]),
  num_classes: 1000,
  pool_size: null,
  first_conv: null,
  classifier: null,
};

function splitTag(name: string): [architecture: string, tag: string] {
  const [architecture, ...rest] = name.split('.');
  return [architecture, rest.join('.')];
}

/** Decorates a builder, such as `resnet18`. With `pretrained` it gives a promise. */
export function register_model(build: AnyFunction): AnyFunction {
  const builder = awaitingFiles(build);
  builders.set(build.name, builder);
  return builder;
}

/** Registers a file's cards. The default is one with weights and no tag, or a starred one, or the first with weights. */
export function generate_default_cfgs(given: Dict<string, Card>): Dict<string, AttributeDict> {
  const ranks = new Map<string, number>();
  for (const [name, settings] of given.items()) {
    const [architecture, tag] = splitTag(name.replace(/\*$/, ''));
    const full = tag ? `${architecture}.${tag}` : architecture;
    const card = new Dict<string>(settings, { architecture, tag: tag || null });
    if (card.get('hf_hub_id') === 'timm/') card.set('hf_hub_id', `timm/${full}`);
    const hasWeights = ['url', 'file', 'hf_hub_id'].some((key) => card.get(key));
    const rank = hasWeights && !tag ? 3 : name.endsWith('*') ? 2 : Number(hasWeights);
    if (tag) cards.set(full, card);
    if (rank <= (ranks.get(architecture) ?? -1)) continue;
    ranks.set(architecture, rank);
    cards.set(architecture, card);
  }
  return new Dict(Array.from(ranks.keys(), (name) => [name, new AttributeDict({ default: cards.get(name) })]));
}

/** The card for an architecture: the one given, the one with a given tag, or its default. */
export const resolve_pretrained_cfg = def(
  'resolve_pretrained_cfg(variant, pretrained_cfg=, pretrained_cfg_overlay=)',
  (variant: string, chosen: Card | string | null = null, overlay: Card | null = null) => {
    const name = typeof chosen === 'string' && chosen ? `${variant}.${chosen}` : variant;
    const [architecture, tag] = splitTag(name);
    const card = chosen instanceof Dict && chosen.size > 0 ? chosen : cards.get(name);
    if (card === undefined && cards.has(architecture))
      throw new RuntimeError(`Invalid pretrained tag (${tag}) for ${architecture}.`);
    const all = new Dict<string>(USUAL, { architecture }, card ?? [], overlay ?? []);
    return new AttributeDict(all.items().filter(([key, value]) => value !== null || key in USUAL));
  },
);

/** Builds a model by name, such as `resnet18.a1_in1k`. Its builder must have been translated. */
export const create_model = def(
  'create_model(model_name, pretrained=, **kwargs)',
  (name: string, pretrained = false, kwargs: Dict<string>): Dynamic => {
    const [architecture, tag] = splitTag(name.replace(/^hf[-_]hub:timm\//, ''));
    const builder = builders.get(architecture);
    if (builder === undefined)
      throw new RuntimeError(
        `Unknown model (${architecture}). Translate its builder too: import it by name in the Python file, and use it there.`,
      );
    if (tag) kwargs.setdefault('pretrained_cfg', tag);
    return builder({ ...keywords(new Dict(kwargs.items().filter(([, value]) => value !== null))), pretrained });
  },
);

export const load_state_dict_from_hf = def(
  'load_state_dict_from_hf(model_id, filename=, weights_only=, cache_dir=)',
  (id: string, file = 'pytorch_model.bin', _weightsOnly?: boolean, cache_dir?: string) => {
    const [name, revision] = id.split('@');
    const safe = file.replace(/pytorch_model\.bin$/, 'model.bin').replace(/\.bin$/, '.safetensors');
    return fileFor(`${id}/${file}`, () => new Repository(name, { revision, cache_dir }).weights([safe, file]));
  },
);

/** The weights in a file, which may be those of a whole training run. */
export const load_state_dict = def('load_state_dict(checkpoint_path, use_ema=)', (path: string, use_ema = true) =>
  fileFor(path, async () => {
    const saved = await at.load<Dynamic>(path);
    const weights =
      (use_ema && (saved.state_dict_ema ?? saved.model_ema)) || (saved.state_dict ?? saved.model ?? saved);
    return Object.fromEntries(
      Object.entries<at.Tensor>(weights).map(([key, tensor]) => [key.replace(/^(module\.|_orig_mod\.)+/, ''), tensor]),
    );
  }),
);

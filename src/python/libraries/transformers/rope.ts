/** Brings the several ways in which configs describe rotary embeddings into one: the dict `rope_parameters`. */
import { type Dynamic, Dict, isNone } from '../../core/index.js';

type Config = Record<string, Dynamic>;

/** The kinds that stretch a context, and so need to know its first length. */
const STRETCHING = ['llama3', 'yarn', 'longrope'];

/** Moves the keywords of older configs into `rope_parameters`. */
export function gatherRope(config: Config, kwargs: Dict<string>): void {
  const scaling = kwargs.pop('rope_scaling', null);
  const parameters: Dict<string> = (scaling?.size ? scaling : config.rope_parameters) ?? new Dict();
  parameters.setdefault('rope_theta', kwargs.pop('rope_theta', config.rope_theta ?? config.default_theta));
  const share = kwargs.get('partial_rotary_factor', config.partial_rotary_factor);
  if (!isNone(share)) parameters.setdefault('partial_rotary_factor', share);
  config.rope_parameters = parameters;
}

/** Fills in what `rope_parameters` leaves out. It may hold one such dict for each type of layer. */
export function standardizeRope(config: Config): void {
  const all: Dict<string> = config.rope_parameters ?? new Dict();
  if (all.size === 0 && !config.rope_theta) return;
  const isPerLayer = all.size > 0 && [...all.keys()].every((key) => config.layer_types?.includes(key));
  for (const parameters of isPerLayer ? all.values() : [all]) {
    const kind = parameters.setdefault('rope_type', parameters.get('type', 'default'));
    parameters.setdefault('rope_theta', config.rope_theta);
    if (!isNone(config.partial_rotary_factor)) parameters.set('partial_rotary_factor', config.partial_rotary_factor);
    if (!STRETCHING.includes(kind)) continue;
    const key = 'original_max_position_embeddings';
    parameters.set(key, (isPerLayer ? null : config[key]) ?? parameters.get(key, config.max_position_embeddings));
  }
  config.rope_parameters = all;
}

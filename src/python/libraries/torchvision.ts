/** What takes the place of torchvision's registry and downloads. See docs/pretrained.md. */
import {
  type AnyFunction,
  type Arguments,
  type Dynamic,
  type Keywords,
  Dict,
  ValueError,
  joinArguments,
  named,
  setSignature,
  signatureOf,
  splitArguments,
} from '../core/index.js';
import { awaitingFiles } from './common/builders.js';

export { load_state_dict_from_url } from './common/builders.js';

/** Decorates a builder, such as `resnet18`. With `weights` it gives a promise. */
export const register_model = (..._name: unknown[]): ((build: AnyFunction) => AnyFunction) => awaitingFiles;

/** Lets a builder take the older `pretrained: true`, for which each entry gives the old name and the weights it means. */
export function handle_legacy_interface(
  legacy: Record<string, [string, Dynamic]>,
): (build: AnyFunction) => AnyFunction {
  return (build) => {
    const names = signatureOf(build)?.parameters.map(({ name }) => name) ?? [];
    const modern = (...args: Arguments): unknown => {
      const [positional, given] = splitArguments(args);
      const keywords: Keywords = { ...Object.fromEntries(positional.map((value, i) => [names[i], value])), ...given };
      for (const [name, [old, weights]] of Object.entries(legacy)) {
        const flag = keywords[name] ?? keywords[old];
        delete keywords[old];
        if (flag === false) keywords[name] = null;
        if (flag === true || flag === 'legacy')
          keywords[name] = (typeof weights === 'function' ? weights(new Dict(keywords)) : weights) ?? noWeights(build);
      }
      return build(...joinArguments([], keywords));
    };
    return setSignature(named(build.name, modern), signatureOf(build));
  };
}

function noWeights(build: AnyFunction): never {
  throw new ValueError(`No weights available for model ${build.name}`);
}

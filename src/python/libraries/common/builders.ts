/**
 * timm and torchvision read weights in the middle of building a model, where JavaScript cannot wait. So a builder that
 * finds its file absent is abandoned, and runs again once the file is here.
 */
import * as at from '../../../index.js';
import {
  type AnyFunction,
  type Arguments,
  type Dict,
  Untranslated,
  def,
  keywords,
  named,
  setSignature,
  signatureOf,
} from '../../core/index.js';
import type { Weights } from './repository.js';

/** No `except` clause catches it on its way out to `awaitingFiles`. */
class Absent extends Untranslated {
  constructor(
    readonly key: string,
    readonly fetch: () => Promise<Weights>,
  ) {
    super(`${key} can be read only inside a model's builder, since JavaScript must wait for it`);
  }
}

/** What has been fetched for the builder that is running. */
let fetched: Map<string, Weights> | null = null;

/** The file that `key` names, if the running builder has waited for it. */
export function fileFor(key: string, fetch: () => Promise<Weights>): Weights {
  const found = fetched?.get(key);
  if (found === undefined) throw new Absent(key, fetch);
  return { ...found };
}

/** A builder that gives a promise of its model if it reads a file, and otherwise the model itself. */
export function awaitingFiles(build: AnyFunction): AnyFunction {
  function attempt(args: Arguments, files: Map<string, Weights>): unknown {
    fetched = files;
    try {
      return build(...args);
    } catch (error) {
      if (!(error instanceof Absent)) throw error;
      return error.fetch().then((weights) => attempt(args, files.set(error.key, weights)));
    } finally {
      fetched = null;
    }
  }
  // Where one builder calls another, the outer one waits.
  const builder = (...args: Arguments): unknown => (fetched ? build(...args) : attempt(args, new Map()));
  return setSignature(named(build.name, builder), signatureOf(build));
}

export const load_state_dict_from_url = def(
  'load_state_dict_from_url(url, **kwargs)',
  (url: string, kwargs: Dict<string>) => fileFor(url, () => at.hub.load_state_dict_from_url(url, keywords(kwargs))),
);

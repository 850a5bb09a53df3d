/** The files of a pretrained model, in a folder, under a URL or on the Hugging Face Hub. */
import * as at from '../../../index.js';
import { type Progress, type Tensor } from '../../../index.js';
import { type Dict, OSError, ValueError } from '../../core/index.js';
import { loads } from '../../stdlib/json.js';

/** How `from_pretrained` finds and fetches files. */
export interface RepositoryOptions {
  /** The folder inside the repository. */
  subfolder?: string | null;
  /** A branch, tag or commit on the Hub. `main` by default. */
  revision?: string | null;
  /** The access token for a private or gated repository. By default `$HF_TOKEN`. */
  token?: string | null;
  /** Where downloads are kept. By default `checkpoints` in `at.hub.get_dir()`. */
  cache_dir?: string | null;
  on_progress?: ((progress: Progress) => void) | null;
  signal?: AbortSignal | null;
}

export type Weights = Record<string, Tensor>;

const HUB_NAME = /^\w[\w.-]*(\/\w[\w.-]*)?$/;

const fileSystem = () => globalThis.process?.getBuiltinModule?.('node:fs');
const isAbsent = (error: unknown): boolean => /ENOENT|status 40[34]\b/.test(String(error));

/** transformers writes an infinite setting as `{"__float__": "Infinity"}`. */
const untagged = (dict: Dict<string>): unknown => (dict.has('__float__') ? Number(dict.get('__float__')) : dict);

/** Takes a repository's options out of a call's keywords. */
export function splitOptions<Given extends RepositoryOptions>(given: Given) {
  const { subfolder, revision, token, cache_dir, on_progress, signal, ...rest } = given;
  return [{ subfolder, revision, token, cache_dir, on_progress, signal }, rest] as const;
}

export class Repository {
  private readonly root: string;
  private readonly isOnHub: boolean;

  /** As in Python, a folder wins over a Hub repository of the same name. */
  constructor(
    readonly name: string | URL,
    private readonly options: RepositoryOptions = {},
  ) {
    const text = String(name).replace(/\/$/, '');
    this.isOnHub = HUB_NAME.test(text) && !fileSystem()?.existsSync(text);
    if (options.revision && !this.isOnHub) {
      throw new ValueError(`'revision' applies to a repository on the Hub, which '${name}' is not`);
    }
    const endpoint = globalThis.process?.env?.HF_ENDPOINT ?? 'https://huggingface.co';
    const top = this.isOnHub ? `${endpoint}/${text}/resolve/${encodeURIComponent(options.revision ?? 'main')}` : text;
    this.root = options.subfolder ? `${top}/${options.subfolder}` : top;
  }

  /** A JSON file's contents, or null if there is no such file. */
  async optionalJson(file: string): Promise<Dict<string> | null> {
    const { cache_dir: model_dir, signal } = this.options;
    const place = this.place(file);
    try {
      const bytes =
        place instanceof Request
          ? await at.hub.read_from_url(place, { model_dir, signal })
          : await fileSystem().promises.readFile(place);
      return loads(new TextDecoder().decode(bytes), { object_hook: untagged });
    } catch (error) {
      if (error instanceof ValueError)
        throw new OSError(`${file} of '${this.name}' is not valid JSON: ${error.message}`);
      if (isAbsent(error)) return null;
      throw error;
    }
  }

  async json(file: string): Promise<Dict<string>> {
    return (await this.optionalJson(file)) ?? this.lacks([file]);
  }

  /** The tensors in the first of `files` that is there. Each may be an index of shards. */
  async weights(files: readonly string[]): Promise<Weights> {
    const { cache_dir: model_dir, on_progress, signal } = this.options;
    for (const file of files) {
      const place = this.place(file);
      try {
        return await (place instanceof Request
          ? at.hub.load_state_dict_from_url(place, { model_dir, on_progress, signal })
          : at.load(place, { on_progress, signal }));
      } catch (error) {
        // An index that is there, but lacks a shard, is not passed over.
        if (!isAbsent(error) || !String(error).includes(file)) throw error;
      }
    }
    return this.lacks(files);
  }

  private place(file: string): Request | URL | string {
    const path = `${this.root}/${file}`;
    if (fileSystem() && !/^https?:/.test(path)) return path.startsWith('file:') ? new URL(path) : path;
    // The environment's token is for the Hub, and goes nowhere else.
    const token = this.options.token ?? (this.isOnHub && globalThis.process?.env?.HF_TOKEN);
    return new Request(path, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  }

  private lacks(files: readonly string[]): never {
    const advice = this.isOnHub ? ' It is not a folder here, so it was looked for on the Hub.' : '';
    throw new OSError(`'${this.name}' does not appear to have a file named ${files.join(' or ')}.${advice}`);
  }
}

/** The names that a checkpoint may have, best first: `model.fp16.safetensors` for the variant `fp16`. */
export function checkpointFiles(
  safeStem: string,
  pickleStem: string,
  variant?: string | null,
  isSafe?: boolean | null,
): string[] {
  const mark = variant ? `.${variant}` : '';
  const forms = (stem: string, type: string) => [`${stem}${mark}.${type}`, `${stem}.${type}.index${mark}.json`];
  return [...(isSafe === false ? [] : forms(safeStem, 'safetensors')), ...(isSafe ? [] : forms(pickleStem, 'bin'))];
}

import type { Tensor } from '../core/index.js';
import { binderOf } from '../dispatch/python-signature.js';
import { type FileSource, READ_PARAMETERS, placeOf, readOptionsOf } from '../io/places.js';
import { type ReadOptions, withSource } from '../io/source.js';
import type { StateDict } from '../nn/state.js';
import type { Executable } from './executable.js';
import { GraphModule } from './module.js';

/** A program that `torch.export.save` wrote, with its weights. */
export class ExportedProgram {
  /** @internal */
  constructor(
    /** @internal */
    readonly executable: Executable,
    /** @internal */
    private readonly tensors: readonly Tensor[],
  ) {}

  /** The parameters and persistent buffers by dotted name. */
  get state_dict(): StateDict {
    return this.module().state_dict({ keep_vars: true });
  }

  /** A module that runs the program, on the program's own tensors. `Output` is the type that its calls return. */
  module<Output = Tensor>(): GraphModule<Output> {
    return new GraphModule(this.executable, this.tensors);
  }
}

const bindLoad = binderOf('export.load', `*, ${READ_PARAMETERS}`);

/** Reads a `.pt2` archive from a path, URL, `Request`, `Response`, `Blob` or bytes. No code in it runs, other than ATen ops. */
export async function load(f: FileSource, keywords?: ReadOptions): Promise<ExportedProgram> {
  const options = readOptionsOf(bindLoad(keywords === undefined ? [] : [keywords]));
  return withSource(placeOf(f), options, async (source) => {
    const { openProgram } = await import('./open.js');
    return new ExportedProgram(...(await openProgram(source)));
  });
}

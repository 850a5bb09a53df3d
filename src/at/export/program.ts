import { NotImplementedError, type Tensor } from '../core/index.js';
import { binderOf } from '../dispatch/python-signature.js';
import { identify } from '../io/format.js';
import { type FileSource, READ_PARAMETERS, placeOf, readOptionsOf } from '../io/places.js';
import { Refusal } from '../io/refusal.js';
import { type ReadOptions, withSource } from '../io/source.js';
import type { StateDict } from '../nn/state.js';
import { readProgram, readWeights } from './archive.js';
import { Executable } from './executable.js';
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
    const file = await identify(source);
    if (file.format !== 'pt2') throw new Refusal('it holds tensors, not an exported program. Open it with at.load.');
    const executable = new Executable(await readProgram(file.archive));
    if (executable.unsupported.size > 0) {
      throw new NotImplementedError(
        `The program needs what tfjs-aten does not implement: ${[...executable.unsupported].sort().join(', ')}`,
        'program.run_decompositions() in Python rewrites most ATen ops in simpler ones',
      );
    }
    const { tensors, fill } = await readWeights(file.archive, executable.state);
    await fill();
    return new ExportedProgram(executable, tensors);
  });
}

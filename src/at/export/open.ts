/** All that reads and compiles a graph. A bundled program fetches it when it first opens one. */
import { NotImplementedError, type Tensor } from '../core/index.js';
import { identify } from '../io/format.js';
import { Refusal } from '../io/refusal.js';
import type { ByteSource } from '../io/source.js';
import { readProgram, readWeights } from './archive.js';
import { Executable } from './executable.js';

export async function openProgram(source: ByteSource): Promise<[Executable, readonly Tensor[]]> {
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
  return [executable, tensors];
}

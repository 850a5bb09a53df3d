/** This library, used as ported PyTorch code would use it: nothing is ever disposed. */
import { mapValues } from '../data.js';
import type { Prepare } from '../engine.js';
import { WORKLOADS } from '../workloads.js';
import { type Tensor, at, ops } from './at-ops.js';
import { TRAINING } from './training.js';

export async function load(threads: number): Promise<Prepare<Tensor>> {
  at.set_num_threads(threads);
  return async (name, inputs) => {
    const p = mapValues(inputs, ({ data, shape }) => at.tensor(data).reshape(shape));
    const { forward } = WORKLOADS[name];
    return { run: forward ? () => forward(ops, p) : TRAINING[name](p), read: (y) => y.flatten().tolist() as number[] };
  };
}

// One call from tfjs into our code. Under `tf.grad` it is a single step on tfjs's tape, whose gradient is our autograd's.
import * as tf from '@tensorflow/tfjs-core';
import { exportTensor, importTensor } from '../adapters/tfjs/exchange.js';
import { runBlock } from '../at/autograd/grad-mode.js';
import { grad } from '../at/autograd/index.js';
import { Lifetime, Tensor, float32, int64, lifetimes } from '../at/core/index.js';
import { inBlock } from '../at/memory.js';
import { checkBackendIsReady, isTfjsTensor, mapLeaves } from './convert.js';

/** One value as each library holds it. */
export interface Pair {
  readonly theirs: tf.Tensor;
  readonly ours: Tensor;
}

type TapeNode = NonNullable<ReturnType<typeof tf.engine>['state']['activeTape']>[number];

/** Converts an argument, and lists it among `inputs` if a gradient may be asked for. */
function receive(theirs: tf.Tensor, inputs: Pair[]): Tensor {
  const ours = importTensor(theirs, int64);
  if (!tf.engine().isTapeOn() || ours.dtype !== float32) return ours;
  inputs.push({ theirs, ours: ours.requires_grad_() });
  // In-place ops are refused on a leaf.
  return ours.clone();
}

function gradientsOf(
  step: TapeNode,
  inputs: readonly Pair[],
  outputs: readonly Pair[],
  arrived: readonly tf.Tensor[],
  lifetime: Lifetime,
): Record<string, () => tf.Tensor> {
  // tfjs has pruned the step's inputs to those that lead to what it differentiates for.
  const names = Object.keys(step.inputs);
  const sources = [...inputs];
  const found = grad(
    outputs.filter((_, position) => arrived[position]).map(({ ours }) => ours),
    names.map((name) => inputs[Number(name)].ours),
    {
      grad_outputs: arrived.filter(Boolean).map((seed) => receive(seed, sources)),
      retain_graph: true,
      create_graph: tf.engine().isTapeOn(),
      materialize_grads: true,
    },
  );
  const gradients = send(found, sources, lifetime) as tf.Tensor[];
  return Object.fromEntries(names.map((name, position) => [name, () => gradients[position]]));
}

/** Converts a result, and records on the tape that it came from `inputs`. */
function send(result: unknown, inputs: readonly Pair[], lifetime: Lifetime): unknown {
  const outputs: Pair[] = [];
  const converted = mapLeaves(result, (ours) => {
    if (!(ours instanceof Tensor)) return ours;
    const theirs = exportTensor(ours);
    if (ours.requires_grad && theirs.dtype === 'float32') outputs.push({ theirs, ours });
    return theirs;
  });
  const engine = tf.engine();
  if (!engine.isTapeOn()) return converted;
  const step: TapeNode = {
    id: engine.state.nextTapeNodeId++,
    kernelName: 'tfjs-aten',
    inputs: Object.fromEntries(inputs.map(({ theirs }, position) => [position, theirs])),
    outputs: outputs.map(({ theirs }) => theirs),
    // tfjs disposes of what a step saved once it is done with the tape.
    saved: [{ dispose: () => lifetime.end() } as tf.Tensor],
    gradient(arrived) {
      return inBlock(lifetime, () => gradientsOf(this, inputs, outputs, arrived, lifetime));
    },
  };
  engine.state.activeTape.push(step);
  return converted;
}

/** Calls `fn` with our tensors in place of `tf.Tensor`s, and frees all that it makes. `weights` are further inputs. */
export function cross(fn: CallableFunction, args: unknown[], weights: readonly Pair[] = []): unknown {
  checkBackendIsReady();
  const lifetime = new Lifetime((lifetimes.current?.depth ?? 0) + 1);
  const inputs = weights.filter(({ ours }) => ours.requires_grad);
  const run = (): unknown => {
    const given = mapLeaves(args, (leaf) => (isTfjsTensor(leaf) ? receive(leaf, inputs) : leaf)) as unknown[];
    return send(
      runBlock(
        'lift',
        () => Reflect.apply(fn, undefined, given),
        (body) => body(),
      ),
      inputs,
      lifetime,
    );
  };
  let isOnTape = false;
  try {
    const result = tf.tidy(() => inBlock(lifetime, run) as tf.TensorContainer);
    isOnTape = tf.engine().isTapeOn();
    return result;
  } finally {
    if (!isOnTape) lifetime.end();
  }
}

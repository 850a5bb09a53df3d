// One call from tfjs into our code. Under `tf.grad` it is a single step on tfjs's tape, whose gradient is our autograd's.
import * as tf from '@tensorflow/tfjs-core';
import { exportTensor, importTensor } from '../adapters/tfjs/exchange.js';
import { grad } from '../at/namespaces/autograd.js';
import { Tensor, int64, runBlock, mapLeaves } from '../at/core/index.js';
import { Lifetime, inBlock } from '../at/memory/index.js';
import { checkBackendIsReady, isTfjsTensor } from './convert.js';

/** One value as each library holds it. */
export interface Pair {
  readonly theirs: tf.Tensor;
  readonly ours: Tensor;
}

type TapeNode = NonNullable<ReturnType<typeof tf.engine>['state']['activeTape']>[number];

/** tfjs's tape carries no complex gradient, so a complex result that comes back to us rejoins the graph that made it. */
const origins = new WeakMap<tf.Tensor, { ours: Tensor; inputs: readonly Pair[]; lifetime: Lifetime }>();

const isDifferentiable = ({ dtype }: tf.Tensor): boolean => dtype === 'float32' || dtype === 'complex64';

/** Converts an argument, and lists it among `inputs` if a gradient may be asked for. */
function receive(theirs: tf.Tensor, inputs: Pair[]): Tensor {
  const ours = importTensor(theirs, int64);
  if (!tf.engine().isTapeOn() || !isDifferentiable(theirs)) return ours;
  const origin = origins.get(theirs);
  if (origin && !origin.lifetime.isOver) {
    inputs.push(...origin.inputs.filter((input) => !inputs.includes(input)));
    return origin.ours.clone();
  }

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

/** tfjs disposes of what a step saved once it is done with the tape. If it throws first, the `tidy` around it does. */
function endingWithTape(lifetime: Lifetime): tf.Tensor {
  const ending = { dispose: () => lifetime.end() } as tf.Tensor;
  const scopes = tf.engine().state.scopeStack;
  scopes[scopes.findIndex(({ name }) => name === 'forward') - 1]?.track.push(ending);
  return ending;
}

/** Converts a result, and records on the tape that it came from `inputs`. */
function send(result: unknown, inputs: readonly Pair[], lifetime: Lifetime): unknown {
  const outputs: Pair[] = [];
  const converted = mapLeaves(result, (ours) => {
    if (!(ours instanceof Tensor)) return ours;
    const theirs = exportTensor(ours);
    if (ours.requires_grad && isDifferentiable(theirs)) outputs.push({ theirs, ours });
    return theirs;
  });
  const engine = tf.engine();
  if (!engine.isTapeOn()) return converted;
  for (const { theirs, ours } of outputs) if (ours.dtype.is_complex) origins.set(theirs, { ours, inputs, lifetime });
  const step: TapeNode = {
    id: engine.state.nextTapeNodeId++,
    kernelName: 'tfjs-aten',
    inputs: Object.fromEntries(inputs.map(({ theirs }, position) => [position, theirs])),
    outputs: outputs.map(({ theirs }) => theirs),
    saved: [endingWithTape(lifetime)],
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
  const lifetime = new Lifetime();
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

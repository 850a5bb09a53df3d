import { captureAutocast } from '../amp/autocast.js';
import { isRecording, withGradMode } from '../autograd/grad-mode.js';
import type { Node } from '../autograd/node.js';
import { SavedTensor, withPacking } from '../autograd/saved.js';
import { type Storage, Tensor, check, checkType, checkValue, formatShape, runBlock, typeName } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { isKeywords } from '../dispatch/signature.js';
import { notingUses } from '../memory/index.js';
import { default_generator } from '../ops/random/state.js';

interface CheckpointKeywords {
  /** Either value gives PyTorch's non-reentrant form, which works with `autograd.grad` too. */
  use_reentrant?: boolean | null;
  /** Whether the second run draws the random numbers of the first. True by default. */
  preserve_rng_state?: boolean;
  /** Accepted. The second run is always checked. */
  determinism_check?: string;
  /** Accepted. */
  debug?: boolean;
}

const bind = signature('checkpoint', '*, bool? use_reentrant=None, bool preserve_rng_state=True');

/** Takes `checkpoint`'s own keywords from the arguments. The others are the function's. */
function splitKeywords(values: readonly unknown[]): [args: unknown[], keywords: CheckpointKeywords] {
  const last = values.at(-1);
  if (!isKeywords(last) || !('use_reentrant' in last || 'preserve_rng_state' in last)) return [[...values], {}];
  const { use_reentrant, preserve_rng_state, determinism_check: _check, debug: _debug, ...others } = last;
  const args = [...values.slice(0, -1), ...(Object.keys(others).length > 0 ? [others] : [])];
  return [args, { use_reentrant, preserve_rng_state } as CheckpointKeywords];
}

const outline = ({ sizes, dtype }: Tensor, step: Node): string => `${step.name()} ${formatShape(sizes)} ${dtype}`;

/** Runs `body`, whose steps keep no tensors. A second run gives them back when one is needed. */
function runTwice<Result>(body: () => Result, inputs: readonly Tensor[], preservesRandom: boolean): Result {
  const savedInputs = inputs.map((input) => new SavedTensor(input));
  const random = preservesRandom ? default_generator.clone_state() : null;
  const asBefore = captureAutocast();
  const uses = new Set<Storage>(inputs.map(({ storage }) => storage));
  const expected: string[] = [];
  let recomputed: (SavedTensor | null)[] = [];

  function recompute(): SavedTensor[] {
    for (const input of savedInputs) input.unpack();
    const found: SavedTensor[] = [];
    const outlines: string[] = [];
    const collect = (tensor: Tensor, step: Node): SavedTensor => {
      outlines.push(outline(tensor, step));
      return found[found.push(new SavedTensor(tensor)) - 1];
    };
    const now = default_generator.get_state();
    if (random) default_generator.set_state(random.get_state());
    try {
      withPacking({ pack: collect, unpack: (saved) => saved.unpack() }, () => asBefore(() => withGradMode(true, body)));
    } finally {
      if (random) default_generator.set_state(now);
    }
    check(
      outlines.join() === expected.join(),
      'torch.utils.checkpoint: the function saved different tensors when it was recomputed than in the forward pass.',
    );
    return found;
  }

  const pack = (tensor: Tensor, step: Node) => ({ position: expected.push(outline(tensor, step)) - 1, uses });
  function unpack({ position }: { position: number }): Tensor {
    const saved = recomputed[position] ?? ((recomputed = recompute())[position] as SavedTensor);
    recomputed[position] = null;
    return saved.unpack();
  }
  return withPacking({ pack, unpack }, () => notingUses(uses, body));
}

/** Calls `func(...args)` without keeping its activations: the backward pass calls it again to get them. */
export function checkpoint<Args extends unknown[], Result>(func: (...args: Args) => Result, ...args: Args): Result;
export function checkpoint<Args extends unknown[], Result>(
  func: (...args: Args) => Result,
  ...args: [...Args, keywords: CheckpointKeywords]
): Result;
export function checkpoint(func: (...args: unknown[]) => unknown, ...values: unknown[]): unknown {
  checkType(typeof func === 'function', () => `checkpoint(): function must be callable, not ${typeName(func)}`);
  const [args, keywords] = splitKeywords(values);
  const { preserve_rng_state } = bind([keywords]);
  const inputs = args
    .flatMap((arg) => (isKeywords(arg) ? Object.values(arg) : arg))
    .filter((arg) => arg instanceof Tensor);
  return runBlock(
    'utils.checkpoint.checkpoint',
    () => func(...args),
    (body) => (isRecording() ? runTwice(body, inputs, preserve_rng_state) : body()),
  );
}

/** Runs layers in order, in `segments` parts, of which all but the last are checkpoints. */
export function checkpoint_sequential(
  layers: Iterable<unknown>,
  segments: number,
  input: Tensor,
  ...values: Values<'checkpoint'>
): Tensor {
  const keywords = bind(values, 'checkpoint_sequential');
  const all = [...layers] as ((input: Tensor) => Tensor)[];
  checkValue(
    Number.isInteger(segments) && segments >= 1 && segments <= all.length,
    `segments must be from 1 to the number of layers, ${all.length}, but got ${segments}`,
  );
  const size = Math.floor(all.length / segments);
  const through =
    (start: number, end?: number) =>
    (x: Tensor): Tensor =>
      all.slice(start, end).reduce((value, layer) => layer(value), x);
  let x = input;
  for (let part = 0; part < segments - 1; part++) x = checkpoint(through(part * size, (part + 1) * size), x, keywords);
  return through((segments - 1) * size)(x);
}

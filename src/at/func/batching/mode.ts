// The mode behind `vmap`. An op goes by its rule; without one, by the ops in its body; and failing that, example by example.
import { Flag, type Shape, Tensor, check, checkCanCast, leavesOf } from '../../core/index.js';
import { call, namedTuple } from '../../dispatch/call.js';
import { EVERY_CALL, Mode } from '../../dispatch/modes.js';
import { checkResultShape } from '../../dispatch/mutation.js';
import type { Overload } from '../../dispatch/overload.js';
import { watchingDraws } from '../../ops/random/state.js';
import { Batch, type Rule } from './batch.js';
import { checkMayDraw, overExamples } from './examples.js';
import { GRADIENT_RULES } from './gradients.js';
import {
  type Batched,
  type Level,
  NeedsExamples,
  isBatched,
  isUnreadable,
  levels,
  outside,
  standFor,
} from './levels.js';
import { IMAGE_OPS, NETWORK_RULES, onImages } from './network.js';
import { SHAPE_RULES, pointwise } from './shapes.js';

const RULES = new Map(
  Object.entries({ ...SHAPE_RULES, ...NETWORK_RULES, ...GRADIENT_RULES }).flatMap(([names, rule]) =>
    names.split(' ').map((name) => [name, rule as Rule]),
  ),
);

const takesGenerator = ({ schema }: Overload): boolean => schema.parameters.some(({ name }) => name === 'generator');

/** One draw for all examples gives PyTorch's numbers. */
const drawing: Rule = (batch, args) => {
  if (batch.level.randomness !== 'different') return undefined;
  if (batch.tensors.length === 0)
    return args.size ? batch.callStacked({ size: [batch.size, ...(args.size as Shape)] }) : undefined;
  return batch.tensors.length === 1 && !('num_samples' in args && batch.self.ndim !== 1)
    ? batch.callStacked()
    : undefined;
};

function ruleFor(overload: Overload): Rule | undefined {
  if (takesGenerator(overload)) return drawing;
  if (overload.definition.broadcasts) return pointwise;
  return RULES.get(overload.schemaName) ?? (IMAGE_OPS.test(overload.schemaName) ? onImages : undefined);
}

/** Runs a composite's body on batched tensors, unless it turns out to need their elements. */
function throughBody({ overload: { definition }, args }: Batch): { result: unknown } | null {
  if (definition.backward !== undefined || definition.runsUserCode) return null;
  try {
    const result = definition.forward(args, undefined);
    const isStray = (leaf: unknown): boolean =>
      leaf instanceof Tensor && isUnreadable(leaf) && !(leaf.flags & Flag.batched);
    return leavesOf(result).some(isStray) ? null : { result };
  } catch (error) {
    if (error instanceof NeedsExamples) return null;
    throw error;
  }
}

function compute(batch: Batch): unknown {
  const { fieldNames } = batch.overload.schema;
  const ruled = ruleFor(batch.overload)?.(batch, batch.args);
  const { result } = ruled !== undefined ? { result: ruled } : (throughBody(batch) ?? { result: overExamples(batch) });
  return fieldNames === null ? result : namedTuple(fieldNames, result as unknown[]);
}

function computeInPlace(batch: Batch): Tensor {
  const { overload, level, self } = batch;
  if (!isBatched(self, level)) {
    throw new NeedsExamples(
      'vmap: inplace arithmetic(self, *extra_args) is not possible because there exists a Tensor `other` in extra_args ' +
        'that has more elements than `self`. This happened due to `other` being vmapped over but `self` not being vmapped ' +
        'over in a vmap. Please try to use out-of-place operators instead of inplace arithmetic. If said operator is ' +
        'being called inside the PyTorch framework, please file a bug report instead.',
    );
  }
  if (overload.schema.aliases) return standFor(self, (batch.call() as Batched).parts[0], level);
  // The op may save its input, so it gets a copy that the write leaves alone.
  const result = batch.call({ [overload.schema.selfName]: self.clone() }) as Tensor;
  checkResultShape(self, result.sizes);
  checkCanCast(result.dtype, self.dtype);
  outside(() => self.parts[0].copy_(batch.stacked(result)));
  return self;
}

/** A call with no batched tensor runs once, unless each example is to draw random numbers of its own. */
function computeOnce(batch: Batch, isInplace: boolean): unknown {
  const { overload, args, level } = batch;
  let refusal: NeedsExamples | undefined;
  function onDraw(): void {
    checkMayDraw(level);
    if (level.randomness === 'same') return;
    throw (refusal = new NeedsExamples(
      'vmap: Cannot ask for different inplace randomness on an unbatched tensor. This will appear like same randomness. ' +
        'If this is necessary for your usage, please file an issue with functorch.',
    ));
  }
  try {
    return outside(() => watchingDraws(onDraw, () => call(overload, args, isInplace)));
  } catch (error) {
    if (error !== refusal || isInplace || args.inplace === true || args.out) throw error;
    return (takesGenerator(overload) ? drawing(batch, args) : undefined) ?? overExamples(batch);
  }
}

/** Stands in for a level where none is open, so that a tensor which escaped from one is noticed. */
const NO_LEVEL: Level = { size: 0, randomness: 'error' };

const vmapMode: Mode = new Mode('vmap', Flag.batched, ({ overload, args, isInplace }, passOn) => {
  const batch = new Batch(overload, args, levels.at(-1) ?? NO_LEVEL);
  if (!batch.tensors.some((tensor) => batch.has(tensor))) {
    return levels.length === 0 || overload.definition.runsUserCode ? passOn(args) : computeOnce(batch, isInplace);
  }
  check(
    !args.out && !/^(resize|resize_as|set)_$/.test(overload.name),
    () =>
      `Batching rule not implemented for aten::${overload.name}${args.out ? '.out' : ''}; the fallback path doesn't work ` +
      'on out= or view ops.',
  );
  return isInplace ? computeInPlace(batch) : compute(batch);
});

/** Runs `body`, which may open levels. Those that it leaves open end with it. */
export function withBatching<Result>(body: () => Result): Result {
  const depth = levels.length;
  try {
    return vmapMode.wakingOn(EVERY_CALL, body);
  } finally {
    levels.length = depth;
  }
}

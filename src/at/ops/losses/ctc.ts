import {
  type Shape,
  Tensor,
  check,
  checkKernel,
  fromNumbers,
  isIntegral,
  isReducedFloat,
  numbersOf,
} from '../../core/index.js';
import { type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import { Reduction, reduced, reductionCode } from './reduction.js';

interface Alignment {
  readonly log_probs: Tensor;
  readonly targets: Tensor;
  readonly input_lengths: Shape;
  readonly target_lengths: Shape;
  readonly blank: number;
  readonly zero_infinity: boolean;
}

function checkAlignment({ log_probs, targets, input_lengths, target_lengths, blank }: Alignment): void {
  const expect = (condition: boolean, text: string): void =>
    check(condition, `Expected ${text} (while checking arguments for ctc_loss_allocate_outputs)`);
  check(log_probs.numel() > 0, 'log_probs tensor must not be empty');
  checkKernel('ctc_loss_cpu', log_probs.dtype, (dtype) => dtype.is_floating_point && !isReducedFloat(dtype));
  expect(
    log_probs.ndim === 3,
    `3-dimensional tensor, but got ${log_probs.ndim}-dimensional tensor for argument #1 'log_probs'`,
  );
  const ofTargets = "for argument #2 'targets'";
  expect([1, 2].includes(targets.ndim), `1 to 2 dimensions, but got ${targets.ndim}-dimensional tensor ${ofTargets}`);
  const [steps, batch, classes] = log_probs.sizes;
  check(blank >= 0 && blank < classes, 'blank must be in label range');
  check(input_lengths.length === batch, 'input_lengths must be of size batch_size');
  check(target_lengths.length === batch, 'target_lengths must be of size batch_size');
  for (const length of target_lengths)
    expect(length >= 0, `target_lengths to have value at least 0, but got value ${length}`);
  const [rows, width] = targets.sizes;
  const expectedRows = targets.ndim === 1 ? target_lengths.reduce((sum, length) => sum + length) : batch;
  expect(
    rows === expectedRows,
    `tensor to have size ${expectedRows} at dimension 0, but got size ${rows} ${ofTargets}`,
  );
  const longest = longestOf(target_lengths);
  expect(
    !(width < longest),
    `tensor to have size at least ${longest} at dimension 1, but got size ${width} ${ofTargets}`,
  );
  for (const length of input_lengths) {
    expect(length >= 0, `input_lengths to have value at least 0, but got value ${length}`);
    expect(length <= steps, `input_lengths to have value at most ${steps}, but got value ${length}`);
  }
}

const longestOf = (lengths: Shape): number => lengths.reduce((most, length) => Math.max(most, length), 0);

function logAdd(a: number, b: number): number {
  const larger = Math.max(a, b);
  return larger === -Infinity ? larger : larger + Math.log1p(Math.exp(-Math.abs(a - b)));
}

/** Each sample's labels, with a blank before, between and after them: the states that a path moves through. */
function statesOf({ log_probs, targets, target_lengths, blank }: Alignment): Int32Array[] {
  const labels = numbersOf(targets);
  let start = 0;
  return target_lengths.map((length) => {
    const states = new Int32Array(2 * length + 1).map((_, s) => (s % 2 === 0 ? blank : labels[start + (s >> 1)]));
    check(
      states.every((label) => label >= 0 && label < log_probs.size(2)),
      'ctc_loss: a target is out of the label range',
    );
    start += targets.ndim === 1 ? length : targets.size(1);
    return states;
  });
}

/** For each step and state, the log-probability of all the paths that reach it. */
function pathTotals(states: Int32Array, steps: number, score: (step: number, label: number) => number): Float64Array[] {
  const table: Float64Array[] = [];
  for (let step = 0; step < steps; step++) {
    const before = table[step - 1];
    const row = new Float64Array(states.length);
    for (let s = 0; s < states.length; s++) {
      let total = step > 0 ? before[s] : s < 2 ? 0 : -Infinity;
      if (step > 0 && s > 0) total = logAdd(total, before[s - 1]);
      if (step > 0 && s > 1 && states[s] !== states[s - 2]) total = logAdd(total, before[s - 2]);
      row[s] = total + score(step, states[s]);
    }
    table.push(row);
  }
  return table;
}

function likelihoodOf(table: readonly Float64Array[], states: Int32Array): number {
  const last = table.at(-1);
  if (last === undefined) return states.length === 1 ? 0 : -Infinity;
  return logAdd(last[states.length - 1], last[states.length - 2] ?? -Infinity);
}

function scorer({ log_probs }: Alignment): (sample: number) => (step: number, label: number) => number {
  const values = numbersOf(log_probs);
  const [, batch, classes] = log_probs.sizes;
  return (sample) => (step, label) => values[(step * batch + sample) * classes + label];
}

/** As in PyTorch, this is the gradient only for log-probabilities that come from a `log_softmax`. */
function ctcSlopes(args: Alignment): Tensor {
  const { log_probs, input_lengths, zero_infinity } = args;
  const [, batch, classes] = log_probs.sizes;
  const slopes = new Float64Array(log_probs.numel());
  const scoreOf = scorer(args);
  statesOf(args).forEach((states, sample) => {
    const [steps, score] = [input_lengths[sample], scoreOf(sample)];
    const forward = pathTotals(states, steps, score);
    const likelihood = likelihoodOf(forward, states);
    if (zero_infinity && likelihood === -Infinity) return;
    const backward = pathTotals(states.toReversed(), steps, (step, label) => score(steps - 1 - step, label));
    for (let step = 0; step < steps; step++) {
      const through = new Float64Array(classes).fill(-Infinity);
      states.forEach((label, s) => {
        through[label] = logAdd(through[label], forward[step][s] + backward[steps - 1 - step][states.length - 1 - s]);
      });
      const slope = (total: number, label: number): number =>
        Math.exp(score(step, label)) - Math.exp(total - likelihood - score(step, label));
      slopes.set(through.map(slope), (step * batch + sample) * classes);
    }
  });
  return fromNumbers(slopes, log_probs.sizes, log_probs.dtype);
}

/** The gradient of `_ctc_loss`, which has no derivative of its own. */
export const _ctc_loss_backward: Sig._ctc_loss_backward = op(
  aten(
    '_ctc_loss_backward(Tensor grad, Tensor log_probs, Tensor targets, int[] input_lengths, int[] target_lengths, Tensor neg_log_likelihood, Tensor log_alpha, int blank, bool zero_infinity=False) -> Tensor',
    { forms: [], forward: (args) => ctcSlopes(args).mul(args.grad.view(-1, 1)), backward: {} },
  ),
);

/** Each sample's `ctc_loss`, with the table of its paths' log-probabilities. */
export const _ctc_loss: Sig._ctc_loss = op(
  aten(
    '_ctc_loss(Tensor log_probs, Tensor targets, int[] input_lengths, int[] target_lengths, int blank=0, bool zero_infinity=False) -> (Tensor, Tensor)',
    {
      forms: [],
      firstResultOnly: true,
      forward(args) {
        checkAlignment(args);
        const { dtype, sizes } = args.log_probs;
        const [steps, batch] = sizes;
        const width = 2 * longestOf(args.target_lengths) + 1;
        const tables = new Float64Array(batch * steps * width).fill(-Infinity);
        const scoreOf = scorer(args);
        const losses = statesOf(args).map((states, sample) => {
          const table = pathTotals(states, args.input_lengths[sample], scoreOf(sample));
          table.forEach((row, step) => tables.set(row, (sample * steps + step) * width));
          return -likelihoodOf(table, states);
        });
        return [fromNumbers(losses, [batch], dtype), fromNumbers(tables, [batch, steps, width], dtype)];
      },
      backward: {
        log_probs: saving(['log_probs', 'targets', 'result'], ([g], { result, ...rest }) =>
          _ctc_loss_backward(
            g.contiguous(),
            rest.log_probs,
            rest.targets,
            rest.input_lengths,
            rest.target_lengths,
            ...result,
            rest.blank,
            rest.zero_infinity,
          ),
        ),
      },
    },
  ),
);

type Lengths = Tensor | Shape;

function lengthsOf(name: string, lengths: Lengths): Shape {
  if (!(lengths instanceof Tensor)) return lengths;
  check(isIntegral(lengths.dtype), `${name} must be integral`);
  return [...numbersOf(lengths)];
}

type Call = Omit<Alignment, `${string}_lengths`> & {
  input_lengths: Lengths;
  target_lengths: Lengths;
  reduction: number;
};

function ctcLoss(args: Call): Tensor {
  const { log_probs, targets, blank, zero_infinity, reduction } = args;
  const inputLengths = lengthsOf('input_lengths', args.input_lengths);
  const targetLengths = lengthsOf('target_lengths', args.target_lengths);
  const isBatched = log_probs.ndim === 3;
  const [raw] = _ctc_loss(
    isBatched ? log_probs : log_probs.unsqueeze(1),
    targets,
    inputLengths,
    targetLengths,
    blank,
    zero_infinity,
  );
  const losses = zero_infinity ? raw.masked_fill(raw.eq(Infinity), 0) : raw;
  if (reduction === Reduction.mean)
    return losses.div(fromNumbers(targetLengths, losses.sizes, losses.dtype).clamp_min(1)).mean();
  return reduced(isBatched ? losses : losses.squeeze(0), reduction);
}

/** The negative log-likelihood of label sequences over all their alignments to the steps of `log_probs`. */
export const ctc_loss: Sig.ctc_loss = op(
  aten(
    'ctc_loss.IntList(Tensor log_probs, Tensor targets, int[] input_lengths, int[] target_lengths, int blank=0, int reduction=Mean, bool zero_infinity=False) -> Tensor',
    { forward: ctcLoss },
  ),
  aten(
    'ctc_loss.Tensor(Tensor log_probs, Tensor targets, Tensor input_lengths, Tensor target_lengths, int blank=0, int reduction=Mean, bool zero_infinity=False) -> Tensor',
    { forward: ctcLoss },
  ),
);

/** The connectionist temporal classification loss of `log_probs` [steps, batch, classes] against label sequences. */
export const nn_ctc_loss: Sig.nn_ctc_loss = op(
  python(
    'nn_ctc_loss(Tensor log_probs, Tensor targets, Tensor|int[] input_lengths, Tensor|int[] target_lengths, int blank=0, str reduction="mean", bool zero_infinity=False) -> Tensor',
    { forward: (args) => ctcLoss({ ...args, reduction: reductionCode(args) }) },
  ),
);

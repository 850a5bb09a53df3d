import { Tensor, check, numbersOf, range } from '../../core/index.js';
import { type Overload, type Sig, atenOf, op } from '../../dispatch/index.js';
import { dropout as drop } from '../random/dropout.js';
import { linear } from '../products/matmul.js';
import { cat, stack } from '../shapes/join.js';
import { type Cell, gruCell, lstmCell, reluCell, tanhCell } from './cells.js';

interface StackArguments {
  hx: Tensor | readonly Tensor[];
  params: readonly Tensor[];
  has_biases: boolean;
  num_layers: number;
  dropout: number;
  train: boolean;
  bidirectional: boolean;
}

interface Weights {
  input: [weight: Tensor, bias: Tensor | null];
  hidden: [transposedWeight: Tensor, bias: Tensor | null];
  projection: Tensor | null;
}

const rows = (states: readonly Tensor[], start: number, end?: number): Tensor[] =>
  states.map((state) => state.narrow(0, start, (end ?? state.sizes[0]) - start));

/**
 * Runs one layer over the steps, in the given order. A packed batch shrinks as its sequences end, or grows as they
 * begin when it is run backwards. Gives each step's output and the last states.
 */
function sweep(cell: Cell, weights: Weights, steps: Tensor[], first: Tensor[]): [Tensor[], Tensor[]] {
  const [matrix, bias] = weights.hidden;
  const ended: Tensor[][] = [];
  let states = steps[0].sizes[0] < first[0].sizes[0] ? rows(first, 0, steps[0].sizes[0]) : first;
  const outputs = steps.map((fromInput) => {
    const [before, now] = [states[0].sizes[0], fromInput.sizes[0]];
    if (now > before) states = rows(first, before, now).map((begun, i) => cat([states[i], begun]));
    if (now < before) {
      ended.push(rows(states, now));
      states = rows(states, 0, now);
    }
    states = cell(fromInput, bias ? bias.addmm(states[0], matrix) : states[0].mm(matrix), states);
    if (weights.projection) states[0] = linear(states[0], weights.projection);
    return states[0];
  });
  ended.reverse();
  return [outputs, states.map((state, i) => cat([state, ...ended.map((part) => part[i])]))];
}

/** The parameters of each layer and direction. */
function groupWeights(cell: Cell, { params, has_biases }: StackArguments, isProjected: boolean): Weights[] {
  const count = (has_biases ? 4 : 2) + Number(isProjected);
  check(params.length % count === 0, 'got an incorrect number of RNN parameters');
  return range(params.length / count).map((i) => {
    const own = params.slice(i * count, (i + 1) * count);
    const [inputBias, hiddenBias] = has_biases ? own.slice(2) : [null, null];
    // Only a GRU gates its hidden bias. The others add it once for all steps.
    const joins = cell !== gruCell && inputBias !== null && hiddenBias !== null;
    return {
      input: [own[0], joins ? inputBias.add(hiddenBias) : inputBias],
      hidden: [own[1].t(), joins ? null : hiddenBias],
      projection: isProjected ? own[count - 1] : null,
    };
  });
}

/** `input` is `[steps, batch, features]`, or with `batchSizes` a packed sequence's data. */
function runLayers(cell: Cell, input: Tensor, batchSizes: number[] | null, args: StackArguments): Tensor[] {
  const { hx, num_layers, dropout, train } = args;
  const first = hx instanceof Tensor ? [hx] : hx;
  check(cell !== lstmCell || first.length === 2, 'lstm expects two hidden states');
  check((batchSizes?.length ?? input.size(0)) > 0, 'Expected sequence length to be larger than 0 in RNN');
  const directions = args.bidirectional ? 2 : 1;
  const weights = groupWeights(cell, args, first[0].size(2) !== first[first.length - 1].size(2));
  check(
    first.every((state) => state.size(0) === num_layers * directions),
    'Expected more hidden states in stacked_rnn',
  );
  check(weights.length === num_layers * directions, 'Expected more weights in stacked_rnn');
  const batch = batchSizes?.[0] ?? input.size(1);
  check(
    first.every((state) => state.size(1) === batch),
    () => `Expected hidden states for a batch of ${batch}`,
  );

  const last: Tensor[][] = [];
  let sequence = input;
  for (let layer = 0; layer < num_layers; layer++) {
    if (layer > 0) sequence = drop(sequence, dropout, train);
    const halves = range(directions).map((direction) => {
      const index = layer * directions + direction;
      const inOrder = (items: Tensor[]): Tensor[] => (direction === 0 ? items : items.reverse());
      // The input's share of the gates is one product for all steps.
      const gates = linear(sequence, ...weights[index].input);
      const steps = inOrder(batchSizes ? gates.split_with_sizes(batchSizes) : gates.unbind(0));
      const [outputs, states] = sweep(
        cell,
        weights[index],
        steps,
        first.map((state) => state.select(0, index)),
      );
      last.push(states);
      return (batchSizes ? cat : stack)(inOrder(outputs));
    });
    sequence = directions === 1 ? halves[0] : cat(halves, -1);
  }
  return [sequence, ...first.map((_, i) => stack(last.map((states) => states[i])))];
}

function overloads(name: string, cell: Cell): Overload[] {
  const [hx, results] = cell === lstmCell ? ['Tensor[]', 'Tensor, Tensor, Tensor'] : ['Tensor', 'Tensor, Tensor'];
  const shared = `${hx} hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional`;
  return [
    atenOf<StackArguments & { input: Tensor; batch_first: boolean }, Tensor[]>(
      `${name}.input(Tensor input, ${shared}, bool batch_first) -> (${results})`,
      {
        forward(args) {
          const flip = (sequence: Tensor): Tensor => (args.batch_first ? sequence.transpose(0, 1) : sequence);
          const [output, ...last] = runLayers(cell, flip(args.input), null, args);
          return [flip(output), ...last];
        },
      },
    ),
    atenOf<StackArguments & { data: Tensor; batch_sizes: Tensor }, Tensor[]>(
      `${name}.data(Tensor data, Tensor batch_sizes, ${shared}) -> (${results})`,
      { forward: (args) => runLayers(cell, args.data, [...numbersOf(args.batch_sizes)], args) },
    ),
  ];
}

/** What `nn.RNN` computes with `tanh`, on a padded or a packed batch: the output and the last states. */
export const rnn_tanh: Sig.rnn_tanh = op(...overloads('rnn_tanh', tanhCell));

/** What `nn.RNN` computes with ReLU, on a padded or a packed batch: the output and the last states. */
export const rnn_relu: Sig.rnn_relu = op(...overloads('rnn_relu', reluCell));

/** What `nn.GRU` computes, on a padded or a packed batch: the output and the last states. */
export const gru: Sig.gru = op(...overloads('gru', gruCell));

/** What `nn.LSTM` computes, on a padded or a packed batch: the output, the last `h` and the last `c`. */
export const lstm: Sig.lstm = op(...overloads('lstm', lstmCell));

import { type Tensor, type Term, check } from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op, python, saving } from '../../dispatch/index.js';
import { gatedBy, sigmoidSlope, towardsGate } from '../activations/gated.js';
import { fused } from '../pointwise/fusion.js';
import { conjugate } from '../pointwise/slopes.js';
import { linear } from '../products/matmul.js';
import { cat } from '../shapes/join.js';

/** The next states, from the input's and the hidden state's contributions to the gates. The first state is the output. */
export type Cell = (fromInput: Tensor, fromHidden: Tensor, states: readonly Tensor[]) => Tensor[];

export const tanhCell: Cell = (fromInput, fromHidden) => [fromHidden.add(fromInput).tanh()];
export const reluCell: Cell = (fromInput, fromHidden) => [fromHidden.add(fromInput).relu()];

export const gruCell: Cell = (fromInput, fromHidden, [h]) => {
  const [inputReset, inputUpdate, inputNew] = fromInput.chunk(3, 1);
  const [hiddenReset, hiddenUpdate, hiddenNew] = fromHidden.chunk(3, 1);
  const reset = hiddenReset.add(inputReset).sigmoid();
  const candidate = inputNew.add(hiddenNew.mul(reset)).tanh();
  return [h.sub(candidate).mul(hiddenUpdate.add(inputUpdate).sigmoid()).add(candidate)];
};

const tanhSlope = (y: Term): Term => y.mul(y).neg().add(1);

const nextMemory = fused((input, forget, candidate, c) =>
  forget.sigmoid().mul(c).add(input.sigmoid().mul(candidate.tanh())),
);
const gatedTanh = fused((gate, x) => gate.sigmoid().mul(x.tanh()));
const towardsTanhGate = fused((g, gate, x) => g.mul(sigmoidSlope(gate)).mul(x.tanh()));
const towardsTanh = fused((g, gate, x, other) => g.mul(gate.sigmoid()).mul(tanhSlope(x.tanh())).add(other));

/** An LSTM's next `h` and `c`, from its four gates before their activations. */
export const _lstm_states: Sig._lstm_states = op(
  python('_lstm_states(Tensor gates, Tensor c) -> (Tensor, Tensor)', {
    forms: [],
    forward({ gates, c }) {
      const [input, forget, candidate, output] = gates.chunk(4, 1);
      const memory = nextMemory(input, forget, candidate, c);
      return [gatedTanh(output, memory), memory];
    },
    backward: saving(['gates', 'c'], ([ofH, ofMemory], saved) => {
      const [gates, c] = [saved.gates, saved.c].map(conjugate);
      const [input, forget, candidate, output] = gates.chunk(4, 1);
      const memory = nextMemory(input, forget, candidate, c);
      const g = towardsTanh(ofH, output, memory, ofMemory);
      const ofGates = [
        towardsTanhGate(g, input, candidate),
        towardsGate(g, c, forget),
        towardsTanh(g, input, candidate, 0),
        towardsTanhGate(ofH, output, memory),
      ];
      return { gates: cat(ofGates, 1), c: gatedBy(g, forget) };
    }),
  }),
);

export const lstmCell: Cell = (fromInput, fromHidden, [, c]) => _lstm_states(fromHidden.add(fromInput), c);

interface StepArguments {
  input: Tensor;
  w_ih: Tensor;
  w_hh: Tensor;
  b_ih: Tensor | null;
  b_hh: Tensor | null;
}

function step(cell: Cell, states: readonly Tensor[], { input, w_ih, w_hh, b_ih, b_hh }: StepArguments): Tensor[] {
  const gates = cell === lstmCell ? 4 : cell === gruCell ? 3 : 1;
  const rows = gates * w_hh.size(1);
  for (const [name, weight] of [
    ['weight_ih', w_ih],
    ['weight_hh', w_hh],
  ] as const) {
    check(
      weight.size(0) === rows,
      () => `${name} first dim must be ${gates} * hidden_size = ${rows}, but got ${weight.size(0)}`,
    );
  }
  check(
    input.size(1) === w_ih.size(1),
    () => `input has inconsistent input_size: got ${input.size(1)} expected ${w_ih.size(1)}`,
  );
  for (const [i, state] of states.entries()) {
    check(
      state.size(0) === input.size(0),
      () => `Input batch size ${input.size(0)} doesn't match hidden${i} batch size ${state.size(0)}`,
    );
    check(
      state.size(1) === w_hh.size(1),
      () => `hidden${i} has inconsistent hidden_size: got ${state.size(1)}, expected ${w_hh.size(1)}`,
    );
  }
  return cell(linear(input, w_ih, b_ih), linear(states[0], w_hh, b_hh), states);
}

function oneState(name: string, cell: Cell): Overload {
  return atenOf<StepArguments & { hx: Tensor }>(
    `${name}(Tensor input, Tensor hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> Tensor`,
    { forward: (args) => step(cell, [args.hx], args)[0] },
  );
}

/** One step of `rnn_tanh`. */
export const rnn_tanh_cell: Sig.rnn_tanh_cell = op(oneState('rnn_tanh_cell', tanhCell));

/** One step of `rnn_relu`. */
export const rnn_relu_cell: Sig.rnn_relu_cell = op(oneState('rnn_relu_cell', reluCell));

/** One step of `gru`. */
export const gru_cell: Sig.gru_cell = op(oneState('gru_cell', gruCell));

/** One step of `lstm`: the next `[h, c]`. */
export const lstm_cell: Sig.lstm_cell = op(
  aten(
    'lstm_cell(Tensor input, Tensor[] hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> (Tensor, Tensor)',
    {
      forward(args) {
        check(args.hx.length === 2, 'lstm_cell expects two hidden states');
        const [h, c] = step(lstmCell, args.hx, args);
        return [h, c];
      },
    },
  ),
);

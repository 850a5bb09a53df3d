import { type Tensor, check, checkValue } from '../../core/index.js';
import { type Bound, type Values, signature } from '../../dispatch/python-signature.js';
import * as torch from '../../generated/namespaces/torch.js';
import type { Parameter } from '../parameter.js';
import { layer, newParameter, publish, resetUniform } from './layer.js';

type Weights = [w_ih: Tensor, w_hh: Tensor, b_ih: Tensor | null, b_hh: Tensor | null];

abstract class Cell extends layer(
  'Cell',
  'int _gates, int input_size, int hidden_size, bool bias=True, Device? device=None, ScalarType? dtype=None',
  'input_size hidden_size bias?',
) {
  declare bias: boolean;
  declare weight_ih: Parameter;
  declare weight_hh: Parameter;

  /** @internal */
  protected override build({ _gates, input_size, hidden_size, bias, dtype }: Bound<'Cell'>): void {
    const rows = _gates * hidden_size;
    this.bias = bias;
    this.weight_ih = newParameter([rows, input_size], dtype);
    this.weight_hh = newParameter([rows, hidden_size], dtype);
    this.bias_ih = bias ? newParameter([rows], dtype) : null;
    this.bias_hh = bias ? newParameter([rows], dtype) : null;
    this.reset_parameters();
  }

  reset_parameters(): void {
    resetUniform(this.parameters(), this.hidden_size);
  }

  /** @internal Runs `op` on a batch. `states` go by their names in messages, and a missing one is zero. */
  protected step(
    kind: string,
    input: Tensor,
    states: Record<string, Tensor | null | undefined>,
    op: (input: Tensor, states: Tensor[], weights: Weights) => Tensor[],
  ): Tensor[] {
    for (const [name, tensor] of Object.entries({ input, ...states })) {
      checkValue(
        !tensor || tensor.ndim === 1 || tensor.ndim === 2,
        `${kind}: Expected ${name} to be 1D or 2D, got ${tensor?.ndim}D instead`,
      );
    }
    const asBatch = (tensor: Tensor): Tensor => (input.ndim === 2 ? tensor : tensor.unsqueeze(0));
    const batch = asBatch(input);
    const before = Object.values(states).map((state) =>
      state ? asBatch(state) : batch.new_zeros([batch.sizes[0], this.hidden_size]),
    );
    const after = op(batch, before, [this.weight_ih, this.weight_hh, this.bias_ih, this.bias_hh]);
    return input.ndim === 2 ? after : after.map((state) => state.squeeze(0));
  }
}

const bindGated = signature(
  'GatedCell',
  'int input_size, int hidden_size, bool bias=True, Device? device=None, ScalarType? dtype=None',
);
const bindPlain = signature(
  'RNNCell',
  'int input_size, int hidden_size, bool bias=True, str nonlinearity="tanh", Device? device=None, ScalarType? dtype=None',
);
const bindOneState = signature('RNNCell.forward', 'Tensor input, Tensor? hx=None');
const bindTwoStates = signature('LSTMCell.forward', 'Tensor input, Tensor[]? hx=None');

/** One step of an `RNN` layer. */
export class RNNCell extends Cell {
  nonlinearity: string;

  constructor(...values: Values<'RNNCell'>) {
    const { nonlinearity, ...settings } = bindPlain(values, 'new RNNCell');
    super(1, settings);
    this.nonlinearity = nonlinearity;
  }

  override forward(...values: Values<'RNNCell.forward'>): Tensor {
    const { input, hx } = bindOneState(values);
    check(['tanh', 'relu'].includes(this.nonlinearity), `Unknown nonlinearity: ${this.nonlinearity}`);
    const cell = this.nonlinearity === 'tanh' ? torch.rnn_tanh_cell : torch.rnn_relu_cell;
    return this.step('RNNCell', input, { hidden: hx }, (x, [h], weights) => [cell(x, h, ...weights)])[0];
  }

  override extra_repr(): string {
    return super.extra_repr() + (this.nonlinearity === 'tanh' ? '' : `, nonlinearity=${this.nonlinearity}`);
  }
}

/** One step of a `GRU` layer. */
export class GRUCell extends Cell {
  constructor(...values: Values<'GatedCell'>) {
    super(3, bindGated(values, 'new GRUCell'));
  }

  override forward(...values: Values<'RNNCell.forward'>): Tensor {
    const { input, hx } = bindOneState(values, 'GRUCell.forward');
    return this.step('GRUCell', input, { hidden: hx }, (x, [h], weights) => [torch.gru_cell(x, h, ...weights)])[0];
  }
}

/** One step of an `LSTM` layer. */
export class LSTMCell extends Cell {
  constructor(...values: Values<'GatedCell'>) {
    super(4, bindGated(values, 'new LSTMCell'));
  }

  override forward(...values: Values<'LSTMCell.forward'>): [h: Tensor, c: Tensor] {
    const { input, hx } = bindTwoStates(values);
    check(hx === null || hx.length === 2, 'lstm_cell expects two hidden states');
    const states = { 'hx[0]': hx?.[0], 'hx[1]': hx?.[1] };
    const [h, c] = this.step('LSTMCell', input, states, (x, before, weights) => torch.lstm_cell(x, before, ...weights));
    return [h, c];
  }
}

publish({ GRUCell, LSTMCell, RNNCell });

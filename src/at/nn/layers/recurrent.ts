/* oxlint-disable no-unsafe-declaration-merging -- Only an interface can give a class a call signature. */
import {
  Tensor,
  check,
  checkType,
  checkValue,
  formatShape,
  keepNames,
  range,
  sameShape,
  typeName,
  warn,
} from '../../core/index.js';
import { type Bound, type Values, signature } from '../../dispatch/python-signature.js';
import * as torch from '../../generated/namespaces/torch.js';
import { fieldsOf } from '../members.js';
import type { Parameter } from '../parameter.js';
import { formatSetting } from '../repr.js';
import { PackedSequence } from '../utils/rnn.js';
import { layer, newParameter, publish, resetUniform } from './layer.js';

type Mode = 'RNN_TANH' | 'RNN_RELU' | 'GRU' | 'LSTM';
type States = readonly Tensor[];

const GATES: Record<Mode, number> = { RNN_TANH: 1, RNN_RELU: 1, GRU: 3, LSTM: 4 };

/** The name in PyTorch's messages. */
const kindOf = (mode: Mode): string => mode.split('_')[0];

function checkRanks(mode: Mode, { ndim: rank }: Tensor, states: States | null): void {
  const kind = kindOf(mode);
  checkValue(
    rank === 2 || rank === 3,
    `${kind}: Expected input to be 2D or 3D, got ${rank}D ${kind === 'RNN' ? 'tensor ' : ''}instead`,
  );
  if (states === null || states.every(({ ndim }) => ndim === rank)) return;
  const got = states.map(({ ndim }) => `${ndim}-D`).join(', ');
  const [subject, found] = mode === 'LSTM' ? ['hx and cx', `(${got}) tensors`] : ['hx', `${got} tensor`];
  check(
    false,
    `For ${rank === 3 ? 'batched' : 'unbatched'} ${rank}-D input, ${subject} should also be ${rank}-D but got ${found}`,
  );
}

/** The base of `RNN`, `GRU` and `LSTM`. */
export abstract class RNNBase extends layer(
  'RNNBase',
  `str<"RNN_TANH"|"RNN_RELU"|"GRU"|"LSTM"> mode, int input_size, int hidden_size, int num_layers=1, bool bias=True,
   bool batch_first=False, float dropout=0, bool bidirectional=False, int proj_size=0, Device? device=None,
   ScalarType? dtype=None`,
  'input_size hidden_size proj_size? num_layers? bias? batch_first? dropout? bidirectional?',
) {
  /** The parameters, such as `weight_ih_l0` and `bias_hh_l1_reverse`. */
  [name: `${'weight' | 'bias'}_${string}`]: Parameter;
  declare bias: boolean;

  /** @internal */
  protected override build({
    mode,
    input_size,
    hidden_size,
    num_layers,
    bias,
    dropout,
    proj_size,
    dtype,
  }: Bound<'RNNBase'>): void {
    checkValue(
      dropout >= 0 && dropout <= 1,
      'dropout should be a number in range [0, 1] representing the probability of an element being zeroed',
    );
    if (dropout > 0 && num_layers === 1)
      warn('dropout acts between recurrent layers, so with num_layers=1 it does nothing');
    for (const [name, size] of Object.entries({ input_size, hidden_size, num_layers })) {
      checkValue(size > 0, `${name} must be greater than zero`);
    }
    checkValue(proj_size >= 0, 'proj_size should be a positive integer or zero to disable projections');
    checkValue(proj_size < hidden_size, 'proj_size has to be smaller than hidden_size');
    this.bias = bias;
    const [rows, width, directions] = [GATES[mode] * hidden_size, proj_size || hidden_size, this.directions];
    for (const [i, names] of this.weightNames().entries()) {
      const inputs = i < directions ? input_size : width * directions;
      const sizes = [[rows, inputs], [rows, width], ...(bias ? [[rows], [rows]] : []), [proj_size, hidden_size]];
      for (const [k, name] of names.entries()) fieldsOf(this)[name] = newParameter(sizes[k], dtype);
    }
    this.reset_parameters();
  }

  /** @internal */
  private get directions(): number {
    return this.bidirectional ? 2 : 1;
  }

  /** @internal */
  private weightNames(): string[][] {
    const kinds = ['weight_ih', 'weight_hh', ...(this.bias ? ['bias_ih', 'bias_hh'] : [])];
    if (this.proj_size > 0) kinds.push('weight_hr');
    const suffixes = ['', '_reverse'].slice(0, this.directions);
    return range(this.num_layers).flatMap((i) =>
      suffixes.map((suffix) => kinds.map((kind) => `${kind}_l${i}${suffix}`)),
    );
  }

  /** The parameters of each layer and direction. */
  get all_weights(): Parameter[][] {
    return this.weightNames().map((names) => names.map((name) => fieldsOf(this)[name] as Parameter));
  }

  reset_parameters(): void {
    resetUniform(this.parameters(), this.hidden_size);
  }

  /** Does nothing, as in PyTorch on a CPU. */
  flatten_parameters(): void {}

  /** @internal Checks the input and the first states, or makes those. */
  private firstStates(input: Tensor, batch: number, given: States | null): States {
    const [{ dtype }, wanted] = [input, this.weight_ih_l0.dtype];
    checkValue(
      dtype === wanted,
      () =>
        `RNN input dtype (${dtype}) does not match weight dtype (${wanted}). Convert input: input.to(${wanted}), ` +
        `or convert model: model.to(${dtype})`,
    );
    check(
      input.size(-1) === this.input_size,
      `input.size(-1) must be equal to input_size. Expected ${this.input_size}, got ${input.size(-1)}`,
    );
    const widths = this.mode === 'LSTM' ? [this.proj_size || this.hidden_size, this.hidden_size] : [this.hidden_size];
    return widths.map((width, i) => {
      const sizes = [this.num_layers * this.directions, batch, width];
      const state = given?.[i] ?? torch.zeros(sizes, { dtype });
      check(sameShape(state.sizes, sizes), () => {
        const label = widths.length > 1 ? `hidden[${i}]` : 'hidden';
        return `Expected ${label} size ${formatSetting(sizes)}, got ${formatShape(state.sizes)}`;
      });
      return state;
    });
  }

  /** @internal The output, then the last states. */
  private recur(input: Tensor, batch_sizes: Tensor | null, states: States): Tensor[] {
    const { mode, bias, num_layers, dropout, training, bidirectional, batch_first } = this;
    const settings = [this.all_weights.flat(), bias, num_layers, dropout, training, bidirectional] as const;
    if (mode === 'LSTM') {
      return batch_sizes
        ? torch.lstm(input, batch_sizes, states, ...settings)
        : torch.lstm(input, states, ...settings, batch_first);
    }
    const op = mode === 'GRU' ? torch.gru : mode === 'RNN_TANH' ? torch.rnn_tanh : torch.rnn_relu;
    return batch_sizes
      ? op(input, batch_sizes, states[0], ...settings)
      : op(input, states[0], ...settings, batch_first);
  }

  /** @internal */
  private runPacked(input: PackedSequence, given: States | null): [PackedSequence, ...Tensor[]] {
    const { data, batch_sizes, sorted_indices, unsorted_indices } = input;
    check(data.ndim === 2, `input must have 2 dimensions, got ${data.ndim}`);
    const reorder = (states: States, order: Tensor | null): Tensor[] =>
      states.map((state) => (order ? state.index_select(1, order) : state));
    const states = this.firstStates(data, Number(batch_sizes.select(0, 0).item()), given);
    const [output, ...last] = this.recur(data, batch_sizes, reorder(states, sorted_indices));
    return [
      new PackedSequence(output, batch_sizes, sorted_indices, unsorted_indices),
      ...reorder(last, unsorted_indices),
    ];
  }

  /** @internal The output, then the last states. The output is packed if the input is, which the call signatures say. */
  protected run(input: unknown, given: States | null): Tensor[] {
    if (input instanceof PackedSequence) return this.runPacked(input, given) as Tensor[];
    checkType(
      input instanceof Tensor,
      () => `${kindOf(this.mode)}.forward(): argument 'input' must be Tensor or PackedSequence, not ${typeName(input)}`,
    );
    checkRanks(this.mode, input, given);
    const batchDim = this.batch_first ? 0 : 1;
    if (input.ndim === 3) return this.recur(input, null, this.firstStates(input, input.sizes[batchDim], given));
    const batched = this.run(input.unsqueeze(batchDim), given?.map((state) => state.unsqueeze(1)) ?? null);
    return batched.map((tensor, i) => tensor.squeeze(i === 0 ? batchDim : 1));
  }
}

const bindOneState = signature('RNN.forward', 'Any<Tensor> input, Tensor? hx=None');

interface OneState {
  (input: PackedSequence, hx?: Tensor | null): [output: PackedSequence, last: Tensor];
}
abstract class OneState extends RNNBase {
  override forward(...values: Values<'RNN.forward'>): [output: Tensor, last: Tensor] {
    const { input, hx } = bindOneState(values, `${kindOf(this.mode)}.forward`);
    const [output, last] = this.run(input, hx && [hx]);
    return [output, last];
  }
}

const bindRNN = signature(
  'RNN',
  `int input_size, int hidden_size, int num_layers=1, str nonlinearity="tanh", bool bias=True, bool batch_first=False,
   float dropout=0, bool bidirectional=False, Device? device=None, ScalarType? dtype=None`,
);

/** Layers of `h = tanh(W_ih x + b_ih + W_hh h + b_hh)`, or with ReLU. Gives every output and the last states. */
export class RNN extends OneState {
  nonlinearity: string;

  constructor(...values: Values<'RNN'>) {
    const { nonlinearity, ...settings } = bindRNN(values, 'new RNN');
    checkValue(
      ['tanh', 'relu'].includes(nonlinearity),
      `Unknown nonlinearity '${nonlinearity}'. Select from 'tanh' or 'relu'.`,
    );
    super(nonlinearity === 'tanh' ? 'RNN_TANH' : 'RNN_RELU', settings);
    this.nonlinearity = nonlinearity;
  }
}

const bindGRU = signature(
  'GRU',
  `int input_size, int hidden_size, int num_layers=1, bool bias=True, bool batch_first=False, float dropout=0,
   bool bidirectional=False, Device? device=None, ScalarType? dtype=None`,
);

/** Layers of gated recurrent units. Gives every output and the last states. */
export class GRU extends OneState {
  constructor(...values: Values<'GRU'>) {
    super('GRU', bindGRU(values, 'new GRU'));
  }
}

const bindLSTM = signature(
  'LSTM',
  `int input_size, int hidden_size, int num_layers=1, bool bias=True, bool batch_first=False, float dropout=0,
   bool bidirectional=False, int proj_size=0, Device? device=None, ScalarType? dtype=None`,
);
const bindTwoStates = signature('LSTM.forward', 'Any<Tensor> input, Tensor[]? hx=None');

export interface LSTM {
  (input: PackedSequence, hx?: States | null): [output: PackedSequence, last: [h: Tensor, c: Tensor]];
}
/** Layers of long short-term memory. Gives every output and the last `[h, c]`. */
export class LSTM extends RNNBase {
  constructor(...values: Values<'LSTM'>) {
    super('LSTM', bindLSTM(values, 'new LSTM'));
  }

  override forward(...values: Values<'LSTM.forward'>): [output: Tensor, last: [h: Tensor, c: Tensor]] {
    const { input, hx } = bindTwoStates(values);
    check(hx === null || hx.length === 2, 'lstm expects two hidden states');
    const [output, h, c] = this.run(input, hx);
    return [output, [h, c]];
  }
}

publish({ GRU, LSTM, RNN });
keepNames({ RNNBase });

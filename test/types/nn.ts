// Compiled, never run: what a user writes must type-check under `strict` without a cast.
import { type Tensor, at, nn } from '#at';

class Net extends nn.Module {
  parts = new nn.ModuleDict({ embed: new nn.Embedding(10, 4), blocks: new nn.ModuleList([new nn.Linear(4, 4)]) });
  head = new nn.Sequential(new nn.Linear(4, 2, { bias: false }), new nn.ReLU());
  gain = new nn.Parameter(at.ones(1));
  norm: nn.Layer;

  constructor(isNormed: boolean) {
    super();
    this.norm = isNormed ? new nn.LayerNorm(4) : new nn.Identity();
    this.apply((module) => module instanceof nn.Linear && nn.init.normal_(module.weight, { std: 0.02 }));
  }

  forward(ids: Tensor, scale = 1) {
    let x = this.parts.embed(ids);
    for (const block of this.parts.blocks) x = block(x);
    return { logits: this.head(this.norm(x)).mul(this.gain), scale };
  }
}

class CausalConv extends nn.Conv1d {
  forward(input: Tensor): Tensor {
    return super.forward(nn.functional.pad(input, [this.kernel_size[0] - 1, 0]));
  }
}

const [net, x] = [new Net(true).eval(), at.ones(2)];
const isTensor = (tensor: Tensor): void => void tensor.shape;

isTensor(net(x, 2).logits);
net(x).scale.toFixed(1);
net.register_forward_hook((module, [ids], { logits }) => [module.gain, ids, logits].forEach(isTensor));
isTensor(new CausalConv(1, 1, { kernel_size: 3 })(x));
isTensor(new nn.MaxPool2d(2)(x));
isTensor(new nn.MaxPool2d(2, { return_indices: true })(x)[1]);
isTensor(new nn.MultiheadAttention(4, 2)(x, x, x, { need_weights: false })[0]);
isTensor(new nn.LSTM(2, 2)(x, [x, x])[1][0].add(new nn.GRU(2, 2).weight_hh_l0));
isTensor(new nn.LSTM(2, 2)(nn.utils.rnn.pack_sequence([x]))[0].batch_sizes);
isTensor(new nn.CrossEntropyLoss({ label_smoothing: 0.1 })(x, x));

// @ts-expect-error forward takes a tensor
net([1, 2]);
// @ts-expect-error out_features is missing
void new nn.Linear(4);
// @ts-expect-error the keyword is stride
void new nn.Conv2d(1, 1, 3, { padding: 1, strides: 2 });
// @ts-expect-error a plain tensor would not be trained
net.gain = x;
// @ts-expect-error a ReLU has no weight
void net.head[1].weight;
// @ts-expect-error the child is named fc
void new nn.Sequential({ fc: new nn.ReLU() }).cf;

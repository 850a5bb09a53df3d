// Small networks and what to measure on them, for every backend. Uses nothing from Node.
import * as tf from '@tensorflow/tfjs-core';
import { at } from '#at';
import { GPT } from '../../examples/gpt/model.js';

const { nn } = at;
const F = nn.functional;

class Residual extends nn.Module {
  body = new nn.Sequential(new nn.Conv2d(4, 4, 3, { padding: 1, bias: false }), new nn.BatchNorm2d(4));

  forward(x) {
    return this.body(x).add_(x).relu_();
  }
}

const MODELS = {
  gpt(dtype) {
    const model = new GPT({ vocabulary: 'abcdefgh', context: 8, width: 8, heads: 2, layers: 1 }).to(dtype);
    const [ids, targets] = [at.randint(8, [2, 4]), at.randint(8, [8])];
    const cache = at.zeros(1, 2, 2, 8, 4, { dtype });
    return {
      model,
      forward: () => model(ids.narrow(0, 0, 1).narrow(1, 0, 2), cache, 1),
      loss: () => F.cross_entropy(model(ids).view(8, 8), targets),
    };
  },
  resnet() {
    const stem = [
      new nn.Conv2d(3, 4, 3, { stride: 2, padding: 1, bias: false }),
      new nn.BatchNorm2d(4),
      new nn.ReLU({ inplace: true }),
    ];
    const head = [new nn.AdaptiveAvgPool2d(1), new nn.Flatten(), new nn.Dropout(0.25), new nn.Linear(4, 3)];
    const model = new nn.Sequential(...stem, new nn.MaxPool2d(3, 2, 1), new Residual(), ...head);
    const [images, targets] = [at.randn(2, 3, 12, 12), at.randint(3, [2])];
    return { model, forward: () => model.eval()(images), loss: () => F.cross_entropy(model.train()(images), targets) };
  },
};

export const MODEL_NAMES = Object.keys(MODELS);

/** Runs a forward pass and four training steps, each in a scope. */
export async function measure(name, dtype = 'float32') {
  at.manual_seed(0);
  const { model, forward, loss } = MODELS[name](at[dtype]);
  const optimizer = new at.optim.SGD(model.parameters(), { lr: 0.1, momentum: 0.9 });
  const adam = new at.optim.AdamW(model.parameters().slice(0, 1));
  const step = () => {
    model.zero_grad();
    const value = loss();
    value.backward();
    nn.utils.clip_grad_norm_(model.parameters(), 1);
    optimizer.step();
    adam.step();
    return value;
  };
  const passes = [];
  for (const body of [() => at.no_grad(forward), step, step, step, step]) {
    const { result, ...report } = at.backend_report(() => at.scope(body));
    const values = (await result.to_host()).tolist();
    result.dispose();
    const { numTensors, numBytes } = tf.memory();
    passes.push({ ...report, values: [values].flat(Infinity), memory: [numTensors, numBytes] });
  }
  return passes;
}

const STEPS = {
  rotary: (x) => x.mul(x.cos()).add(x.flip(-1).mul(x.sin())),
  frequencies: (x) => x.mul(at.pow(10000, at.arange(0, 8, 2).float().div(8)).reciprocal()),
  buckets: (x) => x.abs().log2().add(x.abs().log10()),
  maskedMean: (x) => x.sum(-1).div(x.gt(0).sum(-1)),
  router: (x) => x.softmax(-1).topk(2).values,
  max: (x) => x.max(),
  maxAlong: (x) => x.max(1).values,
  adaptiveMax: (x) => F.adaptive_max_pool2d(x, 1),
  largestSize: (x) => at.linalg.vector_norm(x, Infinity),
  noise: (x) => x.add(x.detach().mul(0).normal_()).add(x.detach().mul(0).exponential_()),
};

/** How often each step and its backward pass read back, on an input that only the backend holds. */
export function readsOfSteps() {
  const reads = (step) =>
    at.backend_report(() =>
      at.scope(() =>
        step(at.randn(2, 3, 4).mul(1).requires_grad_())
          .sum()
          .backward(),
      ),
    ).read_backs;
  return Object.fromEntries(Object.entries(STEPS).map(([name, step]) => [name, reads(step)]));
}

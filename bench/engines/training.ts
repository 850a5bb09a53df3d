/** The training steps. No peer runs them: onnxruntime-web does not train, and tfjs-wasm lacks gradient kernels. */
import { gptLayer } from '../workloads.js';
import { F, type Tensor, at, ops, selfAttention } from './at-ops.js';

type Tensors = Record<string, Tensor>;

function stepOf(
  optimizer: { zero_grad(): void; step(): unknown },
  predict: () => Tensor,
  targets: Tensor,
): () => Tensor {
  return () => {
    optimizer.zero_grad();
    const logits = predict();
    F.cross_entropy(logits, targets).backward();
    optimizer.step();
    return logits.detach();
  };
}

const trained = (p: Tensors): Tensor[] => Object.values(p).map((weight) => weight.requires_grad_());

export const TRAINING: Record<string, (p: Tensors) => () => Tensor> = {
  train_cnn({ x, ...p }) {
    const predict = (): Tensor => {
      const features = F.conv2d(F.conv2d(x, p.conv1W, p.conv1B).relu(), p.conv2W, p.conv2B).relu();
      return F.linear(F.linear(F.max_pool2d(features, 2).flatten(1), p.fc1W, p.fc1B).relu(), p.fc2W, p.fc2B);
    };
    return stepOf(new at.optim.SGD(trained(p), { lr: 0.001, momentum: 0.9 }), predict, at.arange(64).remainder(10));
  },
  train_gpt(p) {
    const text = at
      .arange(8 * 64)
      .mul(37)
      .remainder(251);
    const predict = (): Tensor => {
      let x = F.embedding(text.view(8, 64), p.tokens).add(p.positions);
      for (let layer = 0; layer < 4; layer++) x = gptLayer(ops, p, layer, x, (qkv) => selfAttention(qkv, 4, true));
      return F.linear(ops.layerNorm(x, p.lnW, p.lnB), p.head).flatten(0, 1);
    };
    return stepOf(new at.optim.AdamW(trained(p), { lr: 1e-4 }), predict, text.roll(-1));
  },
};

// Compiled, never run: batches, custom functions and derivatives have their types without a cast.
import { at } from '#at';

const { DataLoader, TensorDataset, random_split } = at.utils.data;
const { functional } = at.autograd;
const x = at.randn(4, 2, { requires_grad: true });

const [part] = random_split(new TensorDataset(x, x), [0.5, 0.5]);
export const pairs: [at.Tensor, at.Tensor][] = [...new DataLoader(part, 2, { shuffle: true })];
export const rows: at.Tensor[] = [...new DataLoader(x, { batch_size: 2 })];
export const records: { id: at.Tensor; name: string[] }[] = [...new DataLoader([{ id: 1, name: 'a' }])];
export const counts: number[] = [...new DataLoader(part, { collate_fn: (samples) => samples.length })];

class Scale extends at.autograd.Function {
  static forward(input: at.Tensor, factor: number): [at.Tensor, number] {
    return [input.mul(factor), factor];
  }

  static setup_context(): void {}
}
export const scaled: [at.Tensor, number] = Scale.apply(x, 2);

export const block: at.Tensor = functional.hessian((a, b) => a.mul(b).sum(), [x, x])[0][1];
export const product: at.Tensor = functional.jvp((a) => a.exp(), x, x)[1];
export const isRight: boolean = at.autograd.gradcheck((a, n) => a.pow(n), [x, 2], { atol: 1e-3 });
export const hidden: at.Tensor = at.utils.checkpoint.checkpoint(new at.nn.Linear(2, 2), x, { use_reentrant: false });
export const draw: at.Tensor = new at.distributions.Categorical({ logits: x }).sample([3]);

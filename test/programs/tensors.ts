// Uses the tensors alone, and with them everything that files install as they load.
import { at } from '#at';

console.log(Reflect.ownKeys(at.Tensor.prototype).map(String).sort().join(' '));
console.log(String(new at.Tensor([1, 2])), String(at.arange(6).view(2, 3).index`:, 1`));

const z = at.ones(2, { dtype: at.complex64, requires_grad: true });
const scaled = z.clone();
scaled.imag.mul_(3);
scaled.real.add(scaled.imag).sum().backward();
console.log(String(z.grad));

// Uses each dispatch mode, which a bundler must keep although nothing calls it by name.
import { at } from '#at';
import * as F from 'tfjs-aten/nn/functional';

console.log(String(at.ones([2, 3], { names: ['N', 'C'] }).neg()));
console.log(String(at.ones([2, 3], { device: 'meta' }).sum(1)));
console.log(String(at.autocast('cpu', () => F.linear(at.ones(2, 3), at.ones(1, 3)))));
console.log(String(at.func.vmap(at.func.grad((x: at.Tensor) => F.softplus(x).sum()))(at.eye(2))));
at.utils.backcompat.pointwise_fallback.enabled = true;
console.log(String(at.ones(2, 3).add(at.ones(6))));

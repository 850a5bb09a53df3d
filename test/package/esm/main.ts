import { at } from 'tfjs-aten';

const product: at.Tensor = at.bmm(at.ones([1, 2, 3]), at.ones([1, 3, 1]));
console.log(product.flatten());

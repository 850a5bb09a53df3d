// Reaches sparse tensors only through a method, which a bundler cannot see.
import 'tfjs-aten/sparse';
import { at } from '#at';

console.log(
  String(
    at
      .eye(2)
      .to_sparse()
      .mm(at.ones([2, 1])),
  ),
);

import { type Tensor, tensor } from '../../index.js';
import { type Dynamic, isReal, isSize } from '../core/index.js';

function nested(data: Dynamic): Dynamic {
  if (isReal(data._value_)) return data._value_;
  return Array.isArray(data) || data.__as_tensor__ === asTensor ? Array.from(data, nested) : data;
}

/** The `__as_tensor__` of a range, a deque or an enumeration's member, through which the tensor library reads it. */
export const asTensor = (data: Dynamic): Tensor => tensor(nested(data));

/** The arguments of `torch.Tensor(value)`, which takes a `torch.Size` for sizes and any other sequence for data. */
export const sizesOrData = (value: Dynamic): number[] => (isSize(value) ? value : [value]);

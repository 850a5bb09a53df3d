import { MathBackendCPU } from '@tensorflow/tfjs-backend-cpu';
import type { DataType, TensorInfo } from '@tensorflow/tfjs-core';
import { type DType, bool, complex64, float32, int32 } from '../../at/core/dtype.js';
import { numelOf } from '../../at/core/shape.js';
import { Storage } from '../../at/core/storage.js';
import { contiguousStrides } from '../../at/core/strides.js';
import { Tensor } from '../../at/core/tensor.js';
import { copyAs } from '../host/movement.js';
import { partOf } from '../host/views.js';
import { Result } from './results.js';

export const BACKEND_NAME = 'aten';

const DTYPES: Partial<Record<DataType, DType>> = { float32, int32, bool, complex64 };

/** Stock cpu, whose arrays the host primitives can read and hand back without a copy. */
export class AtenBackend extends MathBackendCPU {
  constructor() {
    super();
    // Otherwise the first write prints an advertisement for tfjs-node.
    Object.assign(this, { firstUse: false });
  }

  /** Null for an empty tensor. A tfjs user may write to an array unseen, so each call gets a new storage and no weight is cached. */
  borrow({ dataId, shape, dtype: name }: TensorInfo): Tensor | null {
    const dtype = DTYPES[name] as DType;
    const entry = this.data.get(dataId);
    const array = entry instanceof Result ? entry.array : this.readSync(dataId);
    if (array.length === 0) return null;
    // A widening cast changes only the label.
    const storage = Storage.of(array instanceof dtype.ArrayType ? array : new dtype.ArrayType(array as never), dtype);
    return storage.length === numelOf(shape) ? new Tensor(storage, dtype, shape, contiguousStrides(shape), 0) : null;
  }

  /** Gives tfjs a new contiguous result, whose array nothing else has. */
  handOver(tensor: Tensor): TensorInfo {
    const dataId = { id: this['nextDataId']() };
    const dtype = tensor.dtype.name as DataType;
    if (dtype === 'complex64') {
      const [real, imag] = ([0, 1] as const).map((part) => this.handOver(copyAs(partOf(tensor, part), float32)));
      this.data.set(dataId, { dtype, refCount: 1, complexTensorInfos: { real, imag } });
    } else this.data.set(dataId, new Result(tensor, dtype));
    return { dataId, shape: [...tensor.sizes], dtype };
  }

  override disposeData(dataId: object, force?: boolean): boolean {
    const entry = this.data.has(dataId) && this.data.get(dataId);
    const isGone = super.disposeData(dataId, force);
    if (isGone && entry instanceof Result) entry.release();
    return isGone;
  }
}

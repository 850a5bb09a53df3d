import { MathBackendCPU } from '@tensorflow/tfjs-backend-cpu';
import type { TensorInfo } from '@tensorflow/tfjs-core';
import { float32 } from '../../at/core/dtype.js';
import type { Shape } from '../../at/core/shape.js';
import { Storage } from '../../at/core/storage.js';
import { contiguousStrides } from '../../at/core/strides.js';
import { Tensor } from '../../at/core/tensor.js';

export const BACKEND_NAME = 'aten';

/** Stock cpu, whose arrays the host primitives can read and hand back without a copy. */
export class AtenBackend extends MathBackendCPU {
  constructor() {
    super();
    // Otherwise the first write prints an advertisement for tfjs-node.
    Object.assign(this, { firstUse: false });
  }

  /** Whether the values really are a `Float32Array`, which a cast from int32 does not make them. */
  holdsFloats({ dataId }: TensorInfo): boolean {
    return this.data.get(dataId).values instanceof Float32Array;
  }

  /** A tfjs user may write to an array unseen, so each call gets a new storage and no weight is cached. */
  borrow({ dataId, shape }: TensorInfo, sizes: Shape = shape): Tensor {
    const storage = Storage.of(this.data.get(dataId).values as Float32Array, float32);
    return new Tensor(storage, float32, sizes, contiguousStrides(sizes), 0);
  }

  /** Gives tfjs a new contiguous result. */
  handOver(result: Tensor, shape: Shape = result.sizes): TensorInfo {
    return this.makeTensorInfo([...shape], 'float32', result.storage.share() as Float32Array);
  }
}

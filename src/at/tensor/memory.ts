/// <reference lib="esnext.disposable" preserve="true" />
import { type Tensor, extendTensor } from '../core/index.js';
import { dispose } from '../memory/index.js';

declare module '../core/tensor.js' {
  interface Tensor extends Disposable {
    /** Frees the memory of this tensor, its views and its gradient. Disposing of a view leaves its base alone. */
    dispose(): void;
    /** Fetches the elements from the GPU without blocking, so that `item`, `tolist` and printing need not wait. */
    to_host(): Promise<this>;
  }
}

extendTensor({
  dispose(): void {
    dispose(this);
  },
  // Compilers lower `using` to this symbol where the engine has none.
  [Symbol.dispose ?? Symbol.for('Symbol.dispose')](): void {
    dispose(this);
  },
  async to_host(): Promise<Tensor> {
    await this.storage.fetch();
    return this;
  },
});

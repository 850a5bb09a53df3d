import { RuntimeError, type Tensor, formatShape, typeString } from '../core/index.js';
import { anomaly } from './anomaly.js';
import { gradFnOf } from './history.js';
import type { Node } from './node.js';

/** A tensor that a backward step reads, with the version that it must still have then. */
export class SavedTensor {
  private readonly version: number;

  /** `producer` is the step that saves its own result. */
  constructor(
    readonly tensor: Tensor,
    private readonly producer?: Node,
  ) {
    this.version = tensor.counter.version;
  }

  unpack(): Tensor {
    const { tensor, version } = this;
    if (tensor.counter.version === version) return tensor;
    const node = this.producer ?? gradFnOf(tensor);
    const origin = node === null ? '' : `, which is output ${tensor.history?.outputIndex} of ${node.forwardName},`;
    throw new RuntimeError(
      'one of the variables needed for gradient computation has been modified by an inplace operation: ' +
        `[${typeString(tensor.dtype)} ${formatShape(tensor.sizes)}]${origin} is at version ` +
        `${tensor.counter.version}; expected version ${version} instead. Hint: ` +
        (anomaly.isEnabled
          ? 'the backtrace further above shows the operation that failed to compute its gradient. The variable in ' +
            'question was changed in there or anywhere later. Good luck!'
          : 'enable anomaly detection to find the operation that failed to compute its gradient, with ' +
            'torch.autograd.set_detect_anomaly(True, check_nan=False).'),
    );
  }
}

export function freedError(): RuntimeError {
  return new RuntimeError(
    'Trying to backward through the graph a second time (or directly access saved tensors after they have already ' +
      'been freed). Saved intermediate values of the graph are freed when you call .backward() or autograd.grad(). ' +
      'Specify retain_graph=True if you need to backward through the graph a second time or if you need to access ' +
      'saved tensors after calling backward.',
  );
}

/** How to get back the saved tensors that a checkpoint let go of. */
export interface Recomputation {
  readonly inputs: readonly Tensor[];
  run(): void;
}

/** A step that saves tensors. */
export interface Saver extends Node {
  recomputation: Recomputation | null;
  /** Takes the saved tensors of the same step in a second run. */
  adopt(twin: this): void;
}

let savers: Saver[] | null = null;

export function enlistSaver(node: Saver): void {
  savers?.push(node);
}

/** Runs `body`, and also returns the steps in it that hold saved tensors. */
export function withSavers<Result>(body: () => Result): [Result, Saver[]] {
  const outer = savers;
  const found: Saver[] = (savers = []);
  try {
    return [body(), found.filter((node) => node.savedTensors().length > 0)];
  } finally {
    savers = outer;
  }
}

import { RuntimeError, Tensor, aliasOf, checkType, formatShape, typeName, typeString } from '../core/index.js';
import { withGradMode } from './grad-mode.js';
import { edgeOf, gradFnOf, setGradFn } from './history.js';
import { type Edge, type Node, anomaly } from './node.js';

/** A tensor that a backward step reads. */
export interface Saved {
  /** What must stay alive for `unpack`. */
  readonly kept: unknown;
  unpack(): Tensor;
}

/** A tensor that is kept as it is, with the version that it must still have when it is read. */
export class SavedTensor implements Saved {
  readonly kept: Tensor;
  private readonly version: number;

  /** `producer` is the step that saves its own result. */
  constructor(
    tensor: Tensor,
    private readonly producer?: Node,
  ) {
    // As in PyTorch, assigning to `data` changes a saved input, and not a saved result.
    this.kept = producer ? aliasOf(tensor) : tensor;
    this.kept.history = tensor.history;
    this.version = tensor.counter.version;
  }

  unpack(): Tensor {
    const { kept: tensor, version } = this;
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

/** Turns a tensor into what is kept in its place, and back. */
export interface Packing<Packed> {
  pack(tensor: Tensor, step: Node): Packed;
  unpack(packed: Packed): Tensor;
}

let saveWithPacking: ((tensor: Tensor, step: Node) => Saved) | null = null;

export const save = (tensor: Tensor, step: Node, isResult: boolean): Saved =>
  saveWithPacking?.(tensor, step) ?? new SavedTensor(tensor, isResult ? step : undefined);

/** Runs `body`, whose steps keep what `packing` makes of their tensors. */
export function withPacking<Packed, Result>(packing: Packing<Packed>, body: () => Result): Result {
  const before = saveWithPacking;
  saveWithPacking = (tensor, step) => {
    const edge = edgeOf(tensor);
    return packed(
      packing,
      withGradMode(false, () => packing.pack(tensor, step)),
      edge,
    );
  };
  try {
    return body();
  } finally {
    saveWithPacking = before;
  }
}

/** Apart from `withPacking`, so that no closure keeps the tensor. */
function packed<Packed>(packing: Packing<Packed>, kept: Packed, edge: Edge | null): Saved {
  return {
    kept,
    unpack(): Tensor {
      const found = packing.unpack(kept);
      checkType(
        found instanceof Tensor,
        () => `Output of saved tensor unpack_hook expected to be a Tensor but got result of type ${typeName(found)}`,
      );
      const tensor = aliasOf(found);
      if (edge !== null) setGradFn(tensor, edge.node, edge.index);
      return tensor;
    },
  };
}

export function freedError(): RuntimeError {
  return new RuntimeError(
    'Trying to backward through the graph a second time (or directly access saved tensors after they have already ' +
      'been freed). Saved intermediate values of the graph are freed when you call .backward() or autograd.grad(). ' +
      'Specify retain_graph=True if you need to backward through the graph a second time or if you need to access ' +
      'saved tensors after calling backward.',
  );
}

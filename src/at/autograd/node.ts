import { type DType, type Geometry, INSPECT, type Tensor } from '../core/index.js';
import { steps } from '../memory/index.js';

/** What autograd remembers of a tensor whose values it does not need. */
export interface Described extends Geometry {
  readonly dtype: DType;
  readonly ndim: number;
}

export function describe(tensor: Tensor): Described {
  const { sizes, strides, offset, dtype } = tensor;
  return { sizes, strides, offset, dtype, ndim: sizes.length };
}

/** Where a gradient goes: to one output of a node. */
export interface Edge {
  readonly node: Node;
  readonly index: number;
}

export type Gradients = readonly (Tensor | null)[];

/** Undoes the registration of a hook. */
export interface RemovableHandle {
  remove(): void;
}

/** Sees a gradient, and may return another to take its place. */
export type GradientHook = (grad: Tensor) => Tensor | null | undefined | void;

export const anomaly = { isEnabled: false, checksNan: true };

/** What anomaly mode knows of a forward step. */
export interface Origin {
  readonly call: Error;
  hasNan: boolean;
}

/** Enough frames to reach the user's from inside nested ops and modules. */
const FRAMES = 60;

function captureOrigin(): Origin {
  const limit: unknown = Reflect.get(Error, 'stackTraceLimit');
  Reflect.set(Error, 'stackTraceLimit', FRAMES);
  const call = new Error();
  Reflect.set(Error, 'stackTraceLimit', limit);
  return { call, hasNan: false };
}

/** One step of the backward pass: a tensor's `grad_fn`. */
export abstract class Node {
  /** @internal A node is made after those that it sends gradients to, so descending order is a valid schedule. */
  readonly order: number = steps.made++;
  /** @internal One for each input of the forward step; null where no gradient is wanted. */
  edges: readonly (Edge | null)[] = [];
  /** @internal The outputs of the forward step; null where one is not differentiable. */
  outputs: readonly (Described | null)[] = [];
  /** @internal By output. */
  hooks: Map<number, Set<GradientHook>> | null = null;
  /** @internal The outputs that keep their gradient, by index. */
  retainers: Map<number, Tensor> | null = null;

  /** @internal Where the forward step was called, in anomaly mode. */
  readonly origin: Origin | null = anomaly.isEnabled ? captureOrigin() : null;

  /** The name that PyTorch gives the step, such as `AddBackward0`. */
  abstract name(): string;

  /** @internal How errors name the forward step: `Add` for `AddBackward0`, and `Sum1` for `SumBackward1`. */
  get forwardName(): string {
    return this.name().replace(/Backward(?:0|(\d*))$/, '$1');
  }

  /** @internal Turns the outputs' gradients into the inputs'. Only those marked as needed are read. */
  abstract apply(grads: Gradients, needed: readonly boolean[]): Gradients;

  /** @internal What `apply` uses. A scope must not free the tensors in it. */
  kept(): readonly unknown[] {
    return [];
  }

  /** @internal Lets go of the saved tensors. */
  release(): void {}

  /** The nodes that this one sends gradients to, each with the number of its output. */
  get next_functions(): [Node | null, number][] {
    return this.edges.map((edge) => [edge?.node ?? null, edge?.index ?? 0]);
  }

  toString(): string {
    return `<${this.name()}>`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}

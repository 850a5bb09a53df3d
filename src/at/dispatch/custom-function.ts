import { type FunctionDefinition, applyFunction } from '../autograd/function.js';
import { type Tensor, TypeError, isTensor } from '../core/index.js';
import { op, pythonOf } from './declare.js';

/** An op, so that modes see a Function's call as a whole. `inputs` has null for each argument that is no tensor. */
const apply: (inputs: (Tensor | null)[], args: readonly unknown[], definition: unknown) => unknown = op(
  pythonOf<{ inputs: (Tensor | null)[]; args: unknown[]; definition: FunctionDefinition }, unknown>(
    'apply(Tensor?[] inputs, Any args, Any definition) -> Any',
    {
      forms: [],
      runsUserCode: true,
      takesLazyViews: true,
      takesNames: true,
      forward: ({ inputs, args, definition }) =>
        applyFunction(
          definition,
          args.map((arg, i) => inputs[i] ?? arg),
        ),
    },
  ),
);

interface WithForward {
  forward(...args: never[]): unknown;
}

type InputsOf<Self extends WithForward> = Self extends { setup_context: unknown }
  ? Parameters<Self['forward']>
  : Self['forward'] extends (ctx: never, ...inputs: infer Inputs) => unknown
    ? Inputs
    : never;

/**
 * An op with a derivative of your own. A subclass defines `static forward(ctx, ...inputs)` and
 * `static backward(ctx, ...grads)`, which returns a gradient or null for each input. With a
 * `static setup_context(ctx, inputs, output)`, `forward` takes no `ctx`.
 */
export class CustomFunction {
  /** Runs `forward`, and records the call for `backward`. */
  declare static apply: <Self extends WithForward>(
    this: Self,
    ...inputs: InputsOf<Self>
  ) => ReturnType<Self['forward']>;

  constructor() {
    throw new TypeError(`${new.target.name} is not to be instantiated`, `call ${new.target.name}.apply(...)`);
  }
}

// A getter, so that `apply` stays bound when it is passed on, as Python's does.
Object.defineProperty(CustomFunction, 'apply', {
  get(this: FunctionDefinition) {
    return (...args: unknown[]): unknown =>
      apply(
        args.map((arg) => (isTensor(arg) ? arg : null)),
        args,
        this,
      );
  },
});

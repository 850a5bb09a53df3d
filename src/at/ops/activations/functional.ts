import type { Tensor } from '../../core/index.js';
import { type Form, op, pythonOf } from '../../dispatch/index.js';
import { packetsOf } from '../../dispatch/packets.js';

type Flagged = { input: Tensor; inplace: boolean };

/** The `nn.functional` form of an ATen activation: its parameters, in ATen's order, and then an `inplace` flag. */
export function withInplaceFlag<Signatures, Args = object>(
  activation: unknown,
  parameters: readonly string[] = [],
  checkFirst?: (args: Args) => void,
): Signatures {
  const packets = packetsOf(activation);
  const [name] = Object.keys(packets);
  const names = parameters.map((parameter) => parameter.split(/[ =]/)[1] as keyof Args);
  return op(
    pythonOf<Args & Flagged>(
      `nn_${name}(${['Tensor input', ...parameters, 'bool inplace=False'].join(', ')}) -> Tensor`,
      {
        takesNames: true,
        takesLazyViews: true,
        forward(args) {
          checkFirst?.(args);
          return packets[args.inplace ? `${name}_` : name](args.input, ...names.map((key) => args[key])) as Tensor;
        },
      },
    ),
  );
}

/** An activation that is in `at.ops.aten` alone, in place too. */
export const ATEN_ONLY: readonly Form[] = ['aten_'];

/** An activation that is also a function of `at`, with an in-place form there and in `nn.functional`. */
export const IN_BOTH: readonly Form[] = ['function', 'function_', 'nn_'];

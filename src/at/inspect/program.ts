import type { ZipArchive } from '../io/zip.js';
import { readProgram } from '../export/archive.js';
import { Executable } from '../export/executable.js';
import { Reference, type StateKind } from '../export/format.js';
import { type Input, describeValue, plain } from '../export/inputs.js';

/** One leaf of a program's inputs or outputs, or one of its tensors. */
export interface ValueDescription {
  /** Its place as Python writes it, such as `batch['x']` or `output[0]`, or a tensor's dotted name. */
  readonly name: string;
  /** A tensor's, such as `float32`; `int`, `float` or `bool` for a number that varies; otherwise `constant`. */
  readonly dtype: string;
  /** A tensor's sizes. A dynamic one is an expression, such as `2*s0`. */
  readonly shape?: readonly (number | string)[];
  /** A constant's value. */
  readonly value?: unknown;
}

export interface ProgramDescription {
  readonly inputs: readonly ValueDescription[];
  readonly outputs: readonly ValueDescription[];
  readonly state: readonly (ValueDescription & { readonly kind: StateKind })[];
  /** The bounds of each dynamic size. */
  readonly ranges: Readonly<Record<string, { readonly min: number | null; readonly max: number | null }>>;
  /** The ops and features that keep it from loading. */
  readonly unsupported: readonly string[];
}

function describe({ path: name, arg, dtype, sizes }: Input): ValueDescription {
  if (!(arg instanceof Reference)) return { name, dtype: 'constant', value: plain(arg) };
  if (dtype === null) return { name, dtype: arg.kind };
  const shape = sizes.map((size) => (typeof size === 'number' ? size : size.text));
  return { name, dtype: String(dtype).replace('torch.', ''), shape };
}

/** What a program takes, gives and holds. It reads no weights, and works on programs that cannot run. */
export async function describeProgram(archive: ZipArchive): Promise<ProgramDescription> {
  const program = await readProgram(archive);
  const executable = new Executable(program);
  const { graph, signature } = program.graph_module;
  const ranges = [...program.range_constraints].map(([size, { min_val: min, max_val: max }]) => [size, { min, max }]);
  return {
    inputs: executable.inputs.leaves.map(describe),
    outputs: executable.describeOutputs().map(describe),
    state: signature.input_specs.flatMap(({ kind, name }, i) =>
      kind === 'user' || kind === 'token' ? [] : { kind, ...describe(describeValue(program, graph.inputs[i], name)) },
    ),
    ranges: Object.fromEntries(ranges),
    unsupported: [...executable.unsupported].sort(),
  };
}

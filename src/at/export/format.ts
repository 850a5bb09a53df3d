/** The JSON entries of a .pt2 archive: the parts that running a program needs. */
import {
  type DType,
  Scalar,
  bfloat16,
  bool,
  channels_last,
  channels_last_3d,
  complex64,
  complex128,
  contiguous_format,
  float16,
  float32,
  float64,
  int8,
  int16,
  int32,
  int64,
  narrowInt64,
  preserve_format,
  strided,
  uint8,
} from '../core/index.js';
import { float8_e4m3fn, float8_e5m2, uint16, uint32, uint64 } from '../core/encoded/dtypes.js';
import { Refusal } from '../io/refusal.js';
import {
  type Read,
  type Reader,
  dictionary,
  fields,
  flag,
  integer,
  list,
  mapped,
  matching,
  optional,
  tagged,
  text,
} from './json.js';

/** A value of the graph, by name. */
export class Reference {
  constructor(
    readonly kind: 'Tensor' | 'int' | 'float' | 'bool',
    readonly name: string,
  ) {}
}

/** Something that the format can hold and we cannot. */
export class Unsupported {
  constructor(readonly what: string) {}

  toString(): string {
    return this.what;
  }
}

export class Subgraph {
  constructor(readonly graph: Graph) {}
}

/** A `Reference`, a `Subgraph`, an `Unsupported`, a constant as an op takes it, or a list of these. */
export type Argument = unknown;

export const POSITIONAL = 1;

export interface GraphNode {
  readonly target: string;
  readonly inputs: readonly { readonly name: string; readonly arg: Argument; readonly kind: number | null }[];
  readonly outputs: readonly Argument[];
}

export interface Graph {
  readonly inputs: readonly Argument[];
  readonly outputs: readonly Argument[];
  readonly nodes: readonly GraphNode[];
}

const coded = <Value>(what: string, values: readonly (Value | null)[]): Reader<Value | Unsupported> =>
  mapped(integer, (code) => values[code] ?? new Unsupported(`${what} number ${code}`));

// biome-ignore format: a table by code
const dtype = coded<DType>('dtype', [
  null, uint8, int8, int16, int32, int64, float16, float32, float64, null, complex64, complex128, bool, bfloat16,
  ...Array<null>(14).fill(null), uint16, float8_e4m3fn, float8_e5m2, null, null, null, uint32, uint64,
]);
const layout = mapped(integer, (code) => (code === 7 ? strided : new Unsupported('a sparse layout')));

const isLong = (value: unknown): boolean => typeof value === 'string' && /^-?\d{1,20}$/.test(value);
const long = mapped(
  matching<number | string>('an integer', (value) => Number.isInteger(value) || isLong(value)),
  (value) => narrowInt64(BigInt(value)),
);
const real = mapped(
  matching(
    'a number',
    (value) => typeof value === 'number' || /^(-?Infinity|NaN)$/.test(typeof value === 'string' ? value : ''),
  ),
  Number,
);
const float = mapped(real, Scalar.float);
const none = (): null => null;

const named = (kind: Reference['kind']): Reader<Reference> => mapped(text, (name) => new Reference(kind, name));
const tensor = mapped(fields({ name: named('Tensor') }), ({ name }) => name);
const optionalTensor = tagged({ as_tensor: tensor, as_none: none });
const symInt = tagged<Argument>({ as_name: named('int'), as_int: long });
const symFloat = tagged<Argument>({ as_name: named('float'), as_float: float });
const symBool = tagged<Argument>({ as_name: named('bool'), as_bool: flag });
const CONSTANTS = { as_none: none, as_int: long, as_float: float, as_bool: flag, as_string: text };

const argument: Reader<Argument> = tagged<Argument>(
  {
    ...CONSTANTS,
    as_ints: list(long),
    as_floats: list(float),
    as_bools: list(flag),
    as_strings: list(text),
    as_int_lists: list(list(long)),
    as_float_lists: list(list(float)),
    as_complex: mapped(fields({ real, imag: real }), (parts) => Scalar.complex(parts.real, parts.imag)),
    as_tensor: tensor,
    as_tensors: list(tensor),
    as_nested_tensors: list(list(tensor)),
    as_optional_tensor: optionalTensor,
    as_optional_tensors: list(optionalTensor),
    as_sym_int: symInt,
    as_sym_ints: list(symInt),
    as_sym_float: symFloat,
    as_sym_floats: list(symFloat),
    as_sym_bool: symBool,
    as_sym_bools: list(symBool),
    as_operator: text,
    as_scalar_type: dtype,
    as_layout: layout,
    as_memory_format: coded('memory format', [
      null,
      contiguous_format,
      channels_last,
      channels_last_3d,
      preserve_format,
    ]),
    as_device: mapped(fields({ type: text }), ({ type }) => type),
    as_graph: mapped(
      fields({ graph: (value, path): Graph => subgraph(value, path) }),
      ({ graph }) => new Subgraph(graph),
    ),
  },
  (tag) => new Unsupported(`an argument ${tag}`),
);

const GRAPH = {
  inputs: list(argument),
  outputs: list(argument),
  nodes: list(
    fields({
      target: text,
      inputs: list(fields({ name: text, arg: argument, kind: optional(integer) })),
      outputs: list(argument),
    }),
  ),
};
const subgraph: Reader<Graph> = fields(GRAPH);

/** A number, or a SymPy expression. */
const size = tagged<number | string>({
  as_int: mapped(long, Number),
  as_expr: mapped(fields({ expr_str: text }), ({ expr_str }) => expr_str),
});

export type StateKind = 'parameter' | 'buffer' | 'temporary buffer' | 'constant';
export interface StateSpec {
  readonly kind: StateKind;
  readonly name: string;
}

export const isState = (spec: InputSpec): spec is StateSpec => spec.kind !== 'user' && spec.kind !== 'token';

/** What a graph's input is. State has its dotted name; a user's input has its name in the graph. */
export type InputSpec =
  | StateSpec
  | { readonly kind: 'token'; readonly name: '' }
  | { readonly kind: 'user'; readonly name: string; readonly arg: Argument };

const userInput = (arg: Argument): InputSpec => ({ kind: 'user', name: arg instanceof Reference ? arg.name : '', arg });

const inputSpec = tagged<InputSpec>(
  {
    user_input: mapped(fields({ arg: argument }), ({ arg }) => userInput(arg)),
    constant_input: mapped(fields({ value: tagged<Argument>(CONSTANTS) }), ({ value }) => userInput(value)),
    token: () => ({ kind: 'token', name: '' }),
    parameter: mapped(fields({ parameter_name: text }), (spec) => ({ kind: 'parameter', name: spec.parameter_name })),
    buffer: mapped(fields({ buffer_name: text, persistent: flag }), (spec) => ({
      kind: spec.persistent ? 'buffer' : 'temporary buffer',
      name: spec.buffer_name,
    })),
    tensor_constant: mapped(fields({ tensor_constant_name: text }), (spec) => ({
      kind: 'constant',
      name: spec.tensor_constant_name,
    })),
  },
  (tag) => userInput(new Unsupported(`a ${tag} input`)),
);

/** The input that an output is the new value of, or null for one that the caller gets. */
const outputSpec = tagged<{ isState: boolean; name: string } | Unsupported | 'token' | null>(
  {
    token: () => 'token',
    user_output: none,
    loss_output: none,
    buffer_mutation: mapped(fields({ buffer_name: text }), (spec) => ({ isState: true, name: spec.buffer_name })),
    parameter_mutation: mapped(fields({ parameter_name: text }), (spec) => ({
      isState: true,
      name: spec.parameter_name,
    })),
    user_input_mutation: mapped(fields({ user_input_name: text }), (spec) => ({
      isState: false,
      name: spec.user_input_name,
    })),
  },
  (tag) => new Unsupported(`a ${tag} output`),
);

const callSignature = fields({ in_spec: text, out_spec: text, forward_arg_names: optional(list(text)) });

export const programForm = fields({
  schema_version: mapped(fields({ major: integer }), ({ major }) => {
    if (major !== 8)
      throw new Refusal(`it has version ${major} of the export format, and only version 8 is supported.`);
  }),
  graph_module: fields({
    graph: fields({
      ...GRAPH,
      tensor_values: dictionary(fields({ dtype, sizes: list(size) })),
      sym_int_values: dictionary(size),
    }),
    signature: fields({ input_specs: list(inputSpec), output_specs: list(outputSpec) }),
    module_call_graph: list(fields({ signature: optional(callSignature) })),
    treespec_namedtuple_fields: optional(dictionary(fields({ field_names: list(text) }))),
  }),
  range_constraints: dictionary(fields({ min_val: optional(real), max_val: optional(real) })),
  guards_code: optional(list(text)),
});
export type ProgramJson = Read<typeof programForm>;

const count = tagged({
  as_int: matching<number>('a count', (value) => Number.isSafeInteger(value) && Number(value) >= 0),
});

export const payloadsForm = fields({
  config: dictionary(
    fields({
      path_name: text,
      use_pickle: flag,
      tensor_meta: optional(
        fields({ dtype, layout, requires_grad: flag, sizes: list(count), strides: list(count), storage_offset: count }),
      ),
    }),
  ),
});
export type Payloads = Read<typeof payloadsForm>['config'];

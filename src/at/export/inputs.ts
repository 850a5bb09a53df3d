/** Binds a call to a program's inputs, and checks them against what the program assumed when it was exported. */
import {
  DType,
  Scalar,
  Tensor,
  check,
  checkAssertion,
  checkType,
  checkValue,
  formatShape,
  isPlainObject,
  typeName,
} from '../core/index.js';
import { checkIntact } from '../io/refusal.js';
import { type Formula, formulaOf } from './evaluate.js';
import { type Expression, parseExpression, unparse } from './expression.js';
import { type Argument, type InputSpec, type ProgramJson, Reference, type Unsupported } from './format.js';
import { SymbolicSize } from './sizes.js';
import { type Tree, flatten, isKeyed, leafPaths, unflatten } from './tree.js';

type Values = readonly unknown[];

/** One leaf of the inputs. */
export interface Input {
  readonly path: string;
  readonly arg: Argument;
  /** Null for anything but a tensor. */
  readonly dtype: DType | Unsupported | null;
  /** A tensor's sizes. A dynamic int has one, which is its value. */
  readonly sizes: readonly (number | SymbolicSize)[];
}

interface Guard {
  readonly text: string;
  holds(values: Values): unknown;
}

/** A size of the inputs, and what it must equal. */
interface Measure {
  readonly text: string;
  readonly size: number | SymbolicSize;
  readonly read: Formula<Values>;
}

export function describeValue({ graph_module: { graph } }: ProgramJson, arg: Argument, path: string): Input {
  if (!(arg instanceof Reference) || arg.kind === 'float' || arg.kind === 'bool')
    return { path, arg, dtype: null, sizes: [] };
  const size = graph.sym_int_values.get(arg.name);
  const meta =
    arg.kind === 'Tensor' ? graph.tensor_values.get(arg.name) : size !== undefined && { dtype: null, sizes: [size] };
  checkIntact(meta, `it does not describe the value ${arg.name}`);
  const sizes = meta.sizes.map((one) => (typeof one === 'number' ? one : new SymbolicSize(one)));
  return { path, arg, dtype: meta.dtype, sizes };
}

export const plain = (value: unknown): unknown => (value instanceof Scalar && !value.isComplex ? value.real : value);

function measuresOf({ path, dtype, sizes }: Input, position: number): Measure[] {
  return sizes.map((size, dim) =>
    dtype === null
      ? { text: path, size, read: (values) => Number(values[position]) }
      : { text: `${path}.size()[${dim}]`, size, read: (values) => (values[position] as Tensor).sizes[dim] },
  );
}

/** A constant is part of the program, so another value would be ignored. */
function constantGuard({ path, arg }: Input, position: number): Guard {
  const wanted = plain(arg);
  const isWhole = arg instanceof Scalar && Number.isInteger(wanted);
  const words = new Map<unknown, string>([
    [null, 'None'],
    [true, 'True'],
    [false, 'False'],
  ]);
  const shown = words.get(wanted) ?? (typeof wanted === 'string' ? `'${wanted}'` : `${wanted}${isWhole ? '.0' : ''}`);
  return { text: `${path} == ${shown}`, holds: (values) => [wanted].includes(plain(values[position]) ?? null) };
}

/** The guards that the declared shapes imply, in the order in which PyTorch checks them. */
function shapeGuards(inputs: readonly Input[], constraints: ProgramJson['range_constraints']): Guard[] {
  const ranges = new Map([...constraints].map(([size, range]) => [new SymbolicSize(size).text, range]));
  const firsts = new Map<string, Measure>();
  function guardsOf(measure: Measure): Guard[] {
    const { text, size, read } = measure;
    if (typeof size === 'number') return [{ text: `${text} == ${size}`, holds: (values) => read(values) === size }];
    const first = firsts.get(size.text);
    if (first) return [{ text: `${text} == ${first.text}`, holds: (values) => read(values) === first.read(values) }];
    firsts.set(size.text, measure);
    const [min, max] = [ranges.get(size.text)?.min_val ?? 0, ranges.get(size.text)?.max_val ?? Infinity];
    return [
      // Tracing assumes that no size is 0 or 1, yet PyTorch lets those through.
      { text: `${text} >= ${min}`, holds: (values) => min <= 2 || read(values) >= min },
      { text: `${text} <= ${max}`, holds: (values) => read(values) <= max },
    ];
  }
  return inputs.flatMap((input, position) =>
    input.arg instanceof Reference ? measuresOf(input, position).flatMap(guardsOf) : constantGuard(input, position),
  );
}

/** Sizes that derive from others, such as `2*s0`, must agree on their symbols. */
function derivedGuards(inputs: readonly Input[]): Guard[] {
  const measures = inputs.flatMap(measuresOf);
  const solvers = new Map<string, Formula<Values>>();
  for (const { size, read } of measures) {
    const line = typeof size === 'number' ? null : size.line;
    if (line === null || solvers.has(line.symbol)) continue;
    solvers.set(line.symbol, (values) => Math.floor((read(values) - line.offset) / line.scale));
  }
  return measures.flatMap(({ text, size, read }) => {
    if (typeof size === 'number' || solvers.has(size.text)) return [];
    const evaluate = size.formula();
    const holds = (values: Values): boolean => {
      const wanted = evaluate((symbol) => solvers.get(symbol)?.(values) ?? NaN);
      return Number.isNaN(wanted) || wanted === read(values);
    };
    return { text: `${text} == ${size.text}`, holds };
  });
}

/** One spelling for a place, which guards may write as `x.a`, `x['a']`, `args[0]` for `args_0`, or `kwargs['x']`. */
const spelling = (path: string): string => path.replace(/'?\]/g, '').replace(/\['?|\./g, '_');

/** The conditions that tracing met in the module's code. */
function tracedGuards(inputs: readonly Input[], sources: readonly string[]): Guard[] {
  const positions = new Map(
    inputs.flatMap(({ path }, position) =>
      [`flat_args_${position}`, `kwargs_${spelling(path)}`].map((key) => [key, position] as const),
    ),
  );
  inputs.forEach(({ path }, position) => positions.set(spelling(path), position));
  inputs.forEach(({ path }, position) => positions.set(path, position));
  function variable(part: Expression): Formula<Values> | null {
    if (part.kind === 'operator' || part.kind === 'number') return null;
    const [, path, member, dim] =
      /^(.*?)(?:\.(size|stride|storage_offset)\(\)(?:\[(\d+)\])?)?$/s.exec(unparse(part)) ?? [];
    const position = positions.get(path) ?? positions.get(spelling(path));
    if (position === undefined || (member === undefined) !== (inputs[position].dtype === null)) return null;
    if (member === undefined) return (values) => Number(plain(values[position]));
    if (member === 'storage_offset') return (values) => (values[position] as Tensor).offset;
    return (values) => (values[position] as Tensor)[member === 'size' ? 'sizes' : 'strides'][Number(dim)];
  }
  return sources.map(parseExpression).map((guard) => ({ text: unparse(guard), holds: formulaOf(guard, variable) }));
}

function checkKind({ path, arg, dtype, sizes }: Input, value: unknown, alsoFloat: DType | undefined): void {
  if (!(arg instanceof Reference)) return;
  const isRight = {
    Tensor: value instanceof Tensor,
    int: Number.isSafeInteger(value),
    float: typeof value === 'number',
    bool: typeof value === 'boolean',
  }[arg.kind];
  check(
    isRight,
    () =>
      `Expected input at ${path} to be ${arg.kind === 'Tensor' ? 'a tensor' : arg.kind}, but got ${typeName(value)}`,
  );
  if (!(value instanceof Tensor)) return;
  check(
    value.ndim === sizes.length,
    () =>
      `Unexpected number of dimensions in input at ${path}.shape (expected ${sizes.length}, got ${formatShape(value.sizes)})`,
  );
  check(
    value.dtype === dtype || (value.dtype === alsoFloat && dtype instanceof DType && dtype.is_floating_point),
    () => `Expected input at ${path} to have dtype ${dtype}, but got ${value.dtype}`,
  );
}

export class Inputs {
  readonly leaves: readonly Input[];
  private readonly names: readonly string[];
  private readonly trees: readonly Tree[];
  private readonly positionalCount: number;
  private readonly guards: readonly Guard[];

  /** `tree` is that of `(args, kwargs)`, and `names` are the parameters of `forward`. */
  constructor(program: ProgramJson, allSpecs: readonly InputSpec[], tree: Tree, names: readonly string[]) {
    const [positional, keywords] = tree?.children ?? [];
    checkIntact(positional && keywords, 'its inputs should be a tuple and a dict');
    this.positionalCount = positional.children.length;
    this.names = [...positional.keys.map((_, i) => names[i] ?? `arg_${i}`), ...keywords.keys.map(String)];
    this.trees = [...positional.children, ...keywords.children];
    const paths = this.trees.flatMap((one, i) => leafPaths(one, this.names[i]));
    const specs = allSpecs.filter((spec) => spec.kind === 'user');
    checkIntact(specs.length === paths.length, 'its signature and its graph have different numbers of inputs');
    this.leaves = specs.map(({ arg }, i) => describeValue(program, arg, paths[i]));
    this.guards = [
      ...shapeGuards(this.leaves, program.range_constraints),
      ...tracedGuards(this.leaves, program.guards_code ?? []),
      ...derivedGuards(this.leaves),
    ];
  }

  /** The leaves of a call's arguments. `alsoFloat` is the dtype to which the module has been converted, if any. */
  bind(args: Values, alsoFloat: DType | undefined): unknown[] {
    const given = this.byName(args);
    const values = this.trees.flatMap((tree, i) => flatten(tree, given.get(this.names[i]), this.names[i]));
    this.leaves.forEach((input, i) => checkKind(input, values[i], alsoFloat));
    for (const guard of this.guards) checkAssertion(guard.holds(values), () => `Guard failed: ${guard.text}`);
    return values;
  }

  /** The arguments whose leaves these are. The empty keywords keep a last dict from being read as keywords. */
  argumentsFrom(leaves: Values): unknown[] {
    const remaining = leaves.values();
    return [...this.trees.map((tree) => unflatten(tree, remaining)), {}];
  }

  private byName(args: Values): Map<string, unknown> {
    const { names } = this;
    const position = args.length - 1;
    const last = args[position];
    const takesObject = position < this.positionalCount && isKeyed(this.trees[position] ?? null);
    const keywords = isPlainObject(last) && !takesObject ? last : null;
    const values = keywords ? args.slice(0, -1) : args;
    checkType(
      values.length <= names.length,
      () => `forward() takes ${names.length} arguments but ${values.length} were given`,
    );
    const given = new Map(values.map((value, i) => [names[i], value]));
    for (const [name, value] of Object.entries(keywords ?? {})) {
      checkType(names.includes(name), `forward() got an unexpected keyword argument '${name}'`);
      checkType(!given.has(name), `forward() got multiple values for argument '${name}'`);
      given.set(name, value);
    }
    for (const name of names)
      checkValue(given.has(name), `forward() missing argument '${name}', which was given on export`);
    return given;
  }
}

import { is_grad_enabled, withGradMode } from '../autograd/grad-mode.js';
import { type DType, Tensor, lifetimes } from '../core/index.js';
import { checkIntact } from '../io/refusal.js';
import { Lifetime, freeingAfter, steps } from '../memory/index.js';
import type { Routine } from './control.js';
import { type InputSpec, type ProgramJson, type StateSpec, Unsupported, isState } from './format.js';
import { compileGraph } from './graph.js';
import { type Input, Inputs, describeValue, plain } from './inputs.js';
import { type Tree, leafPaths, parseTree, unflatten } from './tree.js';

const RETURNED = -1;
const DROPPED = -2;

/** A program's graph with its calling convention, and without its weights. */
export class Executable {
  /** The ops and features in it that cannot run here. */
  readonly unsupported = new Set<string>();
  /** The parameters, buffers and constants that `run` takes, in order. */
  readonly state: readonly StateSpec[];
  readonly inputs: Inputs;
  private readonly specs: readonly InputSpec[];
  private readonly routine: Routine;
  private readonly outputTree: Tree;
  /** For each output of the graph, the position of the input that it is written to, `RETURNED` or `DROPPED`. */
  private readonly destinations: readonly number[];
  /** Reads the outputs' shapes, which only a description needs. */
  readonly describeOutputs: () => Input[];

  constructor(program: ProgramJson) {
    const { graph, signature, module_call_graph, treespec_namedtuple_fields: tuples } = program.graph_module;
    const call = module_call_graph[0]?.signature;
    checkIntact(call, 'it has no call signature');
    checkIntact(
      signature.input_specs.length === graph.inputs.length && signature.output_specs.length === graph.outputs.length,
      'its signature does not match its graph',
    );
    const specs = (this.specs = signature.input_specs.filter((spec) => this.admits(spec.kind === 'user' && spec.arg)));
    this.state = specs.filter(isState);
    this.routine = compileGraph(graph, this.unsupported);
    this.inputs = new Inputs(program, specs, parseTree(call.in_spec, tuples), call.forward_arg_names ?? []);
    for (const { dtype } of graph.tensor_values.values()) this.admits(dtype);

    const keyOf = (ofState: boolean, name: string): string => `${ofState} ${name}`;
    const positions = new Map(specs.map(({ kind, name }, position) => [keyOf(kind !== 'user', name), position]));
    this.destinations = signature.output_specs.map((spec) => {
      if (spec === null) return RETURNED;
      if (spec === 'token') return DROPPED;
      const position = this.admits(spec) ? positions.get(keyOf(spec.isState, spec.name)) : 0;
      checkIntact(position !== undefined, 'it writes to an input that it does not have');
      return position;
    });
    this.outputTree = parseTree(call.out_spec, tuples);
    const paths = leafPaths(this.outputTree, 'output');
    const returned = graph.outputs.filter((_, i) => this.destinations[i] === RETURNED);
    checkIntact(paths.length === returned.length, 'its signature and its graph have different numbers of outputs');
    this.describeOutputs = () => returned.map((arg, i) => describeValue(program, arg, paths[i]));
  }

  private admits<Value>(value: Value | Unsupported): value is Value {
    if (value instanceof Unsupported) this.unsupported.add(value.what);
    return !(value instanceof Unsupported);
  }

  run(state: readonly Tensor[], args: readonly unknown[], alsoFloat: DType | undefined): unknown {
    const [held, given] = [state.values(), this.inputs.bind(args, alsoFloat).values()];
    const inputs = this.specs.map(({ kind }) =>
      kind === 'token' ? null : (kind === 'user' ? given : held).next().value,
    );
    const isRecorded = is_grad_enabled() && inputs.some((input) => input instanceof Tensor && input.requires_grad);
    // A recorded run frees nothing early, and so has no use for a lifetime where the garbage collector does the rest.
    const lifetime = isRecorded && !lifetimes.hasOwnHeap() ? null : new Lifetime();
    const body = (): unknown[] => this.writeBack(inputs, this.routine(inputs, { lifetime, firstNode: steps.made }));
    return unflatten(this.outputTree, (lifetime === null ? body() : freeingAfter(lifetime, body)).map(plain).values());
  }

  /** A decomposed graph mutates nothing, and returns the new values. Gives the outputs that remain. */
  private writeBack(inputs: readonly unknown[], outputs: readonly unknown[]): unknown[] {
    this.destinations.forEach((position, i) => {
      if (position < 0) return;
      const [target, value] = [inputs[position], outputs[i]];
      checkIntact(target instanceof Tensor && value instanceof Tensor, 'it writes to an input that is no tensor');
      withGradMode(is_grad_enabled() && this.specs[position].kind !== 'parameter', () => target.copy_(value));
    });
    return outputs.filter((_, i) => this.destinations[i] === RETURNED);
  }
}

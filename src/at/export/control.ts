/** The higher-order ops: those that run a subgraph. */
import { withAutocast } from '../amp/autocast.js';
import { withGradMode } from '../autograd/grad-mode.js';
import { Tensor, check } from '../core/index.js';
import { stack } from '../generated/namespaces/torch.js';
import { checkIntact } from '../io/refusal.js';
import { type Frame } from '../memory/index.js';

/** Runs a graph on its flat inputs. It frees what it makes as `caller` does. */
export type Routine = (inputs: readonly unknown[], caller: Pick<Frame, 'lifetime' | 'firstNode'>) => unknown[];

type Control = (operands: readonly unknown[], frame: Frame) => unknown[];

function routine(value: unknown): Routine {
  checkIntact(typeof value === 'function', 'a higher-order op lacks its subgraph');
  return value as Routine;
}

function listOf(value: unknown): unknown[] {
  checkIntact(Array.isArray(value), 'a higher-order op lacks its list of operands');
  return value;
}

function tensors(value: unknown): Tensor[] {
  const items = listOf(value);
  checkIntact(
    items.every((item) => item instanceof Tensor),
    'a higher-order op can only slice tensors',
  );
  return items;
}

const isTrue = (value: unknown): boolean => (value instanceof Tensor ? value.is_nonzero() : Boolean(value));

/** Calls `step` on each slice of `sequences` along their first dimension, and stacks what it returns. */
function overSlices(sequences: unknown, step: (slices: Tensor[]) => unknown[]): Tensor[] {
  const columns = tensors(sequences).map((sequence) => sequence.unbind(0));
  check(columns[0]?.length > 0, 'map and scan need a leading dimension that is not 0');
  const rows = columns[0].map((_, i) => tensors(step(columns.map((column) => column[i]))));
  return rows[0].map((_, i) => stack(rows.map((row) => row[i])));
}

export const CONTROL_FLOW: ReadonlyMap<string, Control> = new Map(
  Object.entries<Control>({
    wrap_with_set_grad_enabled: ([mode, body, ...operands], frame) =>
      withGradMode(mode === true, () => routine(body)(operands, frame)),

    wrap_with_autocast: ([device, dtype, enabled, cached, body, ...operands], frame) =>
      withAutocast([device, dtype, enabled, cached], () => routine(body)(operands, frame)),

    invoke_subgraph: ([body, _name, ...operands], frame) => routine(body)(operands, frame),

    cond: ([predicate, whenTrue, whenFalse, operands], frame) =>
      routine(isTrue(predicate) ? whenTrue : whenFalse)(listOf(operands), frame),

    while_loop([condition, body, initial, fixed], frame) {
      const run = (graph: unknown, carried: unknown[]): unknown[] =>
        routine(graph)([...carried, ...listOf(fixed)], frame);
      // A loop that runs no step still gives new tensors.
      let carried = listOf(initial).map((value): unknown => (value instanceof Tensor ? value.clone() : value));
      while (isTrue(run(condition, carried)[0])) carried = run(body, carried);
      return carried;
    },

    map_impl: ([body, sequences, fixed], frame) =>
      overSlices(sequences, (slices) => routine(body)([...slices, ...listOf(fixed)], frame)),

    scan([body, initial, sequences, fixed], frame) {
      let carried = listOf(initial);
      const stacked = overSlices(sequences, (slices) => {
        const results = routine(body)([...carried, ...slices, ...listOf(fixed)], frame);
        carried = results.splice(0, carried.length);
        return results;
      });
      return [...carried, ...stacked];
    },
  }),
);

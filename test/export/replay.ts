/** Replays the programs that scripts/record/exporting.py records. */
import { strToU8, zipSync } from 'fflate';
import { at } from '#at';
import { Mismatch, compare } from '../replay/compare.js';
import { type Step, type Value, decode } from '../replay/format.js';

export interface RecordedProgram {
  op: string;
  /** The archive's entries, as Latin-1 text. */
  entries: Record<string, string>;
  calls: (Omit<Step, 'f'> & { after?: Value })[];
  state?: { dict: Record<string, Value> };
  losses?: number[];
}

export function archiveOf(entries: Record<string, string>): Uint8Array {
  const files = Object.entries(entries).map(([name, text]) => [name, strToU8(text, true)]);
  return zipSync(Object.fromEntries(files), { level: 0 });
}

export async function moduleOf({ entries }: RecordedProgram) {
  return (await at.export.load(archiveOf(entries))).module<unknown>();
}

export function argumentsOf({ args, kwargs = {} }: RecordedProgram['calls'][number]): unknown[] {
  return decode(Object.keys(kwargs).length > 0 ? [...args, { dict: kwargs }] : args) as unknown[];
}

function outcome(run: () => unknown): unknown {
  try {
    return run();
  } catch (error) {
    return error;
  }
}

/** Makes the calls in order, and throws at the first answer that is not PyTorch's. */
export function replay(module: (...args: unknown[]) => unknown, { calls }: RecordedProgram): void {
  calls.forEach((call, i) => {
    const args = argumentsOf(call);
    if (call.raises) {
      const [got, want] = [String(outcome(() => module(...args))), `${call.raises.type}: ${call.raises.message}`];
      if (got !== want) throw new Mismatch(`call ${i}: expected ${want}, got ${got}`);
      return;
    }
    compare(module(...args), call.want ?? null, `call ${i}`);
    if (call.after) compare(args.slice(0, call.args.length), call.after, `arguments after call ${i}`);
  });
}

const tensorsIn = (value: unknown): at.Tensor[] =>
  value instanceof at.Tensor ? [value] : Object.values(value ?? {}).flatMap(tensorsIn);

/** The losses of three steps of SGD on the sum of the outputs' mean squares. */
export function fineTune(module: at.export.GraphModule, { calls }: RecordedProgram): unknown[] {
  const optimizer = new at.optim.SGD(module.parameters(), { lr: 0.05 });
  return [0, 1, 2].map(() => {
    const squares = tensorsIn(module(...argumentsOf(calls[0]))).map((output) => output.square().mean());
    const loss = squares.reduce((sum, square) => sum.add(square));
    optimizer.zero_grad();
    loss.backward();
    optimizer.step();
    return loss.item();
  });
}

import { withGradMode } from '../autograd/grad-mode.js';
import { type Tensor, checkType, typeName } from '../core/index.js';
import { binderOf } from '../dispatch/python-signature.js';
import { isKeywords } from '../dispatch/signature.js';
import { Module } from '../nn/module.js';
import { default_generator } from '../ops/random/state.js';
import { type Difference, type Tolerance, differenceOf } from './difference.js';
import { type Event, Recording } from './recording.js';

/** One row of the table. */
export interface LayerComparison {
  /** The module's dotted name, which is empty for the model itself. */
  readonly layer: string;
  /** Which call of that module, from 1. */
  readonly call: number;
  /** Such as `output`, `output[1]`, `input[0]`, `input.mask` or `weight`. */
  readonly part: string;
  /** Null where it matches. */
  readonly how: 'shape' | 'dtype' | 'values' | 'missing' | 'threw' | null;
  /** The largest absolute error, where values could be compared. */
  readonly error: number | null;
  readonly detail: string;
}

/** What `compare_modules` found. */
export interface Comparison {
  /** The earliest difference, or null if the port matches. */
  readonly first: LayerComparison | null;
  /** Every output, in the order in which the port made them, and the weights and inputs that differ. */
  readonly layers: readonly LayerComparison[];
  /** The text that is printed. */
  readonly report: string;
}

interface CompareOptions {
  /** Copies the recorded weights into the model first. Without it, the model's own are checked against them. */
  load_weights?: boolean;
  /** An element may be off by `atol + rtol * (its size + its tensor's mean size)`. For float32, `rtol` is 5e-5. */
  rtol?: number | null;
  atol?: number;
  /** Calls the model, for a `forward` that does not take Python's keywords as a trailing object. */
  call?: ((...inputs: never[]) => unknown) | null;
  /** With false, nothing is printed. */
  print?: boolean;
}

const bind = binderOf(
  'compare_modules',
  '*, bool load_weights=False, float? rtol=None, float atol=0.0, Callable? call=None, bool print=True',
);

/** Checks each module as the port reaches it, before a later op can change its tensors in place. */
class Watcher {
  readonly rows: LayerComparison[] = [];
  /** How often the port has called each module. */
  readonly calls = new Map<string, number>();
  /** The modules that have been called and have not returned. */
  readonly running: string[] = [];
  /** PyTorch's events, by side and module. */
  private readonly events = new Map<string, Event[]>();
  private readonly weights = new Map<string, LayerComparison[]>();

  constructor(
    private readonly recording: Recording,
    private readonly tolerance: Tolerance,
  ) {
    for (const event of recording.manifest.events) append(this.events, `${event.side} ${event.module}`, event);
  }

  /** A weight that differs is reported when its module is reached. One that the port lacks may be a mere cache. */
  checkWeights(state: Readonly<Record<string, Tensor>>): void {
    for (const [key, expected] of Object.entries(this.recording.state)) {
      if (!Object.hasOwn(state, key)) continue;
      const found = differenceOf(state[key], expected, this.tolerance);
      const dot = key.lastIndexOf('.');
      const layer = key.slice(0, Math.max(dot, 0));
      if (found.how !== null) append(this.weights, layer, { layer, call: 1, part: key.slice(dot + 1), ...found });
    }
  }

  /** Reports the weights of the layers that `isDue` picks. */
  flushWeights(isDue: (layer: string) => boolean): void {
    for (const [layer, rows] of this.weights) if (isDue(layer) && this.weights.delete(layer)) this.rows.push(...rows);
  }

  enter(layer: string, args: readonly unknown[]): void {
    this.calls.set(layer, (this.calls.get(layer) ?? 0) + 1);
    this.running.push(layer);
    const last = args.at(-1);
    // Python may have passed by keyword what the port passes by position, so only inputs that both have are compared.
    const found = layer === '' ? [] : this.compare(layer, 'input', { ...args, ...(isKeywords(last) ? last : {}) });
    this.rows.push(...found.filter(({ how }) => how !== null && how !== 'missing'));
    this.flushWeights((owner) => owner === layer);
  }

  leave(layer: string, output: unknown): void {
    this.flushWeights((owner) => layer === '' || owner.startsWith(`${layer}.`));
    this.rows.push(...this.compare(layer, 'output', output));
    this.running.pop();
  }

  fail(error: unknown): void {
    const layer = this.running.at(-1) ?? '';
    const found: Omit<Difference, 'how'> = { error: null, detail: String(error) };
    this.rows.push({ layer, call: this.calls.get(layer) ?? 1, part: 'call', how: 'threw', ...found });
  }

  recordedCalls(layer: string): number {
    return this.events.get(`input ${layer}`)?.length ?? 0;
  }

  private compare(layer: string, side: Event['side'], actual: unknown): LayerComparison[] {
    const call = this.calls.get(layer) ?? 1;
    const pairs = this.recording.pair(this.events.get(`${side} ${layer}`)?.[call - 1]?.value ?? null, actual, side);
    return pairs.map(([part, expected, got]) => ({
      layer,
      call,
      part,
      ...differenceOf(got, expected, this.tolerance),
    }));
  }
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Runs the port from PyTorch's random state, and leaves the generator, its buffers and its hooks as they were. */
function runWatched(
  model: Module,
  recording: Recording,
  watcher: Watcher,
  call: (...inputs: unknown[]) => unknown,
): void {
  const args = recording.decode(recording.manifest.args) as unknown[];
  const keywords = recording.decode(recording.manifest.kwargs) as object;
  const buffers = model.named_buffers().map(([name, buffer]) => [name, buffer.clone()] as const);
  const random = default_generator.get_state();
  default_generator.set_state(recording.tensor('random'));
  const hooks = model
    .named_modules()
    .flatMap(([name, module]) => [
      module.register_forward_pre_hook((_, inputs) => watcher.enter(name, inputs)),
      module.register_forward_hook((_, __, output) => watcher.leave(name, output)),
    ]);
  try {
    call(...args, ...(Object.keys(keywords).length > 0 ? [keywords] : []));
  } catch (error) {
    watcher.fail(error);
  }
  for (const hook of hooks) hook.remove();
  default_generator.set_state(random);
  const now = new Map(model.named_buffers());
  for (const [name, before] of buffers) {
    const buffer = now.get(name);
    if (buffer && !buffer.equal(before)) buffer.data = before;
  }
}

const shownName = (layer: string): string => layer || '(model)';
const label = ({ layer, call }: LayerComparison): string => shownName(layer) + (call > 1 ? ` (call ${call})` : '');
const listed = (names: readonly string[]): string =>
  names.slice(0, 5).map(shownName).join(', ') + (names.length > 5 ? ` and ${names.length - 5} more` : '');

function tableOf(rows: readonly LayerComparison[]): string[] {
  const cells = rows.map((row) => [label(row), row.part, row.error?.toExponential(1) ?? '-', row.how ?? 'ok']);
  const lines = [['layer', 'part', 'error', 'result'], ...cells];
  const widths = lines[0].map((_, column) => lines.reduce((widest, line) => Math.max(widest, line[column].length), 0));
  return lines.map((line) =>
    line
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd(),
  );
}

function verdictOn(first: LayerComparison | null): string[] {
  if (first === null) return ['The port matches.'];
  const lines = [`First difference: ${label(first)}, ${first.part}: ${first.how}. ${first.detail}`];
  if (first.part.startsWith('input'))
    lines.push('All before it matched, so look at the code that computes this input.');
  else if (!/^(output|call$)/.test(first.part))
    lines.push('To run with the recorded weights, pass { load_weights: true }.');
  return lines;
}

/** Unlike modes, settings, names and calls. They are no failure in themselves, but often explain one. */
function notesOn(model: Module, recording: Recording, watcher: Watcher): string[] {
  const ours = new Map(model.named_modules());
  const theirs = Object.entries(recording.manifest.modules);
  const state = model.state_dict();
  const namesWhere = (
    test: (module: Module | undefined, facts: (typeof theirs)[number][1], name: string) => unknown,
  ): string[] => theirs.filter(([name, facts]) => test(ours.get(name), facts, name)).map(([name]) => name);
  const hasThrown = watcher.running.length > 0;
  const groups = {
    'In training mode here and not in PyTorch; call eval()': namesWhere(
      (module, facts) => module?.training && !facts.training,
    ),
    'In training mode in PyTorch and not here': namesWhere(
      (module, facts) => module?.training === false && facts.training,
    ),
    'Not called as often as in PyTorch': namesWhere(
      (_, __, name) => !hasThrown && (watcher.calls.get(name) ?? 0) !== watcher.recordedCalls(name),
    ),
    'Weights that the port lacks': Object.keys(recording.state).filter((key) => !Object.hasOwn(state, key)),
  };
  const settings = theirs.flatMap(([name, { kind, settings: expected }]) => {
    const module = ours.get(name);
    const [here, there] = [`${module?._get_name()}(${module?.extra_repr()})`, `${kind}(${expected})`];
    return module?.extra_repr() && here !== there ? `${shownName(name)} is ${here} here and ${there} in PyTorch` : [];
  });
  return [
    ...Object.entries(groups).flatMap(([what, names]) => (names.length > 0 ? `${what}: ${listed(names)}` : [])),
    ...settings,
  ].map((note) => `Note: ${note}`);
}

/**
 * Finds where a port first departs from its PyTorch original. It runs `model` on the inputs of a recording that
 * `python/port_checker.py` wrote and `at.load` read, and prints each layer's error and the first difference.
 */
export function compare_modules(model: Module, recording: object, options?: CompareOptions): Comparison;
export function compare_modules(model: Module, loaded: object, ...values: unknown[]): Comparison {
  const { load_weights, call, print, ...tolerance } = bind(
    values.filter((value) => value !== undefined),
  ) as Required<CompareOptions>;
  checkType(model instanceof Module, () => `compare_modules(): model must be an nn.Module, not ${typeName(model)}`);
  const recording = new Recording(loaded);
  if (load_weights) model.load_state_dict(recording.state);
  const watcher = new Watcher(recording, tolerance);
  withGradMode(false, () => {
    watcher.checkWeights(model.state_dict());
    runWatched(model, recording, watcher, (call ?? model) as (...inputs: unknown[]) => unknown);
  });
  const { rows } = watcher;
  if (!watcher.calls.has('') && !rows.some(({ how }) => how === 'threw')) watcher.fail('`call` did not call the model');
  const first = rows.find(({ how }) => how !== null) ?? null;
  const report = [...tableOf(rows), '', ...verdictOn(first), ...notesOn(model, recording, watcher)].join('\n');
  if (print) console.log(report);
  return { first, layers: rows, report };
}

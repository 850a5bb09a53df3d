import {
  RuntimeError,
  type Synchronous,
  Tensor,
  checkType,
  isFloatingOrComplex,
  runBlock,
  warn,
} from '../core/index.js';
import { type Gradients, type Node, type Origin, anomaly } from './node.js';

/** The frames outside the library, whose file is the first frame's. Where a bundler merged the two, all of them. */
function usersFrames({ call }: Origin): string {
  const frames = (call.stack ?? '').split('\n').filter((line) => /:\d+:\d+\)?$/.test(line));
  const library = /([^\s(@]+):\d+:\d+\)?$/.exec(frames[0])?.[1] ?? '';
  const outside = frames.filter((frame) => !frame.includes(library) && !frame.includes('node:internal'));
  return (outside.length > 0 ? outside.slice(0, 10) : frames).join('\n');
}

const hasNan = (value: unknown): boolean =>
  value instanceof Tensor && isFloatingOrComplex(value.dtype) && value.isnan().any().item<boolean>();

export function noteResults(origin: Origin, results: readonly unknown[]): void {
  origin.hasNan = anomaly.checksNan && results.some(hasNan);
}

/** A backward step often only passes on a NaN that the forward pass made, so that op is named first. */
function whereNanBegan(failed: Node, graph: readonly Node[]): string | undefined {
  const first = graph.findLast(({ origin }) => origin?.hasNan);
  const places = [
    first?.origin &&
      `the first NaN of the forward pass is in the result of ${first.forwardName}, called\n${usersFrames(first.origin)}`,
    failed.origin &&
      failed !== first &&
      `this is the gradient of ${failed.forwardName}, called\n${usersFrames(failed.origin)}`,
  ];
  return places.filter(Boolean).join('\n') || undefined;
}

/** Runs a backward step, and says where its forward step was called if it fails or gives NaN. */
export function applyWatched(
  node: Node,
  grads: Gradients,
  needed: readonly boolean[],
  graph: readonly Node[],
): Gradients {
  try {
    const found = node.apply(grads, needed);
    const position = anomaly.checksNan ? found.findIndex((grad, i) => needed[i] && hasNan(grad)) : -1;
    if (position < 0) return found;
    throw new RuntimeError(
      `Function '${node.name()}' returned nan values in its ${position}th output.`,
      whereNanBegan(node, graph),
    );
  } catch (error) {
    warn(
      `Error detected in ${node.name()}. ` +
        (node.origin
          ? `Traceback of forward call that caused the error:\n${usersFrames(node.origin)}`
          : 'No forward pass information available. Enable detect anomaly during forward pass for more information.'),
    );
    throw error;
  }
}

type CheckNan = boolean | { check_nan?: boolean };

function settingsFrom(name: string, mode: unknown, given: CheckNan = true): typeof anomaly {
  const { check_nan = true, ...unknown } = typeof given === 'object' ? given : { check_nan: given };
  for (const keyword in unknown) checkType(false, `${name}() got an unexpected keyword argument '${keyword}'`);
  checkType(typeof mode === 'boolean' && typeof check_nan === 'boolean', `${name}(): mode and check_nan must be bool`);
  return { isEnabled: mode, checksNan: check_nan };
}

function runWith<Result>(name: string, settings: typeof anomaly, body: () => Result): Result {
  const before = { ...anomaly };
  Object.assign(anomaly, settings);
  try {
    return runBlock(name, body, (block) => block());
  } finally {
    Object.assign(anomaly, before);
  }
}

/** Turns anomaly mode on or off: for `body` where one is given, and otherwise from here on. */
export function set_detect_anomaly(mode: boolean, check_nan?: CheckNan): void;
export function set_detect_anomaly<Result>(
  mode: boolean,
  body: () => Synchronous<Result>,
  check_nan?: CheckNan,
): Result;
export function set_detect_anomaly(mode: boolean, second?: CheckNan | (() => unknown), third?: CheckNan): unknown {
  const name = 'autograd.set_detect_anomaly';
  if (typeof second === 'function') return runWith(name, settingsFrom(name, mode, third), second);
  Object.assign(anomaly, settingsFrom(name, mode, second));
  return undefined;
}

/** Runs `body` in anomaly mode, where a backward step that gives NaN throws, naming the op and the line that called it. */
export function detect_anomaly<Result>(body: () => Synchronous<Result>, check_nan?: CheckNan): Result {
  const name = 'autograd.detect_anomaly';
  warn(
    'Anomaly Detection has been enabled. This mode will increase the runtime and should only be enabled for debugging.',
  );
  return runWith(name, settingsFrom(name, true, check_nan), body);
}

/** Whether anomaly mode is on. */
export function is_anomaly_enabled(): boolean {
  return anomaly.isEnabled;
}

/** Whether anomaly mode looks for NaN. */
export function is_anomaly_check_nan_enabled(): boolean {
  return anomaly.checksNan;
}

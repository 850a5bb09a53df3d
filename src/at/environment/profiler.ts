import { type Synchronous, runBlock } from '../core/index.js';

/** Runs `body`, which stands for the block of Python's `with`. The engine's own profiler shows where time goes. */
export function record_function<Result>(_name: string, body: () => Synchronous<Result>): Result {
  return runBlock('profiler.record_function', body, (block) => block());
}

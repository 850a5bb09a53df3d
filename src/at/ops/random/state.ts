import { Generator, type Tensor, type Twister } from '../../core/index.js';

/** The generator that random ops use unless they are given one. It starts from an unpredictable seed. */
export const default_generator: Generator = new Generator();
default_generator.seed();

const watchers: ((generator: Generator) => void)[] = [];

/** Runs `body`, and calls `watcher` before each op in it that draws random numbers. */
export function watchingDraws<Result>(watcher: (generator: Generator) => void, body: () => Result): Result {
  watchers.push(watcher);
  try {
    return body();
  } finally {
    watchers.pop();
  }
}

export function sourceOf(generator: Generator | null): Twister {
  for (const watcher of watchers) watcher(generator ?? default_generator);
  return (generator ?? default_generator).twister;
}

/** Seeds the default generator, and returns it. The numbers that follow are PyTorch's for that seed. */
export function manual_seed(seed: number | bigint | { seed: number | bigint }): Generator {
  const value = typeof seed === 'object' && seed !== null ? seed.seed : seed;
  return default_generator.manual_seed(typeof value === 'number' ? Math.trunc(value) : value);
}

/** Gives the default generator an unpredictable seed, and returns that. */
export function seed(): number {
  return default_generator.seed();
}

/** The default generator's seed. */
export function initial_seed(): number | bigint {
  return default_generator.initial_seed();
}

/** The default generator's position, as a uint8 tensor in PyTorch's layout. */
export function get_rng_state(): Tensor {
  return default_generator.get_state();
}

/** Returns the default generator to a position that `get_rng_state` gave, here or in PyTorch. */
export function set_rng_state(new_state: Tensor): void {
  default_generator.set_state(new_state);
}

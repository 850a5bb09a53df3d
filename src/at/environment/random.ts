import { type Synchronous, runBlock } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { get_rng_state, set_rng_state } from '../ops/random/state.js';

export {
  default_generator,
  get_rng_state,
  initial_seed,
  manual_seed,
  seed,
  set_rng_state,
} from '../ops/random/state.js';

const bind = signature('fork_rng', 'Any devices=None, bool enabled=True, *, str? device_type=None');

/** Runs the last argument, a function, and then puts the default generator back where it was. */
export function fork_rng<Result>(...values: [...Values<'fork_rng'>, body: () => Synchronous<Result>]): Result {
  const { enabled } = bind(values.slice(0, -1));
  return runBlock('random.fork_rng', values.at(-1) as () => Result, (block) => {
    const state = get_rng_state();
    try {
      return block();
    } finally {
      if (enabled) set_rng_state(state);
    }
  });
}

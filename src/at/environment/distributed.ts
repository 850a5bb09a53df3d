import { ValueError } from '../core/index.js';

// There is one process, and it is in no group.

/** Always true, as in PyTorch's builds for Linux. Ask `is_initialized` too. */
export const is_available = (): boolean => true;

/** Always false. */
export const is_initialized = (): boolean => false;

/** Throws, as PyTorch does until a process group has been started. None can be started here. */
function needsGroup(): never {
  throw new ValueError('Default process group has not been initialized, please make sure to call init_process_group.');
}

export { needsGroup as barrier, needsGroup as get_rank, needsGroup as get_world_size };

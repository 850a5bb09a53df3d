import { type Synchronous, checkType, lifetimes, runBlock } from '../core/index.js';

let isEnabled = true;

/** Whether ops are being recorded for `backward`. */
export function is_grad_enabled(): boolean {
  return isEnabled;
}

export function withGradMode<Result>(mode: boolean, body: () => Result): Result {
  const before = isEnabled;
  isEnabled = mode;
  try {
    return body();
  } finally {
    isEnabled = before;
  }
}

/** Runs `body` without recording ops, as `with torch.no_grad():` does. */
export function no_grad<Result>(body: () => Synchronous<Result>): Result {
  return runBlock('no_grad', body, (block) => withGradMode(false, block));
}

/** Runs `body` with ops recorded, also inside `no_grad`. */
export function enable_grad<Result>(body: () => Synchronous<Result>): Result {
  return runBlock('enable_grad', body, (block) => withGradMode(true, block));
}

/** Turns recording on or off: for `body` where one is given, and otherwise from here on. */
export function set_grad_enabled(mode: boolean): void;
export function set_grad_enabled<Result>(mode: boolean, body: () => Synchronous<Result>): Result;
export function set_grad_enabled(mode: boolean, body?: () => unknown): unknown {
  checkType(typeof mode === 'boolean', `set_grad_enabled(): argument 'enabled' (position 1) must be bool`);
  if (body !== undefined) return runBlock('set_grad_enabled', body, (block) => withGradMode(mode, block));
  isEnabled = mode;
  return undefined;
}

/** Whether this is inside `inference_mode`. */
export function is_inference_mode_enabled(): boolean {
  return lifetimes.isInference;
}

/** Runs `body` without recording ops, not even inside `enable_grad`. A `mode` of false turns recording back on. */
export function inference_mode<Result>(body: () => Synchronous<Result>): Result;
export function inference_mode<Result>(mode: boolean, body: () => Synchronous<Result>): Result;
export function inference_mode(first: boolean | (() => unknown), second?: () => unknown): unknown {
  const [mode, body] = typeof first === 'boolean' ? [first, second as () => unknown] : [true, first];
  return runBlock('inference_mode', body, (block) => {
    const before = lifetimes.isInference;
    lifetimes.isInference = mode;
    try {
      return withGradMode(!mode, block);
    } finally {
      lifetimes.isInference = before;
    }
  });
}

/** Whether an op on a tensor that requires a gradient is recorded now. */
export const isRecording = (): boolean => isEnabled && !lifetimes.isInference;

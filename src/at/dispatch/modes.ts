// A mode sees a bound call before autograd does, and passes it on, changed or not.
import type { Overload } from './overload.js';
import type { Arguments } from './signature.js';

/** Outermost first. */
const ORDER = ['legacy', 'names', 'autocast', 'dual', 'vmap', 'sparse', 'meta'] as const;

/** Wakes a mode for every call, where a `Flag` wakes it for the calls that have such a tensor. */
export const EVERY_CALL = 1 << 16;

export interface Call {
  readonly overload: Overload;
  readonly args: Arguments;
  readonly isInplace: boolean;
}

/** `passOn` gives the call to the modes further in, and then to autograd. The ops that it calls start from the top. */
export type Handler = (call: Call, passOn: (args: Arguments) => unknown) => unknown;

/** The modes that the program has imported, in order. */
export const modes: Mode[] = [];

/** All that wakes any mode, so that an ordinary call costs one test. */
export let anyWakers = 0;

export class Mode {
  wakers = 0;

  constructor(
    readonly name: (typeof ORDER)[number],
    wakers: number,
    readonly handle: Handler,
  ) {
    modes.push(this);
    modes.sort((a, b) => ORDER.indexOf(a.name) - ORDER.indexOf(b.name));
    this.wakeOn(wakers);
  }

  /** Takes `Flag`s, `EVERY_CALL`, or 0 to turn the mode off. */
  wakeOn(wakers: number): void {
    this.wakers = wakers;
    anyWakers = 0;
    for (const mode of modes) anyWakers |= mode.wakers;
  }

  /** Runs `body` with other wakers. */
  wakingOn<Result>(wakers: number, body: () => Result): Result {
    const before = this.wakers;
    this.wakeOn(wakers);
    try {
      return body();
    } finally {
      this.wakeOn(before);
    }
  }

  /** Runs `body` with the mode off. */
  suspended<Result>(body: () => Result): Result {
    return this.wakingOn(0, body);
  }
}

import { type Int, type IntLike, emit, int } from './values.js';

const VOID = 0x40;
const BLOCK = 0x02;
const LOOP = 0x03;
const IF = 0x04;
const ELSE = 0x05;
const END = 0x0b;
const BRANCH_IF = 0x0d;

export function when(condition: Int, then: () => void, otherwise?: () => void): void {
  emit([IF, VOID], condition);
  then();
  if (otherwise) {
    emit([ELSE]);
    otherwise();
  }
  emit([END]);
}

/** Runs `body`, and again for as long as it returns true. `stopIf` works only outside any `when` or inner loop. */
export function repeat(body: (stopIf: (condition: Int) => void) => Int): void {
  emit([BLOCK, VOID, LOOP, VOID]);
  const goesOn = body((condition) => emit([BRANCH_IF, 1], condition));
  emit([BRANCH_IF, 0, END, END], goesOn);
}

/** `for (i = start; i < end; i += step) body(i)`. */
export function loop(start: IntLike, end: IntLike, step: IntLike, body: (i: Int) => void): void {
  const i = int(start);
  when(i.lt(end), () =>
    repeat(() => {
      body(i);
      i.set(i.add(step));
      return i.lt(end);
    }),
  );
}

/** Covers `[0, count)` in steps of `width`, a power of two, and what is left one at a time. */
export function loopWithTail(count: Int, width: number, body: (i: Int, width: number) => void): void {
  const whole = count.floorTo(width);
  loop(0, whole, width, (i) => body(i, width));
  loop(whole, count, 1, (i) => body(i, 1));
}

/** `make(0)` to `make(count - 1)`: a loop that is unrolled as the kernel is written. */
export function unrolled<T>(count: number, make: (i: number) => T): T[] {
  return Array.from({ length: count }, (_, i) => make(i));
}

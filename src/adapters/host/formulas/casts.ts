// Moves between int64 and numbers through the halves of one word, since `Number` and `BigInt` allocate.

const word = new BigInt64Array(1);
const halves = new Int32Array(word.buffer);

export function int64ToNumber(value: bigint): number {
  word[0] = value;
  return halves[1] * 2 ** 32 + (halves[0] >>> 0);
}

export function int64ToInt32(value: bigint): number {
  word[0] = value;
  return halves[0];
}

/** Truncates as x86 does: NaN and whatever does not fit become the lowest value. */
export function numberToInt64(value: number): bigint {
  const whole = Math.abs(value) < 2 ** 63 ? Math.trunc(value) : -(2 ** 63);
  halves[0] = whole;
  halves[1] = Math.floor(whole / 2 ** 32);
  return word[0];
}

const repeating =
  (count: number) =>
  <Item>(value: Item | readonly Item[]): Item[] =>
    Array.isArray(value) ? [...value] : Array.from({ length: count }, () => value as Item);

/** A function that repeats a value `count` times, and leaves a list as it is. */
export { repeating as _ntuple };
export const _single = repeating(1);
export const _pair = repeating(2);
export const _triple = repeating(3);
export const _quadruple = repeating(4);

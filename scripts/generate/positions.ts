const TYPED_POSITIONS = 32;

/** The children of a `Sequential`. Each reads as what was put there and takes any module, which only accessors can say. */
export function positionsFile(): [string, string[]] {
  const accessors = Array.from(
    { length: TYPED_POSITIONS },
    (_, i) => `get ${i}(): At<Items, '${i}', Other>; set ${i}(module: Given);`,
  );
  return [
    'positions.ts',
    [
      'type At<Items, Key extends string, Other> = Items extends Record<Key, infer Item extends Other> ? Item : Other;',
      'export interface Positions<out Items, Other, Given> {',
      ...accessors,
      '}',
    ],
  ];
}

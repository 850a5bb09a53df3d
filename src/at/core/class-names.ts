/** Gives the classes names that survive minifying, since they are printed. */
export function keepNames(classes: Readonly<Record<string, object>>): void {
  for (const [name, kind] of Object.entries(classes)) Object.defineProperty(kind, 'name', { value: name });
}

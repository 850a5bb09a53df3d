/** Node's file system, fetched in a way that no bundler follows. Undefined in a browser. */
export function nodeFiles(): typeof import('node:fs/promises') | undefined {
  return globalThis.process?.getBuiltinModule?.('node:fs/promises');
}

/** The path that a string or a `file:` URL names. */
export function pathOf(place: string | URL): string {
  const isUrl = place instanceof URL || place.startsWith('file://');
  return isUrl ? process.getBuiltinModule('node:url').fileURLToPath(place) : place;
}

export type NodeFiles = typeof import('node:fs/promises');

/** Node's file system, fetched in a way that no bundler follows. Undefined in a browser. */
export function nodeFiles(): NodeFiles | undefined {
  return globalThis.process?.getBuiltinModule?.('node:fs/promises');
}

/** The path that a string or a `file:` URL names. */
export function pathOf(place: string | URL): string {
  const isUrl = typeof place !== 'string' || place.startsWith('file://');
  return isUrl ? process.getBuiltinModule('node:url').fileURLToPath(String(place)) : place;
}

/** For `catch`: gives `value` where the file does not exist. */
export function ifMissing<Value>(value: Value): (error: NodeJS.ErrnoException) => Value {
  return (error) => {
    if (error.code !== 'ENOENT') throw error;
    return value;
  };
}

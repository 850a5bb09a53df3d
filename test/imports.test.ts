import { readFileSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, it } from 'vitest';

/** Each import in a folder's files, with relative ones as paths from the repository's root. */
function importsIn(folder: string) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  expect(files.length).toBeGreaterThan(0);
  return files.flatMap((name) => {
    const file = posix.join(folder, name.replaceAll('\\', '/'));
    return [...readFileSync(file, 'utf8').matchAll(/(?:\bfrom|^import|\bimport\()\s*'([^']+)'/gm)].map(([, path]) => ({
      file,
      target: path.startsWith('.') ? posix.join(posix.dirname(file), path) : path,
    }));
  });
}

const leaving = (folder: string, ...allowed: string[]) =>
  importsIn(folder).filter(
    ({ target }) => target.startsWith('src/') && ![folder, ...allowed].some((one) => target.startsWith(`${one}/`)),
  );

describe('import directions', () => {
  it('keep tfjs out of src/at', () => {
    expect(importsIn('src/at').filter(({ target }) => target.startsWith('@tensorflow'))).toEqual([]);
  });

  it('keep src/at apart from the adapters', () => {
    expect(leaving('src/at')).toEqual([]);
  });

  it('let the core import nothing above it', () => {
    expect(leaving('src/at/core')).toEqual([]);
  });

  it('let the adapters import only the core', () => {
    expect(leaving('src/adapters', 'src/at/core')).toEqual([]);
  });
});

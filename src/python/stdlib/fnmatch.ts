/** Python's `fnmatch`. */
import { list } from '../builtins/index.js';
import type { Dynamic } from '../core/index.js';
import { DOTALL, escape, fullmatch } from './re.js';

function expressionOf(token: string): string {
  if (token.length > 1) return token.replace(/\\/g, '\\\\').replace(/^\[\^/, '[\\^').replace(/^\[!/, '[^');
  return token === '*' ? '.*' : token === '?' ? '.' : escape(token);
}

export const fnmatch = (name: string, pattern: string): boolean =>
  fullmatch(pattern.replace(/\[!?\]?[^\]]*\]|./gs, expressionOf), name, DOTALL) !== null;

export const filter = (names: Dynamic, pattern: string): string[] =>
  list(names).filter((name) => fnmatch(name, pattern));
export { fnmatch as fnmatchcase };

import { TypeError, checkType } from './errors.js';

/** A result that is complete when the function returns. */
export type Synchronous<Result> = Result extends PromiseLike<unknown> ? never : Result;

/** Runs a user's `with` block. A mode cannot follow code past an `await` or a `yield`, so those are refused. */
export function runBlock<Result>(name: string, body: () => Result, enter: (body: () => Result) => Result): Result {
  checkType(typeof body === 'function', `${name}() takes the block as a function: at.${name}(() => { ... })`);
  const refusal = (): TypeError =>
    new TypeError(
      `${name}() needs a synchronous function, since its mode would end at the first await or yield`,
      `await outside the block, and wrap each synchronous part in at.${name}`,
    );
  if (Symbol.toStringTag in body) throw refusal();
  const result = enter(body);
  if (result instanceof Promise) throw refusal();
  return result;
}

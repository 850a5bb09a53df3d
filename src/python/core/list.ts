import { iter } from './iteration.js';
import { type Dynamic, named } from './values.js';

/** What a subclass of `list` extends. A plain list is a plain array. */
export class List<Item = Dynamic> extends Array<Item> {
  constructor(items: Dynamic = []) {
    super();
    for (const item of iter(items)) this.push(item);
  }

  /** So that `map` and `slice` make plain arrays. */
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}
named('list', List);

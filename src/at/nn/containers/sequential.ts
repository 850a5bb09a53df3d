import { type Dynamic, type Tensor, checkType, isPlainObject, keepNames } from '../../core/index.js';
import type { Positions } from '../../generated/positions.js';
import { addChildren, slotsOf } from '../members.js';
import type { Module } from '../module.js';
import { type Entries, entriesOf } from './items.js';
import { type Child, List } from './lists.js';

class Chain extends List<Child, Module> {
  constructor(...modules: unknown[]) {
    super();
    const [first] = modules;
    checkType(!Array.isArray(first), 'list is not a Module subclass. Spread it: new nn.Sequential(...layers)');
    const isNamed = modules.length === 1 && (isPlainObject(first) || first instanceof Map);
    addChildren(this, isNamed ? entriesOf('Sequential', first as Entries<Module>) : Object.entries(modules));
  }

  // The rest parameter lets a subclass's `forward` take more.
  override forward(input: Tensor, ..._more: Dynamic[]): Tensor {
    let value = input;
    for (const module of this) value = module(value);
    return value;
  }

  /** Python's `[start:end]`: the same modules under the same names. */
  slice(start?: number, end?: number): Sequential {
    return new Chain(new Map(slotsOf(this, 'module').slice(start, end))) as Sequential;
  }
}

/** Calls its modules in turn, each on the output of the one before. An object gives them names. */
export interface Sequential<out Items = Dynamic> extends Chain, Positions<Items, Child, Module> {}

// `Made` is inferred from where the result goes, so that any Sequential may be assigned in the place of another.
export const Sequential = Chain as unknown as {
  readonly prototype: Sequential;
  new <Items extends Module[] = Dynamic, Made extends Sequential = Sequential<Items>>(...modules: Items): Made;
  new <
    Items extends Record<string, Module> = Dynamic,
    Made extends Sequential = Sequential & (0 extends 1 & Items ? unknown : Items),
  >(
    named: Items | ReadonlyMap<string, Module>,
  ): Made;
};

keepNames({ Sequential });

import { asTensor, list } from '../../builtins/index.js';
import { builtinMethod } from '../../builtins/methods.js';
import {
  type Arguments,
  type Dynamic,
  IndexError,
  Signature,
  TypeError,
  isNone,
  named,
  setMember,
} from '../../core/index.js';
import { asIndex, eq, isSlice } from '../../operators/index.js';
import { repr } from '../../text/index.js';

const SIGNATURE = new Signature('deque', 'iterable=, maxlen=');

/** A queue with two ends. Its items lie at consecutive integers from `first`, so each end moves in constant time. */
export class deque {
  readonly maxlen: number | null;
  private readonly slots = new Map<number, Dynamic>();
  private first = 0;

  constructor(...args: Arguments) {
    const [items = [], maxlen] = SIGNATURE.bind(args);
    this.maxlen = isNone(maxlen) ? null : asIndex(maxlen);
    this.extend(items);
  }

  private get isOverfull(): boolean {
    return this.slots.size > (this.maxlen ?? Infinity);
  }

  private take(slot: number): Dynamic {
    if (this.slots.size === 0) throw new IndexError('pop from an empty deque');
    const item = this.slots.get(slot);
    this.slots.delete(slot);
    return item;
  }

  private slotOf(key: Dynamic): number {
    if (isSlice(key)) throw new TypeError("sequence index must be integer, not 'slice'");
    const index = asIndex(key);
    const slot = this.first + (index < 0 ? index + this.slots.size : index);
    if (!this.slots.has(slot)) throw new IndexError('deque index out of range');
    return slot;
  }

  /** Runs a list's method on the items. */
  private asList(method: string, ...args: Arguments): Dynamic {
    const items = [...this];
    const result = builtinMethod(items, method)?.(...args);
    this.clear();
    this.extend(items);
    return result;
  }

  append(item: Dynamic): void {
    this.slots.set(this.first + this.slots.size, item);
    if (this.isOverfull) this.popleft();
  }

  appendleft(item: Dynamic): void {
    this.slots.set(--this.first, item);
    if (this.isOverfull) this.pop();
  }

  pop(): Dynamic {
    return this.take(this.first + this.slots.size - 1);
  }

  popleft(): Dynamic {
    return this.take(this.first++);
  }

  extend(items: Dynamic): void {
    for (const item of list(items)) this.append(item);
  }

  extendleft(items: Dynamic): void {
    for (const item of list(items)) this.appendleft(item);
  }

  rotate(steps = 1): void {
    const { size } = this.slots;
    for (let i = ((steps % size) + size) % size; i > 0; i--) this.appendleft(this.pop());
  }

  clear(): void {
    this.slots.clear();
  }

  copy(): deque {
    return new deque(this, this.maxlen);
  }

  count(item: Dynamic): number {
    return this.asList('count', item);
  }

  index(item: Dynamic): number {
    return this.asList('index', item);
  }

  remove(item: Dynamic): void {
    this.asList('remove', item);
  }

  reverse(): void {
    this.asList('reverse');
  }

  *[Symbol.iterator](): Generator<Dynamic> {
    for (let slot = this.first; this.slots.has(slot); slot++) yield this.slots.get(slot);
  }

  __len__(): number {
    return this.slots.size;
  }

  __getitem__(key: Dynamic): Dynamic {
    return this.slots.get(this.slotOf(key));
  }

  __setitem__(key: Dynamic, item: Dynamic): void {
    this.slots.set(this.slotOf(key), item);
  }

  __copy__(): deque {
    return this.copy();
  }

  __eq__(other: unknown): boolean {
    return other instanceof deque && eq([...this], [...other]);
  }

  __repr__(): string {
    return `deque(${repr([...this])}${this.maxlen === null ? '' : `, maxlen=${this.maxlen}`})`;
  }
}
named('deque', deque);
setMember(deque.prototype, '__as_tensor__', asTensor);

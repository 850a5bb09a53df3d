import { Scalar, narrowInt64 } from '../../core/index.js';
import { dataViewOf, decodeText, encodeText, readUint64 } from '../bytes.js';
import { LIMITS, Refusal, checkIntact, checkLimit, damaged } from '../refusal.js';
import type { Decoding } from '../tensors.js';
import { Interpreter } from './allowed.js';
import { Op } from './opcodes.js';
import { PythonObject } from './python-object.js';
import { decodePickled } from './text.js';
import { toUserValue, tuple } from './values.js';

/** The pickle goes on past the bytes that were given. */
export class OutOfBytes extends Refusal {
  constructor(readonly needed: number) {
    super(damaged('its pickle is cut short').message);
  }
}

function decodeLong(bytes: Uint8Array): number | bigint {
  checkLimit(bytes.length, LIMITS.integerBytes, 'bytes in an integer');
  const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).reverse();
  return narrowInt64(BigInt.asIntN(8 * bytes.length, BigInt(`0x0${digits.join('')}`)));
}

function parseInteger(line: string): number | bigint | boolean {
  if (line === '00' || line === '01') return line === '01';
  checkIntact(/^-?\d{1,1000}L?$/.test(line), 'its pickle has a malformed integer');
  return narrowInt64(BigInt(line.replace('L', '')));
}

/** Python 2 had one type for text and bytes. What is not UTF-8 stays bytes, so nothing is lost. */
function decodePython2String(bytes: Uint8Array): string | Uint8Array {
  const text = decodeText(bytes);
  const encoded = text.includes('\ufffd') ? encodeText(text) : bytes;
  return encoded.length === bytes.length && encoded.every((byte, i) => byte === bytes[i]) ? text : bytes.slice();
}

/** Reads binary pickles, of protocols 1 to 5. It builds data, and calls only what `allowed.ts` defines. */
export class Unpickler {
  /** Where the next pickle starts. */
  position = 0;
  private readonly view: DataView;
  private readonly interpreter: Interpreter;
  private stack: unknown[] = [];
  /** The stacks that each open mark has set aside. */
  private marked: unknown[][] = [];
  private memo = new Map<number, unknown>();
  private steps = 0;
  private containers = 0;
  private copiedBytes = 0;

  constructor(
    private readonly bytes: Uint8Array,
    /** Gives the storage that a persistent id names. */
    private readonly findStorage: (id: unknown) => unknown,
    private readonly decoding: Decoding,
  ) {
    this.interpreter = new Interpreter(decoding);
    this.view = dataViewOf(bytes);
  }

  load(): unknown {
    [this.stack, this.marked, this.memo] = [[], [], new Map()];
    for (let op = this.uint8(); op !== Op.STOP; op = this.uint8()) {
      checkLimit(++this.steps, LIMITS.pickleSteps, 'steps in a pickle');
      const value = this.execute(op);
      if (value !== undefined) this.stack.push(value);
    }
    return toUserValue(this.pop());
  }

  /** Returns what the instruction pushes, if anything. */
  private execute(op: number): unknown {
    switch (op) {
      case Op.PROTO:
        return checkIntact(this.uint8() <= 5, 'its pickle has an unknown protocol');
      case Op.FRAME:
        return void this.skip(8);
      case Op.MARK:
        this.marked.push(this.stack);
        return void (this.stack = this.counted([]));
      case Op.POP:
        return void this.pop();
      case Op.POP_MARK:
        return void this.popMarked();

      case Op.NONE:
        return null;
      case Op.NEWTRUE:
      case Op.NEWFALSE:
        return op === Op.NEWTRUE;
      case Op.INT:
      case Op.LONG:
        return parseInteger(this.line());
      case Op.BININT:
        return this.uint32() | 0;
      case Op.BININT1:
        return this.uint8();
      case Op.BININT2:
        return this.view.getUint16(this.skip(2), true);
      case Op.LONG1:
        return decodeLong(this.take(this.uint8()));
      case Op.LONG4:
        return decodeLong(this.take(this.uint32()));
      case Op.BINFLOAT: {
        const value = this.view.getFloat64(this.skip(8));
        return this.decoding.mark_floats && Number.isSafeInteger(value) ? Scalar.float(value) : value;
      }
      case Op.SHORT_BINSTRING:
        return decodePython2String(this.take(this.uint8()));
      case Op.BINSTRING:
        return decodePython2String(this.take(this.uint32()));
      case Op.SHORT_BINUNICODE:
        return decodePickled(this.take(this.uint8()));
      case Op.BINUNICODE:
        return decodePickled(this.take(this.uint32()));
      case Op.SHORT_BINBYTES:
        return this.counted(this.take(this.uint8()).slice());
      case Op.BINBYTES:
        return this.counted(this.take(this.uint32()).slice());
      case Op.BYTEARRAY8:
        return this.counted(this.take(readUint64(this.view, this.skip(8))).slice());

      case Op.EMPTY_TUPLE:
        return this.counted(tuple([]));
      case Op.TUPLE:
        return tuple(this.popMarked());
      case Op.TUPLE1:
      case Op.TUPLE2:
      case Op.TUPLE3:
        return this.counted(tuple(this.popSeveral(op - Op.TUPLE1 + 1)));
      case Op.EMPTY_LIST:
        return this.counted([]);
      case Op.APPEND:
        return this.append(this.popSeveral(1));
      case Op.APPENDS:
        return this.append(this.popMarked());
      case Op.EMPTY_DICT:
        return this.counted(new Map());
      case Op.SETITEM:
        return this.setItems(this.popSeveral(2));
      case Op.SETITEMS:
        return this.setItems(this.popMarked());
      case Op.EMPTY_SET:
        return this.counted(new Set());
      case Op.ADDITEMS:
        return this.addItems(this.popMarked());
      case Op.FROZENSET:
        return new Set(this.popMarked());

      case Op.BINPUT:
        return void this.memo.set(this.uint8(), this.top());
      case Op.LONG_BINPUT:
        return void this.memo.set(this.uint32(), this.top());
      case Op.MEMOIZE:
        return void this.memo.set(this.memo.size, this.top());
      case Op.BINGET:
        return this.recall(this.uint8());
      case Op.LONG_BINGET:
        return this.recall(this.uint32());

      case Op.GLOBAL:
        return this.interpreter.findGlobal(this.line(), this.line());
      case Op.STACK_GLOBAL: {
        const [module, name] = this.charged(this.popSeveral(2));
        checkIntact(typeof module === 'string' && typeof name === 'string', 'its pickle has a malformed name');
        return this.interpreter.findGlobal(module, name);
      }
      case Op.REDUCE:
      case Op.NEWOBJ: {
        const [callee, args] = this.popSeveral(2);
        return this.call(callee, args);
      }
      case Op.NEWOBJ_EX: {
        const [callee, args, keywords] = this.popSeveral(3);
        return this.call(callee, Array.isArray(args) && tuple([...this.charged(args), keywords]));
      }
      case Op.OBJ: {
        const [callee, ...args] = this.popMarked();
        return this.call(callee, tuple(args));
      }
      case Op.BUILD: {
        const state = this.pop();
        this.charged(Array.isArray(state) ? state : [state]);
        return this.interpreter.setState(this.top(), state);
      }
      case Op.BINPERSID:
        return this.counted(this.findStorage(this.pop()));
      default:
        throw damaged(`its pickle has the unknown instruction 0x${op.toString(16)}`);
    }
  }

  private call(callee: unknown, args: unknown): unknown {
    checkIntact(Array.isArray(args), 'its pickle has a call without arguments');
    return this.counted(this.interpreter.call(callee, this.charged(args)));
  }

  private counted<Value>(container: Value): Value {
    checkLimit(++this.containers, LIMITS.pickleContainers, 'containers in a pickle');
    return container;
  }

  /** Counts a call's arguments, or a few bytes could have one large value copied again and again. */
  private charged(args: readonly unknown[]): readonly unknown[] {
    for (const arg of args) {
      if (typeof arg === 'string' || arg instanceof Uint8Array) this.copiedBytes += arg.length;
      this.steps += 1 + (Array.isArray(arg) ? arg.length : arg instanceof Map ? arg.size : 0);
    }
    checkLimit(this.steps, LIMITS.pickleSteps, 'steps in a pickle');
    checkIntact(this.copiedBytes <= 8 * this.position + 2 ** 20, 'its pickle copies the same bytes again and again');
    return args;
  }

  /** Returns the position of the bytes that it passes. */
  private skip(length: number): number {
    if (this.position + length > this.bytes.length) throw new OutOfBytes(this.position + length);
    return (this.position += length) - length;
  }

  private take(length: number): Uint8Array {
    return this.bytes.subarray(this.skip(length), this.position);
  }

  private uint8(): number {
    return this.bytes[this.skip(1)];
  }

  private uint32(): number {
    return this.view.getUint32(this.skip(4), true);
  }

  private line(): string {
    const end = this.bytes.indexOf(0x0a, this.position);
    return decodeText(this.take((end < 0 ? this.bytes.length : end) + 1 - this.position)).slice(0, -1);
  }

  private top(): unknown {
    checkIntact(this.stack.length > 0, 'its pickle takes from an empty stack');
    return this.stack.at(-1);
  }

  private pop(): unknown {
    this.top();
    return this.stack.pop();
  }

  private popSeveral(count: number): unknown[] {
    checkIntact(this.stack.length >= count, 'its pickle takes from an empty stack');
    return this.stack.splice(-count);
  }

  private popMarked(): unknown[] {
    const [items, outer] = [this.stack, this.marked.pop()];
    checkIntact(outer, 'its pickle lacks a mark');
    this.stack = outer;
    return items;
  }

  private recall(index: number): unknown {
    checkIntact(this.memo.has(index), 'its pickle refers to a value that it never made');
    return this.memo.get(index);
  }

  private append(items: readonly unknown[]): void {
    const top = this.top();
    const list = top instanceof PythonObject ? top.items : top;
    checkIntact(Array.isArray(list) && !Object.isFrozen(list), 'its pickle appends to what is no list');
    for (const item of items) list.push(item);
  }

  private setItems(items: readonly unknown[]): void {
    const dict = this.top();
    const isDict = dict instanceof Map || dict instanceof PythonObject;
    checkIntact(isDict && items.length % 2 === 0, 'its pickle has a malformed dict');
    for (let i = 0; i < items.length; i += 2) {
      if (dict instanceof Map) dict.set(items[i], items[i + 1]);
      else dict.entries.push([items[i], items[i + 1]]);
    }
  }

  private addItems(items: readonly unknown[]): void {
    const set = this.top();
    checkIntact(set instanceof Set, 'its pickle adds to what is no set');
    for (const item of items) set.add(item);
  }
}

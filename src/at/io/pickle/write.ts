// Writes protocol 2, with only the instructions and names that PyTorch accepts under weights_only=True.
import {
  DType,
  Device,
  Flag,
  Layout,
  Scalar,
  type SparseContents,
  type Storage,
  Tensor,
  TypeError,
  check,
  checkValue,
  isPlainObject,
  isPythonInt,
  typeName,
} from '../../core/index.js';
import { Module } from '../../nn/module.js';
import { Parameter } from '../../nn/parameter.js';
import { dataViewOf, encodeText, littleEndian } from '../bytes.js';
import { savingHint } from '../saving-hint.js';
import { Op } from './opcodes.js';
import { origins } from './origins.js';
import { PythonObject } from './python-object.js';
import { encodePickled } from './text.js';
import { isTorchValue } from './torch-names.js';
import { tuple } from './values.js';
import { LIMITS } from '../refusal.js';

/** A step that writes one value, for what has no JavaScript value to stand for it. */
class Written {
  constructor(readonly write: () => void) {}
}

class Pickler {
  /** The storages in the order of their keys, each with the dtype in which its tensors read it. */
  readonly storages = new Map<Storage, { key: string; dtype: DType }>();
  private bytes = new Uint8Array(1024);
  private length = 0;
  private readonly memo = new Map<unknown, number>();
  /** The keys that lead to the value being written. */
  private readonly path: unknown[] = [];

  dump(value: unknown): Uint8Array {
    this.emit([Op.PROTO, 2]);
    this.value(value);
    this.emit([Op.STOP]);
    return this.bytes.subarray(0, this.length);
  }

  private emit(...parts: ArrayLike<number>[]): void {
    for (const part of parts) {
      const end = this.length + part.length;
      checkValue(end <= LIMITS.pickleBytes, 'save(): there is too much data outside tensors. Put it in tensors');
      if (end > this.bytes.length) {
        const larger = new Uint8Array(2 * end);
        larger.set(this.bytes);
        this.bytes = larger;
      }
      this.bytes.set(part, this.length);
      this.length = end;
    }
  }

  private value(value: unknown): void {
    if (value === null || value === undefined) return this.emit([Op.NONE]);
    if (typeof value === 'boolean') return this.emit([value ? Op.NEWTRUE : Op.NEWFALSE]);
    if (typeof value === 'bigint') return this.integer(value);
    if (typeof value === 'number') return isPythonInt(value) ? this.integer(BigInt(value)) : this.float(value);
    if (typeof value === 'string') {
      const text = encodePickled(value);
      return this.emit([Op.BINUNICODE], littleEndian([4, text.length]), text);
    }
    if (value instanceof Written) return value.write();
    if (this.recall(value)) return;
    if (Array.isArray(value) && !Object.isFrozen(value)) return this.list(value);
    if (value instanceof Map) return this.dict(value, value);
    if (isPlainObject(value)) return this.dict(value, Object.entries(value));
    this.immutable(value);
    this.remember(value);
  }

  /** A value that is made in one step, once its parts are written. */
  private immutable(value: unknown): void {
    if (value instanceof Tensor) return this.tensor(value);
    if (Array.isArray(value)) {
      return origins.has(value) ? this.call('torch.Size', tuple([...value])) : this.tuple(value, true);
    }
    if (value instanceof Set)
      return this.call(
        '__builtin__.set',
        [...value].map((item) => this.hashable(item)),
      );
    if (value instanceof Uint8Array) {
      return this.call('_codecs.encode', Array.from(value, (byte) => String.fromCharCode(byte)).join(''), 'latin1');
    }
    if (value instanceof Scalar) {
      const parts = [value.real, value.imag].map(Scalar.float);
      return value.isComplex ? this.call('__builtin__.complex', ...parts) : this.float(value.real);
    }
    if (value instanceof DType) return this.global(String(value));
    if (value instanceof Device) {
      return this.call('torch.device', value.type, ...(value.index === null ? [] : [value.index]));
    }
    if (value instanceof PythonObject && value.args === null && isTorchValue(value.name))
      return this.global(value.name);
    if (value instanceof Layout) return this.call('torch.serialization._get_layout', String(value));
    const kind = value instanceof Module ? value._get_name() : typeName(value);
    const place = this.path.length === 0 ? '' : ` at '${this.path.map(String).join('.')}'`;
    throw new TypeError(`save(): cannot save the ${kind}${place}: only tensors and plain values`, savingHint(value));
  }

  private recall(key: unknown): boolean {
    const index = this.memo.get(key);
    if (index !== undefined) this.emit([Op.LONG_BINGET], littleEndian([4, index]));
    return index !== undefined;
  }

  private remember(key: unknown): void {
    if (this.memo.has(key)) return;
    this.emit([Op.LONG_BINPUT], littleEndian([4, this.memo.size]));
    this.memo.set(key, this.memo.size);
  }

  private integer(value: bigint): void {
    if (value >= 0n && value < 256n) return this.emit([Op.BININT1, Number(value)]);
    if (value === BigInt.asIntN(32, value)) return this.emit([Op.BININT], littleEndian([4, Number(value) >>> 0]));
    const bytes: number[] = [];
    for (let bits = 0; value !== BigInt.asIntN(bits, value); bits += 8) {
      checkValue(bytes.length < 255, 'save(): PyTorch cannot load an integer of more than 255 bytes');
      bytes.push(Number((value >> BigInt(bits)) & 0xffn));
    }
    this.emit([Op.LONG1, bytes.length], bytes);
  }

  private float(value: number): void {
    const bytes = new Uint8Array(8);
    dataViewOf(bytes).setFloat64(0, value);
    this.emit([Op.BINFLOAT], bytes);
  }

  private global(name: string): void {
    if (this.recall(name)) return;
    this.emit([Op.GLOBAL], encodeText(`${name.replace(/\.(?=\w+$)/, '\n')}\n`));
    this.remember(name);
  }

  private call(name: string, ...args: unknown[]): void {
    this.global(name);
    this.tuple(args, false);
    this.emit([Op.REDUCE]);
  }

  private item(key: unknown, value: unknown): void {
    checkValue(this.path.push(key) <= LIMITS.nesting, `save(): the data is nested more than ${LIMITS.nesting} deep`);
    this.value(value);
    this.path.pop();
  }

  private tuple(items: readonly unknown[], isUsers: boolean): void {
    this.emit([Op.MARK]);
    for (const [i, item] of items.entries()) {
      if (isUsers) this.item(i, item);
      else this.value(item);
    }
    this.emit([Op.TUPLE]);
  }

  private list(items: readonly unknown[]): void {
    this.emit([Op.EMPTY_LIST]);
    this.remember(items);
    this.emit([Op.MARK]);
    for (const [i, item] of items.entries()) this.item(i, item);
    this.emit([Op.APPENDS]);
  }

  private dict(dict: object, entries: Iterable<readonly [unknown, unknown]>): void {
    const origin = origins.get(dict);
    if (origin) this.call(origin.type);
    else this.emit([Op.EMPTY_DICT]);
    this.remember(dict);
    this.emit([Op.MARK]);
    for (const [key, item] of entries) {
      this.item(key, this.hashable(key));
      this.item(key, item);
    }
    this.emit([Op.SETITEMS]);
    if (origin?.attributes === undefined) return;
    this.value(origin.attributes);
    this.emit([Op.BUILD]);
  }

  /** Python takes a tuple as a key or as a member of a set, but no list, dict or set. */
  private hashable(key: unknown): unknown {
    const isContainer = key instanceof Map || key instanceof Set || isPlainObject(key);
    if (isContainer) throw new TypeError('save(): in Python, an object, Map or Set cannot be a key or in a set');
    if (!Array.isArray(key)) return key;
    return new Written(() =>
      this.tuple(
        key.map((item) => this.hashable(item)),
        true,
      ),
    );
  }

  private storage({ storage, dtype }: Tensor): void {
    // The newer dtypes have no storage class, so their storages count bytes.
    const [className, unit] = dtype.encoding ? ['storage.Untyped', 1] : [dtype.scalarName, dtype.itemsize];
    const known = this.storages.get(storage) ?? { key: String(this.storages.size), dtype };
    check(known.dtype === dtype, 'Cannot save multiple tensors or storages that view the same data as different types');
    this.storages.set(storage, known);
    const type = new Written(() => this.global(`torch.${className}Storage`));
    this.tuple(['storage', type, known.key, 'cpu', Math.floor(storage.nbytes / unit)], false);
    this.emit([Op.BINPERSID]);
  }

  /** As in PyTorch, only a `Parameter` says whether a sparse tensor requires a gradient. */
  private sparse(contents: SparseContents, sizes: readonly number[]): void {
    const shape = new Written(() => this.call('torch.Size', tuple([...sizes])));
    const flag = contents.layout.name === 'sparse_coo' ? [contents.isCoalesced] : [];
    const data = new Written(() => this.tuple([...Object.values(contents.parts()), shape, ...flag], false));
    this.call('torch._utils._rebuild_sparse_tensor', contents.layout, data);
  }

  private tensor(tensor: Tensor): void {
    const { offset, sizes, strides, flags, requires_grad } = tensor;
    check(!(flags & Flag.named), 'save(): a file cannot hold the names of dimensions. Drop them with rename(null)');
    const hooks = new Written(() => this.call('collections.OrderedDict'));
    const storage = new Written(() => this.storage(tensor));
    const [shape, steps] = [sizes, strides].map((values) => new Written(() => this.tuple(values, false)));
    const bits = { ...(flags & Flag.conjugate && { conj: true }), ...(flags & Flag.negative && { neg: true }) };
    const [version, ...extra] = tensor.dtype.encoding
      ? [3, tensor.dtype]
      : Object.keys(bits).length > 0
        ? [2, bits]
        : [2];
    const { sparse } = tensor.storage;
    const data = (requiresGrad: boolean): void =>
      sparse
        ? this.sparse(sparse, sizes)
        : this.call(
            `torch._utils._rebuild_tensor_v${version}`,
            storage,
            offset,
            shape,
            steps,
            requiresGrad,
            hooks,
            ...extra,
          );
    if (!(tensor instanceof Parameter)) return data(requires_grad);
    this.call('torch._utils._rebuild_parameter', new Written(() => data(false)), requires_grad, hooks);
  }
}

/** A value's pickle, and the storages that it names by their positions. */
export function pickle(value: unknown): { bytes: Uint8Array; storages: [Storage, DType][] } {
  const pickler = new Pickler();
  const bytes = pickler.dump(value);
  return { bytes, storages: [...pickler.storages].map(([storage, { dtype }]) => [storage, dtype]) };
}

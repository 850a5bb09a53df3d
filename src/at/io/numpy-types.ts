/** NumPy's ways to spell a dtype. */
import { type DType, int32, int64 } from '../core/index.js';
import { FILE_DTYPES } from '../core/encoded/dtypes.js';
import { ForeignDType } from './tensors.js';

/** The other spellings of each kind and width, as on 64-bit Linux. */
const ALIASES = {
  b1: '? bool bool_',
  i1: 'b byte',
  u1: 'B ubyte',
  i2: 'h short',
  u2: 'H ushort',
  i4: 'i intc',
  u4: 'I uintc',
  i8: 'l q n p int int_ intp long longlong',
  u8: 'L Q N P uint uintp ulong ulonglong',
  f2: 'e half',
  f4: 'f single',
  f8: 'd float double',
  c8: 'F csingle',
  c16: 'D complex cdouble',
};

const KINDS: Readonly<Record<string, string>> = { i: 'int', u: 'uint', f: 'float', c: 'complex' };

/** Unsigned types on which few ops run, and the signed ones of twice the width that hold all their values. */
const WIDENED = new Map([
  ['uint16', int32],
  ['uint32', int64],
]);

export interface ElementType {
  readonly isBigEndian: boolean;
  /** The bytes of an element in the file. */
  readonly width: number;
  /** What holds the elements here: a tensor of this dtype, or arrays of strings or of bytes. */
  readonly dtype: DType | 'text' | 'bytes';
}

export function elementTypeOf(spelling: string): ElementType {
  const isBigEndian = spelling.startsWith('>');
  const bare = spelling.replace(/^[<>|=]/, '');
  const code = Object.entries(ALIASES).find(([, others]) => others.split(' ').includes(bare))?.[0] ?? bare;
  const [, kind = '', count] = /^([a-zA-Z])(\d+)$/.exec(code) ?? [];
  if (kind === 'U') return { isBigEndian, width: 4 * Number(count), dtype: 'text' };
  if (kind === 'S') return { isBigEndian, width: Number(count), dtype: 'bytes' };
  const name = code === 'b1' ? 'bool' : kind in KINDS ? KINDS[kind] + 8 * Number(count) : code;
  const wider = WIDENED.get(name);
  if (wider) return { isBigEndian, width: wider.itemsize / 2, dtype: wider };
  const dtype =
    FILE_DTYPES.find((one) => one.name === name) ?? new ForeignDType(code[0] === 'O' ? 'Python objects' : name);
  return { isBigEndian, width: dtype.itemsize, dtype };
}

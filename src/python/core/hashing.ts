/** CPython's hashes of numbers and tuples, and the order that they give a set. Programs lean on both. */
import { isInt, isNone, isReal } from './values.js';

const MODULUS = 2n ** 61n - 1n;
const TUPLE_PRIMES = [11400714785074694791n, 14029467366897019727n, 2870177450012600261n];
const NONE_HASH = 0xfca86420n;

/** A number modulo a Mersenne prime, where halving is multiplying by 2^60. */
function numberHash(value: number | bigint): bigint {
  let [scaled, halvings] = [value, 0];
  for (; typeof scaled === 'number' && !Number.isInteger(scaled); halvings++) scaled *= 2;
  const hash = (BigInt(scaled) << BigInt((60 * halvings) % 61)) % MODULUS;
  return hash === -1n ? -2n : hash;
}

function tupleHash(hashes: readonly bigint[]): bigint {
  const [first, second, start] = TUPLE_PRIMES;
  const mixed = hashes.reduce((total, hash) => {
    const sum = BigInt.asUintN(64, total + hash * second);
    return BigInt.asUintN(64, ((sum << 31n) | (sum >> 33n)) * first);
  }, start);
  return BigInt.asIntN(64, mixed + (BigInt(hashes.length) ^ start ^ 3527539n));
}

/** Undefined for a value, such as a string, whose hash differs from one run of Python to the next. */
export function fixedHash(value: unknown): bigint | undefined {
  if (isNone(value)) return NONE_HASH;
  if (isInt(value)) return numberHash(value);
  if (isReal(value)) return Number.isFinite(Number(value)) ? numberHash(Number(value)) : undefined;
  const hashes = Array.isArray(value) ? value.map(fixedHash) : [undefined];
  return hashes.includes(undefined) ? undefined : tupleHash(hashes as bigint[]);
}

interface Entry<Item> {
  readonly item: Item;
  readonly hash: bigint;
}

const NEIGHBOURS = 9;

/** Takes the first free slot among a few neighbours, and else jumps on by the hash's higher bits. */
function place<Item>(table: (Entry<Item> | undefined)[], entry: Entry<Item>): void {
  const mask = BigInt(table.length - 1);
  let rest = BigInt.asUintN(64, entry.hash);
  for (let start = Number(rest & mask); ; start = Number((BigInt(start) * 5n + 1n + (rest >>= 5n)) & mask)) {
    const last = start + NEIGHBOURS < table.length ? start + NEIGHBOURS : start;
    for (let slot = start; slot <= last; slot++) if (table[slot] === undefined) return void (table[slot] = entry);
  }
}

/** The order in which CPython lists a set to which these items were added. Where Python leaves it open, theirs. */
export function inTableOrder<Item>(items: Item[]): Item[] {
  let table: (Entry<Item> | undefined)[] = Array.from({ length: 8 });
  for (const [position, item] of items.entries()) {
    const [hash, count] = [fixedHash(item), position + 1];
    if (hash === undefined) return items;
    place(table, { item, hash });
    if (count * 5 < (table.length - 1) * 3) continue;
    const old = table;
    table = Array.from({ length: 2 ** (count * (count > 50_000 ? 2 : 4)).toString(2).length });
    for (const entry of old) if (entry) place(table, entry);
  }
  return table.flatMap((entry) => (entry ? [entry.item] : []));
}

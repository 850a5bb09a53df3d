// The files that scripts/record/files.py made.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { at } from '#at';

export const readFixtures = (file: string) =>
  gunzipSync(readFileSync(new URL(file, import.meta.url)))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map(({ op: name, ...rest }) => ({ name, bytes: Buffer.from(rest.files[name], 'base64'), ...rest }));

export const fixtures = readFixtures('recorded.jsonl.gz');

export const fixture = (name: string) => fixtures.find((one) => one.name === name);

export function writeFixtures(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const { files } of fixtures) {
    for (const [name, data] of Object.entries<string>(files)) writeFileSync(join(folder, name), data, 'base64');
  }
}

function number(value: number | bigint | boolean) {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'boolean' || Number.isFinite(value)) return Object.is(value, -0) ? '-0.0' : value;
  return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
}

/** A value as JSON, in the terms of `describe` in scripts/record/files.py. */
export function describeValue(root: unknown): unknown {
  const storages: unknown[] = [];
  const visit = (value: unknown): unknown => {
    if (value instanceof at.Tensor) {
      if (!storages.includes(value.storage)) storages.push(value.storage);
      const values = value.detach().flatten().tolist();
      return {
        dtype: String(value.dtype),
        view: [value.size(), value.stride(), value.storage_offset(), storages.indexOf(value.storage)],
        values: values.flatMap((one) => (value.is_complex() ? [one.real, one.imag] : one)).map(number),
        requires_grad: value.requires_grad,
        is_parameter: value instanceof at.nn.Parameter,
      };
    }
    if (typeof value === 'number' || typeof value === 'bigint') return { number: number(value) };
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Map) return { map: [...value].map((entry) => entry.map(visit)) };
    if (value instanceof Set) return { set: [...value].map(visit) };
    if (value instanceof Uint8Array) return { bytes: [...value] };
    if (value instanceof at.Scalar) return { complex: [number(value.real), number(value.imag)] };
    if (Array.isArray(value)) return { [Object.isFrozen(value) ? 'tuple' : 'list']: value.map(visit) };
    if (Object.getPrototypeOf(value) !== Object.prototype) return { constant: String(value) };
    return { object: Object.entries(value).map((entry) => entry.map(visit)) };
  };
  return visit(root);
}

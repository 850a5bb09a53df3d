import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { type Case, parseCases } from './replay/format.js';

const SUFFIX = '.jsonl.gz';

/** The names of the recordings in a folder: families, or conformance suites. */
export function recordingsIn(folder: string): string[] {
  const files = readdirSync(folder).filter((file) => file.endsWith(SUFFIX));
  return files.map((file) => file.slice(0, -SUFFIX.length)).sort();
}

export function readCases(folder: string, recording: string): Case[] {
  return parseCases(gunzipSync(readFileSync(join(folder, recording + SUFFIX))).toString());
}

export function groupByOp<Item extends { op: string }>(items: Item[]): [op: string, items: Item[]][] {
  const groups = new Map<string, Item[]>(items.map(({ op }) => [op, []]));
  for (const item of items) groups.get(item.op)?.push(item);
  return [...groups];
}

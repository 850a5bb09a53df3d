import MiniSearch from 'minisearch';
import type { Entry } from './entry.js';

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('.') + 1);
const ownerOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('.'), 0));

/** How Python and our own docs write the start of a path. */
const SHORT: Readonly<Record<string, string>> = { torch: 'at', F: 'at.nn.functional', x: 'at.Tensor' };

/** A name counts whole, and so do its words: `cross_entropy`, `CrossEntropyLoss`. */
function terms(text: string): string[] {
  return (text.match(/\w+/g) ?? [])
    .flatMap((name) => [...new Set([name, ...name.split(/_|(?<=[a-z])(?=[A-Z])/)])])
    .filter(Boolean);
}

/** The entries, by path, by owner and by search. */
export class Catalog {
  readonly byPath: ReadonlyMap<string, Entry>;
  private readonly byOwner = new Map<string, Entry[]>();
  /** The classes and types that a signature may name. */
  private readonly types = new Map<string, Entry>();
  private readonly index = new MiniSearch<Entry>({
    idField: 'path',
    fields: ['name', 'path', 'doc'],
    extractField: (entry, field) => (field === 'name' ? nameOf(entry.path) : entry[field as 'path' | 'doc']),
    tokenize: terms,
    searchOptions: { prefix: true, fuzzy: 0.15, combineWith: 'AND', boost: { name: 6, path: 2 } },
  });

  constructor(private readonly entries: readonly Entry[]) {
    this.byPath = new Map(entries.map((entry) => [entry.path, entry]));
    for (const entry of entries) {
      const [owner, name] = [ownerOf(entry.path), nameOf(entry.path)];
      if (!this.byOwner.get(owner)?.push(entry)) this.byOwner.set(owner, [entry]);
      if (['class', 'type'].includes(entry.kind) && !this.types.has(name)) this.types.set(name, entry);
    }
    this.index.addAll(entries);
  }

  membersOf(path: string): Entry[] {
    return (this.byOwner.get(path) ?? []).toSorted((a, b) => a.path.localeCompare(b.path, 'en'));
  }

  typeNamed(name: string): Entry | undefined {
    return this.types.get(name);
  }

  /** Exact names first, the shortest path among them, and then the best matches in names and descriptions. */
  search(text: string): Entry[] {
    const query = text
      .trim()
      .replace(/\(.*/, '')
      .replace(/^\w+(?=\.)/, (start) => (Object.hasOwn(SHORT, start) ? SHORT[start] : start));
    const endsIn = (path: string, end: string): boolean => `.${path}`.endsWith(`.${end}`);
    // The translator's runtime repeats many names, and is seldom what is meant.
    const depth = ({ path }: Entry): number => path.split('.').length + (path.startsWith('python.') ? 5 : 0);
    // Of several classes with a method, the largest is the best known.
    const obscurity = (entry: Entry): number =>
      entry.kind === 'method' ? 5 + 1 / this.membersOf(ownerOf(entry.path)).length : depth(entry);
    const rank = (entry: Entry): number =>
      obscurity(entry) + (endsIn(entry.path, query) ? 0 : 10) + (entry.kind === 'property' ? 20 : 0);
    const exact = this.entries
      .filter(({ path }) => endsIn(path.toLowerCase(), query.toLowerCase()))
      .sort((a, b) => rank(a) - rank(b));
    const boostDocument = (path: string): number => (this.byPath.get(path)?.doc ? 1 : 0.2) / path.split('.').length;
    const close = this.index.search(query, { boostDocument }).map(({ id }) => this.byPath.get(id) as Entry);
    return [...new Set([...exact, ...close])];
  }
}

import { type Kind, NEVER, UNKNOWN, isSame, join } from './kinds.js';

interface Fact<Reader> {
  kind: Kind;
  readonly readers: Set<Reader>;
}

/**
 * What one function learns and others need: the kinds of variables, fields, arguments and results. A fact only widens,
 * and each time it does, those who read it are run again.
 */
export class Facts<Reader> {
  private readonly facts = new Map<unknown, Map<string, Fact<Reader>>>();
  private readonly pending = new Set<Reader>();
  private current?: Reader;

  private factOf(subject: unknown, aspect: string): Fact<Reader> {
    const aspects = this.facts.get(subject) ?? new Map<string, Fact<Reader>>();
    const fact = aspects.get(aspect) ?? { kind: NEVER, readers: new Set() };
    this.facts.set(subject, aspects.set(aspect, fact));
    return fact;
  }

  read(subject: unknown, aspect = ''): Kind {
    const fact = this.factOf(subject, aspect);
    if (this.current !== undefined) fact.readers.add(this.current);
    return fact.kind;
  }

  /** Reads a fact that must have a value in the end. */
  expect(subject: unknown, aspect = ''): Kind {
    const fact = this.factOf(subject, aspect);
    if (fact.kind.is === 'never' && this.current !== undefined) this.awaited.add(fact);
    return this.read(subject, aspect);
  }
  private readonly awaited = new Set<Fact<Reader>>();

  add(subject: unknown, kind: Kind, aspect = ''): void {
    this.widen(this.factOf(subject, aspect), kind);
  }

  private widen(fact: Fact<Reader>, kind: Kind): void {
    const wider = join(fact.kind, kind);
    if (isSame(wider, fact.kind)) return;
    fact.kind = wider;
    for (const reader of fact.readers) this.pending.add(reader);
  }

  /** Runs the readers until nothing changes. What nobody has given a kind by then is unknown. */
  solve(readers: Iterable<Reader>, run: (reader: Reader) => void): void {
    for (const reader of readers) this.pending.add(reader);
    while (this.pending.size > 0) {
      for (const reader of this.pending) {
        this.pending.delete(reader);
        run((this.current = reader));
      }
      for (const fact of this.awaited) if (fact.kind.is === 'never') this.widen(fact, UNKNOWN);
      this.awaited.clear();
    }
    this.current = undefined;
  }
}

/** Each example as the user left it, and the code that came in links. It is kept in the browser, one item for each title. */
export class Drafts {
  /** For a browser that refuses to store anything. */
  private readonly unsaved = new Map<string, string>();

  constructor(
    private readonly prefix: string,
    readonly samples: Readonly<Record<string, string>>,
  ) {}

  titles(): string[] {
    const keys = [...(this.stored((storage) => Object.keys(storage)) ?? [])].filter((key) =>
      key.startsWith(`${this.prefix}:`),
    );
    const kept = [...keys.map((key) => key.slice(this.prefix.length + 1)), ...this.unsaved.keys()];
    return [...new Set([...Object.keys(this.samples), ...kept.sort()])];
  }

  get(title: string): string {
    return (
      this.unsaved.get(title) ??
      this.stored((storage) => storage.getItem(`${this.prefix}:${title}`)) ??
      this.samples[title]
    );
  }

  /** Says whether the text will outlast the page. Without a text, the draft is forgotten. */
  set(title: string, text?: string): boolean {
    const key = `${this.prefix}:${title}`;
    const isDraft = text !== undefined && text !== this.samples[title];
    const isSaved = this.stored((storage) => (isDraft ? storage.setItem(key, text) : storage.removeItem(key), true));
    if (isSaved || !isDraft) this.unsaved.delete(title);
    else this.unsaved.set(title, text);
    return !this.unsaved.has(title);
  }

  /** Keeps the code from a link under a title of its own, so that it replaces nothing. */
  addShared(text: string): string {
    for (let count = 1; ; count++) {
      const title = `Shared ${count}`;
      if ((this.get(title) ?? text) !== text) continue;
      this.set(title, text);
      return title;
    }
  }

  /** The title that was open last. */
  get current(): string {
    const title = this.stored((storage) => storage.getItem(this.prefix)) ?? '';
    return this.titles().includes(title) ? title : this.titles()[0];
  }

  set current(title: string) {
    this.stored((storage) => storage.setItem(this.prefix, title));
  }

  private stored<Result>(use: (storage: Storage) => Result): Result | undefined {
    try {
      return use(localStorage);
    } catch {
      return undefined;
    }
  }
}

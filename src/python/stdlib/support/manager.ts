/** A context manager from what it gives `as`, and from what it does at the end. */
export class Manager {
  constructor(
    readonly __enter__: () => unknown,
    readonly __exit__: (kind: unknown, error: unknown) => unknown,
  ) {}
}

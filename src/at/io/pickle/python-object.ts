/** What a file says of a Python class, constant or object that has no counterpart here. It is only data. */
export class PythonObject {
  /** What `__setstate__` would get: usually the attributes by name. */
  state: unknown = null;
  /** The items of a subclass of `list`. */
  items: unknown[] = [];
  /** The keys and values of a subclass of `dict`. */
  entries: [key: unknown, value: unknown][] = [];

  /** @internal */
  constructor(
    /** Such as `torch.FloatTensor`, or for an object the name of its class. */
    readonly name: string,
    /** The arguments that would make the object. Null for a class, a function or a constant. */
    public args: readonly unknown[] | null = null,
  ) {}

  toString(): string {
    return this.args === null ? this.name : `${this.name}(…)`;
  }
}

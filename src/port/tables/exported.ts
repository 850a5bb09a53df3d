/** The shapes of the tables that `npm run generate` writes from the library itself. */

export interface Exported {
  readonly form: 'function' | 'class' | 'namespace' | 'value';
  /** A namespace's members. */
  readonly members?: Readonly<Record<string, Exported>>;
  /** A class's methods and accessors, with the inherited ones but for `nn.Module`'s. */
  readonly methods?: string;
  readonly isModule?: boolean;
  /** Whether a class has `__class_call__`, and so may not be called with `new`. */
  readonly answersCalls?: boolean;
}

/** One way to call an op. */
export interface OpOverload {
  /** `name:type`, and `=` after those that have a default. A method's has no `self`. */
  readonly parameters: readonly string[];
  /** A Python annotation. */
  readonly returns: string;
}

/** What replaces a Python module, or one name of it. */
export interface StandIn {
  /** The JavaScript module whose exports take the place of the Python names. */
  readonly from?: string;
  /** The namespace among those exports that holds the names, such as `nn.functional`. */
  readonly namespace?: string;
  /** For a single name: its export, where that is spelled otherwise. */
  readonly as?: string;
  /** What is exported, for a module that is not ours. A class is listed under `classes` alone. */
  readonly names?: string;
  readonly classes?: string;
  /** The functions and methods that return a promise, and so are awaited. */
  readonly async?: string;
  /** For a single such function: the export that does the same at once, where nothing can be awaited. */
  readonly blocking?: string;
  /** The functions whose calls fill a registry of the stand-in's. A module that uses the stand-in keeps those calls. */
  readonly registers?: string;
  /** For each Python annotation, the names that have it as a value or give it when called: `{ float: 'pi sqrt' }`. */
  readonly kinds?: Readonly<Record<string, string>>;
  /** A name, or a function, whose value is known. A branch that it rules out is left out, with all that it imports. */
  readonly constant?: boolean | number | string | null;
  /** A decorator, a base class or a call that changes nothing. It is left out, with its arguments. */
  readonly erased?: true;
  /** A function that tries an import: `f('module', name='member')` gives the member and whether it is there. */
  readonly imports?: true;
  /** Why this cannot be translated, even where its source is at hand. */
  readonly refused?: string;
}

/**
 * Stand-ins by Python path: a module (`os.path`) or a name in one (`transformers.utils.auto_docstring`). A `*` matches
 * any text, dots included. Lists of names are separated by spaces.
 */
export type StandIns = Readonly<Record<string, StandIn>>;

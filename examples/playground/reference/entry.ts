/** One way to call something. */
export interface Call {
  /** Each as it is shown, such as `dim: number = -1`. */
  parameters: string[];
  /** The parameters that Python takes only by name. */
  keywords: string[];
  result: string;
}

/** One name in the reference. `scripts/reference` makes these from the source's types and doc comments. */
export interface Entry {
  /** Such as `at.nn.Linear`. A member's path continues its owner's. */
  path: string;
  kind: 'namespace' | 'class' | 'function' | 'constant' | 'type' | 'method' | 'property';
  /** Markdown. */
  doc: string;
  calls?: Call[];
  /** The type of what is not called. */
  type?: string;
  /** The paths of the classes whose members it has too. */
  bases?: string[];
}

/** What the parts of the emitter share, and how they call each other. */
import type { Asynchrony, Kind, Knowledge } from '../infer/index.js';
import type { Callable, Expression, Node, Statement } from '../parse/index.js';
import type { Program, Scope, Variable } from '../resolve/index.js';
import type { Declarations } from './declarations.js';
import type { File } from './file.js';
import type { Survey } from './survey.js';

/**
 * How much of a value its user can tell. `exact` keeps all that Python has. In `items` a tuple may be a plain array, and
 * in `loose` a whole float may be a plain number too.
 */
export type Mode = 'exact' | 'items' | 'loose';

/** The function being written, or the top level of a module. */
export interface Frame {
  readonly scope: Scope;
  readonly definition?: Callable;
  readonly declarations: Declarations;
  /** The variables that hold parts of expressions. They are declared at its start. */
  readonly temporaries: string[];
  /** The variable that is written as `this`. */
  readonly receiver?: Variable;
  /** Whether JavaScript's `super` can be used. */
  readonly hasSuper: boolean;
  readonly canAwait: boolean;
  /** Whether some `return` has a value. */
  readonly returnsValues?: boolean;
  /** Whether errors may be caught, so that each must be Python's own. */
  readonly isGuarded: boolean;
  /** What `break` becomes. */
  readonly exit?: string;
  /** What `continue` becomes. */
  readonly resume?: string;
  /** Whether this is a block inside an arrow function, from which `return` gives its value in an array. */
  readonly isEnclosed?: boolean;
  /** The error being handled. */
  readonly caught?: string;
}

/** How many operators and subscripts there were, and how many of them call the runtime. */
export interface Tally {
  operators: number;
  atRunTime: number;
}

export interface Writer {
  readonly program: Program;
  readonly knowledge: Knowledge;
  readonly asynchrony: Asynchrony;
  readonly survey: Survey;
  readonly file: File;
  readonly frame: Frame;
  readonly tally: Tally;
  /** The nodes whose value has been written already, as a temporary. */
  readonly stored: Map<Node, string>;
  kind(node: Node | undefined): Kind;
  value(node: Expression, mode?: Mode): string;
  /** A value that is about to be used in a way that `None` does not allow. */
  present(node: Expression, mode?: Mode): string;
  /** An expression whose JavaScript truth is the node's in Python. */
  test(node: Expression): string;
  /** What `for … of` gets. */
  iterable(node: Expression): string;
  block(statements: readonly Statement[]): string;
  /** A writer for code inside this one's. */
  within(changes: Partial<Frame>): Writer;
  temporary(): string;
  /** A call of the runtime for an operator or a subscript. */
  dispatch(name: string, ...args: string[]): string;
}

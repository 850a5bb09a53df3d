/** The part of Python's grammar that the later stages see. */

interface At<Type extends string> {
  readonly type: Type;
  readonly line: number;
}

export type BinaryOperator = '+' | '-' | '*' | '/' | '//' | '%' | '**' | '@' | '&' | '|' | '^' | '<<' | '>>';
export type CompareOperator = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in' | 'is' | 'is not';

export type Name = At<'name'> & { id: string };
/** `text` is as JavaScript spells the number, without the `j` of an imaginary one. */
export type NumberLiteral = At<'number'> & { text: string; kind: 'int' | 'float' | 'imaginary' };
export type Constant = At<'constant'> & { value: boolean | string | null };
/** A replacement field of an f-string. */
export type Field = At<'field'> & { value: Expression; conversion?: string; spec?: FormatString };
export type FormatString = At<'fstring'> & { parts: (string | Field)[] };
export type Attribute = At<'attribute'> & { object: Expression; name: string };
export type Subscript = At<'subscript'> & { object: Expression; index: Expression };
export type Slice = At<'slice'> & { start?: Expression; stop?: Expression; step?: Expression };
/** Without a name, it is `**value`. */
export type Keyword = At<'keyword'> & { name?: string; value: Expression };
export type Call = At<'call'> & { callee: Expression; args: Expression[]; keywords: Keyword[] };
export type Unary = At<'unary'> & { operator: '-' | '+' | '~' | 'not'; operand: Expression };
export type Binary = At<'binary'> & { operator: BinaryOperator; left: Expression; right: Expression };
export type Logical = At<'logical'> & { operator: 'and' | 'or'; left: Expression; right: Expression };
/** There is one operand more than there are operators. */
export type Compare = At<'compare'> & { operators: CompareOperator[]; operands: Expression[] };
export type Conditional = At<'conditional'> & { test: Expression; body: Expression; otherwise: Expression };
export type Display = At<'list' | 'tuple' | 'set'> & { items: Expression[] };
/** Without a key, it is `**value`. */
export type Entry = At<'entry'> & { key?: Expression; value: Expression };
export type DictDisplay = At<'dict'> & { entries: Entry[] };
export type Clause = At<'clause'> & { iterable: Expression; target: Expression; tests: Expression[] };
/** A dict comprehension's element is a tuple of the key and the value. */
export type Comprehension = At<'comprehension'> & {
  form: 'list' | 'set' | 'dict' | 'generator';
  clauses: Clause[];
  element: Expression;
};
export type Lambda = At<'lambda'> & { parameters: Parameter[]; body: Statement[] };
export type Unsupported = At<'unsupported'> & { cause: string };

export type Expression =
  | Name
  | NumberLiteral
  | Constant
  | At<'ellipsis'>
  | (At<'bytes'> & { value: string })
  | FormatString
  | Attribute
  | Subscript
  | Slice
  | Call
  | (At<'starred'> & { value: Expression })
  | Unary
  | Binary
  | Logical
  | Compare
  | Conditional
  | (At<'walrus'> & { value: Expression; target: Name })
  | Display
  | DictDisplay
  | Comprehension
  | Lambda
  | (At<'yield'> & { value?: Expression; delegates: boolean })
  | Unsupported;

export type Parameter = At<'parameter'> & {
  target: Name;
  kind: 'positional_only' | 'positional' | 'var_positional' | 'keyword_only' | 'var_keyword';
  annotation?: Expression;
  default?: Expression;
};

/** What stands around a statement in the source. */
export interface Trivia {
  comments?: string[];
  trailingComment?: string;
  followsBlankLine?: boolean;
}

type Line<Type extends string> = At<Type> & Trivia;

/** `a = b = value`. One with an annotation may lack the value. */
export type Assign = Line<'assign'> & { value?: Expression; targets: Expression[]; annotation?: Expression };
export type Update = Line<'update'> & { target: Expression; operator: BinaryOperator; value: Expression };
/** One imported name. `module` has a leading dot for each level up; without `member` the module itself is bound. */
export type Import = Line<'import'> & { module: string; member?: string; target?: Name };
export type If = Line<'if'> & { test: Expression; body: Statement[]; otherwise: Statement[] };
export type While = Line<'while'> & { test: Expression; body: Statement[]; otherwise: Statement[] };
export type For = Line<'for'> & { iterable: Expression; target: Expression; body: Statement[]; otherwise: Statement[] };
export type Handler = At<'handler'> & { exception?: Expression; target?: Name; body: Statement[] };
export type Try = Line<'try'> & {
  body: Statement[];
  handlers: Handler[];
  otherwise: Statement[];
  cleanup: Statement[];
};
/** Several managers become nested statements. */
export type With = Line<'with'> & { manager: Expression; target?: Expression; body: Statement[] };
export type FunctionDefinition = Line<'def'> & {
  decorators: Expression[];
  target: Name;
  parameters: Parameter[];
  returns?: Expression;
  doc?: string;
  body: Statement[];
};
export type ClassDefinition = Line<'class'> & {
  decorators: Expression[];
  target: Name;
  bases: Expression[];
  keywords: Keyword[];
  doc?: string;
  body: Statement[];
};

export type Statement =
  | (Line<'expression'> & { value: Expression })
  | Assign
  | Update
  | (Line<'delete'> & { targets: Expression[] })
  | Line<'pass' | 'break' | 'continue'>
  | (Line<'return'> & { value?: Expression })
  | (Line<'raise'> & { value?: Expression; cause?: Expression })
  | (Line<'assert'> & { test: Expression; message?: Expression })
  | (Line<'global' | 'nonlocal'> & { names: string[] })
  | Import
  | If
  | While
  | For
  | Try
  | With
  | FunctionDefinition
  | ClassDefinition;

export type Callable = FunctionDefinition | Lambda;

export type Node = Expression | Statement | Field | Keyword | Entry | Clause | Parameter | Handler;

export interface ParsedFile {
  /** The comments before the first statement, such as a licence. */
  readonly header: readonly string[];
  readonly doc?: string;
  readonly body: Statement[];
}

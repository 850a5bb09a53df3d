/** tree-sitter's tree, copied out of WebAssembly. */
import { Language, Parser, type TreeCursor } from 'web-tree-sitter';
import { BadSyntax } from '../problems.js';

/** The later stages and the formatter recurse, so deeper nesting would overflow the stack. */
export const MAX_DEPTH = 200;

/** Where the two WebAssembly files are. Node finds them by itself. */
export interface ParserFiles {
  /** The URL of `web-tree-sitter/web-tree-sitter.wasm`. */
  readonly runtime: string;
  /** The URL of `tree-sitter-python/tree-sitter-python.wasm`. */
  readonly grammar: string;
}

export class Syntax {
  readonly children: Syntax[] = [];
  readonly type: string;
  readonly role: string | null;
  readonly isNamed: boolean;
  readonly start: number;
  readonly end: number;

  constructor(
    cursor: TreeCursor,
    readonly source: string,
    readonly line: number,
  ) {
    this.type = cursor.nodeType;
    this.role = cursor.currentFieldName;
    this.isNamed = cursor.nodeIsNamed;
    this.start = cursor.startIndex;
    this.end = cursor.endIndex;
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** What stands before it on its line. */
  get prefix(): string {
    return this.source.slice(this.source.lastIndexOf('\n', this.start - 1) + 1, this.start);
  }

  /** The children that are not punctuation or keywords. */
  get parts(): Syntax[] {
    return this.children.filter(({ isNamed }) => isNamed);
  }

  optional(role: string): Syntax | undefined {
    return this.children.find((child) => child.role === role);
  }

  field(role: string): Syntax {
    return this.optional(role) ?? this.fail();
  }

  fields(role: string): Syntax[] {
    return this.children.filter((child) => child.role === role);
  }

  find(type: string): Syntax | undefined {
    return this.children.find((child) => child.type === type);
  }

  fail(message = 'invalid syntax'): never {
    throw new BadSyntax(this.line, message);
  }
}

export interface SyntaxTree {
  readonly root: Syntax;
  /** In the order of the source. They are not in the tree. */
  readonly comments: Syntax[];
}

function copy(cursor: TreeCursor, source: string, hasError: boolean): SyntaxTree {
  const comments: Syntax[] = [];
  let [line, nextBreak] = [1, source.indexOf('\n')];
  const visit = (depth: number): Syntax => {
    for (const start = cursor.startIndex; nextBreak >= 0 && nextBreak < start; line++) {
      nextBreak = source.indexOf('\n', nextBreak + 1);
    }
    const node = new Syntax(cursor, source, line);
    if (depth > MAX_DEPTH) node.fail(`the code is nested more than ${MAX_DEPTH} levels deep; split it up`);
    if (hasError && cursor.nodeIsMissing) node.fail(`invalid syntax: expected '${node.type}'`);
    if (node.type !== 'string_content' && cursor.gotoFirstChild()) {
      do {
        const child = visit(depth + 1);
        if (child.type === 'comment') comments.push(child);
        else if (child.type !== 'line_continuation') node.children.push(child);
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    // An error node starts at what could still be read, so its last child is nearest to the fault.
    if (node.type === 'ERROR') (node.children.findLast(({ type }) => type !== ':') ?? node).fail();
    return node;
  };
  const root = visit(0);
  return hasError ? root.fail() : { root, comments };
}

export type SyntaxReader = (source: string) => SyntaxTree;

let loaded: Promise<Parser> | undefined;

/** As bytes, since the parser would read a path through `import()`, which Jest refuses. */
function installedGrammar(): Uint8Array {
  const url = new URL(import.meta.resolve('tree-sitter-python/tree-sitter-python.wasm'));
  return new Uint8Array(process.getBuiltinModule('node:fs').readFileSync(url));
}

async function loadParser(files?: ParserFiles): Promise<Parser> {
  if (!files && !globalThis.process) throw new Error("Outside Node, pass the URLs of the parser's files as `parser`");
  await Parser.init(files && { locateFile: () => files.runtime });
  const grammar = files?.grammar ?? installedGrammar();
  return new Parser().setLanguage(await Language.load(grammar));
}

export async function loadSyntaxReader(files?: ParserFiles): Promise<SyntaxReader> {
  const parser = await (loaded ??= loadParser(files));
  return (source) => {
    const tree = parser.parse(source);
    if (tree === null) throw new BadSyntax(1, 'the file could not be parsed');
    const cursor = tree.walk();
    try {
      return copy(cursor, source, tree.rootNode.hasError);
    } finally {
      cursor.delete();
      tree.delete();
    }
  };
}

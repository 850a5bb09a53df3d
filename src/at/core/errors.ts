/** Base of the errors that carry a Python class name and PyTorch's text. */
export abstract class PythonError extends Error {
  /** Advice for JavaScript users. It shows in the stack and never in `message`, which stays PyTorch's. */
  readonly hint: string | undefined;

  constructor(message: string, hint?: string) {
    super(message);
    this.hint = hint;
    if (hint !== undefined) this.stack = this.stack?.replace(message, () => `${message}\nHint: ${hint}`);
  }
}

/** Python's `RuntimeError`, which most of PyTorch's checks raise. */
export class RuntimeError extends PythonError {}
/** Python's `IndexError`: a dimension or an index out of range. */
export class IndexError extends PythonError {}
/** Python's `ValueError`. */
export class ValueError extends PythonError {}
/** Python's `TypeError`: arguments that fit no signature. */
export class TypeError extends PythonError {}
/** Python's `AssertionError`. */
export class AssertionError extends PythonError {}
/** Python's `AttributeError`. */
export class AttributeError extends PythonError {}
/** Python's `KeyError`. */
export class KeyError extends PythonError {}
/** Python's `NotImplementedError`: a dtype or a feature that an op lacks. */
export class NotImplementedError extends RuntimeError {}
/** A factorisation that failed, such as the inverse of a singular matrix. */
export class LinAlgError extends RuntimeError {}

// Named by key, which survives a minifier, and on the prototype, so that the stack's first line has the name too.
for (const [name, kind] of Object.entries({
  RuntimeError,
  IndexError,
  ValueError,
  TypeError,
  AssertionError,
  AttributeError,
  KeyError,
  NotImplementedError,
  LinAlgError,
})) {
  kind.prototype.name = name;
}

type Message = string | (() => string);
type Check = (condition: unknown, message: Message) => asserts condition;

function checkWith(Kind: new (message: string) => PythonError): Check {
  return (condition, message) => {
    if (!condition) throw new Kind(typeof message === 'string' ? message : message());
  };
}

/** Throws a `RuntimeError` unless the condition holds. Pass a function when the message has to be built. */
export const check: Check = checkWith(RuntimeError);
export const checkIndex: Check = checkWith(IndexError);
export const checkValue: Check = checkWith(ValueError);
export const checkType: Check = checkWith(TypeError);
export const checkAssertion: Check = checkWith(AssertionError);
export const checkImplemented: Check = checkWith(NotImplementedError);

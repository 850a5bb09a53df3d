/** Something that could not be translated. */
export interface Diagnostic {
  readonly file: string;
  readonly line: number;
  /** What is wrong, and what to do about it. */
  readonly message: string;
}

export const describe = ({ file, line, message }: Diagnostic): string => `${file}:${line}: ${message}`;

/** Stops a translation: a syntax error, or a file or a name that is not there. */
export class PortError extends Error {
  override name = 'PortError';
}

/** A syntax error, before it is known in which file. */
export class BadSyntax extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

/** An error as the page shows it. Posting the error itself would lose its class's name. */
export interface Failure {
  name: string;
  message: string;
  hint?: string;
  /** The snippet's line that raised it. */
  line?: number;
}

export function describeFailure(error: unknown): Failure {
  if (!(error instanceof Error)) return { name: 'Uncaught', message: String(error) };
  // Only a snippet runs from a blob: URL.
  const line = 'line' in error ? error.line : /blob:\S+:(\d+):\d+/.exec(error.stack ?? '')?.[1];
  return {
    name: error.name,
    message: error.message,
    hint: 'hint' in error && typeof error.hint === 'string' ? error.hint : undefined,
    line: line === undefined ? undefined : Number(line),
  };
}

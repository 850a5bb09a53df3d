export type WarningHandler = (message: string) => void;

const printed = new Set<string>();

function printOnce(message: string): void {
  if (printed.has(message)) return;
  printed.add(message);
  console.warn(`UserWarning: ${message}`);
}

let handler: WarningHandler = printOnce;

/** Sends every warning to `next`. With `null`, each distinct warning is printed once, which is the default. */
export function set_warning_handler(next: WarningHandler | null): void {
  handler = next ?? printOnce;
}

export function warn(message: string): void {
  handler(message);
}

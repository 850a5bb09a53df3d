/** Python's `platform`. In a browser the names are empty, as Python's are where it cannot tell. */

const SYSTEMS: Readonly<Record<string, string>> = { darwin: 'Darwin', linux: 'Linux', win32: 'Windows' };

export const system = (): string => SYSTEMS[globalThis.process?.platform] ?? '';
export const machine = (): string => globalThis.process?.arch.replace('x64', 'x86_64') ?? '';
export const python_version = (): string => '3.13.0';
